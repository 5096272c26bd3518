"""A CSV as a spreadsheet saved it, which can be written back with only some cells changed."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from grader.errors import UserError
from grader.files import decode
from grader.records import StudentResult


@dataclass
class Row:
    line: int
    cells: list[str]
    raw: str

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def plain(title: str) -> str:
    """A title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", normalize("NFC", title).casefold())


def finder(students: Iterable[StudentResult]) -> Callable[[str], StudentResult | None]:
    """Looks up an id as people type it. Letter case counts only where it tells two apart."""
    exact = {student.id: student for student in students}
    folded: dict[str, StudentResult | None] = {}
    for id, student in exact.items():
        folded[id.casefold()] = None if id.casefold() in folded else student
    return lambda id: exact.get(id) or folded.get(normalize("NFC", id).casefold())


class Table:
    """The header is the first row with a title like `key`, or else the fullest near the top."""

    def __init__(self, path: Path, key: str) -> None:
        def rank(row: Row) -> tuple[bool, int, int]:
            filled = sum(map(bool, row.cells))
            keyed = filled > 1 and any(re.fullmatch(key, plain(cell)) for cell in row.cells)
            return keyed, -row.line * keyed, filled

        self.path = path
        try:
            self.data = path.read_bytes()
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from error
        self.source = decode(self.data)
        if "\0" in self.source.text or not self.source.text.strip():
            raise UserError(f"{path} is empty or is not text. Save it as CSV.")
        tops = [(row, sep) for sep in ",;\t|" for row in islice(self._parse(sep), 20)]
        header, self.separator = max(tops, key=lambda top: rank(top[0]))
        self.header = header.cells
        self._all = list(self._parse(self.separator))
        self.rows = [row for row in self._all if row.line > header.line and any(row.cells)]
        for row in self.rows:
            if any(row.cells[len(self.header) :]):
                raise self.error(row, f"a cell with {self.separator!r} in it needs quotes")
            if "\n" in row.raw.strip() and row.raw.count('"') % 2:
                raise self.error(row, "a quote is never closed")

    def _parse(self, separator: str) -> Iterator[Row]:
        lines = io.StringIO(self.source.text, newline="").readlines()
        reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
        try:
            for cells in reader:
                raw = "".join(lines[start : reader.line_num])
                yield Row(start + 1, [cell.strip() for cell in cells], raw)
                start = reader.line_num
        except csv.Error as error:
            raise UserError(f"{self.path}, line {start + 1}: {error}.") from error

    def error(self, row: Row, problem: object) -> UserError:
        return UserError(f"{self.path}, line {row.line}: {str(problem).rstrip('.')}.")

    def columns(self, pattern: str) -> list[int]:
        return [i for i, title in enumerate(self.header) if re.fullmatch(pattern, plain(title))]

    def number(self, row: Row, text: str) -> float:
        digits = text.replace("−", "-")
        if not re.fullmatch(r"[-+]?(\d{1,9}|\d{0,9}[.,]\d+)([eE][-+]?0?\d)?", digits):
            raise self.error(row, f"{text!r} is not a number such as 2 or -1.5")
        thousands = "," if self.separator == "," else ".,"
        if re.fullmatch(rf"[-+]?[1-9]\d?\d?[{thousands}]\d\d\d", digits):
            raise self.error(row, f"{text!r} could be thousands. Write two decimals, or none")
        return float(digits.replace(",", "."))

    def put(self, row: Row, column: int, text: str) -> None:
        """Edits the row's own text, since writing it afresh would change how others are quoted."""
        sep, body = self.separator, row.raw.rstrip("\r\n")
        cells = re.findall(rf'[{sep}]((?: *"(?:[^"]|"")*")?[^{sep}]*)', sep + body)
        cells += [""] * (column + 1 - len(cells))
        cells[column] = f'"{text}"' if sep in text or cells[column].startswith('"') else text
        row.raw = sep.join(cells) + row.raw[len(body) :]

    def encode(self) -> bytes:
        _, encoding, has_bom = self.source
        bom = "\ufeff" * has_bom
        if encoding in ("utf_16", "utf_32"):
            encoding += "_le" if self.data.startswith(b"\xff\xfe") else "_be"
        return (bom + "".join(row.raw for row in self._all)).encode(encoding)
