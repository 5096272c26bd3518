"""From one submission's files to its verdicts."""
