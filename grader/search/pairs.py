"""Guesses which two changes mend a function together, from what each did to its result alone."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.checks.attempt import Finding
from grader.search.functions import Change

MOST_CHANGES = 400
MOST_NUMBERS = 24
SIMPLE_FACTORS = np.log2([1 / 100, 1 / 4, 1 / 2, 1, 2, 4, 100]).round(6)
"""Any one number is a multiple of another, so only these factors are a sign of being near."""


def numbers_of(finding: Finding | None) -> tuple[np.ndarray, np.ndarray] | None:
    """The numbers that came back and those expected, if there are as many of each."""
    if not finding or len(finding.observations) != 1:
        return None
    [seen] = finding.observations
    got, expected = _flat(seen.got), _flat(seen.expected)
    return (np.array(got), np.array(expected)) if got and len(got) == len(expected) else None


def _flat(value: Any) -> list[float]:
    if isinstance(value, np.ndarray):
        return list(value.real.ravel().tolist())
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    return [n for part in value for n in _flat(part)] if isinstance(value, list) else []


def likely_pairs(
    before: Finding | None, results: list[tuple[Change, Finding | None]]
) -> Iterator[Change]:
    """Pairs whose effects, added or multiplied, come nearest to the expected result.

    If one change doubles the result and another turns its sign, both are taken to give -2 times it.
    """
    if not (start := numbers_of(before)):
        return
    kept = np.linspace(0, len(start[0]) - 1, min(len(start[0]), MOST_NUMBERS)).astype(int)
    got, expected = start[0][kept], start[1][kept]
    distinct: dict[bytes, tuple[Change, np.ndarray]] = {}
    likeliest: dict[int, tuple[Change, Finding | None]] = {}
    for change, finding in results:  # Changes that give one result share its finding.
        likeliest.setdefault(id(finding), (change, finding))
    for change, finding in likeliest.values():
        if (numbers := numbers_of(finding)) and len(numbers[0]) == len(start[0]):
            after = numbers[0][kept]
            if np.isfinite(after).all() and not np.array_equal(after, got):
                distinct.setdefault(after.astype(np.float32).tobytes(), (change, after))
    if len(distinct) < 2:
        return
    changes, rows = zip(*list(distinct.values())[:MOST_CHANGES], strict=True)
    afters = np.array(rows)
    added = _distances(afters, expected + got - afters)
    multiplied = _distances(afters, expected * got / afters)
    errors = np.fmin(added, multiplied)
    errors = np.nan_to_num(np.fmin(errors, errors.T), nan=np.inf)
    nearest = np.argpartition(errors, min(MOST_CHANGES, errors.size - 1), axis=None)[:MOST_CHANGES]
    for index in sorted(nearest.tolist(), key=lambda index: (round(errors.flat[index], 6), index)):
        first, second = divmod(index, len(changes))
        if first < second and not changes[first].overlaps(changes[second]):
            yield changes[first].together_with(changes[second])


def _distances(afters: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """For each change (a row), how far each other one (a column) is from what it needs."""
    size = (needed**2).sum(axis=1)[:, None]
    squares = size + (afters**2).sum(axis=1) - 2 * np.einsum("ik,jk->ij", needed, afters)
    distances: np.ndarray = np.sqrt(abs(squares) / size)
    return distances


def is_nearer(before: Finding | None, after: Finding | None) -> bool:
    """Whether a change has got past an accident, or has given the result its right form."""
    if not before or not after or after.accident:
        return False
    return bool(before.accident) or (not numbers_of(before) and bool(numbers_of(after)))


def distance(finding: Finding | None) -> float:
    """How far a result is from a multiple of the expected one, from 0 up."""
    if not (numbers := numbers_of(finding)):
        return 3.0
    got, expected = numbers
    if len(got) == 1 and np.log2(abs(got[0] / expected[0])).round(6) in SIMPLE_FACTORS:
        return 0.0
    apart = np.linalg.norm(got - expected) / (np.linalg.norm(got) + np.linalg.norm(expected))
    angle = 1 - abs(got @ expected) / (np.linalg.norm(got) * np.linalg.norm(expected))
    return float(np.nan_to_num((angle if len(got) > 1 else 0.1) + apart / 10, nan=2.0))
