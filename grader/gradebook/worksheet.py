"""What Moodle's grading worksheet says besides the grades: times, extensions and locks."""

import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dateutil.parser import parse

from grader.gradebook import columns
from grader.gradebook.matching import match
from grader.gradebook.table import Row, Table, plain
from grader.intake.layouts import Platform
from grader.records import Results

NO = {"no", "nein", "non", "não", "nee", "nej", "nei", "ei", "nie", "ne", "nem", "nu", "hayır"}
NO |= {"нет", "ні", "όχι", "לא", "لا", "いいえ", "否", "아니오"}
CLOCK = re.compile(r"\d:\d\d")
DAY = re.compile(r"\d{4}-\d\d-\d\d|(\d\d? [A-Za-z]+|[A-Za-z]+ \d\d?),? \d{4}")
EXTENSION = re.compile(r"Extension granted until:? (.+?\d:\d\d(?:\s?[AP]M)?)", re.I)


class Times(NamedTuple):
    """Each by the student's id, on the platform's clock."""

    known: dict[str, datetime]
    unread: dict[str, str]
    """Cells that are not in English, or that a spreadsheet has made ambiguous."""
    extensions: dict[str, datetime]


def worksheet_times(results: Results, source: Path, id_column: str | None = None) -> Times:
    """When each student handed in. Empty for any other gradebook."""
    times = Times({}, {}, {})
    if source.suffix.lower() == ".xlsx" and results.layout != Platform.MOODLE:
        return times
    table = Table(source, columns.ID_TITLES, lambda _, header: "Identifier" in header)
    if columns.platform_of(table, results.layout) != Platform.MOODLE:
        return times
    column = _time_column(table)
    if column is None:
        return times
    status = table.columns("status")
    for row, _, student in match(table, Platform.MOODLE, results, id_column).people:
        if student is None:
            continue
        if time := _read_time(row[column]):
            times.known[student.id] = time
        elif row[column] not in ("", "-"):
            times.unread[student.id] = row[column]
        granted = EXTENSION.search(row[status[0]]) if status else None
        if granted and (until := _read_time(granted[1])):
            times.extensions[student.id] = max(until, times.extensions.get(student.id, until))
    return times


def is_locked(table: Table, row: Row, grade_column: int) -> bool:
    """`Grade can be changed` follows the maximum, or the workflow's state after that."""
    found = table.columns("gradecanbechanged") or [grade_column + 2, grade_column + 3]
    return any(plain(row[column]) in NO for column in found)


def _time_column(table: Table) -> int | None:
    """In any language, `Last modified (submission)` is the first of the times after the grade."""
    if table.columns("identifier"):
        return next(iter(table.columns("lastmodifiedsubmission")), None)
    for column in range(columns.grade_column(table, Platform.MOODLE, None) + 2, len(table.header)):
        cells = {row[column] for row in table.rows} - {""}
        if cells and all(cell == "-" or CLOCK.search(cell) for cell in cells):
            return column
    return None


def _read_time(text: str) -> datetime | None:
    """Moodle writes `Monday, 1 March 2027, 10:05 PM`."""
    if not (DAY.search(text) and CLOCK.search(text)):
        return None
    try:
        return parse(text, ignoretz=True)
    except (ValueError, OverflowError):
        return None
