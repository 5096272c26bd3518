"""An author's own rules, declared with `@exercise.mistake`."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.checklist import Checklist
from grader.checks.comparing import near
from grader.checks.exercise import Mistake
from grader.checks.loading import describe_slip
from grader.checks.results import as_expected


def matching_rule(checklist: Checklist, alike: list[Observation]) -> str | None:
    """A value must match on every case. A symptom need only show on those that fail."""
    for rule in checklist.mistakes:
        cases = [seen for seen in alike if not (seen.holds and _is_symptom(rule))]
        is_due = rule.on in (None, alike[0].claim.got.label)
        if is_due and all(_shows(rule, seen, checklist) for seen in cases):
            return rule.diagnosis
    return None


def broken_rules(checklist: Checklist, right: list[Observation]) -> Iterator[str]:
    """For `verify`: the rules that raise an error on every one of the solution's results."""
    for rule in checklist.mistakes:
        cases = [seen for seen in right if rule.on in (None, seen.claim.got.label)]
        errors = [_error_in(rule, replace(seen, holds=False), checklist) for seen in cases]
        if all(errors):
            problem = errors[0] if errors else f"no check has a part labelled {rule.on!r}"
            yield f"the rule {rule.function.__name__} of {checklist.spec.name} fails: {problem}"


def _is_symptom(rule: Mistake) -> bool:
    return "got" in rule.parameters or "result" in rule.parameters


def _apply(rule: Mistake, seen: Observation, checklist: Checklist) -> bool:
    known = seen.claim.got.call.named(checklist.spec.parameters)
    known.update(expected=seen.claim.expected, got=seen.got, result=seen.result)
    value = rule.function(*[known[name] for name in rule.parameters])
    return bool(value) if _is_symptom(rule) else _same(seen, as_expected(value))


def _shows(rule: Mistake, seen: Observation, checklist: Checklist) -> bool:
    try:
        return _apply(rule, seen, checklist)
    except Exception:  # It was written for results of the usual form, and this is another.
        return False


def _error_in(rule: Mistake, seen: Observation, checklist: Checklist) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            _apply(rule, seen, checklist)
    except Exception as error:
        return describe_slip(error)
    return None


def _same(seen: Observation, value: Any) -> bool:
    got = seen.got
    if isinstance(got, np.ndarray) and isinstance(value, np.ndarray) and got.shape == value.shape:
        close = near(got, value, seen.claim.atol, seen.claim.rtol or 1e-7)
        return bool(close.all() or (close | np.isnan(got) & np.isnan(value)).all())
    return seen.claim.accepts(got, value)
