"""Says how a scored attempt failed: the rule, the call, the values and the likely cause."""

from collections.abc import Sequence

from grader.checks.attempt import Attempt, Finding
from grader.checks.batch import Observation
from grader.checks.behaviour import behaviour_of
from grader.checks.calls import Call
from grader.checks.diagnosis import Symptom, diagnose, diagnose_accident, diagnose_change
from grader.checks.display import describe
from grader.checks.exercise import Check
from grader.checks.pasting import as_python, parameters_of
from grader.course.model import Kata
from grader.records import ExerciseResult, Failure
from grader.runtime.replies import Accident

STALE = "The checks have been edited since the expected values were recorded."
MOST_COMPARED = 12


def explain(
    attempt: Attempt, result: ExerciseResult, unused: Sequence[str], blame: bool = True
) -> None:
    """Add the first public failure to `result` and, with `blame`, its cause.

    `unused` are the parameters that the answer never reads.
    """
    result.behaviour = behaviour_of(attempt)
    if not (first := attempt.first_failed()):
        return
    check, finding = first
    kata, last = attempt.checklist.suite.kata, finding.call
    call = as_python(finding.calls, kata)
    result.output = finding.output
    if accident := finding.accident:
        result.location, result.flag = accident.location, accident.blocked
        result.failure = finding.failure or _accident_failure(accident, check.title, call)
        arguments = last.named(parameters_of(last, kata)) if last else None
        cause = diagnose_accident(accident, unused, arguments)
        result.diagnosis = cause and str(cause)
    elif last and finding.changed is not None:
        name = _argument_name(last, finding.changed, parameters_of(last, kata))
        result.failure = Failure(check.title, call, detail=f"`{name}` is different after the call")
        result.diagnosis = diagnose_change(name)
    elif finding.observations:
        seen = _shortest(finding, kata)
        result.failure = describe(seen, check.title, kata)
        if check.recorded and attempt.checklist.suite.is_stale:
            result.failure.detail = STALE
        elif blame:
            result.diagnosis = _cause_of_wrong_value(attempt, check, seen, unused)
    else:
        result.failure = finding.failure or Failure(check.title)
        result.diagnosis = finding.diagnosis if blame and finding.diagnosis else None


def rule_and_call(attempt: Attempt) -> Failure | None:
    """The first public failure, with nothing in it that the answer returned."""
    if not (first := attempt.first_failed()):
        return None
    check, finding = first
    kata = attempt.checklist.suite.kata
    calls = _shortest(finding, kata).claim.calls if finding.observations else finding.calls
    return Failure(check.title, as_python(calls, kata))


def _cause_of_wrong_value(
    attempt: Attempt, check: Check, seen: Observation, unused: Sequence[str]
) -> str | None:
    cause = seen.claim.otherwise or diagnose(attempt, check, seen, unused)
    attempt.has_only_a_symptom = isinstance(cause, Symptom)
    return cause and str(cause)


def _shortest(finding: Finding, kata: Kata) -> Observation:
    """Of the first few claims that failed, the one whose calls are the quickest to read."""
    wrong = [seen for seen in finding.observations if not seen.holds][:MOST_COMPARED]
    return min(wrong, key=lambda seen: len(as_python(seen.claim.calls, kata)))


def _argument_name(call: Call, position: int, parameters: list[str]) -> str:
    numbered = [f"argument {n + 1}" for n in range(len(parameters), len(call.args))]
    return [*parameters[: len(call.args)], *numbered, *call.kwargs][position]


def _accident_failure(accident: Accident, rule: str, call: str) -> Failure:
    rules = {
        "syntax": "must be valid Python",
        "timeout": "must finish in time",
        "not_allowed": "must do the work itself",
        "unfinished": "needs code that is not written yet",
    }
    if accident.kind == "raised":
        return Failure(rule, call, got=f"raised {accident.text}")
    return Failure(rules.get(accident.kind, rule), call, detail=accident.text)
