"""Grades a whole class, on this machine or a cluster, into a folder from which it can resume."""
