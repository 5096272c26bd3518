"""Runs one check under Hypothesis, which shrinks a failing case to a small one."""

from typing import Any

import hypothesis
from hypothesis import Phase

from grader.checks.attempt import Attempt, Finding
from grader.checks.batch import Batch
from grader.checks.exercise import Check
from grader.checks.suite import SETTINGS


class Refuted(Exception):
    pass


class GiveUp(BaseException):
    """Shrinking an endless loop would mean waiting for it again and again."""


def search(attempt: Attempt, check: Check) -> Finding | None:
    """Settle a check: on the cases that the class grader would replay, then by shrinking."""
    finding = attempt.settle(check)
    if not finding or check.strategy is None or check.of_inputs or _is_timeout(finding):
        return finding
    smallest = None

    @hypothesis.seed(attempt.sheet.suite.seed)
    @hypothesis.settings(SETTINGS, max_examples=check.cases, phases=[Phase.generate, Phase.shrink])
    @hypothesis.given(check.strategy)
    def holds(case: Any) -> None:
        nonlocal smallest
        if found := attempt.run(Batch(check, [case])):
            smallest = found
            raise GiveUp if _is_timeout(found) else Refuted

    try:
        holds()
    except (Refuted, GiveUp, hypothesis.errors.Flaky):
        assert smallest is not None
        if smallest.observations:  # The other cases are still evidence of the cause.
            smallest.evidence = finding.observations
        attempt.findings[check] = smallest
    return attempt.findings[check]


def _is_timeout(finding: Finding) -> bool:
    return finding.accident is not None and finding.accident.kind == "timeout"
