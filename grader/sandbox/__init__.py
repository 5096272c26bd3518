"""Runs answers in confined processes that hold nothing worth stealing."""
