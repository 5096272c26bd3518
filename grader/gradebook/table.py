"""A table as a spreadsheet saved it: its header, its rows, and the numbers in them."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from grader.errors import UserError
from grader.gradebook.sheets import Row, Sheet, read_sheets
from grader.intake.names import plain

__all__ = ["Row", "Table", "plain"]


class Table:
    """The header is the first row with a title that matches the pattern `key`, or else the
    fullest row near the top.

    If several sheets of a workbook have such a header, `is_wanted(sheet, header)` picks one.
    """

    def __init__(
        self, path: Path, key: str, is_wanted: Callable[[str, list[str]], bool] | None = None
    ) -> None:
        self.path, self._key = path, key
        self.sheet, header = self._find_header(read_sheets(path), is_wanted)
        self.header, self.separator = header.cells, self.sheet.separator
        self._titles = [plain(title) for title in self.header]
        self.rows = [row for row in self.sheet.rows() if row.line > header.line and any(row.cells)]
        for row in self.rows:
            if any(row.cells[len(self.header) :]):
                raise self.error(row, f"a cell with {self.separator!r} in it needs quotes")
            if "\n" in row.raw.strip() and row.raw.count('"') % 2:
                raise self.error(row, "a quote is never closed")

    def _find_header(
        self, sheets: list[Sheet], is_wanted: Callable[[str, list[str]], bool] | None
    ) -> tuple[Sheet, Row]:
        tops = [(sheet, list(islice(sheet.rows(), 20))) for sheet in sheets]
        headers = [(sheet, max(rows, key=self._rank)) for sheet, rows in tops if rows]
        if not headers:
            raise UserError(f"{self.path} is empty.")
        tabs = [(sheet, row) for sheet, row in headers if sheet.title and self._has_key(row)]
        if is_wanted:
            tabs = [
                (sheet, row) for sheet, row in tabs if is_wanted(sheet.title, row.cells)
            ] or tabs
        if len(tabs) > 1:
            titles = ", ".join(repr(sheet.title) for sheet, _ in tabs)
            fix = "Give --grade-column 'SHEET!COLUMN'" if is_wanted else "Save one on its own"
            raise UserError(f"{self.path} has students on several sheets: {titles}. {fix}.")
        return max(tabs or headers, key=lambda found: self._rank(found[1]))

    def _has_key(self, row: Row) -> bool:
        titles = [plain(cell) for cell in row.cells if cell]
        return len(titles) > 1 and any(re.fullmatch(self._key, title) for title in titles)

    def _rank(self, row: Row) -> tuple[bool, int, int]:
        keyed = self._has_key(row)
        return keyed, -row.line if keyed else 0, sum(map(bool, row.cells))

    def error(self, row: Row, problem: object) -> UserError:
        return UserError(f"{self.path}, line {row.line}: {str(problem).rstrip('.')}.")

    def columns(self, pattern: str) -> list[int]:
        """Those whose `plain` titles match."""
        return [i for i, title in enumerate(self._titles) if re.fullmatch(pattern, title)]

    def number(self, row: Row, text: str) -> float:
        digits = text.replace("−", "-")
        if not re.fullmatch(r"[-+]?(\d{1,9}|\d{0,9}[.,]\d+)([eE][-+]?0?\d)?", digits):
            raise self.error(row, f"{text!r} is not a number such as 2 or -1.5")
        thousands = "," if self.separator in (",", "") else ".,"
        if re.fullmatch(rf"[-+]?[1-9]\d?\d?[{thousands}]\d\d\d", digits):
            raise self.error(row, f"{text!r} could be thousands. Write two decimals, or none")
        return float(digits.replace(",", "."))
