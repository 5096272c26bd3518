"""The code in a file, as cells: a notebook's own, an export's, or a whole script as one."""

import json
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import decode_source
from typing import Any, NamedTuple

from grader.errors import NeedsAttention
from grader.files import decode
from grader.records import Location
from grader.source.exports import exported_cells
from grader.source.repairs import LITERAL

NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat)"\s*:')
SCRIPT = re.compile(r"^def |\A\s*\Z", re.M)
FIRST_INDENT = re.compile(r"\A(\n*+)[ \t]+")  # A stray space there would cost the whole cell.
AT_THE_MARGIN = re.compile(r"^\S", re.M)
PASTED = re.compile("[\f\xa0\u200b\ufeff]")
LITERAL_OR_PASTED = re.compile(f"{LITERAL.pattern}|{PASTED.pattern}", re.S)
PACKED_ENGINE = re.compile(r'^_unpack_gradient_kata\(".*', re.M)  # in a notebook that stands alone


class Cell(NamedTuple):
    start: Location
    text: str
    is_code: bool = True
    """False for a Markdown or raw cell."""
    execution_count: int | None = None


def cells(file: str, data: bytes) -> list[Cell]:
    """A file may have been renamed, so what it holds counts for more than its extension."""
    text = text_of(file, data).lstrip("\ufeff")
    if NOTEBOOK.match(text) or (file.lower().endswith(".ipynb") and not SCRIPT.search(text)):
        with reading_notebook(file, text) as notebook:
            numbered = enumerate(notebook["cells"], 1)
            return [_cell(Location(file, 1, number), cell) for number, cell in numbered]
    return [Cell(Location(file, line), code) for line, code in exported_cells(tidy(text))]


def tidy(text: str) -> str:
    """Line ends as Python reads them and, outside strings, no spaces that pasting brings."""
    text = re.sub("\r\n?", "\n", text).replace("\0", "")
    if PASTED.search(text):
        text = LITERAL_OR_PASTED.sub(_without_pasted, text)
    text = PACKED_ENGINE.sub("", text).encode(errors="replace").decode()
    # `dedent` also empties each line of spaces, even within a string.
    return text if AT_THE_MARGIN.search(text) else textwrap.dedent(text)


def _without_pasted(match: re.Match[str]) -> str:
    is_string = match[0].startswith(("'", '"')) and match["open"] is None
    return match[0] if is_string else PASTED.sub("", match[0].replace("\xa0", " "))


def text_of(file: str, data: bytes) -> str:
    """As Python reads it or, if Python would refuse it, as the editor that saved it does."""
    try:
        if b"\0" not in data:
            return decode_source(data)
    except (SyntaxError, ValueError, LookupError):
        pass
    try:
        return decode(data).text
    except UnicodeError as error:
        raise NeedsAttention(f"{file} is not text.") from error


@contextmanager
def reading_notebook(file: str, text: str) -> Iterator[dict[str, Any]]:
    """A notebook's JSON in format 4. Any error in reading it, here or in the block, names the file.

    It is not validated: a slip in the metadata is no reason to lose the code.
    """
    try:
        if "cells" not in (notebook := json.loads(text)):
            import nbformat  # Slow to import, and needed only for an older format.

            with warnings.catch_warnings(action="ignore"):
                notebook = nbformat.reads(text, as_version=4)
        yield notebook
    except Exception as error:  # nbformat has no one error for a damaged file.
        raise NeedsAttention(f"{file} is not a readable notebook: {error!s:.120}") from error


def _cell(start: Location, cell: dict[str, Any]) -> Cell:
    source = "".join(cell.get("source") or cell.get("input") or "")
    if cell.get("cell_type", "code") != "code":
        return Cell(start, source, is_code=False)
    count = cell.get("execution_count")
    code = FIRST_INDENT.sub(r"\1", tidy(source))
    return Cell(start, code, execution_count=count if type(count) is int else None)
