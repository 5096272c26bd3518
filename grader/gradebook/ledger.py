"""Which of the decisions ever made about a class still count.

Decisions are only ever added: a change of mind is a new decision that `replaces` or `undoes` an
older one. So the decisions of several markers can be merged in any order, and two that were made
without sight of each other both stay, to be shown as a conflict.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from grader.records import Adjustment, Decisions, Policy, RubricItem, StudentResult

Row = TypeVar("Row", Adjustment, RubricItem)


class Ledger:
    """An index of a policy's decisions, by student and by rubric item."""

    def __init__(self, policy: Policy, find: Callable[[str], StudentResult | None]) -> None:
        self._policy = policy
        self._find = find
        self._by_student: dict[str, list[Adjustment]] = defaultdict(list)
        self._versions: dict[str, list[RubricItem]] = defaultdict(list)
        self._undone_by: dict[str, list[str]] = defaultdict(list)
        self._known: set[str] = set()
        self.unmatched: list[Adjustment] = []
        """The rows whose id is nobody's."""
        self._index(policy)

    def add(self, decisions: Decisions) -> Decisions:
        """Takes into the policy those that it lacks, and returns them."""
        new = Decisions(
            adjustments=[row for row in decisions.adjustments if row.decision not in self._known],
            rubric=[item for item in decisions.rubric if item.decision not in self._known],
            undos=[undo for undo in decisions.undos if undo.decision not in self._known],
        )
        self._policy.adjustments += new.adjustments
        self._policy.rubric += new.rubric
        self._policy.undos += new.undos
        self._index(new)
        return new

    def _index(self, decisions: Decisions) -> None:
        for row in decisions.adjustments:
            student = self._find(row.id)
            (self._by_student[student.id] if student else self.unmatched).append(row)
            self._known.add(row.decision)
        for item in decisions.rubric:
            self._versions[item.id].append(item)
            self._known.add(item.decision)
        for undo in decisions.undos:
            self._undone_by[undo.undoes].append(undo.decision)
            self._known.add(undo.decision)

    def is_undone(self, decision: str) -> bool:
        """An undo can itself be undone."""
        return any(not self.is_undone(undo) for undo in self._undone_by.get(decision, []))

    def history(self, id: str) -> list[Adjustment]:
        """Every row about this student, whether or not it still counts."""
        return self._by_student.get(id, [])

    def rows(self, id: str) -> list[Adjustment]:
        """The rows that count for this student. One that two files both hold counts once."""
        live = self._live(self.history(id))
        first_source: dict[str, str] = {}
        return [
            row for row in live if first_source.setdefault(row.decision, row.source) == row.source
        ]

    def item(self, id: str) -> list[RubricItem]:
        """A rubric item as it now stands: none if it was undone, several if edits conflict."""
        return self._live(self._versions.get(id, []))

    def rubric(self, exercise: str) -> list[RubricItem]:
        return [
            item for id in self._versions for item in self.item(id) if item.exercise == exercise
        ]

    def _live(self, rows: Iterable[Row]) -> list[Row]:
        standing = [row for row in rows if not self.is_undone(row.decision)]
        replaced = {(row.exercise, decision) for row in standing for decision in row.replaces}
        return [row for row in standing if (row.exercise, row.decision) not in replaced]
