"""What would make a sound kata better. None of it fails `verify`."""

from collections.abc import Iterator

import numpy as np

from grader.authoring.stored import Stored
from grader.checks.behaviour import digest
from grader.checks.calls import Action
from grader.checks.checklist import Checklist
from grader.checks.claims import Claim
from grader.checks.suite import Suite
from grader.course.definitions import Kind
from grader.course.model import total
from grader.runtime.values import Table

ONLY_EXAMPLES = (
    "only fixed examples, whose results a student can copy; add a strategy or an instructor-only "
    "check"
)


def advice_on(suite: Suite, stored: Stored) -> Iterator[str]:
    yield from _on_what_is_lacking(suite, stored)
    for checklist in suite.checklists.values():
        for check in checklist.checks:
            if not check.guards_arguments:
                yield from _on_claims(check.name, suite.batch(check).claims)
    for checklist in suite.checklists.values():
        yield from _on_exercise(checklist)


def _on_what_is_lacking(suite: Suite, stored: Stored) -> Iterator[str]:
    if not suite.kata.lesson.exists():
        yield "there is no lesson, README.md"
    checklists, answered = suite.checklists, {wrong.exercise for wrong in stored.wrong}
    lacks = {
        "no hints": [name for name, checklist in checklists.items() if not checklist.spec.hints],
        "no stored wrong answer": [name for name in checklists if name not in answered],
        ONLY_EXAMPLES: [
            name for name, checklist in checklists.items() if _can_be_copied(checklist)
        ],
    }
    for lack, names in lacks.items():
        if names:
            yield f"{', '.join(names)} {'has' if len(names) == 1 else 'have'} {lack}"


def _on_claims(check: str, claims: list[Claim]) -> Iterator[str]:
    if any(map(_expects_nan, claims)):
        yield f"the solution gives NaN in {check}, so a right answer must too"
    if any(map(_expects_ties_in_order, claims)):
        yield (
            f"{check} expects a sorted Series with ties, which a right answer may order "
            "otherwise; expect it with ordered=False, and its .to_numpy() as it is"
        )


def _on_exercise(checklist: Checklist) -> Iterator[str]:
    name, order = checklist.spec.name, list(checklist.suite.kata.exercises)
    if _expects_one_value(checklist):
        yield f"every case of {name} expects the same value, so a constant passes; vary them"
    later = order[order.index(name) + 1 :]
    if used := [other for other in later if _surely_uses(checklist, other)]:
        yield (
            f"the checks of {name} use {', '.join(used)}, so a mistake there costs both; "
            f"list {name} later in kata.toml"
        )
    extreme_points = total(check.points for check in checklist.checks if check.is_extreme)
    if 4 * extreme_points > checklist.spec.points:
        yield f"the † checks of {name} are worth more than a quarter of it"


def _expects_nan(claim: Claim) -> bool:
    """Outside a table, NaN is likely 0 / 0 on a case that the author did not mean to draw."""
    is_array = claim.is_from_solution and isinstance(claim.expected, np.ndarray)
    return is_array and bool(np.isnan(claim.expected).any())


def _expects_ties_in_order(claim: Claim) -> bool:
    """As from `value_counts`. Ties that stand in the order of their labels may be meant to."""
    series = claim.expected
    if not isinstance(series, Table) or series.columns is not None or not claim.likeness.ordered:
        return False
    [values] = series.data
    if not isinstance(values, np.ndarray) or values.ndim != 1 or series.is_numbered:
        return False
    steps, labels = np.diff(values), list(map(str, series.index))
    is_sorted = steps.any() and ((steps <= 0).all() or (steps >= 0).all())
    return bool(is_sorted) and any(labels[n] > labels[n + 1] for n in np.flatnonzero(steps == 0))


def _expects_one_value(checklist: Checklist) -> bool:
    """As when a classifier with one seed gives the same class to every row that is drawn."""
    if any(check.live for check in checklist.checks) or not checklist.main_check.is_drawn:
        return False
    claims = [claim for check in checklist.checks for claim in checklist.suite.batch(check).claims]
    if not all(claim.is_direct and not claim.got.worked_out for claim in claims):
        return False
    return len({digest([_as_constant(claim.expected)]) for claim in claims}) == 1


def _as_constant(value: object) -> object:
    """An array that holds one number throughout counts as that number, whatever its shape."""
    if isinstance(value, np.ndarray) and np.unique(value).size == 1:
        return np.unique(value)
    return value


def _surely_uses(checklist: Checklist, other: str) -> bool:
    """Whether the checks use that exercise for certain.

    `Checklist.uses` also lists doubtful ones: special methods, such as `A.__len__`, and the methods
    of another class that share a name with one that is called.
    """
    spec = checklist.suite.kata.exercises[other]
    is_implied = ".__" in other and not other.endswith(".__init__")
    classes = {*checklist.uses, checklist.spec.global_name}
    is_namesake = spec.kind is Kind.METHOD and spec.global_name not in classes
    return other in checklist.uses and not is_implied and not is_namesake


def _can_be_copied(checklist: Checklist) -> bool:
    """Whether a table of the public examples and their results would earn full marks."""
    if any(check.is_drawn or check.hidden or check.live for check in checklist.checks):
        return False
    calls = (call for check in checklist.checks for call in checklist.suite.batch(check).calls)
    has_inputs = any(call.action is Action.CALL and (call.args or call.kwargs) for call in calls)
    return has_inputs and checklist.spec.kind is not Kind.VARIABLE
