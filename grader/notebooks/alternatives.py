"""The other answers to a question that a notebook holds, besides the one in effect at its tests."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from grader.notebooks.model import Master, Question
from grader.notebooks.names import code_of, read_by_tests
from grader.notebooks.plans import Code, Plan, cells_of, helpers_in, until


class Alternative(NamedTuple):
    plan: Plan
    """It ends with the question's tests."""
    code: Code


def alternatives(master: Master, plan: Plan, question: Question) -> list[Alternative]:
    """The newest first."""
    found = [*_copies_of_its_cell(plan, question), *_other_definitions(master, plan, question)]

    def place(alternative: Alternative) -> tuple[int, int]:
        start = alternative.code.statements[-1].start
        return start.cell or 0, start.line

    return sorted(found, key=place, reverse=True)


def _copies_of_its_cell(plan: Plan, question: Question) -> Iterator[Alternative]:
    """Each copy of a duplicated answer cell, run by itself."""
    before = until(plan, {question.name})
    for index in question.answers:
        copies = [c for c in cells_of(plan) if c.owner == index and c.statements and not c.is_added]
        others = [step for step in before if step not in copies]
        at = next((i for i, step in enumerate(before) if step in copies), len(others) - 1)
        for copy in copies:
            if copy.is_touched and len(copies) > 1:
                yield Alternative([*others[:at], copy, *others[at:]], copy)


def _other_definitions(master: Master, plan: Plan, question: Question) -> Iterator[Alternative]:
    """Each definition of a function or class that the tests use, run again just before them."""
    before = until(plan, {question.name})
    solution = [each for index in question.answers for each in code_of(master.cells[index])]
    defined = {name for each in solution if each.is_definition for name in each.binds}
    for name in sorted(defined & read_by_tests(question)):
        span = _span_of(master, question, name)
        cells = [code for code in cells_of(plan) if code.owner in span]
        found = [(code, each) for code in cells for each in code.statements if name in each.binds]
        in_effect = [statement for code, statement in found if code in before][-1:]
        for code, statement in found:
            if statement.is_definition and not statement.is_draft and statement not in in_effect:
                helpers = [each for each in helpers_in(code) if name not in each.binds]
                again = replace(code, statements=[*helpers, statement], drawn_for="")
                yield Alternative([*before[:-1], again, question], again)


def _span_of(master: Master, question: Question, name: str) -> range:
    """The master's cells within which a name is this question's, and not another's."""
    binders = [
        index
        for index, cell in enumerate(master.cells)
        if any(name in statement.binds for statement in code_of(cell))
    ]
    above = max((index for index in binders if index < min(question.answers)), default=-2)
    below = min((index for index in binders if index > question.place), default=len(master.cells))
    return range(above + 1, below)
