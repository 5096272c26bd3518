"""Filling in the instructor's own gradebook."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from grader.errors import UserError
from grader.gradebook import columns, worksheet
from grader.gradebook.matching import Matching, Person, match, name_in
from grader.gradebook.scale import Scale
from grader.gradebook.table import Row, Table, plain
from grader.intake.layouts import Platform
from grader.records import Absentee, Results, StudentResult
from grader.reports.text import number

EMPTY = {"", "needsgrading", "inprogress", "ungraded"}
"""What platforms write in a cell with no grade, as `plain` leaves it. That covers `-` too."""
YES = {"yes", "y", "true", "1", "x", "locked", "excused", "exempt"}
EXCUSED = {"ex", "excused", "exempt"}
NO_SCORE = "Need attention, so left as they were"
UNMARKED = "Not yet marked, so left as they were"


class Filled(NamedTuple):
    name: str
    data: bytes
    lines: list[str]
    """What was done, to print."""
    platform: str
    column: str
    absent: list[Absentee]
    teams: dict[str, list[str]] | None
    """Each team's id and its members' participant ids. None if this file cannot tell."""


def fill(
    results: Results,
    source: Path,
    *,
    id_column: str | None = None,
    grade_column: str | None = None,
    max_points: float | None = None,
    before: Mapping[str, Sequence[float]] | None = None,
    usual_column: str = "",
    usual_maximum: float | None = None,
) -> Filled:
    """A copy of `source` with the grades in it. Nothing is written.

    `before` has each student's former scores. A cell that holds one is taken for our own.
    Any other grade is replaced only in a column that the instructor named. What is usual comes
    from this assignment's earlier gradebooks, and settles only what this one leaves open.
    """
    key = plain(id_column or "") or f"{columns.ID_TITLES}|{columns.TEAM_TITLES}"
    table = Table(source, key, partial(columns.has_grade_column, title=grade_column))
    platform = columns.platform_of(table, results.layout)
    column = columns.grade_column(table, platform, grade_column, usual_column)
    matching = match(table, platform, results, id_column)
    key = "name" if matching.column is None else table.header[matching.column]
    if matching.column == column:
        raise UserError(f"{key!r} cannot be both the id column and the grade column.")

    scale = Scale(table, platform, column, max_points, usual_maximum)
    filler = _Filler(table, platform, column, scale, before or {})
    filler.fill(matching.people, may_replace=grade_column is not None)
    found = {person.student.id for person in matching.people if person.student}
    filler.remarks["Handed in, but with no certain row in the gradebook"] = [
        f"{student.id} {student.name}".strip()
        for student in results.students
        if student.id not in found
    ]
    remarks = [
        f"{why} ({len(who)}): {', '.join(who)}." for why, who in filler.remarks.items() if who
    ]
    is_too_early = found and all(student.score is None for student in results.students)
    if not (filler.filled or filler.remarks[UNMARKED] or is_too_early):
        problem = f"No row of {source} could be filled, matching on {key!r}."
        raise UserError(" ".join([problem, *(remark[:300] for remark in remarks)]))

    name = source.stem + "-graded" + _suffix(table, platform)
    out_of = f", out of {' or '.join(sorted(filler.maxima))}" if filler.maxima else ""
    kind = "Excel" if platform == columns.OF_NO_PLATFORM and not table.separator else platform
    lines = [
        f"{kind} gradebook: matched on {key!r}, grades under {table.header[column]!r}{out_of}.",
        f"Filled {filler.filled} of {len(matching.people)} rows in {name}.",
        *remarks,
    ]
    absent = [Absentee(p.id, name_in(table, p.row)) for p in matching.people if not p.student]
    teams = _members(matching, platform)
    return Filled(name, table.sheet.encode(), lines, platform, filler.title, absent, teams)


def _suffix(table: Table, platform: str) -> str:
    if platform == Platform.BLACKBOARD and table.separator == "\t":
        return ".xls"  # It reads tabs only from a file of that name.
    return ".csv" if table.separator else ".xlsx"


def _members(matching: Matching, platform: str) -> dict[str, list[str]] | None:
    """Another gradebook than Moodle's own may show that there are teams, but not their members."""
    if not matching.by_team:
        return {} if platform == Platform.MOODLE else None
    members: dict[str, list[str]] = {}
    for person in matching.people:
        if person.student:
            ids = members.setdefault(person.student.id, [])
            if platform == Platform.MOODLE:
                ids.append(re.sub(r"^\D*", "", person.id))
    return members


