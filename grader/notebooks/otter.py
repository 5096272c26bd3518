"""Reads an Otter master, by the rules of `otter assign`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

from grader.course.model import total
from grader.errors import UserError
from grader.notebooks import otter_cells
from grader.notebooks.document import Document, RawCell
from grader.notebooks.model import Cell, Master, Question, Role, Test
from grader.notebooks.student_version import check_cell_text

BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)\s*$", re.I | re.M)
CONFIG = re.compile(r"#\s+assignment\s+config", re.I)
IGNORED = re.compile(r"##?\s*ignore\b", re.I)
FENCED = re.compile(r"^\s*```otter\s*\n(.*?)^\s*```[ \t]*$", re.S | re.M)
OLD_BLOCK = re.compile(r"^```\s*\nBEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)^```[ \t]*$", re.S | re.M)
OLD_SOLUTION = re.compile(r"\s*(<strong>|\*{2})solution:?(</strong>|\*{2})", re.I)
RESPONSE = "_Type your answer here, replacing this text._"
NOT_CARRIED = {
    "plugins": "plugins do not run",
    "save_environment": "grading from Otter's log is not supported: the notebook is run",
    "config_file": "the file named by config_file is not read: move its settings to this cell",
}
NOT_CARRIED_IN_GENERATE = ("points", "score_threshold", "points_possible", "plugins", "pdf")


def is_otter(document: Document) -> bool:
    cells = _plain_blocks(document.cells)
    return any((found := _boundary(cell)) and found[1] == "question" for cell in cells)


def _boundary(raw: RawCell) -> tuple[str, str] | None:
    """Otter wants a raw cell. One of another kind is taken too, unless it holds code."""
    found = BOUNDARY.match(raw.text.lstrip())
    if not found:
        return None
    edge, block = found[1].lower(), found[2].lower()
    is_alone = not raw.text.lstrip()[found.end() :].strip()
    return (edge, block) if raw.kind == "raw" or is_alone or block == "question" else None


def _plain_blocks(cells: list[RawCell]) -> list[RawCell]:
    """The cells, with a raw cell for each block that is written in another of Otter's ways."""
    split = []
    for raw in cells:
        if raw.kind != "markdown" or not FENCED.search(raw.text):
            split.append(raw)
            continue
        for kind, text in zip(cycle(["markdown", "raw"]), FENCED.split(raw.text)):
            if text.strip():
                split.append(raw._replace(kind=kind, text=text.strip()))
    is_old = any(raw.kind == "markdown" and OLD_BLOCK.search(raw.text) for raw in split)
    return list(_from_first_format(split)) if is_old else split


def _from_first_format(cells: list[RawCell]) -> Iterator[RawCell]:
    """There a question is its text, then its answer, then the cells that are marked as tests."""
    position = 0
    while position < len(cells):
        raw, position = cells[position], position + 1
        if not (block := OLD_BLOCK.search(raw.text) if raw.kind == "markdown" else None):
            yield raw
            continue

        def mark(text: str, raw: RawCell = raw) -> RawCell:
            return RawCell(raw.number, "raw", text)

        if block[1] == "ASSIGNMENT":
            yield mark(f"# ASSIGNMENT CONFIG\n{block[2]}")
            continue
        yield from [
            mark(f"# BEGIN QUESTION\n{block[2]}"),
            raw._replace(text=OLD_BLOCK.sub("", raw.text)),
        ]
        answer = cells[position : position + 1]
        answer += [c for c in cells[position + 1 : position + 2] if OLD_SOLUTION.match(c.text)]
        answer = [cell for cell in answer if not otter_cells.OLD_TEST.match(cell.text)]
        yield from [
            mark("# BEGIN SOLUTION"),
            *answer,
            mark("# END SOLUTION"),
            mark("# BEGIN TESTS"),
        ]
        position += len(answer)
        while position < len(cells) and otter_cells.OLD_TEST.match(cells[position].text):
            yield cells[position]
            position += 1
        yield from [mark("# END TESTS"), mark("# END QUESTION")]


