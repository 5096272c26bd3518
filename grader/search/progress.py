"""Tells a student which of their steps are already right, where no small change mends the rest.

A step counts as right if the solution or a stored right answer works out the same value on the
same input. Their values are recorded as checksums, so this needs no solution at hand.
"""

import ast
from collections.abc import Iterator

from grader.checks.batch import Batch
from grader.checks.checklist import Checklist
from grader.checks.diagnosis.known import catalogue_of, is_same_checksum
from grader.runtime.edits import Note
from grader.search.functions import Function
from grader.search.trials import Trials

MOST_SHOWN = 3
LOOPS = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp, ast.DictComp)


def recorded_case(checklist: Checklist) -> Batch | None:
    """The one case for which the values of right answers and of known mistakes are recorded."""
    recorded = catalogue_of(checklist.suite).steps.get(checklist.spec.name)
    check = next((c for c in checklist.checks if recorded and c.name == recorded.check), None)
    if not recorded or not check or not (batch := checklist.suite.recorded_batch(check)):
        return None
    return batch.only([batch.claims[recorded.claim]])


def right_steps(function: Function, trials: Trials, checklist: Checklist) -> str | None:
    recorded = catalogue_of(checklist.suite).steps.get(checklist.spec.name)
    batch = recorded_case(checklist)
    if not recorded or not batch:
        return None
    run = trials.watch_on(function, batch)
    if not run.finding:  # Where the result is right, every step may be, and the mistake is hidden.
        return None
    values = dict(steps_of(function, run.notes))
    agreeing = [node for node, note in values.items() if _is_among(note, recorded.values)]
    inside = {part for node in agreeing for part in ast.walk(node) if part is not node}
    by_text = {function.of(node): node for node in agreeing if node not in inside}
    right = sorted(by_text.values(), key=function.span)[-MOST_SHOWN:]
    if not right:
        return None
    sentence = (
        f"A right answer also works out {', '.join(_quoted(function, node) for node in right)}, "
        "with the same values"
    )
    loops = (node for node in function.nodes if isinstance(node, LOOPS))
    if any(part in right for loop in loops for part in ast.walk(loop)):
        return (
            f"{sentence} in the first round of the loop. Print the steps of a later round, and "
            "compare each with a small example worked by hand, such as the lesson's."
        )
    sentence += "."
    others = [node for node in values if node not in agreeing and node not in inside]
    if not others:
        return sentence
    # A step ends where its last operand does, so the first to end is the first to be worked out.
    next_step = min(others, key=lambda node: (function.span(node).end, function.span(node).size))
    return (
        f"{sentence} Print the steps from {_quoted(function, next_step)} on, and compare each "
        "with a small example worked by hand, such as the lesson's."
    )


def steps_of(function: Function, notes: dict[int, Note]) -> Iterator[tuple[ast.AST, Note]]:
    """The expressions that work out numbers from the arguments, with their values."""
    worked_out = (ast.BinOp, ast.Call, ast.Compare, ast.UnaryOp)
    given = [
        notes[n]
        for n, node in enumerate(function.nodes)
        if n in notes and _is_argument(node, function)
    ]
    for number, node in enumerate(function.nodes):
        note = notes.get(number)
        if not note or not note.checksum or not isinstance(node, worked_out):
            continue
        reads_something = any(isinstance(part, ast.Name) for part in ast.walk(node))
        if reads_something and not _is_among(note, given):
            yield node, note


def _is_argument(node: ast.AST, function: Function) -> bool:
    return isinstance(node, ast.Name) and node.id in function.parameters


def _is_among(note: Note, others: list[Note]) -> bool:
    return any(
        note.shape == other.shape and is_same_checksum(note.checksum or 0, other.checksum or 0)
        for other in others
    )


def _quoted(function: Function, node: ast.AST) -> str:
    span = function.span(node)
    return f"`{function.quote(span)}` (line {function.locate(span).line})"
