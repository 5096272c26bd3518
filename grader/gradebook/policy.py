"""Due dates, late penalties and the instructor's adjustments. No student code runs here."""

import math
import re
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

from dateutil.parser import parse

from grader.errors import UserError
from grader.gradebook.table import Row, Table, finder
from grader.records import Adjustment, Policy, Results, ScoreChange, StudentResult

COLUMNS = {
    "id": "(student)?id",
    "reason": "reason",
    "points": "points?",
    "due": "due(date)?",
    "excuse_late": "excuselate",
}
YES, NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0", ""}


def parse_time(text: str) -> datetime:
    """A date with no time is the end of that day."""
    fix = "Write it as 2027-01-31 or 2027-01-31 17:00."
    orders = [False] if re.match(r"\s*\d{4}", text) else [False, True]
    try:
        # Whatever the text leaves out comes from the default, and so differs between these two.
        first, second = (
            parse(text, default=default, tzinfos=_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 3))
        )
        days = {
            parse(text, dayfirst=day, yearfirst=year, ignoretz=True).date()
            for day, year in product(orders, orders)
        }
    except (ValueError, OverflowError) as error:
        raise UserError(f"Cannot read {text!r} as a date and time. {fix}") from error
    if first.date() != second.date():
        raise UserError(f"{text!r} lacks a year, month or day. {fix}")
    if len(days) > 1:
        raise UserError(f"{text!r} could be {' or '.join(map(str, sorted(days)))}. {fix}")
    return first if first == second else first.replace(hour=23, minute=59, second=59)


def _offset(zone: str | None, offset: int | None) -> int | None:
    """Only a numeric offset is certain: CST and IST each name several zones."""
    if zone and offset is None:
        raise ValueError(zone)
    return offset


def read_adjustments(path: Path) -> list[Adjustment]:
    table = Table(path, COLUMNS["id"])
    found = {name: table.columns(pattern) for name, pattern in COLUMNS.items()}
    if not (found["id"] and found["reason"]) or any(len(at) > 1 for at in found.values()):
        raise UserError(
            f"{path} needs one column each for id, reason and any of points, due, excuse_late. "
            f"It has: {', '.join(table.header)}."
        )
    return [
        _adjustment(table, row, *(row[at[0]] if at else "" for at in found.values()))
        for row in table.rows
    ]


def _adjustment(
    table: Table, row: Row, id: str, reason: str, points: str, due: str, excuse: str
) -> Adjustment:
    if not id:
        raise table.error(row, "the id is missing")
    if not reason:
        raise table.error(row, f"{id!r} needs a reason, which the student will see")
    if excuse.lower() not in YES | NO:
        raise table.error(row, f"excuse_late is {excuse!r}. Write yes or no")
    if not (points or due or excuse):
        raise table.error(row, f"{id!r} has nothing under points, due or excuse_late")
    try:
        extension = parse_time(due) if due else None
    except UserError as error:
        raise table.error(row, error) from error
    amount = table.number(row, points) if points else 0
    return Adjustment(id, reason, amount, extension, excuse.lower() in YES)


def apply_policy(results: Results) -> list[str]:
    """Works out every `changes` and `score` afresh from `raw_score`. Returns warnings."""
    policy, find = results.policy, finder(results.students)
    warnings, theirs = _time_warnings(results), defaultdict(list)
    for adjustment in policy.adjustments:
        student = find(adjustment.id)
        if student is None:
            warnings.append(f"{adjustment.id} has an adjustment but is not in the class.")
            continue
        theirs[student.id].append(adjustment)
        if adjustment.points and student.status != "graded":
            warnings.append(f"{student.id} needs attention, so {adjustment.points:+g} points wait.")
        is_early = adjustment.due and policy.due and _clock(adjustment.due) < _clock(policy.due)
        if is_early and not student.late:
            warnings.append(f"{student.id}'s extension ends before the due date, so has no effect.")
    for student in results.students:
        student.changes, student.score = [], None
        if student.status == "graded" and student.raw_score is not None:
            _score(student, student.raw_score, policy, theirs[student.id])
    return warnings


def _score(student: StudentResult, raw: float, policy: Policy, own: list[Adjustment]) -> None:
    days = _days_late(student, policy, own)
    if percent := min(100, days * policy.late_penalty):
        reason = f"{days} day{'s' * (days > 1)} late" if student.submitted else "Marked late"
        student.changes.append(ScoreChange(_tidy(-raw * percent / 100), f"{reason}: {percent:g}%"))
    student.changes += [ScoreChange(_tidy(each.points), each.reason) for each in own]
    total = _tidy(raw + sum(change.points for change in student.changes))
    if total < 0:
        student.changes.append(ScoreChange(-total, "A score does not go below 0"))
    student.score = max(0, total)


def _days_late(student: StudentResult, policy: Policy, own: list[Adjustment]) -> int:
    extensions = [adjustment.due for adjustment in own if adjustment.due]
    if any(adjustment.excuse_late for adjustment in own):
        return 0
    if student.submitted is None or policy.due is None:
        return int(student.late and not extensions)
    overdue = _clock(student.submitted) - max(map(_clock, [policy.due, *extensions]))
    return max(0, math.ceil(overdue / timedelta(days=1)))


def _clock(time: datetime) -> datetime:
    """Downloads give the platform's clock with no zone, and some give no seconds."""
    return time.replace(tzinfo=None, second=0, microsecond=0)


def _tidy(points: float) -> float:
    rounded = round(points, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def _time_warnings(results: Results) -> list[str]:
    policy, warnings = results.policy, []
    untimed = [student.id for student in results.students if student.submitted is None]
    timed = len(untimed) < len(results.students)
    if policy.due and timed and untimed:
        warnings.append(f"No time is known for {', '.join(untimed)}: taken as on time.")
    if policy.due and not timed:
        flag = " Canvas's LATE flag counts as one day." if results.layout == "Canvas" else ""
        warnings.append(f"This download has no times, so the due date has no effect.{flag}")
    if policy.late_penalty and not (policy.due or results.layout == "Canvas"):
        warnings.append("There is no due date, so the late penalty has no effect.")
    if policy.due and not policy.late_penalty:
        warnings.append("There is no late penalty, so late work loses nothing.")
    dues = [policy.due, *(adjustment.due for adjustment in policy.adjustments)]
    if timed and any(due and due.tzinfo for due in dues):
        warnings.append("The download's times have no zone, so a due date's own zone is ignored.")
    return warnings
