"""Puts one answer through one exercise's checks, and scores it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.checks.batch import Batch, Observation
from grader.checks.behaviour import digest
from grader.checks.calls import Action, Call
from grader.checks.diagnosis import Symptom, diagnose, diagnose_accident, diagnose_change
from grader.checks.display import describe
from grader.checks.exercise import Check
from grader.checks.live import Answerer, Verdict
from grader.checks.pasting import as_python, parameters_of
from grader.checks.sheet import Sheet
from grader.course.model import total
from grader.records import CheckResult, ExerciseResult, Failure, HiddenCheck, Points, Status
from grader.runtime.replies import GARBLED, Accident, Reply
from grader.runtime.values import Malformed

__all__ = ["Answerer", "Attempt", "Finding"]

STALE = "The checks have been edited since the expected values were recorded."
STATUSES: dict[str, Status] = {
    "timeout": "timeout",
    "unfinished": "not_started",
    "not_allowed": "failed",
}


@dataclass
class Finding:
    """What made a check fail: wrong values, or else an accident or a change during one call."""

    observations: list[Observation] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    """Those that lead to the accident or the change."""
    accident: Accident | None = None
    changed: int | None = None
    """Which of the last call's arguments was changed, counting keywords last."""
    output: str = ""
    evidence: list[Observation] = field(default_factory=list)
    failure: Failure | None = None
    diagnosis: str = ""
    """With `failure`, what a live check has to say."""

    @property
    def call(self) -> Call | None:
        return self.calls[-1] if self.calls else None


