"""Puts one answer through one exercise's checks, and scores it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grader.checks.batch import Batch, Observation
from grader.checks.claims import Call
from grader.checks.diagnosis import diagnose, diagnose_accident, diagnose_change
from grader.checks.display import describe, show_call
from grader.checks.exercise import Check
from grader.checks.suite import Sheet
from grader.records import ExerciseResult, Failure, HiddenCheck, Status
from grader.runtime.replies import GARBLED, Accident, Reply
from grader.runtime.values import Malformed

Answerer = Callable[[bytes], Reply]

STATUSES: dict[str, Status] = {
    "timeout": "timeout",
    "unfinished": "not_started",
    "not_allowed": "failed",
}


@dataclass
class Finding:
    """What made a check fail: wrong values, or else an accident or a change during one call."""

    observations: list[Observation] = field(default_factory=list)
    call: Call | None = None
    accident: Accident | None = None
    changed: int | None = None
    output: str = ""
    evidence: list[Observation] = field(default_factory=list)


class Attempt:
    def __init__(self, sheet: Sheet, answerer: Answerer) -> None:
        self.sheet = sheet
        self.findings: dict[Check, Finding | None] = {}
        """None for a check that passed. One that is absent has earned nothing."""
        self._answerer = answerer
        self._replies: dict[bytes, Reply] = {}
        self._change: Finding | None = None

    def run(self, batch: Batch) -> Finding | None:
        reply = self._reply(batch)
        if reply.changed and not self._change:
            index, position = reply.changed[0] - 1, reply.changed[1]
            if 0 <= index < len(batch.calls) and 0 <= position < len(batch.calls[index].args):
                self._change = Finding(call=batch.calls[index], changed=position)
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
        lost = accident.kind in ("timeout", "crashed") and len(batch.calls) > 1
        call = None if lost or accident.kind == "syntax" else unanswered
        return Finding(call=call, accident=accident, output=reply.output)

    def settle(self, check: Check) -> Finding | None:
        """Run a check on its drawn cases, unless its outcome is known for good."""
        if check not in self.findings or check.of_inputs:  # Any later call may change its input.
            finding = self.run(self.sheet.suite.batch(check))
            self.findings[check] = self._change if check.of_inputs else finding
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

    def score(self) -> ExerciseResult:
        """The verdict and the points, with nothing that came from the answer."""
        spec, checks = self.sheet.spec, self.sheet.checks
        hidden = [check for check in checks if check.hidden]
        most = self.sheet.suite.kata.most(spec)
        result = ExerciseResult("failed", 0, most, "", None, spec.kata)
        if gate := self.failed_gate:
            if (finding := self.findings[gate]) and finding.accident:
                result.status = STATUSES.get(finding.accident.kind, "error")
            return result
        result.score = most - sum(check.points for check in checks if self.settle(check))
        result.status = "passed" if result.score == most else "failed"
        result.hidden = [HiddenCheck(c.title, c.points, not self.findings[c]) for c in hidden]
        return result

    def explain(self, result: ExerciseResult, unused: Sequence[str], blame: bool = True) -> None:
        """Add the first failure and, if it is to blame, the cause. Hidden checks stay hidden."""
        shown = (c for c in self.sheet.checks if not c.hidden and self.findings.get(c))
        if not (check := next(shown, None)) or not (finding := self.findings[check]):
            return
        spec, rule = self.sheet.spec, check.title
        call = show_call(finding.call, spec.parameters) if finding.call else ""
        result.output = finding.output
        if accident := finding.accident:
            result.location = accident.location
            result.failure = _accident_failure(accident, rule, call)
            result.diagnosis = diagnose_accident(accident, unused)
        elif finding.changed is not None:
            name = spec.parameters[finding.changed]
            result.failure = Failure(rule, call, detail=f"`{name}` is different after the call")
            result.diagnosis = diagnose_change(name)
        else:
            wrong = [seen for seen in finding.observations if not seen.holds][:12]
            seen = min(wrong, key=lambda s: len(show_call(s.claim.got.call, spec.parameters)))
            result.failure = describe(seen, rule, spec.parameters)
            if blame:
                evidence = finding.observations + finding.evidence + self._more_evidence(check)
                result.diagnosis = diagnose(evidence, seen, self.sheet, unused)

    def _more_evidence(self, failed: Check) -> list[Observation]:
        """A few worked examples fit too many explanations, so add the witness's many cases."""
        batch = self.sheet.suite.batch(self.sheet.witness)
        if failed.points or failed is batch.check:
            return []
        try:
            return batch.observe(self._reply(batch))[0]
        except Malformed:
            return []

    def _reply(self, batch: Batch) -> Reply:
        if batch.payload not in self._replies:
            self._replies[batch.payload] = self._answerer(batch.payload)
        return self._replies[batch.payload]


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
