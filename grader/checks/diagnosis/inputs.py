"""An answer that is right on some cases: what do the inputs of the others have in common?"""

import math
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any

import numpy as np

from grader.checks.batch import Observation

Arguments = dict[str, Any]
Feature = Callable[[Arguments], bool]
SEQUENCES = (list, tuple, str, np.ndarray)
# How much a feature's fit may owe to chance: if just the failing cases have it, and if others do.
EXACT_CHANCE = 0.1
LOOSE_CHANCE = 0.01


def diagnose_inputs(alike: list[Observation], parameters: list[str]) -> str | None:
    cases = [(seen.claim.got.call.named(parameters), seen.holds) for seen in alike]
    wrong = [arguments for arguments, holds in cases if not holds]
    right = [arguments for arguments, holds in cases if holds]
    if len(right) < 3:
        return None
    for name in wrong[0]:
        if all(_length(case.get(name)) == 0 for case in wrong):
            return (
                f"It fails only when `{name}` is empty. What does your code do when there is no "
                "item to look at?"
            )
    # If only the very smallest inputs pass, then whatever larger ones have fits the failures.
    smallest = min(map(_size, wrong))
    is_comparable = sum(_size(arguments) >= smallest for arguments in right) >= 3
    for sentence, has in _features(list(wrong[0])) if is_comparable else ():
        if not all(map(has, wrong)):
            continue
        having = len(wrong) + sum(map(has, right))
        chance = math.comb(having, len(wrong)) / math.comb(len(cases), len(wrong))
        if chance <= (
            LOOSE_CHANCE if having > len(wrong) else EXACT_CHANCE
        ) and having <= 1.5 * len(wrong):
            return sentence
    return None


def with_empty_argument(sentence: str, arguments: Arguments) -> str:
    """The sentence, and a pointer to the likeliest reason why a loop never ran."""
    empty = next((name for name, value in arguments.items() if _length(value) == 0), None)
    if empty is None:
        return sentence
    return type(sentence)(
        f"{sentence} In the call shown `{empty}` is empty, so it has no first or last item, and a "
        "loop over it never runs."
    )


def _features(names: list[str]) -> Iterator[tuple[str, Feature]]:
    for one, many in permutations(names, 2):
        yield (
            f"It fails only when `{one}` equals an entry of `{many}`. Check what each comparison "
            "does with equal values: `>` is not `>=`.",
            _on(_is_entry, one, many),
        )
        yield (
            f"It fails only when `{one}` equals `{many}`. Check what each comparison does with "
            "equal values: `>` is not `>=`.",
            _on(lambda a, b: _is_number(a) and _is_number(b) and a == b, one, many),
        )
    for name in names:
        for words, has in SINGLE.items():
            yield f"It fails only when `{name}` {words}", _on(has, name)


def _on(test: Callable[..., Any], *names: str) -> Feature:
    return lambda arguments: bool(test(*(arguments.get(name) for name in names)))


def _length(value: Any) -> int | None:
    has_length = isinstance(value, (*SEQUENCES, dict, set)) and getattr(value, "ndim", 1) != 0
    return len(value) if has_length else None


def _size(arguments: Arguments) -> int:
    return max((_length(value) or 0 for value in arguments.values()), default=0)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating)


def _numbers(value: Any) -> list[Any]:
    """The entries of a list or array of numbers. Anything else counts as one NaN."""
    entries = value.ravel().tolist() if isinstance(value, np.ndarray) else value
    is_plain = isinstance(entries, list | tuple) and all(map(_is_number, entries))
    return list(entries) if is_plain else [math.nan]


def _is_entry(one: Any, many: Any) -> bool:
    entries = _numbers(many)
    are_positions = sorted(entries) == list(range(len(entries)))  # They hold any small count.
    return _is_number(one) and one in entries and not are_positions


def _has_repeats(value: Any) -> bool:
    is_flat = isinstance(value, SEQUENCES) and getattr(value, "ndim", 1) == 1
    are_labels = isinstance(value, np.ndarray) and value.dtype.kind in "bi"  # They always repeat.
    return is_flat and not are_labels and len(set(map(repr, value))) < len(value)


SINGLE: dict[str, Callable[[Any], Any]] = {
    "is 0.": lambda value: _is_number(value) and value == 0,
    "is negative.": lambda value: _is_number(value) and value < 0,
    "is more than 1. If that counts a loop's rounds, is something worked out once that each round "
    "needs afresh, or kept from one round to the next?": lambda n: type(n) is int and n > 1,
    "has just one item or row. Is an axis of length 1 lost, or a loop never entered?": (
        lambda value: _length(value) == 1
    ),
    "holds the same value more than once. What does your code do with equal values?": _has_repeats,
    "holds a 0.": lambda value: 0 in _numbers(value),
    "holds a negative number.": lambda value: any(entry < 0 for entry in _numbers(value)),
    "has an even number of items.": lambda value: (_length(value) or 1) % 2 == 0,
    "has an odd number of items.": lambda value: (_length(value) or 0) % 2 == 1,
}
