"""Runs a student's statements and answers questions about them. Nothing here judges."""
