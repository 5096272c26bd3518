"""A CSV or a workbook as rows of text, which can be written back with only some cells changed."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from grader.errors import UserError
from grader.files import Decoded, decode

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

SEPARATORS = ",;\t|"
MOST_BYTES = 100 * 2**20
MOST_CELLS = 2_000_000


@dataclass
class Row:
    line: int
    cells: list[str]
    raw: str = ""
    """In a CSV, the row's own text."""
    formulas: set[int] = field(default_factory=set)
    """The columns in which it has a formula."""

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class TextSheet:
    """A text file, read with one separator."""

    title = ""

    def __init__(self, path: Path, data: bytes, source: Decoded, separator: str) -> None:
        self._path, self._data, self._source, self.separator = path, data, source, separator
        self._rows: list[Row] = []

    def rows(self) -> Iterator[Row]:
        lines = io.StringIO(self._source.text, newline="").readlines()
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        self._rows, start = [], 0
        try:
            for cells in reader:
                row = Row(start + 1, [cell.strip() for cell in cells])
                row.raw = "".join(lines[start : reader.line_num])
                row.formulas = {i for i, cell in enumerate(row.cells) if cell.startswith("=")}
                self._rows.append(row)
                yield row
                start = reader.line_num
        except csv.Error as error:
            raise UserError(f"{self._path}, line {start + 1}: {error}.") from error

    def is_locked(self, row: Row, column: int) -> bool:
        return False

    def shows_percent(self, row: Row, column: int) -> bool:
        return False

    def put(self, row: Row, column: int, value: float, text: str) -> None:
        """Edits the row's own text, since writing it afresh would change how others are quoted."""
        sep, body = self.separator, row.raw.rstrip("\r\n")
        cells = re.findall(rf'[{sep}]((?: *"(?:[^"]|"")*")?[^{sep}]*)', sep + body)
        cells += [""] * (column + 1 - len(cells))
        cells[column] = f'"{text}"' if sep in text or cells[column].startswith('"') else text
        row.raw = sep.join(cells) + row.raw[len(body) :]

    def encode(self) -> bytes:
        """In the file's own encoding, provided that this gives every other byte back."""
        _, encoding, has_bom = self._source
        if encoding in ("utf_16", "utf_32"):
            encoding += "_le" if self._data.startswith(b"\xff\xfe") else "_be"
        bom = "\ufeff" * has_bom
        if (bom + self._source.text).encode(encoding, "replace") != self._data:
            raise UserError(
                f"Writing {self._path} back would alter its text. Save it as CSV UTF-8."
            )
        return (bom + "".join(row.raw for row in self._rows)).encode(encoding)


class WorkbookSheet:
    """One sheet of an .xlsx file. `values` is the same sheet with the results of its formulas."""

    separator = ""

    def __init__(self, path: Path, sheet: "Worksheet", values: "Worksheet") -> None:
        self._path, self._sheet, self._values = path, sheet, values
        self.title = sheet.title

    def rows(self) -> Iterator[Row]:
        if self._sheet.max_row * self._sheet.max_column > MOST_CELLS:
            raise UserError(
                f"{self._path}: {self.title!r} has over {MOST_CELLS:,} cells, the limit."
            )
        pairs = zip(self._sheet.iter_rows(), self._values.iter_rows(), strict=True)
        for line, (cells, values) in enumerate(pairs, 1):
            row = Row(line, [_as_text(cell.value, cell.number_format) for cell in values])
            row.formulas = {i for i, cell in enumerate(cells) if cell.data_type == "f"}
            for column in row.formulas:  # One that was never worked out is not an empty cell.
                row.cells[column] = row.cells[column] or str(cells[column].value)
            yield row

    def is_locked(self, row: Row, column: int) -> bool:
        cell = self._sheet.cell(row.line, column + 1)
        is_protected = self._sheet.protection.sheet and cell.protection.locked
        return bool(is_protected) or cell.coordinate in self._sheet.merged_cells

    def shows_percent(self, row: Row, column: int) -> bool:
        return _is_percent(self._sheet.cell(row.line, column + 1).number_format)

    def put(self, row: Row, column: int, value: float, text: str) -> None:
        stored = round(value / 100, 4) if self.shows_percent(row, column) else value
        self._sheet.cell(row.line, column + 1, stored)

    def encode(self) -> bytes:
        saved = io.BytesIO()
        assert self._sheet.parent is not None
        self._sheet.parent.save(saved)
        return saved.getvalue()


Sheet = TextSheet | WorkbookSheet


def read_sheets(path: Path) -> list[Sheet]:
    """The visible sheets of a workbook, or a text file as each separator would read it."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UserError(f"{path} is over {MOST_BYTES >> 20} MB, the limit.")
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if data.startswith(b"PK\3\4"):
        return _workbook_sheets(path, data)
    no_table = UserError(f"{path} is empty or is not text. Save it as CSV or .xlsx.")
    try:
        source = decode(data)
    except UnicodeError as error:
        raise no_table from error
    if "\0" in source.text or not source.text.strip():
        raise no_table
    return [TextSheet(path, data, source, separator) for separator in SEPARATORS]


def _workbook_sheets(path: Path, data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook  # Slow to import.

    try:
        if sum(info.file_size for info in ZipFile(io.BytesIO(data)).infolist()) > MOST_BYTES:
            raise ValueError(f"it unpacks to over {MOST_BYTES >> 20} MB, the limit")
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), rich_text=True)
            values = load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:  # openpyxl has no one error for a damaged or foreign file.
        raise UserError(f"Cannot read {path} ({error}). Save it as CSV or .xlsx.") from error
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [WorkbookSheet(path, sheet, values[sheet.title]) for sheet in shown]


def _is_percent(number_format: str) -> bool:
    """A quoted or escaped sign is only a label, and does not multiply by 100."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format)


def _as_text(value: Any, number_format: str) -> str:
    """What the cell would be in a CSV, with a decimal point and an ISO date."""
    if isinstance(value, datetime):
        is_day = value.time() == time() and "h" not in number_format.lower()
        return f"{value:%Y-%m-%d}" if is_day else f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value * 100:.12g}%" if _is_percent(number_format) else f"{value:.15g}"
    return "" if value is None else str(value).strip()
