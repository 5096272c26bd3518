"""Finds where a failing answer is wrong, by trying small changes to the student's own code.

A change counts once it has passed the public checks on every case. The student is shown where it
was made and never what it was. The search needs nothing from a kata's author, and alters no score.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import attrgetter

import numpy as np

from grader.checks.attempt import Attempt, Finding
from grader.checks.checklist import Checklist
from grader.course.definitions import Kind
from grader.course.model import ExerciseSpec
from grader.records import ExerciseResult, Suspect
from grader.search.finder import Finder, Found
from grader.search.functions import Function, Written, as_function, functions_in
from grader.search.progress import right_steps
from grader.search.trials import Standing, Trials, TryEdit

__all__ = ["TryEdit", "find_mistake"]

MOST_FUNCTIONS = 12
MOST_NAMES = 4
LONGEST_FUNCTION = 6_000  # characters
# On a student's own machine nothing is confined, and a changed argument could overwrite a file.
TOUCHES_FILES = re.compile(
    r"\b(os|shutil|subprocess|pathlib)\.|\b(open|Path|save\w*|dump|tofile|to_(csv|json|excel|pickle|"
    r"parquet|sql|html|hdf)|unlink|rmtree|system)\("
)
ONLY_READS = re.compile(r"(?<![.\w])open\([^,()]+(, *encoding=[^,()]+)?\)")
"""An `open` with no mode, which no change can give it."""


def find_mistake(
    result: ExerciseResult, attempt: Attempt, statements: Sequence[Written], try_edit: TryEdit
) -> None:
    """Fill in a failed result's `suspects`, and its `diagnosis` if it has none.

    `statements` are those that the answer reaches, its own first. `try_edit` must lead to a
    namespace that holds the answer, and that is thrown away afterwards.
    """
    first = attempt.first_failed()
    if first is None or not _is_worth_a_search(first[1], statements):
        return
    if any(check.live and not check.live.is_searched for check in attempt.checklist.checks):
        return
    failed, finding = first
    checklist = attempt.checklist
    functions = _functions_to_change(checklist, statements)
    if not functions:
        return
    trials = Trials(attempt, failed, try_edit)
    finder = Finder(trials, functions[:MOST_FUNCTIONS], _helpers(checklist, functions), checklist)
    with np.errstate(all="ignore"):
        found = finder.find()
    if found and found.standing is Standing.PASSES:
        result.suspects = _suspects(found)
    elif found and not (found.mistake_left and result.diagnosis):
        result.diagnosis = " ".join(filter(None, [result.diagnosis, _one_of_several(found)]))
    elif not result.diagnosis and finding.observations and not failed.points:
        result.diagnosis = right_steps(functions[0], trials, checklist)


def _is_worth_a_search(finding: Finding, statements: Sequence[Written]) -> bool:
    if finding.accident and finding.accident.kind not in ("raised", "timeout"):
        return False
    if any(seen.claim.otherwise for seen in finding.observations if not seen.holds):
        return False  # The check has its own account of what is wrong.
    return not any(TOUCHES_FILES.search(ONLY_READS.sub("", each.text)) for each in statements)


def _functions_to_change(checklist: Checklist, statements: Sequence[Written]) -> list[Function]:
    """The answer itself, and then its helpers that are not exercises."""
    name, exercises = checklist.spec.name, checklist.suite.kata.exercises
    if checklist.spec.kind is Kind.VARIABLE:
        return _expression_to_change(checklist, statements)
    functions = [
        function
        for function in functions_in(statements)
        if len(function.source) <= LONGEST_FUNCTION
        and (function.name == name or function.name not in exercises)
    ]
    return sorted(functions, key=lambda function: function.name != name)


def _expression_to_change(checklist: Checklist, statements: Sequence[Written]) -> list[Function]:
    """The one that a variable is set to. It may read what it reaches, and earlier variables."""
    earlier = [spec.name for spec in _earlier(checklist) if spec.kind is Kind.VARIABLE]
    reached = [name for each in statements[1:] for name in _assigned(each)]
    others = dict.fromkeys([*earlier[-MOST_NAMES:], *reached[-MOST_NAMES:]])
    function = as_function(statements[0], checklist.spec.name, others) if statements else None
    return [function] if function and len(function.source) <= LONGEST_FUNCTION else []


def _assigned(statement: Written) -> list[str]:
    return re.findall(r"\A(\w+) *=(?!=)", statement.text)


def _earlier(checklist: Checklist) -> list[ExerciseSpec]:
    specs = checklist.suite.kata.exercises.values()
    return list(takewhile(lambda spec: spec is not checklist.spec, specs))


def _helpers(checklist: Checklist, functions: list[Function]) -> dict[str, int]:
    """The functions that a change may call, each with its number of parameters."""
    earlier = [spec for spec in _earlier(checklist) if spec.kind is not Kind.VARIABLE]
    counts = {spec.name: len(spec.parameters) for spec in earlier}
    counts |= {function.name: len(function.parameters) for function in functions}
    return {name: count for name, count in counts.items() if "." not in name}


def _suspects(found: Found) -> list[Suspect]:
    located = {place.function.locate(place.span) for place in found.places}
    # A second change may lie in text that the first one added, which is no place of theirs.
    suspects = [s for s in located if (s.line, s.column) < (s.end_line, s.end_column)]
    return sorted(suspects, key=attrgetter("line", "column", "end_line", "end_column"))


def _one_of_several(found: Found) -> str:
    places = (
        f"`{place.function.quote(place.span)}` at {place.function.locate(place.span)}"
        for place in found.places
        if place.function.quote(place.span)
    )
    where = " and ".join(dict.fromkeys(places))
    if found.mistake_left:
        return (
            f"There seem to be two mistakes. Look at {where}. After a small change there, this "
            f"one is left: {found.mistake_left}"
        )
    return (
        f"Look at {where}: a small change there passes this check, though a later one still fails."
    )
