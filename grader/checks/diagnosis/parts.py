"""Results that have parts: are they all there and in order, and which of them is wrong?"""

from collections.abc import Callable
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.comparing import items
from grader.checks.diagnosis.forms import diagnose_form
from grader.checks.diagnosis.relations import diagnose_values
from grader.checks.diagnosis.samples import Sample
from grader.checks.diagnosis.sentences import OfTheFunction, Symptom, within
from grader.checks.diagnosis.sequences import diagnose_sequences, diagnose_text
from grader.runtime.values import Table

MOST_PARTS = 6
NOT_FILLED_IN = "The value is None. Is a placeholder still there, or a `return` missing?"


def diagnose_result(alike: list[Observation], parameters: list[str]) -> str | None:
    """What is wrong with one result, or with one labelled part of it, over many cases."""
    wrong = [seen for seen in alike if not seen.holds]
    if all(seen.got is None for seen in wrong):
        return NOT_FILLED_IN
    if found := _misplaced(wrong) or _among_other_things(wrong) or diagnose_form(wrong):
        return found
    expected = wrong[0].expected
    if isinstance(expected, list) and (found := _of_tuples(alike, wrong, parameters)):
        return found
    samples = [Sample.of(seen, parameters) for seen in alike]
    if all(samples) and (found := diagnose_values([sample for sample in samples if sample])):
        return found
    if isinstance(expected, dict | Table):
        return _of_named_parts(alike, parameters)
    found = diagnose_text(wrong) or diagnose_sequences(alike, wrong)
    return found and Symptom(found)


def _shape(value: Any) -> object:
    return value.shape if isinstance(value, np.ndarray) else type(value)


def _axes(value: Any) -> int | None:
    return value.ndim if isinstance(value, np.ndarray) else None


def _misplaced(wrong: list[Observation]) -> str | None:
    """For a claim about one part of a tuple: does another part hold what is wanted?"""
    side = wrong[0].claim.got
    if len(side.places) != 1 or side.worked_out or any(seen.wanted_form for seen in wrong):
        return None
    [place] = side.places
    for other in range(len(items(wrong[0].result))):
        pairs = [(seen, items(seen.result)[other]) for seen in wrong]
        is_there = all(seen.claim.accepts(part, seen.expected) for seen, part in pairs)
        fits_there = all(_shape(p) == _shape(s.expected) != _shape(s.got) for s, p in pairs)
        if is_there and len(wrong) > 1:
            return OfTheFunction(
                f"The function returns the right {side.label} as item {other + 1}, where the "
                f"docstring's order makes it item {place + 1}."
            )
        if fits_there and _axes(wrong[0].got) != _axes(wrong[0].expected):
            return OfTheFunction(
                f"The function returns an item {place + 1} of the wrong shape for {side.label}, "
                f"and item {other + 1} has that shape. Check the order in the docstring."
            )
    return None


def _among_other_things(wrong: list[Observation]) -> str | None:
    """As in `return loss, w` where the loss alone is asked for."""
    counts = {len(items(seen.got)) for seen in wrong}
    is_tuple = all(isinstance(seen.got, list) for seen in wrong)
    if len(counts) > 1 or not 2 <= (count := counts.pop()) <= MOST_PARTS:
        return None
    for place in range(count if is_tuple or len(wrong) > 2 else 0):
        if all(seen.claim.accepts(items(seen.got)[place], seen.expected) for seen in wrong):
            return (
                f"The result holds {count} things, and item {place + 1} is the right value. "
                "Return that alone."
            )
    return None


def _of_tuples(
    alike: list[Observation], wrong: list[Observation], parameters: list[str]
) -> str | None:
    count = len(wrong[0].expected)
    if not 0 < count <= MOST_PARTS or any(len(items(s.expected)) != count for s in alike):
        return None
    if found := _missing(wrong, count):
        return found
    if any(len(items(seen.got)) != count for seen in alike):
        return None
    orders = list(permutations(range(count)))[1:]
    for order in orders:
        if all(s.claim.accepts(s.got, [s.expected[i] for i in order]) for s in wrong):
            return "The right things are returned, but in another order than the docstring gives."
    shapes = [([*map(_shape, items(s.got))], [*map(_shape, s.expected)]) for s in wrong]
    if any(got != expected for got, expected in shapes):
        for order in orders:
            if all(got == [expected[i] for i in order] for got, expected in shapes):
                return (
                    "The things returned have the right shapes, but in another order than the "
                    "docstring gives."
                )
    for index in range(count):
        parts = _parts(alike, lambda value, index=index: items(value)[index])
        if not all(part.holds for part in parts):
            found = diagnose_result(parts, parameters)
            return found and within(f"item {index + 1} of the {count} returned", found)
    return None


def _missing(wrong: list[Observation], count: int) -> str | None:
    due = f"The function must return {count} things, in the order that the docstring gives."
    for index in range(count if count > 1 else 0):
        if all(seen.claim.accepts(seen.got, seen.expected[index]) for seen in wrong):
            return OfTheFunction(f"{due} It returns only item {index + 1}.")
        rest = [(seen, seen.expected[:index] + seen.expected[index + 1 :]) for seen in wrong]
        if all(seen.claim.accepts(seen.got, others) for seen, others in rest):
            return OfTheFunction(f"{due} Item {index + 1} is missing.")
    is_always_off = all(len(items(seen.got)) != count for seen in wrong)
    is_mixed = len({_shape(part) for part in wrong[0].expected}) > 1  # so it is no list of items
    return OfTheFunction(due) if is_always_off and (is_mixed or len(wrong) > 3) else None


def _parts(alike: list[Observation], pick: Callable[..., Any]) -> list[Observation]:
    """The same cases, as if only one part of each result had been asked for."""
    pairs = [(seen, pick(seen.got), pick(seen.expected)) for seen in alike]
    return [
        replace(
            seen,
            claim=replace(seen.claim, got=replace(seen.claim.got, places=())),
            got=got,
            expected=expected,
            holds=seen.claim.accepts(got, expected),
        )
        for seen, got, expected in pairs
    ]


def _by_name(value: Any) -> dict[Any, Any]:
    """A dict's values, or a table's columns."""
    if isinstance(value, Table):
        return dict(zip(value.columns or [None], value.data, strict=True))
    return value if isinstance(value, dict) else {}


def _of_named_parts(alike: list[Observation], parameters: list[str]) -> str | None:
    """The diagnosis of the first wrong key or column that all the cases have."""
    for key in _by_name(alike[0].expected):
        if all(key in _by_name(value) for seen in alike for value in (seen.got, seen.expected)):
            parts = _parts(alike, lambda value, key=key: _by_name(value)[key])
            if not all(part.holds for part in parts):
                found = diagnose_result(parts, parameters)
                noun = "column" if isinstance(alike[0].expected, Table) else "key"
                return within(f"the {noun} {key!r}", found) if found and key is not None else found
    return None
