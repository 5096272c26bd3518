"""A digest of what an answer returned, which answers that differ only by rounding share."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from grader.checks.attempt import Attempt
from grader.runtime.values import Raised, Stream, Table

NOISE = 1e-9
BITS = 20  # about 6 decimal digits
OFF_CENTRE = 1.0471975511965976  # Moves round numbers away from the edges between two roundings.
MOST_CASES = 12


def behaviour_of(attempt: Attempt) -> str:
    """A digest of which checks failed and, unless they are hidden, how. Empty if none did."""
    shown: list[Any] = []
    for check in attempt.checklist.checks:
        if not (finding := attempt.findings.get(check)):
            continue
        shown.append(check.name)
        if finding.accident and not check.hidden:
            shown += [finding.accident.kind, finding.accident.error]
        elif not check.hidden:
            wrong = [seen.got for seen in finding.observations if not seen.holds]
            shown += [seen.got for seen in finding.observations[:MOST_CASES]]
            shown += [wrong[:MOST_CASES], finding.changed, finding.failure and finding.failure.got]
        if not check.points:
            break
    return digest(shown) if shown else ""


def digest(values: Iterable[Any]) -> str:
    return hashlib.sha256(repr([_rounded(value) for value in values]).encode()).hexdigest()[:12]


def _rounded(value: Any) -> Any:
    match value:
        case np.ndarray():
            numbers = np.stack([value.real, value.imag]) if value.dtype.kind == "c" else value
            with np.errstate(all="ignore"):
                mantissas, exponents = np.frexp(
                    np.where(abs(numbers) < NOISE, 0, numbers * OFF_CENTRE)
                )
                rounded = np.ldexp(np.round(mantissas * 2**BITS), exponents - BITS)
            same_nan = np.where(np.isnan(rounded), np.nan, rounded)
            return value.shape, hashlib.sha256(same_nan.tobytes()).digest()
        case list() | tuple():
            return [_rounded(item) for item in value]
        case dict():
            return sorted((repr(key), repr(_rounded(item))) for key, item in value.items())
        case frozenset():
            return sorted(map(repr, value))
        case Table():
            return value.index, value.columns, _rounded(value.data)
        case Stream():
            return "stream", _rounded(value.items)
        case Raised():
            return "raised", value.types[0]
    return value
