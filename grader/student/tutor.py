"""Checks a student's own kata in this process, with the class grader's checks and wording."""

import re
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from grader.checks.attempt import Attempt
from grader.checks.suite import Suite
from grader.course.model import Course, Kata
from grader.errors import NeedsAttention, UserError
from grader.files import files_in
from grader.grading.verdicts import conclude, not_started, put_off
from grader.records import ExerciseResult
from grader.runtime.calls import Caller, Reply
from grader.source.answers import Answers, Sources
from grader.student.stopwatch import Stopwatch

READ = (".py", ".ipynb", ".csv", ".json", ".npy", ".npz", ".txt")
_suites: dict[Path, Suite] = {}


def suite_of(kata: Kata) -> Suite:
    """A kata's public checks. Their cases stay drawn from one save to the next."""
    if kata.folder not in _suites:
        _suites[kata.folder] = Suite(kata, seed=0)
    return _suites[kata.folder]


def own_files(course: Course, kata: Kata) -> dict[str, bytes]:
    """The kata's file, the modules and tables beside it, and any other kata that it imports."""
    files = files_in(kata.folder, lambda path: path.suffix in READ)
    for other in course.katas:
        imported = re.compile(rf"(from|import) {other.name}\b".encode())
        if other.stub.exists() and imported.search(files.get(kata.stub.name, b"")):
            files.setdefault(other.stub.name, other.stub.read_bytes())
    return files


class Tutor:
    """One reading of the student's work on one kata. After an edit, make another."""

    def __init__(
        self, course: Course, kata: Kata, files: dict[str, bytes] | None = None, quiet: bool = True
    ) -> None:
        self.course, self.kata = course, replace(kata, solutions=None)
        self._files = own_files(course, kata) if files is None else files
        self._output_limit = course.limits.output_bytes if quiet else None
        self._attempts: dict[str, Attempt] = {}
        self._results: dict[str, ExerciseResult] = {}
        self.callers: dict[str, Caller] = {}

    @cached_property
    def answers(self) -> Answers:
        try:
            return Sources(self._files, self.course).answers([self.kata])
        except NeedsAttention as problem:
            raise UserError(str(problem)) from problem

    def attempt(self, name: str) -> Attempt | None:
        """None if there is nothing to run: it is not written, or calls an endless loop."""
        answer = self.answers.get(name)
        if not answer or not answer.program or name in self._results.keys() - self._attempts:
            return None
        if name not in self._attempts:
            known = self._results.items()
            if stuck := {n: r for n, r in known if n in answer.calls and r.status == "timeout"}:
                self._results[name] = put_off(not_started(self.kata, name, answer), stuck)
                return None
            caller = Caller(answer.program, self.kata.folder, self._output_limit)
            stopwatch = Stopwatch(self.course.limits.seconds)

            def timed(calls: bytes) -> Reply:
                with stopwatch.timing():
                    return caller(calls)

            self.callers[name] = caller
            self._attempts[name] = Attempt(suite_of(self.kata).sheets[name], timed)
        return self._attempts[name]

    def result(self, name: str) -> ExerciseResult:
        answer, attempt = self.answers.get(name), self.attempt(name)
        if name not in self._results:
            self._results[name] = (
                conclude(attempt, answer, lambda n: (self.attempt(n), self.result(n)))
                if answer and attempt
                else not_started(self.kata, name, answer)
            )
        return self._results[name]

    def results(self) -> dict[str, ExerciseResult]:
        return {name: self.result(name) for name in self.kata.exercises}
