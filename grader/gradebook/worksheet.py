"""The submission times and extensions in a gradebook. Only Moodle's grading worksheet has them."""

import re
from collections.abc import Container
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dateutil.parser import parse

from grader.errors import UserError
from grader.gradebook import columns
from grader.gradebook.formats import format_of
from grader.gradebook.matching import match
from grader.gradebook.people import People
from grader.gradebook.table import Table
from grader.intake.layouts import layout_called
from grader.records import Results

CLOCK = re.compile(r"\d:\d\d")
DAY = re.compile(r"\d{4}-\d\d-\d\d|(\d\d? [A-Za-z]+|[A-Za-z]+ \d\d?),? \d{4}")
EXTENSION = re.compile(r"Extension granted until:? (.+?\d:\d\d(?:\s?[AP]M)?)", re.I)


class Times(NamedTuple):
    """Each by the student's id, on the platform's clock."""

    submitted: dict[str, datetime | None]
    """None for a cell that is not in English, or that a spreadsheet has made ambiguous."""
    extensions: dict[str, datetime]


def take_times(results: Results, source: Path, bystanders: Container[str]) -> None:
    """Stores the gradebook's times and extensions in the policy.

    For `bystanders` the file may be older or newer than their work, so it only adds what is
    missing. For everyone else it has the last word.
    """
    policy = results.policy
    times = worksheet_times(results, source, results.assignment.gradebook.id_column)
    for student in results.students:
        id = student.id
        if id not in times.submitted:
            continue
        if id not in bystanders:
            policy.extensions.pop(id, None)
        elif id in policy.times or student.superseded:
            continue
        if student.layout == results.layout:  # It cannot say when emailed work came.
            policy.times[id] = times.submitted[id]
    for id, until in times.extensions.items():
        is_added_to = id in bystanders and id in policy.extensions
        policy.extensions[id] = max(until, policy.extensions[id]) if is_added_to else until


def take_missing_times(results: Results) -> None:
    """The worksheet that was given before may list the students of a later download."""
    timed, everyone = results.policy.times, {student.id for student in results.students}
    if timed and results.assignment.gradebook.path and everyone - set(timed):
        with suppress(UserError):  # Filling it in again says what is wrong with it.
            take_times(results, Path(results.assignment.gradebook.path), bystanders=everyone)


def worksheet_times(results: Results, source: Path, id_column: str | None = None) -> Times:
    times = Times({}, {})
    if source.suffix.lower() == ".xlsx" and not layout_called(results.layout).times_from:
        return times  # A term's workbook may have several sheets, and holds no times.
    table = Table(source, columns.ID_TITLES, lambda _, header: "Identifier" in header)
    book = format_of(table, results.layout)
    column = book.time_column()
    if column is None:
        return times
    status = table.columns("status")
    for row, _, student in match(People(book, results), id_column).people:
        if student is None:
            continue
        if row[column] not in ("", "-"):
            times.submitted[student.id] = _read_time(row[column])
        granted = EXTENSION.search(row[status[0]]) if status else None
        if granted and (until := _read_time(granted[1])):
            times.extensions[student.id] = max(until, times.extensions.get(student.id, until))
    return times


def _read_time(text: str) -> datetime | None:
    """Moodle writes `Monday, 1 March 2027, 10:05 PM`."""
    if not (DAY.search(text) and CLOCK.search(text)):
        return None
    try:
        return parse(text, ignoretz=True)
    except (ValueError, OverflowError):
        return None
