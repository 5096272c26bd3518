"""How much of a kata a submission seems to hold, as far as that shows without running it."""

from enum import IntEnum

from grader.course.definitions import Kind
from grader.course.model import ExerciseSpec, Kata
from grader.source.statement import Parsed
from grader.source.work import Work


class Progress(IntEnum):
    ABSENT = 0
    STUB = 1
    """The exercises are there, as they were handed out."""
    STARTED = 2
    WRITTEN = 3
    """Every exercise has an answer, right or wrong."""


def progress_of(kata: Kata, work: Work) -> Progress:
    specs = [spec for spec in kata.exercises.values() if not spec.manual]
    names = {name for spec in specs for name in [spec.global_name, *spec.also_called]}
    statements = (statement for script in work.scripts for statement in script.statements)
    binders = [statement for statement in statements if not names.isdisjoint(statement.binds)]
    of_each = [_of_exercise(spec, binders) for spec in specs] or [Progress.WRITTEN]
    if max(of_each) is Progress.ABSENT:
        # `sigmoid = make(2)` may be an answer, but `accuracy = 0.9` alone is no sign of this kata.
        bound = {name for statement in binders for name in statement.binds} & names
        return Progress.STARTED if 2 * len(bound) > len(specs) else Progress.ABSENT
    if max(of_each) is Progress.WRITTEN:
        return Progress.WRITTEN if min(of_each) is Progress.WRITTEN else Progress.STARTED
    return Progress.STUB


def _of_exercise(spec: ExerciseSpec, binders: list[Parsed]) -> Progress:
    best = Progress.ABSENT
    for statement in binders:
        functions = [each for each in statement.functions if each.name in spec.names]
        is_named = not set(spec.names).isdisjoint(statement.binds)
        if functions:
            is_blank = functions[-1].has_blank or functions[-1].is_template
        elif is_named and (statement.is_definition or spec.kind is Kind.VARIABLE):
            is_blank = statement.blank_line is not None
        else:
            continue
        best = max(best, Progress.STUB if is_blank else Progress.WRITTEN)
    return best
