"""From answers to verdicts to `results.json`, for one submission or a class."""
