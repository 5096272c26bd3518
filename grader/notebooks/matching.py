"""Traces a submission's cells to the master's, though they were copied, moved or stripped."""

import re
from collections import defaultdict
from itertools import takewhile

from grader.notebooks.document import RawCell
from grader.notebooks.model import Cell, Master, Role
from grader.notebooks.student_version import CHECK_HEADING

CHECK = re.compile(
    rf"""(?:^[^#\n]*\bgrader\.check\(\s*['"](.+?)['"]\s*\)|\A{CHECK_HEADING}(.+)$)""", re.M
)
OTTERS_ADDITIONS = re.compile(r"<!-- (BEGIN|END) QUESTION -->|^_Points:_ .*", re.M)
RUNNING_NUMBER = re.compile(r"(cell-?|c)?\d{0,3}")  # Some editors make such ids anew on saving.
DEFINITION = re.compile(r"^(?:def +|class +|(?=\w+ *=[^=]))(\w+)", re.M)
ALIKE = 0.6
"""The share of their words that a cell and its edited copy are taken to have in common."""


def gist(text: str) -> str:
    return " ".join(OTTERS_ADDITIONS.sub("", text).split())


def likeness(one: str, other: str) -> float:
    ones, others = (set(re.findall(r"\w+", text)) for text in (one, other))
    return 2 * len(ones & others) / (len(ones) + len(others) or 1)


def checked_question(cell: RawCell) -> str | None:
    """The question that a cell checks, in Otter's student version or in ours."""
    check = CHECK.search(cell.text) if cell.kind == "code" else None
    return (check[1] or check[2].strip()) if check else None


def affinity(master: Master, cells: list[RawCell]) -> float:
    """The share of the master's cells that a notebook has, word for word or by their labels."""
    texts = {gist(cell.text) for cell in cells}
    labels = {str(cell.nbgrader.get("grade_id")) for cell in cells}
    labels |= set(filter(None, map(checked_question, cells)))
    found = []
    for cell in master.cells:
        if cell.role is Role.ANSWER:
            found += [True] if cell.grade_id in labels else []
        elif cell.blank.strip():
            label = cell.grade_id or (cell.question if cell.role is Role.TEST else None)
            found.append(gist(cell.blank) in texts or label in labels)
    return sum(found) / (len(found) or 1)


def match(master: Master, cells: list[RawCell]) -> list[int | None]:
    """For each cell, the index of the master's cell that it is a copy of. None if it was added."""
    origins = _by_label(master, cells)
    _forget_reused_copies(master, cells, origins)
    _by_text(master, cells, origins)
    _by_place(master, cells, origins)
    return origins


def _by_label(master: Master, cells: list[RawCell]) -> list[int | None]:
    indexed = list(enumerate(master.cells))
    grade_ids = {cell.grade_id: index for index, cell in indexed if cell.grade_id}
    checks = {cell.question: index for index, cell in indexed if cell.role is Role.TEST}
    ids = {(c.id, c.is_code): index for index, c in indexed if not RUNNING_NUMBER.fullmatch(c.id)}
    origins = []
    for cell in cells:
        labelled = (
            grade_ids.get(str(cell.nbgrader.get("grade_id"))),
            checks.get(checked_question(cell) or ""),
            ids.get((cell.id, cell.kind == "code")),
        )
        origins.append(next((origin for origin in labelled if origin is not None), None))
    return origins


def _forget_reused_copies(master: Master, cells: list[RawCell], origins: list[int | None]) -> None:
    """A student may copy a given cell just to get a new one, and write something else in it."""
    copies = defaultdict(list)
    for position, origin in enumerate(origins):
        is_given = origin is not None and master.cells[origin].role is not Role.ANSWER
        if origin is not None and is_given and not checked_question(cells[position]):
            copies[origin].append(position)
    for origin, positions in copies.items():
        scores = [likeness(cells[each].text, master.cells[origin].blank) for each in positions]
        best = max(scores)
        for position, score in zip(positions, scores, strict=True):
            origins[position] = origin if score == best else None


def _by_text(master: Master, cells: list[RawCell], origins: list[int | None]) -> None:
    """A text that several of the master's cells have is left for `_by_place`."""
    having = defaultdict(list)
    for index, cell in enumerate(master.cells):
        for text in {gist(cell.blank), gist(cell.solution)} - {""}:
            having[cell.is_code, text].append(index)
    taken = set(origins)
    for position, raw in enumerate(cells):
        found = having.get((raw.kind == "code", gist(raw.text)), [])
        if origins[position] is None and len(found) == 1:
            original = master.cells[found[0]]
            if not original.is_withheld and (found[0] not in taken or original.role is Role.TEST):
                origins[position] = found[0]
                taken.add(found[0])


def _by_place(master: Master, cells: list[RawCell], origins: list[int | None]) -> None:
    """A missing cell is looked for after the one above it: an answer, or an edited copy."""
    position_of = {origin: position for position, origin in enumerate(origins)}
    start = 0
    for index, cell in enumerate(master.cells):
        if index in position_of:
            start = position_of[index] + 1
        elif not cell.is_withheld:
            gap = takewhile(lambda each: origins[each] is None, range(start, len(cells)))
            same_kind = {p: cells[p].text for p in gap if (cells[p].kind == "code") == cell.is_code}
            if (found := _most_like(cell, same_kind)) is not None:
                origins[found], start = index, found + 1


def _most_like(cell: Cell, texts: dict[int, str]) -> int | None:
    """The first of the texts, by their positions, that may be a copy of a cell."""
    if cell.role is Role.ANSWER:
        written = [position for position, text in texts.items() if text.strip()]
        wanted, blank = _defined(cell.solution), gist(cell.blank)
        fitting = [p for p in written if wanted & _defined(texts[p]) or gist(texts[p]) == blank]
        return next(iter(fitting or written), None)
    for position, text in texts.items():
        # A copy of a test is dropped, so it must not be one that holds the student's own names.
        adds_names = cell.is_code and not _defined(text) <= _defined(cell.blank)
        if likeness(text, cell.blank) >= ALIKE and not adds_names:
            return position
    return None


def _defined(code: str) -> set[str]:
    return set(DEFINITION.findall(code))
