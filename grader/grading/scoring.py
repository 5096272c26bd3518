"""The scoring rule, for the class grader, the student's own run and `verify` alike.

1. Of a submission's answers to an exercise, the best on the public checks is scored.
2. If it loses points, and calls earlier exercises that lost points too, it gets a second try with
   their solutions in place of them. The better score counts. So one mistake costs once.

The second try's namespace holds solutions, so nothing that it produced is ever shown.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from itertools import takewhile

from grader.checks.suite import Suite
from grader.course.definitions import Kind
from grader.course.model import Course, ExerciseSpec, Kata
from grader.errors import GraderFault
from grader.grading import explaining, shortcuts
from grader.grading.solutions import Solutions
from grader.grading.tries import Try, best_try
from grader.records import ExerciseResult, Exercises
from grader.reports.text import is_mistake
from grader.runtime.imports import package_of
from grader.runtime.namespace import Host
from grader.runtime.program import StandIn
from grader.search import find_mistake
from grader.source.candidates import Answers, Run, answers_to, runs_of
from grader.source.project import Project
from grader.source.work import Work


@dataclass(frozen=True)
class Helper:
    """An earlier exercise that an answer calls."""

    kata: Kata
    spec: ExerciseSpec


class Scoring:
    """One submission's results on one kata. Each is worked out when it is first wanted."""

    take_shortcuts = True
    """They change no score, which the tests show by turning them off."""

    def __init__(
        self,
        work: Work,
        course: Course,
        suite: Suite,
        host: Host,
        solutions: Solutions | None = None,
        other_katas: Mapping[str, Exercises] | None = None,
    ) -> None:
        """`other_katas` has the results so far of those that are graded along with this one."""
        self.work, self.kata, self._course = work, suite.kata, course
        self._sheets, self._host, self._solutions = suite.sheets, host, solutions
        self._other_katas = other_katas or {}
        self._answers: dict[str, Answers] = {}
        self._first_tries: dict[str, Try | None] = {}
        self._results: Exercises = {}
        self._put_off: dict[str, bool] = {}
        self._searched: set[str] = set()

    def results(self, only: Collection[str] | None = None) -> Exercises:
        names = [name for name in self.kata.exercises if only is None or name in only]
        for name in names:  # All first tries can then share a worker that has no solutions.
            if name in self._sheets and not self.is_put_off(name):
                self.first_try(name)
        return {name: self.result(name) for name in names}

    def result(self, name: str) -> ExerciseResult:
        if name not in self._results:
            self._results[name] = self._score(name)
        return self._results[name]

    def find_mistake(self, name: str) -> None:
        """Search the student's own code for the place of a mistake, and add it to the result."""
        result, tried = self.result(name), self._first_tries.get(name)
        if not tried or tried.ban or name in self._searched or not is_mistake(result):
            return
        self._searched.add(name)
        if not (result.carried or any(self._blockers(tried, self._lost_helpers(name)))):
            code = [statement for statement in tried.own_code if not statement.repaired]
            find_mistake(result, tried.attempt, code, self._host.open(tried.program).try_edit)
            if not tried.program.self_contained:
                self._host.forget()

    def _score(self, name: str) -> ExerciseResult:
        if name not in self._sheets:
            return explaining.unmarked(self.kata, name)
        first = None
        if not self.is_put_off(name):
            first = self._scored(self.first_try(name))
            if first is None or first.result.status == "passed":
                return self._explain(name, first, None, [])
        lost = self._lost_helpers(name)
        second = self._scored(self._second_try(name, lost))
        if first is None and self._solutions and not (second and second.result.status == "passed"):
            first = self._scored(self.first_try(name))
        return self._explain(name, first, second, lost)

    def first_try(self, name: str) -> Try | None:
        if name not in self._first_tries:
            sheet, answers = self._sheets[name], self.answers(name)
            best = best_try(sheet, answers, self._host)
            if best and not best.passes and (elsewhere := self._right_elsewhere(best)):
                joined = best_try(sheet, answers, self._host, elsewhere)
                best = joined if joined and joined.points > best.points else best
            self._first_tries[name] = best
        return self._first_tries[name]

    def _right_elsewhere(self, tried: Try) -> list[StandIn]:
        """The student's right answers to earlier exercises that lie in another of their files."""
        found, reached = [], tried.candidate.reached
        for helper in self.helpers(tried.candidate.spec.name):
            name = helper.spec.name
            if helper.kata is not self.kata or len(self.answers(name).definitions) < 2:
                continue
            best = self.first_try(name)
            if best and best.passes and best.candidate.definition not in reached:
                is_other_file = best.program.file != tried.program.file
                found += [StandIn(name, best.program)] if is_other_file else []
        return found

    def _second_try(self, name: str, lost: list[Helper]) -> Try | None:
        if not self._solutions or not lost:
            return None
        replaced = lost + [helper for helper in self.helpers(name) if self._makes_up_for(helper)]
        stand_ins = [self._solutions.stand_in(helper.kata, helper.spec) for helper in replaced]
        if not any(stand_ins):
            return None
        given = [stand_in for stand_in in stand_ins if stand_in]
        return best_try(self._sheets[name], self.answers(name), self._host, given)

    def _makes_up_for(self, helper: Helper) -> bool:
        """Whether it passes by making up for a wrong helper of its own, so that a right one would
        spoil it. It then has to be replaced along with that one."""
        name = helper.spec.name
        if helper.kata is not self.kata or self._lost_points(helper) or self.result(name).carried:
            return False
        with_right_helpers = self._second_try(name, self._lost_helpers(name))
        return with_right_helpers is not None and not with_right_helpers.passes

    def _scored(self, tried: Try | None) -> explaining.Scored | None:
        if tried is None:
            return None
        result = tried.attempt.score()
        if result.status != "passed":
            _require_libraries(tried)
        if result.hidden:
            self._host.forget()  # It has seen hidden inputs, and could echo them in a failure.
        return explaining.Scored(tried, result)

    def _lost_helpers(self, name: str) -> list[Helper]:
        return [helper for helper in self.helpers(name) if self._lost_points(helper)]

    def _lost_points(self, helper: Helper) -> bool:
        """An exercise of a kata that is not being graded has earned none."""
        if helper.kata is self.kata:
            return self.result(helper.spec.name).status != "passed"
        result = self._other_katas.get(helper.kata.name, {}).get(helper.spec.name)
        return result is None or result.status != "passed"

    # What there is to try

    @cached_property
    def runs(self) -> list[Run]:
        return runs_of(Project(self.work, self._course, self.kata))

    def answers(self, name: str) -> Answers:
        if name not in self._answers:
            spec = self.kata.exercises[name]
            answers = answers_to(spec, self.runs)
            if answers.definitions and (uses := self._sheets[name].uses):
                answers = answers_to(spec, self.runs, self._global_names(uses))
            self._answers[name] = answers
        return self._answers[name]

    def _global_names(self, exercises: list[str]) -> list[str]:
        specs = self.kata.exercises
        accepted = [specs[name].names if name in specs else [name] for name in exercises]
        return [name.partition(".")[0] for names in accepted for name in names]

    def helpers(self, name: str) -> list[Helper]:
        """The earlier exercises that any answer to this one calls, or that its checks call."""
        spec, kata = self.kata.exercises[name], self.kata
        candidates = [each for moments in self.answers(name).definitions for each in moments]
        if not candidates:
            return []
        called = {*self._sheets[name].uses}.union(*(each.calls for each in candidates))
        earlier = [
            Helper(used, each)
            for used in kata.uses
            for each in used.exercises.values()
            if each.name not in kata.exercises
        ]
        before = takewhile(lambda each: each is not spec, kata.exercises.values())
        earlier += [Helper(kata, each) for each in before if not each.manual]
        return [helper for helper in earlier if _is_called(helper.spec, called, spec)]

    # Shortcuts and wording, neither of which is part of the rule

    def is_put_off(self, name: str) -> bool:
        """Whether the first try is so sure to lose points that it can wait for the second."""
        if not self.take_shortcuts or name in self._first_tries:
            return False
        if name not in self._put_off:
            own = [helper.spec.name for helper in self.helpers(name) if helper.kata is self.kata]
            tries = [self.first_try(helper) for helper in own if not self.is_put_off(helper)]
            sheet, answers = self._sheets[name], self.answers(name)
            self._put_off[name] = self._can_put_off(tries) and shortcuts.is_doomed(
                sheet, answers, tries, self._host
            )
        return self._put_off[name]

    def _can_put_off(self, _helpers: list[Try | None]) -> bool:
        """Only if there is a second try to put it off for."""
        return self._solutions is not None and self.kata.solutions is not None

    def _explain(
        self,
        name: str,
        first: explaining.Scored | None,
        second: explaining.Scored | None,
        lost: list[Helper],
    ) -> ExerciseResult:
        answers, names = self.answers(name), [helper.spec.name for helper in lost]
        if second and (first is None or second.is_better_than(first)):
            result = explaining.carried(second, names)
        elif first:
            blockers = self._blockers(first.tried, lost)
            result = explaining.own_result(first, second, blockers)
        elif self.is_put_off(name) and second is None and lost:
            result = explaining.waiting(self.kata, name, self._blockers(None, lost))
        else:
            return explaining.not_started(self.kata, name, answers, self.work)
        explaining.say_which(result, answers)
        return result

    def _blockers(self, tried: Try | None, lost: list[Helper]) -> list[str]:
        """Those of the helpers that lost points whose mistakes may be why this one fails."""
        causes: list[str] = []
        for helper in lost:
            name = helper.spec.name
            if helper.kata is not self.kata:
                continue
            if self.is_put_off(name) or explaining.may_spoil(self.first_try(name), tried):
                causes += self.result(name).waiting_on or [name]
        return list(dict.fromkeys(causes))


def _require_libraries(tried: Try) -> None:
    """That a library which the course allows is not installed is no fault of the student's."""
    allowed = set(map(package_of, tried.program.allowed_imports))
    used = {package_of(each.module) for s in tried.candidate.reached for each in s.imports}
    if missing := sorted(name for name in allowed & used if not find_spec(name)):
        raise GraderFault(f"No module named {missing[0]!r}, which the course allows. Install it.")


def _is_called(helper: ExerciseSpec, called: set[str], caller: ExerciseSpec) -> bool:
    if helper.kind is not Kind.METHOD:
        return helper.name != caller.global_name and not called.isdisjoint(helper.names)
    owner, _, method = helper.name.partition(".")
    is_implied = method.startswith("__") or f".{method}" in called
    return helper.name in called or (owner in called and is_implied)
