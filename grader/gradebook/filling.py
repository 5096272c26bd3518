"""Filling in the instructor's own gradebook."""

from collections import defaultdict
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from grader.errors import UserError
from grader.gradebook import columns
from grader.gradebook.formats import Format, format_of, grade_column
from grader.gradebook.matching import match
from grader.gradebook.people import People, Person, name_in
from grader.gradebook.scale import Scale
from grader.gradebook.table import Row, Table, plain
from grader.gradebook.teams import clashing_numbers
from grader.records import Absentee, Gradebook, Results, StudentResult
from grader.reports.text import number

EMPTY = {"", "needsgrading", "inprogress", "ungraded"}
"""What platforms write in a cell with no grade, as `plain` leaves it. That covers `-` too."""
YES = {"yes", "y", "true", "1", "x", "locked", "excused", "exempt"}
EXCUSED = {"ex", "excused", "exempt"}


class Remark(Enum):
    """What happened to some of the rows, as the instructor is told."""

    NO_WORK = "Only in the gradebook, so left as they were"
    NO_SCORE = "Need attention, so left as they were"
    UNMARKED = "Not yet marked, so left as they were"
    EXCUSED = "Excused in the gradebook, so left as they were"
    LOCKED = "Locked or excused in the gradebook, so left as they were"
    WORD = "Hold a word rather than a grade, so left as they were"
    CAPPED = "Held to the maximum, since the platform skips a higher grade"
    REPLACED = "Had another grade, now replaced"
    NO_ROW = "Handed in, but with no certain row in the gradebook"


class Filled(NamedTuple):
    """A copy of the gradebook with the grades in it."""

    name: str
    data: bytes
    lines: list[str]
    """What was done, to print."""
    column: str
    absent: list[Absentee]
    clashing_teams: list[str] | None
    """As in `Assignment`. None if this file cannot tell."""
    has_late_policy: bool


def fill(results: Results, settings: Gradebook) -> Filled:
    """Nothing is written. Another's grade is replaced only in a column that was named."""
    source = Path(settings.path)
    key_titles = plain(settings.id_column or "") or f"{columns.ID_TITLES}|{columns.TEAM_TITLES}"
    is_wanted = partial(columns.has_grade_column, title=settings.grade_column)
    table = Table(source, key_titles, is_wanted)
    book = format_of(table, results.layout)
    column = grade_column(book, settings.grade_column, usual=settings.filled_column)
    people = People(book, results)
    matching = match(people, settings.id_column)
    key = "name" if matching.column is None else table.header[matching.column]
    if matching.column == column:
        raise UserError(f"{key!r} cannot be both the id column and the grade column.")

    filler = _Filler(book, column, settings)
    filler.fill(matching.people)
    found = {person.student.id for person in matching.people if person.student}
    for student in results.students:
        if student.id not in found:
            filler.remarks[Remark.NO_ROW].append(f"{student.id} {student.name}".strip())
    remarks = [
        f"{remark.value} ({len(who)}): {', '.join(who)}." for remark, who in filler.remarks.items()
    ]
    is_too_early = found and all(student.score is None for student in results.students)
    if not (filler.filled or Remark.UNMARKED in filler.remarks or is_too_early):
        problem = f"No row of {source} could be filled, matching on {key!r}."
        raise UserError(" ".join([problem, *(remark[:300] for remark in remarks)]))

    name = f"{source.stem}-graded{book.suffix()}"
    out_of = f", out of {' or '.join(sorted(filler.maxima))}" if filler.maxima else ""
    lines = [
        f"{book.name} gradebook: matched on {key!r}, grades under {filler.title!r}{out_of}.",
        f"Filled {filler.filled} of {len(matching.people)} rows in {name}.",
        *remarks,
    ]
    return Filled(
        name,
        table.sheet.encode(),
        lines,
        filler.title,
        absent=[Absentee(p.id, name_in(table, p.row)) for p in matching.people if not p.student],
        clashing_teams=clashing_numbers(people, matching),
        has_late_policy=book.has_late_policy,
    )


class _Filler:
    """Puts the grades into one column, and notes what it did."""

    def __init__(self, book: Format, column: int, settings: Gradebook) -> None:
        self.book, self.table, self.column, self.settings = book, book.table, column, settings
        self.title = book.table.header[column]
        self.scale = Scale(book, column, settings.max_points, usual=settings.earlier_max_points)
        self.guards = book.table.columns("(is)?(locked|excused|exempt)")
        self.statuses = book.table.columns("status")
        self.filled = 0
        self.maxima: set[str] = set()
        self.remarks: dict[Remark, list[str]] = defaultdict(list)

    def fill(self, people: list[Person]) -> None:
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
            if self.settings.grade_column is None and self.holds_another_grade(row, student):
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

    def reason_to_leave(self, row: Row, student: StudentResult | None) -> Remark | None:
        cell = row[self.column]
        if student is None:
            return Remark.NO_WORK
        if student.score is None:
            return Remark.UNMARKED if student.status == "unmarked" else Remark.NO_SCORE
        if any(plain(row[column]) in EXCUSED for column in (self.column, *self.statuses)):
            return Remark.EXCUSED
        if (
            self.table.sheet.is_locked(row, self.column)
            or self.book.is_locked(row, self.column)
            or any(plain(row[guard]) in YES for guard in self.guards)
        ):
            return Remark.LOCKED
        if plain(cell) not in EMPTY and _as_number(cell) is None:
            return Remark.WORD
        return None

    def grade(self, row: Row, student: StudentResult, score: float) -> float:
        """`score` on the row's scale."""
        top = self.scale.maximum(row)
        if top is not None and not student.max_score:
            raise UserError(f"The work is worth no points, so cannot be scaled to {top:g}.")
        grade = round(score if top is None else score * top / student.max_score, 2)
        return min(grade, top) if top and self.book.refuses_extra_credit else grade

    def holds_another_grade(self, row: Row, student: StudentResult) -> bool:
        """Whether the cell has a number that was never this student's grade here."""
        held, former = _as_number(row[self.column]), self.settings.former_scores.get(student.id, [])
        scores = [score for score in (student.score, *former) if score is not None]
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
        if self.book.refuses_extra_credit and student.score > student.max_score:
            self.remarks[Remark.CAPPED].append(id)
        if _as_number(row[self.column]) not in (None, grade):
            change = f"{id} ({row[self.column]} to {number(grade)})"
            self.remarks[Remark.REPLACED].append(change)
        text = number(grade)
        if "." in text:
            text = text.replace(".", self.decimal_mark)
        self.table.sheet.put(row, self.column, grade, text)
        self.filled += 1
        self.maxima.add(number(top or student.max_score))


def _as_number(cell: str) -> float | None:
    digits = cell.removesuffix("%").strip()
    return float(digits.replace(",", ".")) if columns.NUMBER.fullmatch(digits) else None
