"""Which of a student's attempts counts, when they come in several downloads.

Work is known by the digest of its files. So a download that is run again is told from a new
attempt, wherever it lies and whatever it is called.
"""

from pathlib import Path

from grader.course.model import Kata
from grader.errors import UserError
from grader.grading.reading import Reading
from grader.intake.layouts import is_platform, layout_called
from grader.intake.names import briefly, code_name
from grader.records import StudentResult
from grader.reports.text import show_time
from grader.source.progress import Progress


def reason_to_keep(old: StudentResult, new: StudentResult) -> str:
    """Why the work that was graded before stands, if it does, though other work has come."""
    if old.chosen and new.work in old.superseded:
        return "it was chosen with --use"
    # Where uploads add up, a report that follows the code is no new attempt.
    is_addition = _add_up(old, new) and old.gradable != new.gradable
    if old.submitted and new.submitted and _can_compare(old, new) and not is_addition:
        if new.submitted < old.submitted:
            return f"it is the later attempt, of {show_time(old.submitted)}"
        if new.submitted > old.submitted:
            return ""
    if 0 < new.attachment < old.attachment and new.late <= old.late:
        return "it is the later attempt, by Canvas's numbers for the files"
    if new.work == old.work or new.download == old.download:
        return ""
    if new.work in old.superseded:
        return "it came after the work in this download"
    if old.gradable and not new.gradable:
        return f"the work in this download cannot be graded ({new.notes[0].rstrip('.')})"
    return ""


def refuse_half_of_the_uploads(
    old: StudentResult, new: StudentResult, reading: Reading, katas: list[Kata]
) -> None:
    """Stops if `new` lacks answers that may be in an earlier upload, to which it only adds."""
    if not _add_up(old, new) or new.download == old.download or new.work == old.work:
        return
    missing = [name for name in old.files if code_name(name) and name not in new.files]
    is_whole = all(reading.progress.get(kata.name) is Progress.WRITTEN for kata in katas)
    if missing and old.gradable and not is_whole:
        raise UserError(
            f"{new.id}'s upload in this download is incomplete, and an earlier one holds "
            f"{briefly(missing, 3)}. On {new.layout} uploads add up, so download all of them "
            f"together. To grade this one alone, add --use {new.id}."
        )


def inherit(new: StudentResult, old: StudentResult) -> None:
    """Gives a student's new entry what only their earlier one knows."""
    new.name = new.name or old.name
    new.feedback_name = new.feedback_name or old.feedback_name
    new.superseded = [work for work in (*old.superseded, old.work) if work not in ("", new.work)]
    if new.work != old.work:
        return
    new.chosen |= old.chosen
    if old.download and Path(old.download).exists():
        new.download = old.download
    if is_platform(old.layout) and not is_platform(new.layout):
        # A copy by email of what was handed in on the platform.
        new.submitted, new.late, new.layout = old.submitted, old.late, old.layout
        new.attachment = old.attachment


def _add_up(old: StudentResult, new: StudentResult) -> bool:
    return old.layout == new.layout and layout_called(new.layout).uploads_add_up


def _can_compare(old: StudentResult, new: StudentResult) -> bool:
    """A time with a zone has no order with one without."""
    return len({bool(each.submitted and each.submitted.tzinfo) for each in (old, new)}) == 1
