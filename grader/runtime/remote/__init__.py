"""The worker's end of a plain test, and what both ends have in common.

The test runs in the judge, and sends each operation on the student's objects here as it happens.
`grader.checks.plain` is the other end.
"""
