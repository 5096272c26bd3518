"""Reading a file of adjustments, and saying in words what a row decides."""

from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path
from unicodedata import normalize

import msgspec

from grader.errors import UserError
from grader.gradebook.dates import parse_time
from grader.gradebook.ids import loose_id
from grader.gradebook.table import Row, Table, plain
from grader.records import Adjustment
from grader.reports.text import number, show_time

COLUMNS = {
    "id": "(student)?id",
    "reason": "reasons?",
    "points": "points?",
    "score": "scores?",
    "exercise": "exercises?|questions?",
    "due": "due(date)?",
    "submitted": "submitted(at|on)?",
    "excuse_late": "excuselate",
}
DECIDING = "points, score, exercise, due, submitted or excuse_late"
YES = {"yes", "y", "true", "1", "x"}
NO = {"no", "n", "false", "0", ""}


def read_adjustments(path: Path) -> list[Adjustment]:
    table = Table(path, COLUMNS["id"])
    columns = _find_columns(table)
    adjustments = []
    scores: dict[tuple[str, str], float] = {}
    for row in table.rows:
        cells = {name: row[columns[name]] if name in columns else "" for name in COLUMNS}
        adjustment = _adjustment(table, row, cells)
        if adjustment.score is not None:
            earlier = scores.setdefault((adjustment.id, adjustment.exercise), adjustment.score)
            if earlier != adjustment.score:
                problem = f"an earlier row sets this score of {adjustment.id!r} to {earlier:g}"
                raise table.error(row, f"{problem}. Keep one of the two")
        adjustments.append(adjustment)
    return adjustments


def row_digest(row: Adjustment) -> str:
    """The same for rows that say the same, whichever file holds them and however it was saved."""
    reason = normalize("NFKC", row.reason).split()
    said = [
        loose_id(row.id),
        row.exercise.casefold(),
        reason,
        row.due,
        row.submitted,
        row.excuse_late,
    ]
    said += [number(row.points), number(row.score)]
    return sha256(msgspec.json.encode(said)).hexdigest()[:16]


def terms(row: Adjustment) -> list[str]:
    """What the row decides, apart from its points."""
    found = []
    if row.score is not None:
        found.append(f"score set to {number(row.score)}")
    if row.due:
        found.append(f"extension to {show_time(row.due)}")
    if row.submitted:
        found.append(f"handed in {show_time(row.submitted)}")
    if row.excuse_late:
        found.append("lateness excused")
    return found


def describe(row: Adjustment) -> str:
    """As in `s001, loss: score set to 3 (Right but for a sign)`."""
    subject = f"{row.id}, {row.exercise}" if row.exercise else row.id
    decided = terms(row)
    if row.rubric:
        decided.append(f"{len(row.rubric)} of the rubric's items")
    if row.points:
        decided.append(f"{row.points:+g}")
    reason = f" ({row.reason})" if row.reason else ""
    return f"{subject}: {', '.join(decided) or 'a comment'}{reason}"


def origin(row: Adjustment) -> str:
    return Path(row.source).name if row.source else f"{row.by or 'someone'} at the desk"


def _find_columns(table: Table) -> dict[str, int]:
    found = {name: table.columns(pattern) for name, pattern in COLUMNS.items()}
    if not (found["id"] and found["reason"]) or any(len(at) > 1 for at in found.values()):
        raise UserError(
            f"{table.path} needs one column each for id, reason and any of {DECIDING}. "
            f"It has: {', '.join(table.header)}."
        )
    columns = {name: at[0] for name, at in found.items() if at}
    missing = [name for name in COLUMNS if name not in columns]
    for index, title in enumerate(table.header):
        # Passing over an `exercize` column would make an exercise's score the student's.
        meant = get_close_matches(plain(title), missing, n=1, cutoff=0.75)
        meant += [name for name in missing if plain(title).startswith(plain(name))]
        if meant and index not in columns.values():
            raise UserError(
                f"{table.path} has a column {title!r}. Call it {meant[0]} if that is what it "
                "holds, or else something unlike it."
            )
    return columns


def _adjustment(table: Table, row: Row, cells: dict[str, str]) -> Adjustment:
    id, excuse = cells["id"], cells["excuse_late"].lower()
    is_mark = cells["exercise"] and (cells["score"] or cells["points"])
    if not id:
        raise table.error(row, "the id is missing")
    if not cells["reason"] and not is_mark:
        raise table.error(row, f"{id!r} needs a reason, which the student will see")
    if excuse not in YES | NO:
        raise table.error(row, f"excuse_late is {cells['excuse_late']!r}. Write yes or no")
    if not any(text for name, text in cells.items() if name not in ("id", "reason")):
        raise table.error(row, f"{id!r} has nothing under {DECIDING}")
    if cells["exercise"] and (cells["due"] or cells["submitted"] or excuse in YES):
        raise table.error(row, "lateness is the whole submission's. Give it a row with no exercise")
    score = table.number(row, cells["score"]) if cells["score"] else None
    if score is not None and score < 0:
        raise table.error(row, "a score cannot be below 0. To take points off, use `points`")
    try:
        due = parse_time(cells["due"]) if cells["due"] else None
        submitted = parse_time(cells["submitted"]) if cells["submitted"] else None
    except UserError as error:
        raise table.error(row, error) from error
    return Adjustment(
        id=id,
        reason=cells["reason"],
        points=table.number(row, cells["points"]) if cells["points"] else 0,
        score=score,
        exercise=cells["exercise"],
        due=due,
        submitted=submitted,
        excuse_late=excuse in YES,
    )
