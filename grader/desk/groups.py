"""Sorts the answers to one exercise into groups that one decision can mark."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum

from grader.records import ExerciseResult, StudentResult
from grader.reports import text


class Grouping(Enum):
    """Which answers are marked together."""

    OUTPUTS = "outputs"
    """Identical answers, and failing code with the same outputs."""
    CHECK = "check"
    """Identical answers, and failing code that fails the same check."""
    NONE = "none"


class State(Enum):
    CONFLICT = "marks disagree"
    CHANGED = "changed since it was marked"
    UNMARKED = "to mark"
    FAILING = "not looked at"
    MARKED = "marked"
    PASSED = "passed"
    NOT_STARTED = "not started"

    @property
    def is_open(self) -> bool:
        """Whether a person has yet to decide, or may want to."""
        return self in (State.CONFLICT, State.CHANGED, State.UNMARKED, State.FAILING)


def needs_a_person(result: ExerciseResult) -> bool:
    """Whether the checks left this answer without a score."""
    return text.automatic_status(result) == "unmarked"


def state(result: ExerciseResult) -> State:
    if result.mark and result.mark.conflict:
        return State.CONFLICT
    if result.status == "unmarked":
        return State.UNMARKED
    if result.mark:
        return State.CHANGED if result.mark.stale else State.MARKED
    if result.status == "passed":
        return State.PASSED
    return State.NOT_STARTED if result.status == "not_started" else State.FAILING


@dataclass
class Group:
    """Students whose answers are alike, and have been marked alike so far."""

    exercise: str
    members: list[StudentResult]

    @property
    def result(self) -> ExerciseResult:
        return self.members[0].exercises[self.exercise]

    @property
    def state(self) -> State:
        return state(self.result)

    def by_outputs(self) -> list["Group"]:
        """The members who behave alike, the most first. A group by failing check has several."""
        parts = _sort_alike(self.exercise, self.members, Grouping.OUTPUTS)
        return [Group(self.exercise, members) for members in parts]


class Answers:
    """The class's answers to one exercise."""

    def __init__(self, exercise: str, students: list[StudentResult]) -> None:
        self.exercise = exercise
        self.students = [student for student in students if exercise in student.exercises]
        results = [student.exercises[exercise] for student in self.students]
        self.max_score = max(result.max_score for result in results)
        self.is_written = any(result.written or needs_a_person(result) for result in results)
        self._alike: dict[Grouping, list[list[StudentResult]]] = {}

    def groups(self, grouping: Grouping) -> list[Group]:
        """The largest first, and those that need no marking last.

        A member who is left out of a decision no longer shares the others' mark, and so becomes
        a group of their own, next to them.
        """
        if grouping not in self._alike:
            self._alike[grouping] = _sort_alike(self.exercise, self.students, grouping)
        groups = []
        for students in self._alike[grouping]:
            by_mark = defaultdict(list)
            for student in students:
                mark = student.exercises[self.exercise].mark
                by_mark[mark and (mark.stale, *mark.decisions)].append(student)
            parts = sorted(by_mark.values(), key=len, reverse=True)
            groups += [Group(self.exercise, members) for members in parts]
        return groups


def _sort_alike(
    exercise: str, students: list[StudentResult], grouping: Grouping
) -> list[list[StudentResult]]:
    alike = defaultdict(list)
    for student in students:
        result = student.exercises[exercise]
        key = student.id if grouping is Grouping.NONE else _likeness(result, grouping)
        alike[key].append(student)

    def order(members: list[StudentResult]) -> tuple[bool, bool, int]:
        status = text.automatic_status(members[0].exercises[exercise])
        return status == "passed", status == "not_started", -len(members)

    return sorted(alike.values(), key=order)


def _likeness(result: ExerciseResult, grouping: Grouping) -> Hashable:
    """Equal for answers that may be marked together. Their automatic verdicts are always equal."""
    status = text.automatic_status(result)
    verdict = status, result.mark.automatic_score if result.mark else result.score
    if status in ("passed", "unmarked"):
        return verdict, result.answer_digest()
    if status == "not_started":
        return verdict
    if grouping is Grouping.CHECK:
        return verdict, bool(result.waiting_on) or text.rule(result)
    return verdict, result.behaviour or (result.answer_digest(), result.message)
