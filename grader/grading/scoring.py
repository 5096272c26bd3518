"""The scoring rule, for the class grader, the student's own run and `verify` alike.

1. Of a submission's answers to an exercise, the best on the public checks is scored.
2. If it loses points, and calls earlier exercises that lost points too, it gets a second try with
   their solutions in place of them. The better score counts. So one mistake costs once.

The second try's namespace holds solutions, so nothing that it produced is ever shown.
"""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from grader.checks.suite import Suite
from grader.course.model import Course
from grader.grading import explaining
from grader.grading.explaining import Scored
from grader.grading.outline import Helper, Outline
from grader.grading.solutions import Solutions
from grader.grading.tries import Try, best_try
from grader.records import ExerciseResult, Exercises
from grader.reports.text import is_mistake
from grader.runtime.namespace import Host
from grader.runtime.program import StandIn
from grader.search import find_mistake
from grader.source.answers import Answers
from grader.source.work import Work


class Scoring:
    """One submission's results on one kata. Each is worked out when it is first wanted."""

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
        self.work, self.kata, self.outline = work, suite.kata, Outline(work, course, suite)
        self._suite, self._host, self._solutions = suite, host, solutions
        self._other_katas = other_katas or {}
        self._first_tries: dict[str, Try | None] = {}
        self._second_tries: dict[str, Try | None] = {}
        self._results: Exercises = {}
        self._searched: set[str] = set()

    def results(self, only: Collection[str] | None = None) -> Exercises:
        names = [name for name in self.kata.exercises if only is None or name in only]
        return {name: self.result(name) for name in names}

    def result(self, name: str) -> ExerciseResult:
        if name not in self._results:
            is_manual = self.kata.exercises[name].manual
            result = explaining.unmarked(self.kata, name) if is_manual else self._score(name)
            self._results[name] = result
        return self._results[name]

    def answers(self, name: str) -> Answers:
        return self.outline.answers(name)

    def _score(self, name: str) -> ExerciseResult:
        if not (first := self._scored(self.first_try(name))):
            return explaining.not_started(self.kata, name, self.answers(name), self.work)
        if first.passed:
            return explaining.own_result(first, None, [], self.answers(name))
        second = self._scored(self.second_try(name))
        if second and second.is_better_than(first):
            return self._carried(name, second)
        return explaining.own_result(first, second, self._blockers(name), self.answers(name))

    def first_try(self, name: str) -> Try | None:
        """The student's best answer, among their own code."""
        if name not in self._first_tries:
            best = self._best(name, [])
            if best and not best.passes and (elsewhere := self._right_elsewhere(name, best)):
                joined = self._best(name, elsewhere)
                best = joined if joined and joined.points > best.points else best
            self._first_tries[name] = best
        return self._first_tries[name]

    def second_try(self, name: str) -> Try | None:
        """The same, with solutions in place of the helpers that lost points."""
        if name not in self._second_tries:
            stand_ins = self._stand_ins(name)
            self._second_tries[name] = self._best_with(name, stand_ins) if stand_ins else None
        return self._second_tries[name]

    def _best_with(self, name: str, stand_ins: list[StandIn]) -> Try | None:
        """`table = table.f()` may be part of the mistake or of later work, so both are tried."""
        best = self._best(name, stand_ins)
        if best is None or best.passes:
            return best
        updated = {each for statement in best.program.statements for each in statement.updates}
        if updated.isdisjoint(each.exercise for each in stand_ins):
            return best
        other = self._best(name, [replace(each, may_be_updated=True) for each in stand_ins])
        return other if other and other.points > best.points else best

    def _best(self, name: str, stand_ins: list[StandIn]) -> Try | None:
        answers = self.answers(name)
        if not answers.definitions:
            return None
        return best_try(self._suite.checklists[name], answers, self._host, stand_ins)

    def _scored(self, tried: Try | None) -> Scored | None:
        if tried is None:
            return None
        scored = Scored(tried, tried.attempt.score())
        if not scored.passed:
            tried.require_libraries()
        if scored.result.hidden:
            self._host.forget()  # It has seen hidden inputs, and could echo them in a failure.
        return scored

    def _carried(self, name: str, second: Scored) -> ExerciseResult:
        helpers = [helper.name for helper in self._lost(name)]
        return explaining.carried(second, helpers, self.answers(name))

    # Which helpers are replaced

    def _lost(self, name: str) -> list[Helper]:
        """The helpers that lost points. One in a kata that is not being graded has earned none."""

        def has_passed(helper: Helper) -> bool:
            if helper.kata is self.kata:
                return self.result(helper.name).status == "passed"
            result = self._other_katas.get(helper.kata.name, {}).get(helper.name)
            return result is not None and result.status == "passed"

        return [helper for helper in self.outline.helpers(name) if not has_passed(helper)]

    def _own_helpers(self, name: str) -> list[Helper]:
        return [helper for helper in self.outline.helpers(name) if helper.kata is self.kata]

    def _stand_ins(self, name: str) -> list[StandIn]:
        if not self._solutions or not (lost := self._lost(name)):
            return []
        tied = [each for each in self._own_helpers(name) if self._relies_on_a_mistake(each.name)]
        made = [self._solutions.stand_in(helper.kata, helper.spec) for helper in lost + tied]
        return [stand_in for stand_in in made if stand_in]

    def _relies_on_a_mistake(self, name: str) -> bool:
        """Whether it passes only by making up for a wrong helper, so that it has to go with it."""
        result = self.result(name)
        if result.status != "passed" or result.carried:
            return False
        with_right_helpers = self.second_try(name)
        return with_right_helpers is not None and not with_right_helpers.passes

    def _right_elsewhere(self, name: str, tried: Try) -> list[StandIn]:
        """The student's right answers to its helpers, where those lie in another of their files."""
        found = []
        for helper in self._own_helpers(name):
            has_several = len(self.answers(helper.name).definitions) > 1
            best = self.first_try(helper.name) if has_several else None
            if best and best.passes and best.program.file != tried.program.file:
                is_used = best.candidate.definition in tried.candidate.reached
                found += [] if is_used else [StandIn(helper.name, best.program)]
        return found

    # Finding the cause, which changes no score

    def names_the_mistake(self, name: str) -> bool:
        """Whether the diagnosis says more than what an exception means, or what goes wrong."""
        result, tried = self.result(name), self._first_tries.get(name)
        is_vague = result.status == "error" or (tried and tried.attempt.has_only_a_symptom)
        return bool(result.diagnosis) and not is_vague

    def find_mistake(self, name: str) -> None:
        """Search the student's own code for the place of a mistake, and add it to the result."""
        result, tried = self.result(name), self._first_tries.get(name)
        if not tried or tried.ban or name in self._searched or not is_mistake(result):
            return
        self._searched.add(name)
        if not result.carried and not self._blockers(name):
            code = [statement for statement in tried.own_code if not statement.repaired]
            find_mistake(result, tried.attempt, code, self._host.open(tried.program).try_edit)
            if not tried.program.self_contained:
                self._host.forget()

    def _blockers(self, name: str) -> list[str]:
        """Those of the helpers that lost points whose mistakes may be why this one fails."""
        causes: list[str] = []
        for helper in self._lost(name):
            theirs, ours = self._first_tries.get(helper.name), self._first_tries.get(name)
            if helper.kata is self.kata and explaining.may_spoil(theirs, ours):
                causes += self.result(helper.name).waiting_on or [helper.name]
        return list(dict.fromkeys(causes))
