"""A kata as a notebook, made from the same lesson and solution as its script.

Its first cell carries the engine and the kata's checks, so that it also works alone, as on Colab.
"""

import ast
import base64
import mimetypes
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.authoring.rendering import render
from grader.course.definitions import definitions, parse
from grader.course.model import PICTURE, Course, Kata
from grader.public import Files, zipped
from grader.public.course import (
    course_requirements,
    path_of,
    stub_of,
    with_earlier,
    without_pictures,
)
from grader.public.engine import NOTEBOOK, engine_files, engine_requirements
from grader.public.lessons import is_picture, lesson_of, without_terminal

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}  # for Colab, and for Jupyter
HOW = (
    "**In this notebook,** run the next two cells first. Then replace each `???`, run its cell, "
    'and run the `check` below it. `hint("name")` gives a hint for an exercise.'
)
HAND_IN = (
    "## Hand in\n\nSave this notebook, then run the last cell. It grades the saved file, as your "
    "instructor will. Hand in that `.ipynb` file: on Colab, choose File, then Download."
)
EXAMPLE = re.compile(r"^```python\n(.*?)^```$", re.M | re.S)


class Piece(NamedTuple):
    """A stretch of the stub, and the exercises in it."""

    code: str
    exercises: list[str]

    def is_named_in(self, text: str) -> bool:
        return any(re.search(rf"\b{re.escape(name)}\b", text) for name in self.exercises)

    def cells(self) -> list[NotebookNode]:
        return _code(self.code, "\n".join(f'check("{name}")' for name in self.exercises))


def as_notebook(course: Course, kata: Kata, public: Files) -> bytes:
    """Code follows the lesson's `##` section whose heading names it, or else comes last.

    `public` holds the course's files as students get them.
    """
    intro, *sections = re.split(r"^(?=## )", lesson_of(kata), flags=re.M)
    preamble, *exercises = _pieces(kata)
    tools = "from grader.student.notebook import check, hand_in, hint, lesson, plot"
    if kata.support("lesson").exists():
        tools += f'\n\nlesson("{kata.name}")'
    title, *rest_of_intro = _lesson_cells(kata, intro) or [new_markdown_cell(f"# {kata.title}")]
    cells = [
        title,
        new_markdown_cell(HOW),
        setup_cell(course, kata, public),
        *_code(tools, preamble.code),
        *rest_of_intro,
        *_sections_with_exercises(kata, sections, exercises),
        *_code(f'check("{kata.folder.name}")'),
        new_markdown_cell(HAND_IN),
        *_code(f'hand_in("{kata.name}")'),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return str(nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))).encode()


def _sections_with_exercises(
    kata: Kata, sections: list[str], waiting: list[Piece]
) -> Iterator[NotebookNode]:
    """The stub's order is kept, since later code needs earlier. Pictures follow all exercises."""
    plots = _code(f'plot("{kata.name}")') if kata.support("plot").exists() else []
    for section in sections:
        heading = section.partition("\n")[0]
        in_backticks = " ".join(re.findall(r"`(.+?)`", heading))
        named = [n for n, piece in enumerate(waiting, 1) if piece.is_named_in(in_backticks)]
        count = max(named, default=0)
        due, waiting = waiting[:count], waiting[count:]
        yield from _with_exercises(_lesson_cells(kata, section), due)
        if f"grader plot {kata.name}" in section and not waiting:
            yield from plots
            plots = []
    for piece in waiting:
        yield from piece.cells()
    yield from plots


def setup_cell(course: Course, kata: Kata, public: Files) -> NotebookNode:
    """Unless a kit is at hand, it unpacks the engine and the kata, and installs what is lacking."""
    katas = with_earlier(course, [kata])
    others = tuple(path_of(other, "") for other in course.katas if other not in katas)
    unused = {path_of(each, each.support("live").name) for each in katas}
    files = {
        name: content
        for name, content in public.items()
        if name not in unused and not name.startswith(others)
    }
    files = without_pictures(katas, files)
    engine = engine_files(NOTEBOOK, files)
    source = render(
        {"cell": "notebook_setup.py.txt"},
        folder=kata.folder.name,
        given=list(kata.given_files()),
        requirements=course_requirements(course, katas, files) | engine_requirements(engine),
        packed=base64.b64encode(zipped(files | engine)).decode(),
    )
    cell: NotebookNode = new_code_cell(source["cell"].decode().strip(), metadata=FOLDED)
    return cell


def _pieces(kata: Kata) -> list[Piece]:
    """The stub, cut above each top-level statement that holds an exercise."""
    stub = stub_of(kata)
    module, lines = parse(stub), stub.split("\n")
    defined = definitions(module)
    starts: dict[int, list[str]] = {}
    for name, spec in kata.exercises.items():
        if name in defined:
            start = defined[spec.global_name].first_line - 1
            while start and lines[start - 1].startswith("#"):
                start -= 1
            starts.setdefault(start, []).append(name)
    cuts = sorted(starts)
    pieces = [Piece("\n".join(lines[: min(cuts, default=len(lines))]), [])]
    for start, end in zip(cuts, [*cuts[1:], len(lines)], strict=False):
        pieces.append(Piece("\n".join(lines[start:end]), starts[start]))
    return pieces


def _lesson_cells(kata: Kata, text: str) -> list[NotebookNode]:
    """Text, with each of its Python examples as a cell that can be run."""
    cells = []
    for part, is_code in _parts(without_terminal(text)):
        if is_code:
            cells += _code(part)
        elif part.strip():
            embedded = PICTURE.sub(lambda found: found[1] + _embedded(kata, found[2]), part)
            cells.append(new_markdown_cell(embedded.strip()))
    return cells


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of the text, and whether it is an example. One that is not Python stays text."""
    position = 0
    for example in EXAMPLE.finditer(text):
        try:
            ast.parse(example[1])
        except SyntaxError:
            continue
        yield text[position : example.start()], False
        yield example[1], True
        position = example.end()
    yield text[position:], False


def _embedded(kata: Kata, address: str) -> str:
    """A picture's address, with the picture itself in it if it is one of the course's files."""
    path = kata.folder / unquote(address)
    if ":" in address or not is_picture(address) or not path.is_file():
        return address
    content = base64.b64encode(path.read_bytes()).decode()
    return f"data:{mimetypes.guess_type(path)[0]};base64,{content}"


def _with_exercises(lesson: list[NotebookNode], pieces: list[Piece]) -> list[NotebookNode]:
    """The exercises come at the section's end, or before the first example that calls one."""
    calling = (
        n
        for n, cell in enumerate(lesson)
        if cell.cell_type == "code" and any(piece.is_named_in(cell.source) for piece in pieces)
    )
    place = next(calling, len(lesson))
    return [*lesson[:place], *(cell for p in pieces for cell in p.cells()), *lesson[place:]]


def _code(*sources: str) -> list[NotebookNode]:
    return [new_code_cell(source.strip()) for source in sources if source.strip()]
