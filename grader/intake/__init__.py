"""From a download as the platform made it to each student's files."""

from grader.intake.contents import Files, read_files
from grader.intake.download import Download, one_submission, open_class
from grader.intake.submission import Submission

__all__ = ["Download", "Files", "Submission", "one_submission", "open_class", "read_files"]
