"""A course is a folder: `exercises/` for students and, for instructors, `solutions/`."""
