"""The engine behind Gradient Kata. It holds no course: a course is a folder."""

__version__ = "1.0.0"
