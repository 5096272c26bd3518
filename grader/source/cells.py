"""The Python in a file: a script whole, or a notebook's code cells."""

import re
import textwrap
import warnings
from typing import NamedTuple

from grader.errors import NeedsAttention
from grader.files import decode

CELL_MAGIC = re.compile(r"\s*%%(?!time\b|timeit\b|capture\b|prun\b|writefile\b|file\b)")


class Cell(NamedTuple):
    number: int | None
    text: str


def cells(file: str, data: bytes) -> list[Cell]:
    text = decode(data).text.lstrip("\ufeff")
    if not file.lower().endswith(".ipynb") and not re.match(r'\s*\{\s*"cells"\s*:', text):
        return [Cell(None, _tidy(text))]
    return [
        Cell(number, textwrap.dedent(_tidy(source)))
        for number, source in _code_cells(file, text)
        if not CELL_MAGIC.match(source)
    ]


def _tidy(text: str) -> str:
    """Line ends as Python reads them, and no spaces of the kind that pasting brings."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").replace("\0", "")
    return text.encode(errors="replace").decode()


def _code_cells(file: str, text: str) -> list[tuple[int, str]]:
    """Reads without validating: a slip in the metadata is no reason to lose the code."""
    import nbformat  # Slow to import, and most classes hand in scripts.

    try:
        raw = nbformat.reader.parse_json(text)
        if "cells" not in raw:
            with warnings.catch_warnings(action="ignore"):
                raw = nbformat.reads(text, as_version=4)
        return [
            (number, "".join(cell.get("source") or cell.get("input") or ""))
            for number, cell in enumerate(raw["cells"], 1)
            if cell.get("cell_type", "code") == "code"
        ]
    except Exception as error:  # nbformat has no one error for a damaged file.
        raise NeedsAttention(f"{file} is not a readable notebook: {error!s:.120}") from error
