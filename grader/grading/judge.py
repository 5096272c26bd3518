"""Grades one submission's answers in the sandbox, with a second try for carried credit."""

from typing import Any

import msgspec
from msgspec.structs import replace

from grader.checks.attempt import Attempt
from grader.checks.suite import Cases, Suite
from grader.course.model import Course, Kata
from grader.errors import GraderFault
from grader.grading.reading import unpack
from grader.grading.verdicts import conclude, not_started, put_off
from grader.records import ExerciseResult, Exercises, Marks
from grader.runtime.program import Program
from grader.sandbox.sandboxes import Sandboxes
from grader.sandbox.session import Sandbox
from grader.source.answers import Answers, Sources


class Scheme:
    """What every submission of a class is held to."""

    def __init__(
        self, course: Course, katas: list[Kata], seed: int, cases: dict[str, Cases] | None = None
    ) -> None:
        """Draws the cases that are not given, here, where no student's code can sway Hypothesis."""
        self.course, self.katas, self.seed, self.cases = course, katas, seed, cases or {}
        self.suites = [Suite(k, seed, self.cases.setdefault(k.name, {})).prepare() for k in katas]
        self.solutions: Answers = {}
        for kata in katas:
            if kata.solutions:
                files = {kata.stub.name: kata.solution.read_bytes()}
                self.solutions |= Sources(files, course).answers([kata])

    def __reduce__(self) -> tuple[Any, ...]:
        return Scheme, (self.course, self.katas, self.seed, self.cases)


def mark(scheme: Scheme, sandboxes: Sandboxes, answers: Answers, retry: bool = True) -> Marks:
    try:
        with sandboxes.lend() as sandbox:
            return Marks(sandbox.tier, Judge(scheme, sandbox, answers).grade())
    except GraderFault:
        if retry:  # The sandbox may have been killed from outside. A bug will show itself again.
            return mark(scheme, sandboxes, answers, retry=False)
        raise


def check_solutions(scheme: Scheme, sandboxes: Sandboxes) -> Marks:
    """A check that fails the solution would fail a right answer too."""
    marks = mark(scheme, sandboxes, scheme.solutions)
    for name in scheme.solutions:
        if marks.exercises[name].status != "passed":
            raise GraderFault(
                f"The solution to {name} does not pass, so a check or a limit is at fault and "
                f"no grade was recorded: {marks.exercises[name].message}"
            )
    return marks


def mark_packed(scheme: Scheme, sandboxes: Sandboxes, work: list[bytes]) -> bytes:
    """What a pool's process or a cluster's worker runs. No work stands for the solutions' own."""
    marks = mark(scheme, sandboxes, unpack(work)) if work else check_solutions(scheme, sandboxes)
    return msgspec.msgpack.encode(marks)


class Judge:
    def __init__(self, scheme: Scheme, sandbox: Sandbox, answers: Answers) -> None:
        self._solutions, self._sandbox, self._answers = scheme.solutions, sandbox, answers
        self._sheets = {n: s for suite in scheme.suites for n, s in suite.sheets.items()}
        self._first: dict[str, tuple[Attempt | None, ExerciseResult]] = {}

    def grade(self) -> Exercises:
        for name in self._sheets:
            self._first[name] = self._first_try(name)
        return {name: self._better(name) for name in self._sheets}

    def _first_try(self, name: str, patient: bool = False) -> tuple[Attempt | None, ExerciseResult]:
        sheet, answer = self._sheets[name], self._answers.get(name)
        result = not_started(sheet.suite.kata, name, answer)
        if not answer or not answer.program:
            return None, result
        attempt = Attempt(sheet, self._sandbox.answerer(answer.program))
        unsolved = {n: self._first[n][1] for n in answer.calls if not self._first[n][1].score}
        if unsolved and not patient and name in self._solutions:
            # It runs in full only if the second try leaves it anything to gain.
            stuck = any(cause.status == "timeout" for cause in unsolved.values())
            drawn = (check for check in sheet.checks if check.is_drawn and not check.hidden)
            if stuck or any(map(attempt.fails_quickly, drawn)):
                return None, put_off(result, unsolved)
        result = conclude(attempt, answer, self._first.__getitem__)
        if result.hidden:
            self._sandbox.restart()  # It has seen hidden inputs, and could echo them in a failure.
        return attempt, result

    def _better(self, name: str) -> ExerciseResult:
        (attempt, first), answer = self._first[name], self._answers.get(name)
        program = answer.second_try if answer and name in self._solutions else None
        if first.status == "passed" or not answer or not program:
            return first
        second = self._second_try(name, program)
        if first.waiting_on and second.status not in ("passed", "timeout"):
            self._sandbox.restart()  # The earlier mistake may have left something in the worker.
            second = self._second_try(name, program)
        was_put_off = attempt is None
        if was_put_off and second.status != "passed":
            _, first = self._first_try(name, patient=True)
        names = ", ".join(first.waiting_on or answer.calls)
        if second.score <= first.score:
            if first.waiting_on:
                first.message += f"\nIt does no better with a correct {names}."
            return first
        second.carried, second.location = first.waiting_on or answer.calls, answer.excerpt.start
        second.code = [] if second.status == "passed" else [answer.excerpt]
        second.message = f"With a correct {names}, it earns {second.score} of {second.max_score}."
        return second

    def _second_try(self, name: str, program: Program) -> ExerciseResult:
        """Its worker holds solutions, so only the score is taken."""
        stand_ins = {
            called: replace(stand_in, program=self._solutions[stand_in.exercise].program)
            for called, stand_in in program.stand_ins.items()
        }
        answerer = self._sandbox.answerer(replace(program, stand_ins=stand_ins))
        attempt, (first, result) = Attempt(self._sheets[name], answerer), self._first[name]
        if first and all(attempt.fails_quickly(c) for c, found in first.findings.items() if found):
            return result  # It can do no better.
        return attempt.score()
