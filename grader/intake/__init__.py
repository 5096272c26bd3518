"""From a download as the platform made it to each student's files."""

from grader.intake.contents import Files, read_files
from grader.intake.download import Download, Submission, one_submission, open_class

__all__ = ["Download", "Files", "Submission", "one_submission", "open_class", "read_files"]
