"""Runs one check under Hypothesis, which shrinks a failing case to a small one."""

from typing import Any

from hypothesis.errors import Flaky

from grader.checks.attempt import Attempt, Finding
from grader.checks.batch import Batch
from grader.checks.exercise import Check
from grader.checks.strategies import explore


class Refuted(Exception):
    pass


class GiveUp(BaseException):
    """Shrinking an endless loop would mean waiting for it again and again."""


def shrink(attempt: Attempt, check: Check) -> Finding | None:
    """Settle a check and, if it fails and its cases can be drawn here, find a smaller case."""
    finding = attempt.settle(check)
    if not finding or not check.is_drawn or check.recorded or _is_timeout(finding):
        return finding
    smallest = None

    def holds(case: Any) -> None:
        nonlocal smallest
        if found := attempt.run(Batch(check, [case])):
            smallest = found
            raise GiveUp if _is_timeout(found) else Refuted

    try:
        explore(check, attempt.checklist.suite.seed, holds)
    except (Refuted, GiveUp, Flaky):
        assert smallest is not None
        if smallest.observations:  # The other cases are still evidence of the cause.
            smallest.evidence = finding.observations
        attempt.findings[check] = smallest
    return attempt.findings[check]


def _is_timeout(finding: Finding) -> bool:
    return finding.accident is not None and finding.accident.kind == "timeout"
