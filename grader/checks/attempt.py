"""Puts one answer through one exercise's checks, and scores it."""

from dataclasses import dataclass, field

from grader.checks.batch import Batch, Observation
from grader.checks.calls import Action, Call
from grader.checks.checklist import Checklist
from grader.checks.exercise import Check
from grader.checks.live import Answerer, Verdict
from grader.course.model import total
from grader.records import CheckResult, ExerciseResult, Failure, HiddenCheck, Points, Status
from grader.runtime.replies import GARBLED, Accident, Reply
from grader.runtime.values import Malformed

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
    def __init__(self, checklist: Checklist, answerer: Answerer) -> None:
        self.checklist = checklist
        self.findings: dict[Check, Finding | None] = {}
        """None for a check that passed. One that is absent has earned nothing."""
        self.has_only_a_symptom = False
        """Whether `explanation.explain` could say what goes wrong, but not why."""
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
            self.settle(self.checklist.main_check)
            self.findings[check] = self._change  # A call of any later check may yet change one.
        elif check.live and check not in self.findings:
            self.findings[check] = _finding_of(
                check.live.run(self._answerer, self.checklist.suite.seed)
            )
        elif check not in self.findings:
            self.findings[check] = self.run(self.checklist.suite.batch(check))
        return self.findings[check]

    def fails_quickly(self, check: Check) -> bool:
        """Whether a check is sure to fail, as found without its long cases."""
        sample = self.checklist.suite.sample
        return bool(self.run(sample(check)) if check.is_drawn else self.settle(check))

    @property
    def failed_gate(self) -> Check | None:
        return next((c for c in self.checklist.checks if not c.points and self.settle(c)), None)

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
        spec, public = self.checklist.spec, (c for c in self.checklist.checks if not c.hidden)
        return total(
            [spec.points, -spec.hidden_points, *(-c.points for c in public if self.settle(c))]
        )

    def score(self) -> ExerciseResult:
        """The verdict and the points, with nothing that came from the answer."""
        spec, checks = self.checklist.spec, self.checklist.checks
        most = self.checklist.suite.kata.max_score(spec)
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

    def first_failed(self) -> tuple[Check, Finding] | None:
        """Of the public checks that have been run."""
        public = (check for check in self.checklist.checks if not check.hidden)
        return next(((c, found) for c in public if (found := self.findings.get(c))), None)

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
