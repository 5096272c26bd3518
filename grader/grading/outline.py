"""What a submission has for one kata, before any of it runs: its answers, and what they call."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from grader.checks.suite import Suite
from grader.course.definitions import Kind
from grader.course.model import Course, ExerciseSpec, Kata
from grader.source.answers import Answers, answers_to
from grader.source.project import Project
from grader.source.runs import Run, runs_of
from grader.source.work import Work


@dataclass(frozen=True)
class Helper:
    """An earlier exercise that an answer calls, in its own kata or in one that that kata uses."""

    kata: Kata
    spec: ExerciseSpec

    @property
    def name(self) -> str:
        return self.spec.name


class Outline:
    def __init__(self, work: Work, course: Course, suite: Suite) -> None:
        self._work, self._course, self._suite = work, course, suite
        self._answers: dict[str, Answers] = {}
        self._helpers: dict[str, list[Helper]] = {}

    def answers(self, name: str) -> Answers:
        if name not in self._answers:
            spec = self._suite.kata.exercises[name]
            answers = answers_to(spec, self._runs)
            # What its checks use is known only once their cases are drawn, which a stub is spared.
            if answers.definitions and (uses := self._suite.checklists[name].uses):
                answers = answers_to(spec, self._runs, self._global_names(uses))
            self._answers[name] = answers
        return self._answers[name]

    def helpers(self, name: str) -> list[Helper]:
        """The earlier exercises that any answer to this one calls, or that its checks call."""
        if name not in self._helpers:
            self._helpers[name] = self._find_helpers(self._suite.kata.exercises[name])
        return self._helpers[name]

    @cached_property
    def _runs(self) -> list[Run]:
        return runs_of(Project(self._work, self._course, self._suite.kata))

    def _global_names(self, exercises: list[str]) -> list[str]:
        specs = self._suite.kata.exercises
        accepted = [specs[name].names if name in specs else [name] for name in exercises]
        return [name.partition(".")[0] for names in accepted for name in names]

    def _find_helpers(self, spec: ExerciseSpec) -> list[Helper]:
        kata, definitions = self._suite.kata, self.answers(spec.name).definitions
        if not definitions:
            return []
        names, attributes = set(self._suite.checklists[spec.name].uses), set[str]()
        for moments in definitions:
            for candidate in moments:
                names |= candidate.own_needs.names
                attributes |= candidate.attributes
        earlier = [
            Helper(used, each)
            for used in kata.uses
            for each in used.exercises.values()
            if each.name not in kata.exercises
        ]
        before = takewhile(lambda each: each is not spec, kata.exercises.values())
        earlier += [Helper(kata, each) for each in before if not each.manual]
        return [helper for helper in earlier if _is_called(helper.spec, spec, names, attributes)]


def _is_called(
    helper: ExerciseSpec, caller: ExerciseSpec, names: set[str], attributes: set[str]
) -> bool:
    """Whether code that mentions those globals and attributes may run the helper."""
    if helper.kind is not Kind.METHOD:
        return helper.name != caller.global_name and not names.isdisjoint(helper.names)
    owner, _, method = helper.name.partition(".")
    is_implied = method.startswith("__") or method in attributes
    return helper.name in names or (owner in names and is_implied)
