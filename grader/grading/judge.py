"""Grades one submission in the sandbox, against what the whole class is held to."""

from typing import TYPE_CHECKING, Any

import msgspec

from grader.checks.suite import Cases, Suite
from grader.course.model import Course, Kata, results_by_key
from grader.errors import GraderFault
from grader.grading.reading import decode_work
from grader.grading.shortcuts import QuickScoring
from grader.grading.solutions import Solutions
from grader.notebooks.work import Submitted, own_work
from grader.records import Exercises, Verdicts
from grader.runtime.namespace import Host
from grader.sandbox.sandboxes import Sandboxes
from grader.source.work import Work

if TYPE_CHECKING:
    from grader.notebooks.kata_grader import NotebookGrader


class Judge:
    """What every submission of a class is held to."""

    def __init__(
        self,
        course: Course,
        katas: list[Kata],
        seed: int,
        cases: dict[str, Cases] | None = None,
        prepare: bool = True,
    ) -> None:
        """Cases that are not given are drawn here, where no student's code can sway Hypothesis.

        With `prepare` that is done now, so that it is done once for every process.
        """
        self.course, self.katas, self.seed, self.cases = course, katas, seed, cases or {}
        self.suites = [
            Suite(kata, seed, self.cases.setdefault(kata.name, {}), course.limits)
            for kata in katas
            if not kata.notebook
        ]
        self.notebook_graders = [
            _notebook_grader(kata, course, seed) for kata in katas if kata.notebook
        ]
        if prepare:
            for suite in self.suites:
                suite.prepare()
        self.solutions = Solutions(course)

    def __reduce__(self) -> tuple[Any, ...]:
        return Judge, (self.course, self.katas, self.seed, self.cases)

    def scoring(self, kata: Kata, work: Work, host: Host) -> QuickScoring:
        """For one kata by itself, of which only some results are wanted."""
        suite = next(suite for suite in self.suites if suite.kata.name == kata.name)
        return QuickScoring(work, self.course, suite, host, self.solutions)

    def grade(self, work: Work, host: Host, search: bool = True) -> Exercises:
        """Each exercise's result, under its key in the record.

        With `search`, a mistake that nothing else has named is looked for in the student's code.
        """
        by_kata: dict[str, Exercises] = {}
        for suite in self.suites:
            scoring = QuickScoring(work, self.course, suite, host, self.solutions, by_kata)
            by_kata[suite.kata.name] = scoring.results()
            for name in by_kata[suite.kata.name]:
                if search and not scoring.names_the_mistake(name):
                    scoring.find_mistake(name)
        for notebook_grader in self.notebook_graders:
            by_kata[notebook_grader.kata.name] = notebook_grader.grade(work, host)
        return results_by_key(self.katas, by_kata)


def _notebook_grader(kata: Kata, course: Course, seed: int) -> "NotebookGrader":
    from grader.notebooks.kata_grader import NotebookGrader  # It brings pytest with it.

    return NotebookGrader(kata, course, seed)


def grade_in_sandbox(
    judge: Judge, sandboxes: Sandboxes, work: Work, search: bool = True
) -> Verdicts:
    def in_a_sandbox() -> Verdicts:
        with sandboxes.lend() as sandbox:
            return Verdicts(sandbox.tier, judge.grade(work, sandbox, search))

    try:
        return in_a_sandbox()
    except GraderFault:  # The sandbox may have been killed from outside. A bug will show again.
        return in_a_sandbox()


def check_solutions(judge: Judge, sandboxes: Sandboxes, katas: list[Kata]) -> Verdicts:
    """Grade the solutions as a submission. A check that fails them would fail a right answer."""
    solved = [kata for kata in katas if kata.solutions]
    verdicts = grade_in_sandbox(judge, sandboxes, _solutions_as_work(judge, solved), search=False)
    for name, result in verdicts.exercises.items():
        has_solution = any(kata.name == result.kata for kata in solved)
        if has_solution and result.status not in ("passed", "unmarked"):
            raise GraderFault(
                f"The solution to {name} does not pass, so a check or a limit is at fault and "
                f"no grade was recorded: {result.message}"
            )
    return verdicts


def _solutions_as_work(judge: Judge, katas: list[Kata]) -> Work:
    scripts = judge.solutions.work([kata for kata in katas if not kata.notebook])
    work = Submitted(scripts.scripts, scripts.data)
    for kata in katas:
        if kata.notebook:
            notebook = own_work(kata, judge.course, solved=True)
            work.scripts += notebook.scripts
            work.data |= notebook.data
            work.copies |= notebook.copies
    return work


def grade_packed(judge: Judge, sandboxes: Sandboxes, packed: bytes | None) -> bytes:
    """What a pool's process or a cluster's worker runs. Given None, it checks the solutions."""
    if packed is None:
        verdicts = check_solutions(judge, sandboxes, judge.katas)
    else:
        verdicts = grade_in_sandbox(judge, sandboxes, decode_work(packed))
    return msgspec.msgpack.encode(verdicts)
