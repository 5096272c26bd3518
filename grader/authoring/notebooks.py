"""A kata as a notebook, made from the same lesson and solution as its script."""

import re

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.course.model import Kata
from grader.course.stubs import make_stub

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
HOW = (
    "**In this notebook,** run the next cell first. Then replace each `???`, run its cell, and "
    'run the `check` below it. `hint("name")` gives a hint for a function.'
)


def as_notebook(kata: Kata) -> bytes:
    """Each function follows the lesson's `##` section whose heading names it in backticks."""
    intro, *sections = re.split(
        r"^(?=## )", (kata.folder / "README.md").read_text("utf-8"), flags=re.M
    )
    preamble, *blocks = re.split(r"^(?=# \d+ points)", make_stub(kata), flags=re.M)
    waiting = {re.findall(r"^def (\w+)", block, re.M)[0]: block for block in blocks}
    setup = f"{preamble.strip()}\n\nfrom grader.student.notebook import check, hint, plot"
    cells = [new_markdown_cell(intro + HOW), new_code_cell(setup.strip())]
    for section in [*sections, ""]:
        heading = section.partition("\n")[0]
        cells += [new_markdown_cell(section.strip())] if section else []
        for name in [name for name in waiting if f"`{name}`" in heading or not section]:
            cells += [new_code_cell(waiting.pop(name).strip()), new_code_cell(f'check("{name}")')]
    cells.append(new_code_cell(f'check("{kata.folder.name}")'))
    if kata.support("plot").exists():
        cells.append(new_code_cell(f'plot("{kata.name}")'))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return str(nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))).encode()
