"""Every decision about a class, as people made them: one entry for each click or row of a file."""

from dataclasses import dataclass, field
from datetime import datetime

from grader.gradebook.adjustments import terms
from grader.records import Adjustment, Decisions, RubricItem, Undo
from grader.reports import text


@dataclass
class Entry:
    decision: str
    by: str
    at: datetime | None
    adjustments: list[Adjustment] = field(default_factory=list)
    rubric: list[RubricItem] = field(default_factory=list)
    undone_by: list[Undo] = field(default_factory=list)
    """Each time that it was undone, whether or not it has been redone since."""


def history(decisions: Decisions) -> list[Entry]:
    """The newest first. The rows of adjustments files have no time, and come last."""
    entries: dict[str, Entry] = {}

    def entry(row: Adjustment | RubricItem) -> Entry:
        if row.decision not in entries:
            entries[row.decision] = Entry(row.decision, row.by, row.at)
        return entries[row.decision]

    for adjustment in decisions.adjustments:
        entry(adjustment).adjustments.append(adjustment)
    for item in decisions.rubric:
        entry(item).rubric.append(item)
    for undo in decisions.undos:
        if undo.undoes in entries:
            entries[undo.undoes].undone_by.append(undo)
    return sorted(entries.values(), key=lambda e: e.at.timestamp() if e.at else 0, reverse=True)


def effects(row: Adjustment, items: list[RubricItem]) -> str:
    """What a row does, given its rubric items: "score set to 3, -1 No units"."""
    parts = [*terms(row), *(f"{text.signed(item.points)} {item.text}" for item in items)]
    if row.points:
        parts.append(f"{text.signed(row.points)} to the score")
    return ", ".join(parts) or "no change of points"
