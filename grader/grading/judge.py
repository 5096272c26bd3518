"""Grades one submission's answers in the sandbox, with a second try for carried credit."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from grader.checks.attempt import Attempt
from grader.checks.suite import Cases, Sheet, Suite
from grader.course.model import Course, Kata
from grader.errors import GraderFault
from grader.grading.verdicts import conclude, not_started, put_off
from grader.records import ExerciseResult, Exercises
from grader.runtime.program import Program
from grader.sandbox.session import Sandbox
from grader.source.answers import Answer, Sources

FirstTries = dict[str, tuple[Attempt | None, ExerciseResult]]


@dataclass
class Scheme:
    """What every submission of a class is held to."""

    course: Course
    katas: list[Kata]
    seed: int
    cases: dict[str, Cases] = field(default_factory=dict)

    @cached_property
    def suites(self) -> list[Suite]:
        """With all their cases drawn, where no student's code can sway Hypothesis."""
        suites = [Suite(k, self.seed, self.cases.setdefault(k.name, {})) for k in self.katas]
        for suite in suites:
            suite.prepare()
        return suites

    @cached_property
    def solutions(self) -> dict[str, Answer]:
        answers: dict[str, Answer] = {}
        for kata in self.katas:
            if kata.solutions:
                files = {kata.stub.name: kata.solution.read_bytes()}
                answers |= Sources(files, self.course).answers([kata])
        return answers

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "suites"}


class Judge:
    def __init__(self, scheme: Scheme, sandbox: Sandbox) -> None:
        self.scheme, self.sandbox = scheme, sandbox
        self._sheets = {n: s for suite in scheme.suites for n, s in suite.sheets.items()}

    def grade(self, answers: dict[str, Answer]) -> Exercises:
        try:
            own: FirstTries = {}
            for name, sheet in self._sheets.items():
                own[name] = self._first_try(sheet, answers.get(name), own)
            return {name: self._better(self._sheets[name], answers.get(name), own) for name in own}
        finally:
            self.sandbox.restart()

    def check_solutions(self) -> None:
        """A check that fails the solution would fail a right answer too."""
        solutions = self.scheme.solutions
        for name, result in self.grade(solutions).items():
            if name in solutions and result.status != "passed":
                raise GraderFault(
                    f"The solution to {name} does not pass, so a check or a limit is at fault and "
                    f"no grade was recorded: {result.message}"
                )

    def _first_try(
        self, sheet: Sheet, answer: Answer | None, own: FirstTries, patient: bool = False
    ) -> tuple[Attempt | None, ExerciseResult]:
        result = not_started(sheet.suite.kata, sheet.spec.name, answer)
        if not answer or not answer.program:
            return None, result
        attempt = Attempt(sheet, self.sandbox.answerer(answer.program))
        unsolved = {name: own[name][1] for name in answer.calls if not own[name][1].score}
        if unsolved and not patient and sheet.spec.name in self.scheme.solutions:
            # It runs in full only if the second try leaves it anything to gain.
            stuck = any(cause.status == "timeout" for cause in unsolved.values())
            if stuck or attempt.fails_a_sample(sheet.checks):
                return None, put_off(result, unsolved)
        result = conclude(attempt, answer, own.__getitem__)
        if result.hidden:
            self.sandbox.restart()  # It has seen hidden inputs, and could echo them in a failure.
        return attempt, result

    def _better(self, sheet: Sheet, answer: Answer | None, own: FirstTries) -> ExerciseResult:
        attempt, first = own[sheet.spec.name]
        if first.status == "passed" or not answer or not answer.second_try:
            return first
        if sheet.spec.name not in self.scheme.solutions:
            return first
        second = self._second_try(sheet, answer.second_try, bool(first.score or first.waiting_on))
        if attempt is None and second.status != "passed":
            _, first = self._first_try(sheet, answer, own, patient=True)
        names = ", ".join(first.waiting_on or answer.calls)
        if second.score <= first.score:
            if first.waiting_on:
                first.message += f"\nIt does no better with a correct {names}."
            return first
        second.carried, second.location = first.waiting_on or answer.calls, answer.excerpt.start
        second.code = [] if second.status == "passed" else [answer.excerpt]
        second.message = f"With a correct {names}, it earns {second.score} of {second.max_score}."
        return second

    def _second_try(self, sheet: Sheet, program: Program, hopeful: bool) -> ExerciseResult:
        """In a worker of its own, which holds solutions, and from which only the score is taken."""
        stand_ins = {
            name: replace(stand_in, program=self.scheme.solutions[stand_in.exercise].program)
            for name, stand_in in program.stand_ins.items()
        }
        self.sandbox.restart()
        attempt = Attempt(sheet, self.sandbox.answerer(replace(program, stand_ins=stand_ins)))
        if not hopeful:
            attempt.fails_a_sample([sheet.witness])
        result = attempt.score()
        self.sandbox.restart()
        return result
