"""Names the mistake behind a failure.

Every diagnosis states what was observed on all the cases, and only then a likely cause. Where
nothing fits them all there is none: no diagnosis is better than a false one.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress

from grader.checks.attempt import Attempt
from grader.checks.batch import Observation
from grader.checks.calls import Action
from grader.checks.diagnosis.accidents import diagnose_accident, diagnose_change, never_used
from grader.checks.diagnosis.arguments import diagnose_arguments
from grader.checks.diagnosis.inputs import diagnose_inputs, with_empty_argument
from grader.checks.diagnosis.known import known_mistake
from grader.checks.diagnosis.parts import diagnose_result
from grader.checks.diagnosis.rules import matching_rule
from grader.checks.diagnosis.sentences import OfTheFunction, Quoting, Symptom, within
from grader.checks.exercise import Check

__all__ = ["Symptom", "diagnose", "diagnose_accident", "diagnose_change", "discreet_cause"]


def diagnose(
    attempt: Attempt, failed: Check, shown: Observation, unused: Sequence[str]
) -> str | None:
    """Why a check got wrong values. `unused` are the parameters that the answer never reads."""
    # A result so odd that it upsets the arithmetic gets no diagnosis, and keeps its grade.
    with (
        warnings.catch_warnings(action="ignore"),
        suppress(ArithmeticError, LookupError, TypeError, ValueError),
    ):
        return next(filter(None, _causes(attempt, failed, shown, unused)), None)
    return None


def discreet_cause(attempt: Attempt) -> str | None:
    """The cause of a scored attempt's first failure, if it can be told in fixed words."""
    if not (first := attempt.first_failed()):
        return None
    check, finding = first
    wrong = [seen for seen in finding.observations if not seen.holds]
    cause = None
    if finding.accident:
        cause = diagnose_accident(finding.accident, ())
    elif wrong:
        cause = wrong[0].claim.otherwise or diagnose(attempt, check, wrong[0], ())
    return None if not cause or isinstance(cause, Quoting) else str(cause)


def _causes(
    attempt: Attempt, failed: Check, shown: Observation, unused: Sequence[str]
) -> Iterator[str | None]:
    """The most particular first. Each is worked out only if those before it found nothing."""
    if shown.result is None:
        arguments = shown.claim.got.call.named(attempt.checklist.spec.parameters)
        yield Symptom(with_empty_argument(_nothing_returned(shown), arguments))
    if unused:
        yield never_used(unused)
    checklist, groups = attempt.checklist, _evidence(attempt, failed, shown)
    for alike in groups:
        yield matching_rule(checklist, alike)
    yield known_mistake(attempt, failed)
    for alike in groups:
        label = alike[0].claim.got.label
        if found := diagnose_result(alike, checklist.spec.parameters):
            yield within(label, found) if label and not isinstance(found, OfTheFunction) else found
    for alike in groups:
        label = alike[0].claim.got.label
        if found := diagnose_arguments(attempt, alike):
            yield within(label, found) if label else found
        if found := diagnose_inputs(alike, checklist.spec.parameters):
            yield Symptom(found)


def _nothing_returned(shown: Observation) -> str:
    if shown.claim.got.source.action is Action.CALL:
        return "The function returns None. Is `return` missing, or not reached on this path?"
    return "The value is None. Has it been set, or is a placeholder still there?"


def _evidence(attempt: Attempt, failed: Check, shown: Observation) -> list[list[Observation]]:
    """For each part of the result that is ever wrong, every case of it."""
    finding, main_check = attempt.findings[failed], attempt.checklist.main_check
    evidence = [*finding.observations, *finding.evidence] if finding else []
    if not failed.points and failed is not main_check and not main_check.live:
        # A few worked examples fit too many explanations, so add the main check's many cases.
        evidence += attempt.observe(attempt.checklist.suite.batch(main_check))
    direct = {id(seen.claim): seen for seen in evidence if seen.claim.is_direct}.values()
    parts = dict.fromkeys(_part(seen) for seen in [shown, *direct] if not seen.holds)
    groups = ([seen for seen in direct if _part(seen) == part] for part in parts)
    return [alike for alike in groups if not all(seen.holds for seen in alike)]


def _part(seen: Observation) -> tuple[str, str, str, bool]:
    """What a claim is about: its label, what gave the value, and whether that is to raise."""
    side = seen.claim.got
    callee = side.call.target.name if side.call.target else ""
    return side.label, side.source.name, callee, side.source.catch
