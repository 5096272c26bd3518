"""Says what a run changed."""

from typing import NamedTuple

from grader.intake.names import briefly
from grader.records import Points, Results, StudentResult
from grader.reports.text import number


class Standing(NamedTuple):
    score: Points | None
    max_score: Points
    status: str

    def __str__(self) -> str:
        return number(self.score) or self.status.replace("_", " ")


Standings = dict[str, Standing]


def standings(results: Results | None) -> Standings:
    return {student.id: _standing(student) for student in results.students} if results else {}


def _standing(student: StudentResult) -> Standing:
    return Standing(student.score, student.max_score, student.status)


def moved(before: Standings, results: Results) -> list[str]:
    """A line for each student whose score or maximum is not what it was, and one for newcomers."""
    if not before:
        return []
    after = standings(results)
    moves = [_move(id, old, after.get(id)) for id, old in before.items() if old != after.get(id)]
    new = [f"{id} ({standing})" for id, standing in after.items() if id not in before]
    lines = ["\n  ".join(["Scores that moved:", *moves])] if moves else []
    return [*lines, f"New in the class: {briefly(new, 100)}."] if new else lines


def _move(id: str, old: Standing, new: Standing | None) -> str:
    if new is None:
        return f"{id}: {old} -> no longer in the class"
    if old.max_score == new.max_score:
        return f"{id}: {old} -> {new}"
    return f"{id}: {old} -> {new}, now out of {number(new.max_score)}, not {number(old.max_score)}"
