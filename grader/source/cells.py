"""The Python in a file: a script whole, or a notebook's code cells."""

import json
import re
import textwrap
import warnings
from contextlib import suppress
from importlib.util import decode_source
from typing import NamedTuple

from grader.errors import NeedsAttention
from grader.files import decode

NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat)"\s*:')
SCRIPT = re.compile(r"^def |\A\s*\Z", re.M)
FIRST_INDENT = re.compile(r"\A(\n*+)[ \t]+")  # A stray space there would cost the whole cell.
CELL_MAGIC = re.compile(r"\s*%%(?!time\b|timeit\b|capture\b|prun\b|writefile\b|file\b)")


class Cell(NamedTuple):
    number: int | None
    text: str


def cells(file: str, data: bytes) -> list[Cell]:
    """A file may have been renamed, so what it holds counts for more than its extension."""
    text, encoding, _ = decode(data)
    if not encoding.startswith("utf"):
        with suppress(SyntaxError, ValueError, LookupError):
            text = decode_source(data)  # It may name its encoding, as Python asks.
    text = text.lstrip("\ufeff")
    if not NOTEBOOK.match(text) and (not file.lower().endswith(".ipynb") or SCRIPT.search(text)):
        return [Cell(None, _tidy(text))]
    code = _code_cells(file, text)
    return [
        Cell(number, FIRST_INDENT.sub(r"\1", _tidy(source)))
        for number, source in code
        if not CELL_MAGIC.match(source)
    ]


def _tidy(text: str) -> str:
    """Line ends as Python reads them, and none of the spaces that pasting brings."""
    text = re.sub("[\0\f\u200b\ufeff]", "", re.sub("\r\n?", "\n", text)).replace("\xa0", " ")
    return textwrap.dedent(text.encode(errors="replace").decode())


def _code_cells(file: str, text: str) -> list[tuple[int, str]]:
    """Reads without validating: a slip in the metadata is no reason to lose the code."""
    try:
        if "cells" not in (raw := json.loads(text)):
            import nbformat  # Slow to import, and needed only for an older format.

            with warnings.catch_warnings(action="ignore"):
                raw = nbformat.reads(text, as_version=4)
        return [
            (number, "".join(cell.get("source") or cell.get("input") or ""))
            for number, cell in enumerate(raw["cells"], 1)
            if cell.get("cell_type", "code") == "code"
        ]
    except Exception as error:  # nbformat has no one error for a damaged file.
        raise NeedsAttention(f"{file} is not a readable notebook: {error!s:.120}") from error
