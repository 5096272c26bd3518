"""A kata as a notebook, made from the same lesson and solution as its script."""

import re
from itertools import chain

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.course.model import Kata
from grader.course.stubs import make_stub

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
HOW = (
    "**In this notebook,** run the next cell first. Then replace each `???` here, run its cell, "
    'and run the `check` below it. `hint("name")` gives a hint for a function.'
)
TOOLS = "from grader.student.notebook import check, hint, plot"
EXERCISE = re.compile(r"^(?=# \d+ points.*\n(?:@.*\n)*def (\w+))", re.M)


def as_notebook(kata: Kata) -> bytes:
    """Code follows the lesson's `##` section that calls for it, or else comes last."""
    lesson = (kata.folder / "README.md").read_text("utf-8-sig")
    intro, *sections = re.split(r"^(?=## )", lesson, flags=re.M)
    preamble, *parts = EXERCISE.split(make_stub(kata))
    waiting = {
        rf"\A.*`{name}`": [code, f'check("{name}")']
        for name, code in zip(parts[::2], parts[1::2], strict=True)
    }
    if kata.support("plot").exists():
        waiting[f"grader plot {kata.name}"] = [f'plot("{kata.name}")']
    cells = [new_markdown_cell(f"{intro}\n{HOW}"), *_code(TOOLS, preamble)]
    for section in sections:
        cells.append(new_markdown_cell(section.strip()))
        for cue in [cue for cue in waiting if re.search(cue, section)]:
            cells += _code(*waiting.pop(cue))
    cells += _code(*chain(*waiting.values()), f'check("{kata.folder.name}")')
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return str(nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))).encode()


def _code(*sources: str) -> list[nbformat.NotebookNode]:
    return [new_code_cell(source.strip()) for source in sources if source.strip()]
