"""How late a submission is, or what must be asked to know."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from grader.gradebook.absentees import ON_ROSTER
from grader.gradebook.adjustments import describe, origin
from grader.gradebook.dates import END_OF_DAY, show_time
from grader.intake.layouts import Platform, layout_called
from grader.records import Adjustment, Policy, Question, Results, StudentResult

FLAGGING_LAYOUT = Platform.CANVAS
"""Its downloads say who is late, but not by how much."""
EARLIEST_ZONE = timezone(timedelta(hours=14))
UNKNOWN = "Whether this was late, and by how much, is not known yet."
GIVE_TIME = "Give its time under `submitted` in an adjustments file, or `excuse_late`."


@dataclass
class Lateness:
    due: datetime | None
    handed_in: datetime | None
    days: int
    question: Question | None


def has_times(results: Results) -> bool:
    """Whether a platform has said when any of the work came, or which of it was late."""
    is_timed = results.policy.times or any(student.submitted for student in results.students)
    is_flagged = results.layout == FLAGGING_LAYOUT
    return bool(is_timed) or is_flagged or layout_called(results.layout).has_times


def tells_lateness(results: Results) -> bool:
    """Whether the class's downloads say who is late. If so, work that they lack is asked about."""
    return results.layout == FLAGGING_LAYOUT or bool(results.policy.due and has_times(results))


def predates_times(student: StudentResult, policy: Policy) -> bool:
    return policy.untimed.get(student.id) == student.work and student.id not in policy.times


def lateness(
    student: StudentResult, rows: list[Adjustment], policy: Policy, others_are_known: bool
) -> Lateness:
    """`rows` are the student's adjustments. Of several extensions, the longest counts."""
    needs_time = (
        others_are_known and student.layout != ON_ROSTER and not predates_times(student, policy)
    )
    granted = [policy.extensions.get(student.id), *(row.due for row in rows)]
    extensions = [_in_zone_of(each, policy.due) for each in granted if each]
    deadlines = [policy.due, *extensions] if policy.due else extensions
    due = max(deadlines, key=lambda each: _clock(each, deadlines[0]), default=None)
    stated = [row for row in rows if row.submitted]
    times = [row.submitted for row in stated if row.submitted]
    handed_in = min(times, key=str) if times else policy.times.get(student.id) or student.submitted
    is_excused = any(row.excuse_late for row in rows)
    is_flagged_on_time = student.layout == FLAGGING_LAYOUT and not student.late
    has_deadline = policy.due or student.late or needs_time

    days, question = 0, None
    if is_excused or not has_deadline:
        pass
    elif due and handed_in:
        if len({_days(time, due) for time in times}) > 1:
            question = _disagreement(stated)
        elif times and _depends_on_the_hour(handed_in, due):
            question = _ask(f"Give the time of day under `submitted` for {handed_in.date()}.")
        else:
            days = _days(handed_in, due)
    elif handed_in and not is_flagged_on_time:
        question = _ask("Its time is known, but the deadline is not. Give --due.")
    elif student.late and due and extensions:
        facts = f"Canvas says only that it was late, and the extension is to {show_time(due)}."
        question = _ask(f"{facts} {GIVE_TIME}")
    elif student.late:
        days = 1
    elif needs_time and not is_flagged_on_time:
        question = _ask(f"Unlike the others' work, it came with no time. {GIVE_TIME}")
    return Lateness(due, handed_in, days, question if policy.late_penalty else None)


def needs_zone(student: StudentResult, policy: Policy) -> bool:
    """Whether a scored student's penalty turns on the zone of a due date that names none.

    Gradescope's export is in UTC or in Gradescope's own zone, whatever the course's is.
    """
    due, handed_in = student.due, student.handed_in
    if not (due and handed_in and policy.late_penalty) or due.tzinfo or not handed_in.tzinfo:
        return False
    return _days(handed_in, due.replace(tzinfo=EARLIEST_ZONE)) > 0


def _ask(advice: str) -> Question:
    return Question("lateness", UNKNOWN, advice)


def _disagreement(rows: list[Adjustment]) -> Question:
    sides = "; ".join(f"{origin(row)} has {describe(row)}" for row in rows)
    advice = f"The times disagree: {sides}. Take one out, and give its file again."
    return Question("conflict", UNKNOWN, advice, decisions=[row.decision for row in rows])


def _depends_on_the_hour(handed_in: datetime, due: datetime) -> bool:
    """A date that was typed without a time is stored as the end of that day."""
    dawn = handed_in.replace(hour=0, minute=0, second=0)
    return handed_in.time() == END_OF_DAY and _days(dawn, due) != _days(handed_in, due)


def _days(handed_in: datetime, due: datetime) -> int:
    """Each day that is begun counts."""
    overdue = _clock(handed_in, due) - _clock(due, due)
    return max(0, math.ceil(overdue / timedelta(days=1)))


def _in_zone_of(moment: datetime, other: datetime | None) -> datetime:
    return moment if moment.tzinfo or not other else moment.replace(tzinfo=other.tzinfo)


def _clock(moment: datetime, due: datetime) -> datetime:
    """What the deadline's clock showed, to the minute. A time with no zone is by that clock."""
    if moment.tzinfo and due.tzinfo:
        moment = moment.astimezone(due.tzinfo)
    return moment.replace(tzinfo=None, second=0, microsecond=0)
