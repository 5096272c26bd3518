"""The errors that reach a person as one line rather than as a traceback."""


class UserError(Exception):
    """A wrong call or an unreadable input. The command prints it and exits 2."""


class GraderFault(Exception):
    """A fault in the grader or the course, never the student's. The command exits 1."""


class NeedsAttention(Exception):
    """One submission cannot be graded as it is. The message goes into its `notes`."""
