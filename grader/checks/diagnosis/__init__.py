"""Names the mistake behind a failure.

Every diagnosis states what was observed on all the cases, and only then a likely cause. Where
nothing fits them all there is none: no diagnosis is better than a false one.
"""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.claims import as_expected, items, near
from grader.checks.diagnosis.accidents import diagnose_accident, diagnose_change, never_used
from grader.checks.diagnosis.forms import diagnose_form
from grader.checks.diagnosis.relations import Sample, diagnose_values
from grader.checks.exercise import Mistake
from grader.checks.suite import Sheet

__all__ = ["diagnose", "diagnose_accident", "diagnose_change"]


def diagnose(
    evidence: list[Observation], shown: Observation, sheet: Sheet, unused: Sequence[str]
) -> str | None:
    if shown.result is None:
        return "The function returns None. Is `return` missing, or not reached on this path?"
    if unused:
        return never_used(unused)
    direct = [seen for seen in evidence if seen.claim.is_direct]
    labels = dict.fromkeys(seen.claim.got.label for seen in [shown, *direct] if not seen.holds)
    for label in labels:
        alike = list({id(s.claim): s for s in direct if s.claim.got.label == label}.values())
        if all(seen.holds for seen in alike):
            continue
        # A result so odd that it upsets the arithmetic gets no diagnosis, and keeps its grade.
        with (
            warnings.catch_warnings(action="ignore"),
            suppress(ArithmeticError, LookupError, TypeError, ValueError),
        ):
            for mistake in sheet.mistakes:
                fits = (_shows(mistake, seen, sheet.spec.parameters) for seen in alike)
                if mistake.on in (None, label) and all(fits):
                    return mistake.diagnosis
            if found := _general(alike, sheet.spec.parameters):
                of_part = label and not found.startswith("The function")
                return f"In {label}: {found}" if of_part else found
    return None


def _shows(mistake: Mistake, seen: Observation, parameters: list[str]) -> bool:
    """A value must match on every case. A symptom need only show on those that fail."""
    known = seen.claim.got.call.named(parameters)
    known.update(expected=seen.claim.expected, got=seen.got, result=seen.result)
    wanted = mistake.parameters
    is_symptom = "got" in wanted or "result" in wanted
    if is_symptom and seen.holds:
        return True
    arguments = [known[name] for name in wanted]
    try:
        value = mistake.function(*arguments)
        return bool(value) if is_symptom else _same(seen, as_expected(value))
    except Exception:  # It was written for results of the usual form, and this is another.
        return False


def _same(seen: Observation, value: Any) -> bool:
    got = seen.got
    if isinstance(got, np.ndarray) and isinstance(value, np.ndarray) and got.shape == value.shape:
        close = near(got, value, seen.claim.atol, seen.claim.rtol or 1e-7)
        return bool(close.all() or (close | np.isnan(got) & np.isnan(value)).all())
    return seen.claim.accepts(got, value)


def _general(alike: list[Observation], parameters: list[str]) -> str | None:
    wrong = [seen for seen in alike if not seen.holds]
    if found := diagnose_form(wrong):
        return found
    first = wrong[0]
    if isinstance(first.expected, list) and len(items(first.got)) == len(first.expected):
        return _of_a_part(alike, parameters, len(first.expected))
    samples = [Sample.of(seen, parameters) for seen in alike]
    return diagnose_values([s for s in samples if s]) if all(samples) else None


def _of_a_part(alike: list[Observation], parameters: list[str], count: int) -> str | None:
    """For a result that is a tuple, the diagnosis of its first wrong part."""
    if any({len(items(seen.got)), len(items(seen.expected))} != {count} for seen in alike):
        return None
    for index in range(count):
        pairs = [(s, items(s.got)[index], items(s.expected)[index]) for s in alike]
        parts = [replace(s, got=g, expected=e, holds=s.claim.accepts(g, e)) for s, g, e in pairs]
        if not all(part.holds for part in parts):
            found = _general(parts, parameters)
            return found and f"In item {index + 1} of the {count} returned: {found}"
    return None
