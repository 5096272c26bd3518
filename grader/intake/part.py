"""What a platform's name for an entry of its download says about it."""

from datetime import datetime
from typing import NamedTuple

from grader.intake.tree import Entry


class Part(NamedTuple):
    """An entry of the download, and whose it is."""

    entry: Entry
    id: str
    file: str
    """The student's own name for it; empty if it only wraps their files."""
    name: str = ""
    time: datetime | None = None
    late: bool = False
    attachment: int = 0
    """Canvas's number for the file. A later upload has a higher one."""
    aside: bool = False
    """A receipt or online text, which matters only when there is nothing else."""
    unread_time: str = ""
    """The time as the platform wrote it, if it could not be read."""
    adds: bool = False
    """This upload adds to the earlier ones. It is filled in from `Layout.uploads_add_up`."""
    feedback_name: str = ""
    """The name under which the platform takes feedback for this student in a zip."""
    assignment: str = ""
    """The platform's title or number for the assignment, where the name has it."""
    doubt: str = ""
    """Why it cannot be graded."""