class _Filler:
    def __init__(
        self,
        table: Table,
        platform: str,
        column: int,
        scale: Scale,
        before: Mapping[str, Sequence[float]],
    ) -> None:
        self.table, self.platform, self.column, self.before = table, platform, column, before
        self.title = table.header[column]
        self.scale = scale
        self.guards = table.columns("(is)?(locked|excused|exempt)")
        self.statuses = table.columns("status")
        self.filled = 0
        self.maxima: set[str] = set()
        self.remarks: dict[str, list[str]] = defaultdict(list)

    def fill(self, people: list[Person], *, may_replace: bool) -> None:
        graded = []
        for row, id, student in people:
            if student and self.column in row.formulas:
                raise self.table.error(
                    row, f"{self.title!r} holds a formula. Give --grade-column another column"
                )
            if why := self.reason_to_leave(row, student):
                self.remarks[why].append(id)
            elif student:
                graded.append((row, id, student))
        for row, id, student in graded:
            if self.holds_another_grade(row, student) and not may_replace:
                raise self.table.error(
                    row,
                    f"{self.title!r} already holds {row[self.column]} for {id}, so it may be "
                    f"another assignment's. Give --grade-column another column, or "
                    f"{self.title!r} to replace its grades",
                )
        unscaled = [student for row, _, student in graded if self.scale.maximum(row) is None]
        if unscaled:
            others = [p.row[self.column] for p in people if self.is_foreign(p)]
            self.scale.check_unscaled(unscaled[0].max_score, others)
        for row, id, student in graded:
            self.put(row, id, student)

    def reason_to_leave(self, row: Row, student: StudentResult | None) -> str:
        cell = row[self.column]
        if student is None:
            return "Only in the gradebook, so left as they were"
        if student.score is None:
            return UNMARKED if student.status == "unmarked" else NO_SCORE
        if any(plain(row[column]) in EXCUSED for column in (self.column, *self.statuses)):
            return "Excused in the gradebook, so left as they were"
        if (
            self.table.sheet.is_locked(row, self.column)
            or (
                self.platform == Platform.MOODLE
                and worksheet.is_locked(self.table, row, self.column)
            )
            or any(plain(row[guard]) in YES for guard in self.guards)
        ):
            return "Locked or excused in the gradebook, so left as they were"
        if plain(cell) not in EMPTY and _as_number(cell) is None:
            return "Hold a word rather than a grade, so left as they were"
        return ""

    def grade(self, row: Row, student: StudentResult, score: float) -> float:
        """`score` on the row's scale."""
        top = self.scale.maximum(row)
        if top is not None and not student.max_score:
            raise UserError(f"The work is worth no points, so cannot be scaled to {top:g}.")
        grade = round(score if top is None else score * top / student.max_score, 2)
        return min(grade, top) if top and self.platform == Platform.MOODLE else grade

    def holds_another_grade(self, row: Row, student: StudentResult) -> bool:
        held = _as_number(row[self.column])
        scores = [s for s in (student.score, *self.before.get(student.id, ())) if s is not None]
        return held is not None and held not in [self.grade(row, student, s) for s in scores]

    def is_foreign(self, person: Person) -> bool:
        """Whether the cell holds something that is none of our scores."""
        row, _, student = person
        if self.column in row.formulas or not row[self.column]:
            return False
        is_number = _as_number(row[self.column]) is not None
        return not (student and is_number) or self.holds_another_grade(row, student)

    @cached_property
    def decimal_mark(self) -> str:
        return self.scale.decimal_mark()

    def put(self, row: Row, id: str, student: StudentResult) -> None:
        assert student.score is not None
        grade, top = self.grade(row, student, student.score), self.scale.maximum(row)
        if self.platform == Platform.MOODLE and student.score > student.max_score:
            self.remarks["Held to the maximum, since Moodle skips a higher grade"].append(id)
        if _as_number(row[self.column]) not in (None, grade):
            change = f"{id} ({row[self.column]} to {number(grade)})"
            self.remarks["Had another grade, now replaced"].append(change)
        text = number(grade)
        if "." in text:
            text = text.replace(".", self.decimal_mark)
        self.table.sheet.put(row, self.column, grade, text)
        self.filled += 1
        self.maxima.add(number(top or student.max_score))


def _as_number(cell: str) -> float | None:
    digits = cell.removesuffix("%").strip()
    return float(digits.replace(",", ".")) if columns.NUMBER.fullmatch(digits) else None