@dataclass
class _OpenQuestion:
    """The question that is being read."""

    number: int
    config: dict[str, Any]
    name: str
    first_cell: int
    block: str = ""
    """The block within it that is being read, if any: "prompt", "solution" or "tests"."""
    tests: list[tuple[Test, Any]] = field(default_factory=list)
    has_prompt: bool = False


def read_otter(document: Document) -> Master:
    return _Reader(document).read()


class _Reader:
    def __init__(self, document: Document) -> None:
        self._cells = _plain_blocks(document.cells)
        self._master = Master("Otter", [], [], document.metadata)
        self._open: _OpenQuestion | None = None
        self._are_functions = False
        self._student_seed: Any = None

    def read(self) -> Master:
        for raw in self._cells:
            if IGNORED.match(raw.text):
                self._master.remark(raw.number, "is ignored, as it is by Otter.")
            elif raw.kind != "markdown" and CONFIG.match(raw.text.lstrip()):
                self._configure(raw)
            elif boundary := _boundary(raw):
                self._cross(raw, *boundary)
            elif self._open and self._open.block == "tests":
                self._add_test(raw, self._open)
            else:
                self._add_cell(raw)
        if self._open:
            raise UserError(f"cell {self._open.number}: {self._open.name} has no END QUESTION.")
        return self._master

    def _configure(self, raw: RawCell) -> None:
        master, config = self._master, otter_cells.settings(raw, raw.text)
        tests, seed, generate = (_table(config.get(key)) for key in ("tests", "seed", "generate"))
        self._are_functions = tests.get("ok_format") is False
        self._student_seed = seed.get("student_value")
        master.seed_variable = str(seed.get("variable") or generate.get("seed_variable") or "")
        value = seed.get("autograder_value", generate.get("seed"))
        master.seed = value if type(value) is int else None
        master.files = _names(config.get("files"))
        master.private_files = _names(config.get("autograder_files"))
        lost = [text for key, text in NOT_CARRIED.items() if config.get(key)]
        lost += [
            f"generate: {key} has no effect" for key in NOT_CARRIED_IN_GENERATE if generate.get(key)
        ]
        for text in lost:
            master.remark(raw.number, f"{text}.")

    def _cross(self, raw: RawCell, edge: str, block: str) -> None:
        question = self._open
        if (edge, block) == ("begin", "question") and not question:
            config = otter_cells.settings(raw, raw.text)
            if not (name := str(config.get("name", ""))):
                raise UserError(f"cell {raw.number}: a question needs a line such as `name: q1`.")
            if any(name == other.name for other in self._master.questions):
                text = f"another question is called {name}, so this is {name}_cell_{raw.number}."
                self._master.remark(raw.number, text)
                name += f"_cell_{raw.number}"
            self._open = _OpenQuestion(raw.number, config, name, len(self._master.cells))
        elif question and (edge, block, question.block) == ("end", "question", ""):
            self._close(question)
            self._open = None
        elif question and edge == "begin" and block != "question" and not question.block:
            question.block = block
            question.has_prompt |= block == "prompt"
        elif question and edge == "end" and block == question.block:
            question.block = ""
        else:
            raise UserError(f"cell {raw.number}: {edge.upper()} {block.upper()} is out of place.")

    def _add_test(self, raw: RawCell, question: _OpenQuestion) -> None:
        if raw.kind != "code":
            self._master.remark(raw.number, "is text among tests, and is left out.")
        elif raw.text.strip():
            title = f"{question.name} - {len(question.tests) + 1}"
            question.tests.append(otter_cells.read_test(raw, title, self._are_functions))

    def _add_cell(self, raw: RawCell) -> None:
        master, question = self._master, self._open
        block = question.block if question else ""
        text = otter_cells.without_ignored_lines(raw.text)
        cell = Cell(raw.number, raw.kind, Role.GIVEN, text, text, id=raw.id, metadata=raw.metadata)
        cell.question, cell.attachments = question.name if question else "", raw.attachments
        if cell.is_code:
            cell.blank = otter_cells.blank_of(raw, text)
            if master.seed_variable and self._student_seed is not None:
                setting = rf"^(\s*{re.escape(master.seed_variable)}\s*=)(?!=).*"
                cell.blank = re.sub(setting, rf"\1 {self._student_seed}", cell.blank, flags=re.M)
        has_marker = cell.is_code and bool(re.search(r"# ?(BEGIN )?SOLUTION", text))
        if block or has_marker:
            cell.role = Role.ANSWER
        if block == "prompt" and cell.is_code:
            cell.solution = ""
        is_included = "otter_include" in (raw.metadata.get("tags") or [])
        if question and block == "solution" and not cell.is_code and not is_included:
            cell.blank, cell.attachments, cell.id = RESPONSE, {}, ""
            cell.is_withheld = question.has_prompt or not question.config.get("manual")
            question.has_prompt = True
        master.cells.append(cell)

    def _close(self, question: _OpenQuestion) -> None:
        master, config = self._master, question.config
        inside = list(enumerate(master.cells))[question.first_cell :]
        answers = [i for i, cell in inside if cell.role is Role.ANSWER and not cell.is_withheld]
        prompt = "\n\n".join(c.blank for _, c in inside if c.role is Role.GIVEN and not c.is_code)
        name = question.name
        points: Any = config.get("points")
        if question.tests:
            tests = _with_points(question)
            worth, is_whole = total(t.points for t in tests), bool(config.get("all_or_nothing"))
            tested = Question(name, worth, len(master.cells), tests, is_whole, answers)
            text = check_cell_text(tested)
            master.cells.append(Cell(tests[0].cell, "code", Role.TEST, text, text, question=name))
            master.questions.append(tested)
            if not config.get("manual"):
                return
            name, points = f"{name}_written", max(points - worth, 0) if _is_points(points) else 0
            text = f"{question.name} is manual and has tests. Its written part is {name}."
            master.remark(question.number, text)
        elif not config.get("manual"):
            fate = "is marked by hand" if points else "is not graded"
            master.remark(question.number, f"{name} has no tests, so it {fate}.")
            if not points:
                return
        if points is None:
            master.remark(question.number, f"{name} has no points, so it is worth 0.")
        elif not _is_points(points):
            raise UserError(f"cell {question.number}: {points!r} is not a number of points.")
        place = min(answers[0] if answers else question.first_cell, len(master.cells) - 1)
        master.questions.append(
            Question(name, total([points or 0]), place, answers=answers, prompt=prompt)
        )


def _with_points(question: _OpenQuestion) -> list[Test]:
    """Tests without points of their own share what is left of the question's, or else 1."""
    worth: Any = question.config.get("points")
    own = [points for _, points in question.tests]
    if isinstance(worth, dict):
        worth = worth.get("each", 1) * len(own)
    elif isinstance(worth, list) and len(worth) == len(own):
        worth, own = None, worth
    if not all(points is None or _is_points(points) for points in [worth, *own]):
        raise UserError(f"cell {question.number}: the points do not fit {question.name}'s tests.")
    given = total(points or 0 for points in own)
    left = (worth if worth is not None else given or 1) - given
    if left < 0:
        raise UserError(
            f"cell {question.number}: {question.name}'s tests have more points than it."
        )
    for (test, _), points in zip(question.tests, own, strict=True):
        test.points = left / own.count(None) if points is None else points
    return [test for test, _ in question.tests]


def _is_points(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e9


def _names(value: Any) -> list[str]:
    """One name may stand for a list of them."""
    return [str(name) for name in (value if isinstance(value, list) else [value]) if name]


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