class Attempt:
    def __init__(self, sheet: Sheet, answerer: Answerer) -> None:
        self.sheet = sheet
        self.findings: dict[Check, Finding | None] = {}
        """None for a check that passed. One that is absent has earned nothing."""
        self.has_only_a_symptom = False
        """Whether `explain` could say what goes wrong, but not why."""
        self._answerer = answerer
        self._replies: dict[bytes, Reply] = {}
        self._change: Finding | None = None

    def run(self, batch: Batch) -> Finding | None:
        reply = self.ask(batch.payload)
        if reply.changed and not self._change:
            self._change = _change_in(batch, *reply.changed)
        if batch.passes_outright(reply):
            return None
        try:
            observations, unanswered = batch.observe(reply)
        except Malformed:
            return Finding(accident=GARBLED)
        if not all(seen.holds for seen in observations):
            return Finding(observations, output=reply.output)
        if unanswered is None:
            return None
        accident = reply.accident or GARBLED
        # A worker that was lost took with it the results that would say which call was at fault.
        lost = accident.kind in ("timeout", "crashed") and len(batch.claims) > 1
        is_known = not lost and accident.kind != "syntax"
        calls = batch.leading_to(unanswered) if is_known else []
        return Finding(calls=calls, accident=accident, output=reply.output)

    def settle(self, check: Check) -> Finding | None:
        """Run a check on its drawn cases, unless its outcome is known for good."""
        if check.guards_arguments:
            self.settle(self.sheet.main_check)
            self.findings[check] = self._change  # A call of any later check may yet change one.
        elif check.live and check not in self.findings:
            self.findings[check] = _finding_of(
                check.live.run(self._answerer, self.sheet.suite.seed)
            )
        elif check not in self.findings:
            self.findings[check] = self.run(self.sheet.suite.batch(check))
        return self.findings[check]

    def fails_quickly(self, check: Check) -> bool:
        """Whether a check is sure to fail, as found without its long cases."""
        sample = self.sheet.suite.sample
        return bool(self.run(sample(check)) if check.is_drawn else self.settle(check))

    @property
    def failed_gate(self) -> Check | None:
        return next((c for c in self.sheet.checks if not c.points and self.settle(c)), None)

    @property
    def changes_inputs(self) -> bool:
        return self._change is not None

    @property
    def fails_at_extreme(self) -> bool:
        return any(finding and check.is_extreme for check, finding in self.findings.items())

    def public_score(self) -> Points:
        """The points that the checks which students can see would give. No other is run."""
        if self.failed_gate:
            return 0
        spec, public = self.sheet.spec, (c for c in self.sheet.checks if not c.hidden)
        return total(
            [spec.points, -spec.hidden_points, *(-c.points for c in public if self.settle(c))]
        )

    def score(self) -> ExerciseResult:
        """The verdict and the points, with nothing that came from the answer."""
        spec, checks = self.sheet.spec, self.sheet.checks
        most = self.sheet.suite.kata.most(spec)
        result = ExerciseResult("failed", 0, most, "", None, spec.kata)
        if gate := self.failed_gate:
            if (finding := self.findings[gate]) and finding.accident:
                result.status = STATUSES.get(finding.accident.kind, "error")
        else:
            failed = [check for check in checks if self.settle(check)]
            result.score = total([most, *(-check.points for check in failed)])
            result.status = "failed" if failed else "passed"
            hidden = (check for check in checks if check.hidden)
            result.hidden = [HiddenCheck(c.title, c.points, not self.findings[c]) for c in hidden]
        last_run = checks.index(gate) if gate else len(checks)
        for place, check in enumerate(checks):
            passed = not self.findings[check] if place <= last_run else None
            if not check.hidden:
                result.checks.append(
                    CheckResult(check.title, check.points, passed, check.is_extreme)
                )
        return result

    def first_failure(self) -> Failure | None:
        """The first rule that failed and its call. It holds nothing that the answer returned."""
        if not (first := self.first_failed()):
            return None
        check, finding = first
        calls = self._shortest(finding).claim.calls if finding.observations else finding.calls
        return Failure(check.title, as_python(calls, self.sheet.suite.kata))

    def explain(self, result: ExerciseResult, unused: Sequence[str], blame: bool = True) -> None:
        """Add the first failure and, if it is to blame, the cause. Hidden checks stay hidden."""
        result.behaviour = self.behaviour()
        if not (first := self.first_failed()):
            return
        check, finding = first
        kata, rule = self.sheet.suite.kata, check.title
        call = as_python(finding.calls, kata)
        result.output = finding.output
        if accident := finding.accident:
            result.location, result.flag = accident.location, accident.blocked
            result.failure = finding.failure or _accident_failure(accident, rule, call)
            arguments = last.named(parameters_of(last, kata)) if (last := finding.call) else None
            cause = diagnose_accident(accident, unused, arguments)
            result.diagnosis = cause and str(cause)
        elif finding.call and finding.changed is not None:
            name = _argument_name(finding.call, finding.changed, parameters_of(finding.call, kata))
            result.failure = Failure(rule, call, detail=f"`{name}` is different after the call")
            result.diagnosis = diagnose_change(name)
        elif not finding.observations:
            result.failure = finding.failure or Failure(rule)
            result.diagnosis = finding.diagnosis if blame and finding.diagnosis else None
        else:
            seen = self._shortest(finding)
            result.failure = describe(seen, rule, kata)
            if check.recorded and self.sheet.suite.is_stale:
                result.failure.detail = STALE
            elif blame and seen.claim.otherwise:
                result.diagnosis = seen.claim.otherwise
            elif blame:
                cause = diagnose(self, check, seen, unused)
                result.diagnosis = cause and str(cause)
                self.has_only_a_symptom = isinstance(cause, Symptom)

    def first_failed(self) -> tuple[Check, Finding] | None:
        public = (check for check in self.sheet.checks if not check.hidden)
        return next(((c, found) for c in public if (found := self.findings.get(c))), None)

    def _shortest(self, finding: Finding) -> Observation:
        """Of the first few claims that failed, the one whose calls are the quickest to read."""
        wrong = [seen for seen in finding.observations if not seen.holds][:12]
        return min(wrong, key=lambda seen: len(as_python(seen.claim.calls, self.sheet.suite.kata)))

    def behaviour(self) -> str:
        """From the checks that failed and, unless they are hidden, how."""
        shown: list[Any] = []
        for check in self.sheet.checks:
            if not (finding := self.findings.get(check)):
                continue
            shown.append(check.name)
            if finding.accident and not check.hidden:
                shown += [finding.accident.kind, finding.accident.error]
            elif not check.hidden:
                shown += [seen.got for seen in finding.observations[:12]]
                shown += [[seen.got for seen in finding.observations if not seen.holds][:12]]
                shown += [finding.changed, finding.failure and finding.failure.got]
            if not check.points:
                break
        return digest(shown) if shown else ""

    def observe(self, batch: Batch) -> list[Observation]:
        """How each claim turns out, up to any accident. It bears on no verdict."""
        try:
            return batch.observe(self.ask(batch.payload))[0]
        except Malformed:
            return []

    def ask(self, payload: bytes) -> Reply:
        """The answer's reply to a request, which is sent only once."""
        if payload not in self._replies:
            self._replies[payload] = self._answerer(payload)
        return self._replies[payload]


def _finding_of(verdict: Verdict | None) -> Finding | None:
    if verdict is None:
        return None
    return Finding(
        accident=verdict.accident,
        output=verdict.output,
        failure=verdict.failure,
        diagnosis=verdict.diagnosis,
    )


def _change_in(batch: Batch, step: int, position: int) -> Finding | None:
    """What a reply says of a changed argument, if that can be so."""
    call = batch.calls[step] if 0 <= step < len(batch.calls) else None
    if call and call.action is Action.CALL and 0 <= position < len(call.args) + len(call.kwargs):
        return Finding(calls=batch.leading_to(call), changed=position)
    return None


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
