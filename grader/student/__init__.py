"""The learning loop. It runs the student's own code in the student's own process."""
