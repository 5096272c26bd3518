"""What a gradebook's column is out of, and how the file writes a fraction."""

import math
import re

from grader.errors import UserError
from grader.gradebook import columns
from grader.gradebook.formats import Format
from grader.gradebook.table import Row, plain

AMOUNT = r"(\d+(?:[.,]\d+)?)"
UNIT = r"(?:points?|pts?|marks?|punkte|p)\b"
# What a platform adds to a title is believed before the name, which may be "Lab 2 out of 7".
PLATFORM_MAXIMUM = re.compile(rf"(?:MaxPoints:|Total Pts: ){AMOUNT}", re.I)
TITLE_MAXIMUM = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:out of |(?<![a-z])max(?:imum)?\W*(?:{UNIT}\W*)?){AMOUNT}(?![\d%])",
        rf"(?:^|[\s(\[,:-]){AMOUNT} ?(?:{UNIT}|max\b)",
        rf"(?<!\d)/ ?{AMOUNT}(?![\d/])",
        rf"[\s(\[]0 ?(?:-|–|to) ?{AMOUNT}(?![\d%])",
    )
]
PERCENT = re.compile(r"(?<![\d ])\s*%|percent", re.I)
LOOSE_NUMBER = re.compile(rf"(?:[(\[]\s*|/){AMOUNT}\s*(?:[)\]]|$)|\d ?%")


class Scale:
    """`given` is the instructor's --max-points. The `usual` one gives way to the file's own."""

    def __init__(self, book: Format, column: int, given: float | None, usual: float | None) -> None:
        self._book, self._table, self._column = book, book.table, column
        self._given, self._usual = given, usual
        self._title = book.table.header[column]
        self._maximum_row = columns.maximum_row(book.table)
        self._beside = self._maximum_column()
        if "Total Pts: up to" in self._title or self._stated_in_row() == "(read only)":
            raise UserError(f"{book.name} works out {self._title!r} itself. Name another column.")

    def maximum(self, row: Row) -> float | None:
        """None where a table of the instructor's own says nothing of a maximum."""
        if self._table.sheet.shows_percent(row, self._column):
            return 100
        top = self._stated(row) if self._given is None else self._given
        top = self._usual if top is None else top
        if top is None and not self._book.states_maximum:
            return None
        if top is None or not 0 < top < math.inf:
            raise self._unclear("no maximum above 0 is stated for it")
        return top

    def check_unscaled(self, ours: float, others: list[str]) -> None:
        """Points go in as they are only if nothing suggests another scale.

        `others` are the column's cells that this assignment's scores do not explain.
        """
        loose = LOOSE_NUMBER.search(self._title)
        if loose and float((loose[1] or "0").replace(",", ".")) != ours:
            raise self._unclear("its title has a number that may or may not be the maximum")
        grades = [
            float(cell.replace(",", ".")) for cell in others if columns.NUMBER.fullmatch(cell)
        ]
        best = max(grades, default=0)
        if best > 1.25 * ours or (len(grades) > 1 and 0 < best <= ours / 4):
            raise self._unclear(f"its best grade is {best:g}, and this work is out of {ours:g}")
        for cell in others:
            if re.fullmatch(r"[A-F][-+]?|[\d.,]+ ?(%|/ ?[\d.,]+)", cell):
                raise self._unclear(f"it holds {cell!r}")

    def decimal_mark(self) -> str:
        """The column's own, or else the file's. With no fraction, semicolons suggest a comma."""
        table = self._table
        if not table.separator:
            return "."
        labels = set(table.columns(columns.ABOUT_THE_STUDENT))
        for among in ({self._column}, set(range(len(table.header))) - labels):
            cells = (row[column] for row in table.rows for column in among)
            fractions = (re.fullmatch(r"[-+]?\d*([.,])(\d\d?|\d{4,}) ?%?", cell) for cell in cells)
            marks = {fraction[1] for fraction in fractions if fraction}
            if len(marks) > 1:
                raise UserError(
                    f"{table.path} writes fractions both as 1.5 and as 1,5. Make them alike."
                )
            if marks:
                return marks.pop()
        return "," if table.separator == ";" else "."

    def _stated(self, row: Row) -> float | None:
        table = self._table
        if self._maximum_row and (stated := self._stated_in_row()):
            return table.number(self._maximum_row, stated)
        if self._maximum_row and self._book.states_maximum:
            return None  # The platform left it blank, so a number in the title is not it.
        if match := PLATFORM_MAXIMUM.search(self._title):
            if re.search(r"(Letter|Text|Incomplete)\]", self._title):
                return None
            return 100 if "Percentage]" in self._title else table.number(row, match[1])
        for pattern in TITLE_MAXIMUM:
            if match := pattern.search(self._title):
                return table.number(row, match[1])
        if PERCENT.search(self._title):
            return 100
        if self._beside is None:
            return None
        if not row[self._beside]:
            raise self._unclear(f"line {row.line} has nothing under {table.header[self._beside]!r}")
        return table.number(row, row[self._beside])

    def _stated_in_row(self) -> str:
        return self._maximum_row[self._column] if self._maximum_row else ""

    def _maximum_column(self) -> int | None:
        """`HW1 - Max Points` for `HW1`, or else the only maximum, or else the next column."""
        table, after = self._table, self._column + 1
        own = table.columns(f"{re.escape(plain(self._title))}({columns.MAXIMUM_TITLES})")
        found = own or table.columns(columns.MAXIMUM_TITLES)
        if len(found) == 1:
            return found[0]
        if after in found or (self._book.maximum_follows_grade and after < len(table.header)):
            return after
        return None

    def _unclear(self, why: str) -> UserError:
        return UserError(
            f"Cannot tell what {self._title!r} in {self._table.path} is out of: {why}. "
            "Give --max-points."
        )
