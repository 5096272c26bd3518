"""Checks a student's own kata in this process, by the class grader's rule and in its words."""

import re
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.checks.suite import Suite
from grader.course.model import Course, Kata
from grader.errors import NeedsAttention, UserError
from grader.files import files_in
from grader.grading import explaining
from grader.grading.shortcuts import QuickScoring
from grader.grading.tries import Try
from grader.records import ExerciseResult, Exercises
from grader.runtime.interpreter import Interpreter
from grader.runtime.namespace import Host
from grader.source.work import Work, read_work
from grader.student.host import OwnNamespace, OwnProcess, Stopwatches

_suites: dict[Path, Suite] = {}


def suite_of(kata: Kata) -> Suite:
    """A kata's public checks. Their cases stay drawn from one save to the next."""
    if kata.folder not in _suites:
        checked = {} if kata.notebook else kata.exercises  # A notebook's tests are its cells.
        _suites[kata.folder] = Suite(replace(kata, solutions=None, exercises=checked), seed=0)
    return _suites[kata.folder]


def own_files(course: Course, kata: Kata) -> dict[str, bytes]:
    """What is in the kata's folder, and any other kata's file that the student imports."""
    files = files_in(kata.folder)
    for other in course.katas:
        imported = re.compile(rf"(from|import) {other.name}\b".encode())
        is_used = other in kata.uses or imported.search(files.get(kata.stub.name, b""))
        if is_used and other.stub.exists():
            files.setdefault(other.stub.name, other.stub.read_bytes())
    return files


def readable_work(
    files: dict[str, bytes], course: Course, times: dict[str, float] | None = None
) -> Work:
    """What would need the instructor's attention in a class is the student's to mend here."""
    try:
        return read_work(files, course, times)
    except NeedsAttention as problem:
        raise UserError(str(problem)) from problem


class Tutor(QuickScoring):
    """One reading of the student's work on one kata. After an edit, make another."""

    def __init__(
        self,
        course: Course,
        kata: Kata,
        files: dict[str, bytes] | None = None,
        quiet: bool = True,
        stopwatch: Stopwatches | None = None,
        host: Host | None = None,
    ) -> None:
        """Without `files`, those on disk are read."""
        if stopwatch is None:
            from grader.student.stopwatch import Stopwatch  # It needs threads, unlike a browser's.

            stopwatch = Stopwatch
        times = _times(kata) if files is None else {}
        files = own_files(course, kata) if files is None else files
        work = readable_work(files, course, times)
        self.course = course
        host = host or OwnProcess(course.limits, kata.folder, stopwatch, quiet)
        super().__init__(work, course, suite_of(kata), host)
        if kata.notebook:
            self.kata = replace(kata, solutions=None)
            self._results = _notebook_results(course, self.kata, work, files, host)

    def interpreter(self, name: str) -> Interpreter:
        """Where the answer that counts has run."""
        tried = self.first_try(name)
        if tried is None or not isinstance(tried.namespace, OwnNamespace):
            raise UserError(f"{name} is not written yet.")
        return tried.namespace.session.interpreter

    def function(self, name: str) -> Any:
        """The answer that counts, taking its arguments in the exercise's order. It is not timed."""
        return self.interpreter(name).scope()[self.kata.exercises[name].global_name]

    def _score(self, name: str) -> ExerciseResult:
        if self.is_put_off(name):
            return explaining.waiting(self.kata, name, self._blockers(name))
        return super()._score(name)

    def _is_doomed(self, name: str, helpers: list[Try | None]) -> bool:
        """There is no second try here, but nobody should wait for one endless loop twice."""
        return any(helper and helper.timed_out for helper in helpers)


def _notebook_results(
    course: Course, kata: Kata, work: Work, files: dict[str, bytes], host: Host
) -> Exercises:
    from grader.notebooks.kata_grader import NotebookGrader  # It brings pytest with it.
    from grader.notebooks.work import with_copies

    return NotebookGrader(kata, course, seed=0).grade(
        with_copies(work, files, course, [kata]), host
    )


def _times(kata: Kata) -> dict[str, float]:
    """When each file was last saved. A notebook that was never run counts as the oldest, so that a
    fresh kit sends a student at the terminal to the script.
    """
    times = {path.name: path.stat().st_mtime for path in kata.folder.iterdir() if path.is_file()}
    notebook = kata.folder / f"{kata.name}.ipynb"
    if notebook.name in times and not re.search(rb'"execution_count": *\d', notebook.read_bytes()):
        times[notebook.name] = 0
    return times
