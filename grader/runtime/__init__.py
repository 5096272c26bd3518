"""Loads one answer and calls it. This is all that runs beside a student's code."""
