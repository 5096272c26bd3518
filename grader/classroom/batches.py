"""How a download joins a class that has been graded before.

Work is known by the digest of its files. So a download that is run again is told from a new
attempt, wherever it lies and whatever it is called.
"""

from collections.abc import Iterator
from pathlib import Path

from grader.classroom.run import Arrival
from grader.errors import UserError
from grader.gradebook.dates import show_time
from grader.gradebook.table import plain
from grader.intake import Download
from grader.intake.layouts import Platform, layout_called
from grader.records import Results, StudentResult
from grader.reports.text import number

OUTDATED = "The katas, checks or limits have changed since it was graded."
UNNAMED_LAYOUTS = ("plain", "git classroom", "roster")
"""Those that no teaching platform made."""


def refuse_another_assignment(
    previous: Results, download: Download, arrivals: list[Arrival]
) -> None:
    if sign := next(_signs_of_another_assignment(previous, download, arrivals), ""):
        raise UserError(
            f"This looks like another assignment's download: {sign}. The folder holds the results "
            f"for {', '.join(previous.katas)}, so give a new --out. If it is the same assignment, "
            "add --same-assignment."
        )


def _signs_of_another_assignment(
    previous: Results, download: Download, arrivals: list[Arrival]
) -> Iterator[str]:
    known = {student.id: student for student in previous.students}
    readable = [each for each in arrivals if not each.reading.problem]
    new = [each for each in arrivals if not _is_seen(each, known.get(each.id))]
    if not new:
        return
    layouts = {previous.layout, download.layout}.difference(UNNAMED_LAYOUTS)
    if len(layouts) > 1:
        yield f"it comes from {download.layout}, and the class came from {previous.layout}"
    was_called, is_called = previous.assignment.platform_name, download.assignment
    if was_called and is_called and was_called != is_called:
        yield f"{download.layout} calls it {is_called!r}, not {was_called!r}"
    people = [arrival.reading.submission for arrival in new]
    for person in people:
        was = known[person.id].name if person.id in known else ""
        if was and person.name and plain(was) != plain(person.name):
            yield f"its {person.id} is {person.name!r}, and the class's is {was!r}"
    if download.layout == previous.layout == Platform.MOODLE:
        names = {student.name for student in previous.students}
        renumbered = [each for each in people if each.name in names and each.id not in known]
        if len(renumbered) > 1 and 2 * len(renumbered) > len(arrivals):
            yield "the same people have other participant ids"

    assigned = set(previous.katas)
    lacking, ahead, other_katas = 0, 0, set[str]()
    for arrival in new:
        reading, old = arrival.reading, known.get(arrival.id)
        others = reading.started - assigned - set(old.started if old else [])
        if reading.problem or (old and not old.work and not old.gradable):
            continue
        if assigned.isdisjoint(reading.started):
            lacking += bool(others) or assigned.isdisjoint(reading.progress)
        elif old and old.work:
            ahead += bool(others)
        other_katas |= others
    # One student who has worked ahead, or has sent the wrong file, proves nothing.
    count = lacking + ahead
    if 2 * count > len(readable) and (count > 1 or (lacking and other_katas)):
        what = (
            f"new work on {', '.join(sorted(other_katas))}" if other_katas else "none of its work"
        )
        yield f"{count} of {len(readable)} submissions hold {what}"


def _is_seen(arrival: Arrival, old: StudentResult | None) -> bool:
    return old is not None and arrival.reading.digest in (old.work, *old.superseded)


def reason_to_keep(old: StudentResult, new: StudentResult) -> str:
    """Why the work that was graded before stands, if it does, though other work has come."""
    # Where uploads add up, a report that follows the code is no new attempt.
    adds_up = old.layout == new.layout and layout_called(new.layout).uploads_add_up
    is_addition = adds_up and old.gradable != new.gradable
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


def _can_compare(old: StudentResult, new: StudentResult) -> bool:
    """A time with a zone has no order with one without."""
    return len({bool(each.submitted and each.submitted.tzinfo) for each in (old, new)}) == 1


def inherit(new: StudentResult, old: StudentResult) -> None:
    """Gives a student's new entry what only their earlier one knows."""
    new.name = new.name or old.name
    new.feedback_name = new.feedback_name or old.feedback_name
    if new.work == old.work and old.download and Path(old.download).exists():
        new.download = old.download
    new.superseded = [work for work in (*old.superseded, old.work) if work not in ("", new.work)]
    if new.work == old.work and new.layout in UNNAMED_LAYOUTS and old.layout not in UNNAMED_LAYOUTS:
        # A copy by email of what was handed in on the platform.
        new.submitted, new.late, new.layout = old.submitted, old.late, old.layout
        new.attachment = old.attachment


def mark_outdated(student: StudentResult, previous: Results, katas: list[str], most: float) -> None:
    """For a student who cannot be graded again on the changed assignment: their work is gone."""
    if not student.outdated:
        student.outdated = True
        student.notes.append(OUTDATED)
    if student.gradable and (katas != previous.katas or student.max_score != most):
        # A score for other exercises must not reach the gradebook. Its verdicts are kept.
        raw = sum(result.score for result in student.exercises.values())
        earned = f"{number(raw)} of {number(student.max_score)} for {', '.join(previous.katas)}"
        student.notes.insert(0, f"It earned {earned}. To grade the katas now counted, put it back.")
        student.gradable = False
    student.max_score = most
