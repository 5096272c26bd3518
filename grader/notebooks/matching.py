"""Traces a submission's cells to the master's, though they were copied, moved or stripped."""

import re
from collections import defaultdict
from itertools import pairwise

from grader.notebooks.document import RawCell
from grader.notebooks.model import Cell, Master, Role
from grader.notebooks.student_version import CHECK_HEADING

CHECK = re.compile(
    rf"""(?:^[^#\n]*\bgrader\.check\(\s*['"](.+?)['"]\s*\)|\A{CHECK_HEADING}(.+)$)""", re.M
)
OTTERS_ADDITIONS = re.compile(r"<!-- (BEGIN|END) QUESTION -->|^_Points:_ .*", re.M)
ALIKE = 0.6
"""The share of their words that a cell and its edited copy are taken to have in common."""


def gist(text: str) -> str:
    return " ".join(OTTERS_ADDITIONS.sub("", text).split())


def likeness(one: str, other: str) -> float:
    ones, others = (set(re.findall(r"\w+", text)) for text in (one, other))
    return 2 * len(ones & others) / (len(ones) + len(others) or 1)


def affinity(master: Master, cells: list[RawCell]) -> float:
    """The share of the master's cells that a notebook has word for word, or under their ids."""
    texts = {gist(cell.text) for cell in cells} - {""}
    ids = {str(cell.nbgrader.get("grade_id")) for cell in cells}
    handed_out = [cell for cell in master.cells if not cell.is_withheld]
    found = [2 * (gist(cell.blank) in texts) + (cell.grade_id in ids) for cell in handed_out]
    return sum(found) / sum(2 + bool(cell.grade_id) for cell in handed_out)


def match(master: Master, cells: list[RawCell]) -> list[int | None]:
    """For each cell, the index of the master's cell that it is a copy of. None if it was added."""
    origins = _by_label(master, cells)
    _by_text(master, cells, origins)
    _by_place(master, cells, origins)
    return origins


def _by_label(master: Master, cells: list[RawCell]) -> list[int | None]:
    indexed = list(enumerate(master.cells))
    grade_ids = {cell.grade_id: index for index, cell in indexed if cell.grade_id}
    ids = {cell.id or f"kata-{index}": index for index, cell in indexed}
    checks = {cell.question: index for index, cell in indexed if cell.role is Role.TEST}
    origins: list[int | None] = []
    copies: dict[int, list[int]] = defaultdict(list)
    for position, cell in enumerate(cells):
        origin = grade_ids.get(str(cell.nbgrader.get("grade_id")))
        if origin is None and cell.kind == "code" and (check := CHECK.search(cell.text)):
            origin = checks.get(check[1] or check[2].strip())
        # Some editors number their cells, so an id counts only with some likeness, or no digits.
        if origin is None and (same := ids.get(cell.id)) is not None:
            is_a_number = re.fullmatch(r"(cell-?|c)?\d{1,3}", cell.id)
            if not is_a_number and (cell.kind == "code") == master.cells[same].is_code:
                origin = same
        origins.append(origin)
        if origin is not None:
            copies[origin].append(position)
    # A student may copy a cell just to get a new one, and write something else in it.
    for origin, positions in copies.items():
        original = master.cells[origin]
        if original.role is not Role.ANSWER and len(positions) > 1:
            best = max(likeness(cells[p].text, original.blank) for p in positions)
            for position in positions:
                is_check = CHECK.search(cells[position].text)
                if likeness(cells[position].text, original.blank) < best and not is_check:
                    origins[position] = None
    return origins


def _by_text(master: Master, cells: list[RawCell], origins: list[int | None]) -> None:
    """Several of the master's cells may read alike. The next one that is still missing is meant."""
    by_gist: dict[tuple[bool, str], list[int]] = defaultdict(list)
    for index, cell in enumerate(master.cells):
        for text in {gist(cell.blank), gist(cell.solution)} - {""}:
            by_gist[cell.is_code, text] += [] if cell.is_withheld else [index]
    taken = set(origins)
    for is_unique in (True, False):
        last = -1
        for position, raw in enumerate(cells):
            candidates = by_gist.get((raw.kind == "code", gist(raw.text)), [])
            if origins[position] is None and candidates and (len(candidates) == 1) == is_unique:
                following = (o for o in origins[position:] if o is not None and o > last)
                end = len(master.cells) if is_unique else next(following, len(master.cells))
                missing = [
                    i for i in candidates if i not in taken and (is_unique or last < i < end)
                ]
                tests = [i for i in candidates if is_unique and master.cells[i].role is Role.TEST]
                origins[position] = next(iter(missing + tests), None)
                taken.add(origins[position])
            if (origin := origins[position]) is not None:
                last = origin


def _by_place(master: Master, cells: list[RawCell], origins: list[int | None]) -> None:
    """A missing cell is looked for after the one above it: an answer, or an edited copy."""
    position_of = {origin: position for position, origin in enumerate(origins)}
    start = 0
    for index, cell in enumerate(master.cells):
        if index in position_of:
            start = position_of[index] + 1
            continue
        end = next((p for p in range(start, len(cells)) if origins[p] is not None), len(cells))
        if (
            not cell.is_withheld
            and (found := _most_like(cell, cells, range(start, end))) is not None
        ):
            origins[found], start = index, found + 1


def _most_like(cell: Cell, cells: list[RawCell], gap: range) -> int | None:
    same_kind = [
        p for p in gap if (cells[p].kind == "code") == cell.is_code and cells[p].text.strip()
    ]
    if cell.role is Role.ANSWER:
        named = set(re.findall(r"(?m)^(?:def |class )?(\w+) *[(=:]", cell.solution)) - {"print"}
        setting = [
            p
            for p in same_kind
            if named & set(re.findall(r"(?m)^(?:def |class )?(\w+) *[(=:]", cells[p].text))
        ]
        return next(iter(setting or same_kind), None)
    alike = [p for p in same_kind if likeness(cells[p].text, cell.blank) >= ALIKE]
    if cell.is_code:  # A copy that is replaced or dropped must not be the student's own function.
        alike = [p for p in alike if _defined(cells[p].text) <= _defined(cell.blank)]
    return max(alike, key=lambda p: likeness(cells[p].text, cell.blank), default=None)


def _defined(code: str) -> set[str]:
    return set(re.findall(r"(?m)^(?:def +|class +|(?=\w+ *=[^=]))(\w+)", code))


def is_in_order(origins: list[int | None]) -> bool:
    return all(a <= b for a, b in pairwise(o for o in origins if o is not None))
