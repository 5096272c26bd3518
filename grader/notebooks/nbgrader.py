"""Reads an nbgrader source notebook, by the rules of nbgrader's own preprocessors."""

import re
from collections.abc import Callable

from grader.course.model import total
from grader.errors import UserError
from grader.notebooks.document import Document, RawCell
from grader.notebooks.model import Cell, Master, Question, Role, Style, Test
from grader.records import Points
from grader.source import magics

CODE_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"]
TEXT_STUB = ["YOUR ANSWER HERE"]
AUTOTEST = re.compile(r"^\s*#+ *(HASHED +)?AUTOTEST\b", re.M)
MARKER = re.compile(r"(?im)^([ \t]*#+ *)(begin|end)[ _]+(solution|hidden[ _]+tests?)[^\w\n]*$")


def is_nbgrader(document: Document) -> bool:
    return any(cell.nbgrader.get("grade") or cell.nbgrader.get("task") for cell in document.cells)


def read_nbgrader(document: Document) -> Master:
    master = Master("nbgrader", [], [], document.metadata)
    for raw in (_with_markers_mended(each, master) for each in document.cells):
        cell = _cell(raw, master)
        if cell.grade_id and any(other.grade_id == cell.grade_id for other in master.cells):
            raise UserError(f"cell {raw.number}: another cell has the id {cell.grade_id} too.")
        master.cells.append(cell)
        if raw.nbgrader.get("grade") or raw.nbgrader.get("task"):
            master.questions.append(_question(raw, master))
    return master


def _with_markers_mended(raw: RawCell, master: Master) -> RawCell:
    """nbgrader passes over a marker that is misspelt, and so hands out what it encloses."""

    def mended(marker: re.Match[str]) -> str:
        name = "SOLUTION" if marker[3].upper() == "SOLUTION" else "HIDDEN TESTS"
        spelt = f"{marker[2].upper()} {name}"
        if spelt not in marker[0]:
            master.remark(raw.number, f"`{marker[0].strip()}` is taken for {spelt}.")
        return marker[0] if spelt in marker[0] else marker[1] + spelt

    if raw.kind != "code":
        return raw
    # An end that nothing begins may be an ordinary comment, such as `# end solution`.
    edges = [marker[2].upper() for marker in MARKER.finditer(raw.text)]
    has_stray_end = edges.count("END") > edges.count("BEGIN")
    return raw if has_stray_end else raw._replace(text=MARKER.sub(mended, raw.text))


def _cell(raw: RawCell, master: Master) -> Cell:
    marks, stub = raw.nbgrader, CODE_STUB if raw.kind == "code" else TEXT_STUB
    blank = _replace_regions(raw, raw.text, "SOLUTION", lambda region: _indented(stub, region[0]))
    is_answer = bool(marks.get("solution")) or blank != raw.text
    if is_answer and blank == raw.text:
        blank = "\n".join(stub)
    if is_answer and not marks.get("solution"):
        text = "has a solution region and is no answer cell. It is taken as one."
        master.remark(raw.number, text)
    shown = _replace_regions(raw, blank, "HIDDEN TESTS", lambda _: [])
    if shown != blank and (is_answer or not marks.get("grade")):
        text = "has hidden tests and is no test cell. They are withheld, and earn nothing."
        master.remark(raw.number, text)
    shown = _replace_regions(raw, shown, "MARK SCHEME", lambda _: [])
    role = Role.LOCKED if marks.get("locked") else Role.GIVEN
    if is_answer:
        role = Role.ANSWER
    elif marks.get("grade") and raw.kind == "code":
        role = Role.TEST
    is_named = any(marks.get(mark) for mark in ("grade", "solution", "locked", "task"))
    return Cell(
        number=raw.number,
        kind=raw.kind,
        role=role,
        solution=raw.text if role is not Role.LOCKED else shown,
        blank=shown,
        grade_id=str(marks.get("grade_id") or "") if is_named else "",
        id=raw.id,
        metadata=raw.metadata,
        attachments={name: data for name, data in raw.attachments.items() if name in shown},
    )


def _question(raw: RawCell, master: Master) -> Question:
    cell, place = master.cells[-1], len(master.cells) - 1
    if not cell.grade_id:
        raise UserError(f"cell {raw.number} is graded, and has no id.")
    question = Question(cell.grade_id, _points(raw), place, answers=[place])
    if cell.role is not Role.TEST:
        is_task = cell.role is not Role.ANSWER
        question.prompt = cell.blank if is_task else _text_above(master.cells[:-1])
        return question
    cell.question = question.name
    magic = magics.cell_magic(raw.text)
    if AUTOTEST.search(raw.text) or (magic and not magic.runs_python):
        what = f"%%{magic.name}" if magic and not magic.runs_python else "AutoTest"
        text = f"uses {what}, which cannot be carried over. {question.name} is marked by hand."
        master.remark(raw.number, text)
        above = [i for i, each in enumerate(master.cells) if each.role is Role.ANSWER]
        question.answers, question.prompt = above[-1:], _text_above(master.cells[:-1])
        return question
    public = _replace_regions(raw, raw.text, "HIDDEN TESTS", lambda region: [""] * len(region))
    question.tests = [
        Test(question.name, raw.number, Style.CELL, question.points, raw.text, public)
    ]
    question.answers = []
    return question


def _points(raw: RawCell) -> Points:
    """Early versions of nbgrader stored them as text, and an empty one for 0."""
    try:
        if 0 <= (points := float(raw.nbgrader.get("points") or 0)) < 1e9:
            return total([points])
    except (TypeError, ValueError):
        pass
    raise UserError(f"cell {raw.number}: {raw.nbgrader['points']!r} is not a number of points.")


def _text_above(cells: list[Cell]) -> str:
    texts = (c.blank for c in reversed(cells) if c.kind == "markdown" and c.role is not Role.ANSWER)
    return next(texts, "")


def _indented(lines: list[str], like: str) -> list[str]:
    indent = like[: len(like) - len(like.lstrip())]
    return [indent + line for line in lines]


def _replace_regions(
    raw: RawCell, text: str, name: str, replacement: Callable[[list[str]], list[str]]
) -> str:
    """`replacement` is given the lines of each region, with its two markers."""
    lines: list[str] = []
    region: list[str] = []
    for line in text.split("\n"):
        if f"BEGIN {name}" in line and region:
            raise UserError(f"cell {raw.number}: one BEGIN {name} stands inside another.")
        if f"END {name}" in line and not region:
            is_all_replaced = raw.nbgrader.get("solution") and "BEGIN SOLUTION" not in text
            if name != "SOLUTION" or is_all_replaced:
                lines.append(line)  # No solution is handed out for that.
                continue
            raise UserError(f"cell {raw.number}: END {name} has no BEGIN {name}.")
        if region or f"BEGIN {name}" in line:
            region.append(line)
        else:
            lines.append(line)
        if f"END {name}" in line:
            lines, region = lines + replacement(region), []
    if region:
        raise UserError(f"cell {raw.number}: BEGIN {name} has no END {name}.")
    return "\n".join(lines)
