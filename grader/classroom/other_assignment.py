"""Refuses a download that looks like another assignment's than the results folder's."""

from collections.abc import Iterator

from grader.classroom.run import Arrival
from grader.errors import UserError
from grader.gradebook.table import plain
from grader.intake import Download
from grader.intake.layouts import GIT_CLASSROOM, Platform, is_platform
from grader.records import Results, StudentResult

Known = dict[str, StudentResult]
MANY = 5
"""Fewer students than this may well all have handed in again."""


def refuse_another_assignment(
    previous: Results, download: Download, arrivals: list[Arrival]
) -> None:
    if sign := next(_signs(previous, download, arrivals), ""):
        raise UserError(
            f"This looks like another assignment's download: {sign}. The folder holds the results "
            f"for {', '.join(previous.katas)}, so give a new --out. If it is the same assignment, "
            "add --same-assignment."
        )


def _signs(previous: Results, download: Download, arrivals: list[Arrival]) -> Iterator[str]:
    known = {student.id: student for student in previous.students}
    unseen = [each for each in arrivals if not _is_seen(each, known.get(each.id))]
    if unseen:
        yield from _in_the_names(previous, download, unseen, known)
        yield from _in_the_katas(set(previous.katas), arrivals, unseen, known)
    is_named_the_same = download.assignment and download.assignment == (
        previous.assignment.platform_name
    )
    if not is_named_the_same:
        yield from _in_the_numbers(arrivals, known)


def _is_seen(arrival: Arrival, old: StudentResult | None) -> bool:
    return old is not None and arrival.reading.digest in (old.work, *old.superseded)


def _in_the_names(
    previous: Results, download: Download, unseen: list[Arrival], known: Known
) -> Iterator[str]:
    """What the platform calls the assignment and the students."""
    was, now = previous.layout, download.layout
    if was != now and is_platform(was) and is_platform(now):
        yield f"it comes from {now}, and the class came from {was}"
    was_called, is_called = previous.assignment.platform_name, download.assignment
    if was_called and is_called and was_called != is_called:
        yield f"{now} calls it {is_called!r}, not {was_called!r}"
    if was == now == Platform.MOODLE:  # It numbers people afresh for each assignment.
        people = [arrival.reading.submission for arrival in unseen]
        for person in people:
            name = known[person.id].name if person.id in known else ""
            if name and person.name and plain(name) != plain(person.name):
                yield f"its {person.id} is {person.name!r}, and the class's is {name!r}"
        names = {student.name for student in known.values()}
        renumbered = sum(each.name in names and each.id not in known for each in people)
        if renumbered > 1 and 2 * renumbered > len(download.submissions):
            yield "the same people have other participant ids"


def _in_the_katas(
    assigned: set[str], arrivals: list[Arrival], unseen: list[Arrival], known: Known
) -> Iterator[str]:
    """Most of the download lacks the assigned katas, or has newly begun others."""
    lacking, ahead, other_katas = 0, 0, set[str]()
    for arrival in unseen:
        reading, old = arrival.reading, known.get(arrival.id)
        if reading.problem or (old and not old.work and not old.gradable):
            continue
        newly_begun = reading.started - assigned - set(old.started if old else [])
        if assigned.isdisjoint(reading.started):
            lacking += bool(newly_begun) or assigned.isdisjoint(reading.progress)
        elif old and old.work:
            ahead += bool(newly_begun)
        other_katas |= newly_begun
    count, readable = lacking + ahead, sum(not each.reading.problem for each in arrivals)
    # One student who has worked ahead, or has sent the wrong file, proves nothing.
    if 2 * count > readable and (count > 1 or (lacking and other_katas)):
        others = ", ".join(sorted(other_katas))
        what = f"new work on {others}" if others else "none of its work"
        yield f"{count} of {readable} submissions hold {what}"


def _in_the_numbers(arrivals: list[Arrival], known: Known) -> Iterator[str]:
    """Most of the class has handed in anew, as for a second assignment on the same kata."""
    graded = {id: student for id, student in known.items() if student.gradable and student.work}
    anew = [each for each in arrivals if each.id in graded and _is_anew(each, graded[each.id])]
    elsewhere = sum(each.download != graded[each.id].download for each in anew)
    is_most = len(anew) >= MANY and 2 * len(anew) > len(graded)
    is_all_of_a_small_class = elsewhere == len(known) > 2
    if is_most or is_all_of_a_small_class:
        yield f"{len(anew)} of the {len(graded)} students who have a grade have handed in anew"


def _is_anew(arrival: Arrival, old: StudentResult) -> bool:
    """Whether it is other work, or the same work uploaded again."""
    if arrival.layout == GIT_CLASSROOM and arrival.download == old.download:
        return False  # The same clones have been pulled.
    if arrival.reading.digest != old.work:
        return arrival.reading.digest not in old.superseded
    upload = arrival.reading.submission
    is_other_upload = (upload.attachment, upload.submitted) != (old.attachment, old.submitted)
    return arrival.layout == old.layout and is_other_upload
