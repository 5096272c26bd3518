"""The scoring rule, at less cost. The tests hold its scores to those of the plain rule."""

from collections.abc import Collection
from typing import Any

from grader.grading.scoring import Scoring
from grader.grading.tries import Try
from grader.records import ExerciseResult, Exercises


class QuickScoring(Scoring):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._put_off: dict[str, bool] = {}

    def results(self, only: Collection[str] | None = None) -> Exercises:
        """Makes the first tries first, so that they can share a worker that has no solutions."""
        for name, spec in self.kata.exercises.items():
            is_wanted = not spec.manual and (only is None or name in only)
            if is_wanted and not self.is_put_off(name):
                self.first_try(name)
        return super().results(only)

    def _score(self, name: str) -> ExerciseResult:
        if self.is_put_off(name):
            second = self._scored(self.second_try(name))
            if second and second.passed:
                return self._carried(name, second)
        return super()._score(name)

    def is_put_off(self, name: str) -> bool:
        """Whether a wrong helper has doomed the first try, so that the second can go before it."""
        if name not in self._put_off:
            helpers = [each.name for each in self._own_helpers(name)]
            tries = [self.first_try(each) for each in helpers if not self.is_put_off(each)]
            self._put_off[name] = self._is_doomed(name, tries)
        return self._put_off[name]

    def _is_doomed(self, name: str, helpers: list[Try | None]) -> bool:
        """Whether a helper never ends, or is wrong and this answer fails a few small cases."""
        if not (self._solutions and self.kata.solutions):
            return False
        if any(helper and helper.timed_out for helper in helpers):
            return True
        if all(helper and not helper.attempt.failed_gate for helper in helpers):
            return False
        checklist, candidate = self._suite.checklists[name], self.answers(name).definitions[0][0]
        attempt = Try(checklist, candidate, candidate.program, self._host).attempt
        drawn = [check for check in checklist.checks if check.is_drawn and not check.hidden]
        return any(map(attempt.fails_quickly, drawn))
