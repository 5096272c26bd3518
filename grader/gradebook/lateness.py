"""How late a submission is, or what must be asked to know."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from grader.errors import UserError
from grader.gradebook.absentees import ON_ROSTER
from grader.gradebook.adjustments import describe, origin
from grader.gradebook.dates import END_OF_DAY
from grader.intake.layouts import layout_called
from grader.records import Adjustment, Policy, Question, Results, StudentResult
from grader.reports.text import show_time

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
    """Whether a platform says when any of the work came, or which of it was late."""
    layout = layout_called(results.layout)
    is_timed = results.policy.times or any(student.submitted for student in results.students)
    return bool(is_timed) or layout.flags_late or layout.has_times


def tells_lateness(results: Results) -> bool:
    """Whether the class's downloads say who is late. If so, work that they lack is asked about."""
    is_flagged = layout_called(results.layout).flags_late
    return is_flagged or bool(results.policy.due and has_times(results))


def predates_times(student: StudentResult, policy: Policy) -> bool:
    """Whether this work was taken as on time before the class had any times."""
    return policy.untimed.get(student.id) == student.work and student.id not in policy.times


def lateness(
    student: StudentResult, rows: list[Adjustment], policy: Policy, others_are_known: bool
) -> Lateness:
    """`rows` are the student's adjustments. `others_are_known` is the class's `tells_lateness`."""
    granted = [policy.extensions.get(student.id), *(row.due for row in rows)]
    extensions = [_in_zone_of(each, policy.due) for each in granted if each]
    deadlines = [policy.due, *extensions] if policy.due else extensions
    due = max(deadlines, key=lambda each: _clock(each, deadlines[0]), default=None)
    stated = [row.submitted for row in rows if row.submitted]
    platform_time = policy.times.get(student.id) or student.submitted
    handed_in = min(stated, key=str) if stated else platform_time

    has_work = student.layout != ON_ROSTER
    needs_time = others_are_known and has_work and not predates_times(student, policy)
    has_deadline = policy.due or student.late or needs_time
    outcome: int | Question = 0
    if has_deadline and not any(row.excuse_late for row in rows):
        if due and handed_in:
            outcome = _by_the_clock(handed_in, due, [row for row in rows if row.submitted])
        elif handed_in or student.late or needs_time:
            outcome = _without_a_clock(student, policy, due if extensions else None, handed_in)
    if isinstance(outcome, Question):
        return Lateness(due, handed_in, 0, outcome if policy.late_penalty else None)
    return Lateness(due, handed_in, outcome, None)


def _by_the_clock(handed_in: datetime, due: datetime, stated: list[Adjustment]) -> int | Question:
    """The days late. `stated` are the rows in which a person gave the time."""
    if len({_days(row.submitted, due) for row in stated if row.submitted}) > 1:
        return _disagreement(stated)
    if stated and _depends_on_the_hour(handed_in, due):
        return _ask(f"Give the time of day under `submitted` for {handed_in.date()}.")
    return _days(handed_in, due)


def _without_a_clock(
    student: StudentResult, policy: Policy, extension: datetime | None, handed_in: datetime | None
) -> int | Question:
    """The days late, where the time or the deadline is missing. A late flag is one day."""
    layout = layout_called(student.layout)
    if layout.flags_late and not student.late:
        return 0
    if handed_in:
        return _ask("Its time is known, but the deadline is not. Give --due.")
    if student.late and extension:
        until = show_time(extension)
        facts = f"{student.layout} says only that it was late, and the extension is to {until}."
        return _ask(f"{facts} {GIVE_TIME}")
    if student.late:
        return 1
    if layout.times_from and not policy.times:
        return _ask(f"The download has no times. Give {layout.times_from} as --gradebook.")
    return _ask(f"Unlike the others' work, it came with no time. {GIVE_TIME}")


def require_zone(results: Results) -> None:
    """Stops if a penalty turns on the zone of a due date that names none.

    Gradescope's export is in UTC or in Gradescope's own zone, whatever the course's is.
    """
    policy = results.policy
    if policy.due and any(_needs_zone(student, policy) for student in results.students):
        raise UserError(
            "The submission times have a time zone, which need not be your course's, and the due "
            "date has none. Give its offset from UTC, as in "
            f'--due "{show_time(policy.due)} -05:00".'
        )


def _needs_zone(student: StudentResult, policy: Policy) -> bool:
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
