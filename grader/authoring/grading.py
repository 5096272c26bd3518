"""Grades a text as if it had been handed in as a kata's file."""

from grader.grading.judge import Scheme, mark
from grader.records import Exercises
from grader.sandbox.sandboxes import Sandboxes
from grader.source.answers import Sources


def grade_source(scheme: Scheme, sandboxes: Sandboxes, source: str, only: set[str]) -> Exercises:
    """The results of the exercises in `only`, and perhaps of others that those need."""
    [kata] = scheme.katas
    answers = Sources({kata.stub.name: source.encode()}, scheme.course).answers([kata])
    needed = only.union(*(answers[name].calls for name in only if name in answers))
    return mark(scheme, sandboxes, {n: a for n, a in answers.items() if n in needed}).exercises
