"""Grades the text of one file, as `verify` does with stubs, stored answers and mutants."""

from grader.grading.judge import Scheme
from grader.records import Exercises
from grader.sandbox.sandboxes import Sandboxes
from grader.source.work import read_work


def grade_source(scheme: Scheme, sandboxes: Sandboxes, source: str, only: set[str]) -> Exercises:
    """The results of the named exercises, given the solutions of the katas that this one uses."""
    [kata] = scheme.katas
    files = {used.stub.name: used.solution.read_bytes() for used in kata.uses}
    work = read_work(files | {kata.stub.name: source.encode()}, scheme.course)
    with sandboxes.lend() as sandbox:
        return scheme.scoring(kata, work, sandbox).results(only)
