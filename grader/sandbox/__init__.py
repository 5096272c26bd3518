"""Runs answers in confined processes that hold nothing worth stealing."""

HASH_SEED = "6640"
"""Judges and workers must hash text alike. This is the seed that Dask gives its own workers."""
