"""Tries changes against an exercise's public checks, cheapest evidence first, on a budget."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from grader.checks.attempt import Attempt, Finding
from grader.checks.batch import Batch
from grader.checks.claims import Claim
from grader.checks.diagnosis.known import known_mistake
from grader.checks.exercise import Check
from grader.runtime.edits import Edit, Note, Tried
from grader.runtime.replies import GARBLED, Reply
from grader.search import budget
from grader.search.functions import Change, Function

TryEdit = Callable[[Edit], list[Tried]]

LINES_OF_A_FIRST_RUN = 5_000
LINES_OF_A_PROOF = 150_000
SAMPLE = 8


class Standing(IntEnum):
    """How far a changed function gets."""

    FAILS = 0
    PASSES_ONE_CASE = 1
    MENDS_ONE_FAULT = 2
    """It passes every ordinary check and the one that failed, but not every separate part."""
    PASSES = 3


@dataclass(eq=False)
class Probe:
    """A quick way to fail most wrong changes: a few of a check's cases, or a whole plain test."""

    check: Check
    batch: Batch | None
    most_lines: int = LINES_OF_A_FIRST_RUN

    def run(self, attempt: Attempt) -> Finding | None:
        if self.batch is None:
            return attempt.settle(self.check)
        finding = attempt.run(self.batch)
        if not finding and self.check.guards_arguments and attempt.changes_inputs:
            return Finding()
        return finding


@dataclass
class Outcome:
    standing: Standing
    finding: Finding | None
    """How it failed the first probe, if it did."""
    probes_passed: int = 0


@dataclass
class Run:
    """What happened when one version of a function met one probe."""

    finding: Finding | None = None
    lines: int = 0
    notes: dict[int, Note] = field(default_factory=dict)


class Trials:
    def __init__(self, attempt: Attempt, failed: Check, try_edit: TryEdit) -> None:
        self._attempt, self._failed, self._try_edit = attempt, failed, try_edit
        self._probes: list[Probe] = []
        self._first_probes: dict[Function, Probe] = {}
        """For each function that has been watched, the first probe that it fails."""
        self.work = 0.0
        self._verdicts: dict[object, Finding | None] = {}
        self._is_worker_lost = False

    @property
    def share_spent(self) -> float:
        return 1 if self._is_worker_lost else self.work / budget.WHOLE

    def begin(self, function: Function, preferred: Batch | None) -> Run | None:
        """Choose a case that the unchanged code fails here too. None if there is no such case."""
        if preferred and not self._failed.points:
            probe = Probe(preferred.check, preferred)
            if (run := self._run(probe, function, function.source_with(None))).finding:
                self._add(probe, run.lines)
                return run
        runs = []
        for probe in self._probes_for(self._failed, self._attempt.findings[self._failed]):
            if (run := self._run(probe, function, function.source_with(None))).finding:
                runs.append((run, probe))
        if not runs:
            return None
        # The cheapest case is often too simple to tell changes apart, and the dearest too slow.
        run, probe = sorted(runs, key=lambda pair: pair[0].lines)[(len(runs) - 1) // 2]
        self._add(probe, run.lines)
        return run

    def watch(self, function: Function) -> Run:
        """Run a function on the first case that it fails, and note the value of every part."""
        source = function.source_with_notes()
        for probe in self._probes:
            run = self._run(Probe(probe.check, probe.batch, 3 * probe.most_lines), function, source)
            if run.finding:
                self._first_probes[function] = probe
                break
        return run

    def watch_on(self, function: Function, batch: Batch) -> Run:
        """Run a function on these cases, and note the value of every part."""
        return self._run(Probe(batch.check, batch), function, function.source_with_notes())

    def known_mistake_left(self, function: Function, change: Change) -> str | None:
        """The sentence of the known mistake, if any, that a function has once it is changed."""
        source = function.source_with(change)
        attempt = self._attempt_with(function, source, LINES_OF_A_PROOF, Run())
        return known_mistake(attempt, attempt.checklist.main_check)

    def judge(self, function: Function, changes: list[Change]) -> Iterator[Outcome]:
        """How far each change gets. It is run on more cases only when its outcome is asked for."""
        sources = [function.source_with(change) for change in changes]
        for source, finding in zip(sources, self._screen(function, sources), strict=False):
            yield Outcome(Standing.FAILS, finding) if finding else self._go_on(function, source)

    def _screen(self, function: Function, sources: list[str]) -> Iterator[Finding | None]:
        """How each fails the first probe, all in one round trip if that is a batch."""
        probe = self._first_probes[function]
        if probe.batch is None:
            for source in sources:
                if self.share_spent < 1:
                    yield self._run(probe, function, source).finding
            return
        for tried in self._send(function, sources, probe.batch.payload, probe.most_lines):
            yield self._judge_once(probe, tried.reply)

    def _judge_once(self, probe: Probe, reply: Reply) -> Finding | None:
        """Most changes end in an accident, or in a result that another has given already."""
        key = probe, reply.layouts, reply.numbers, reply.changed, reply.accident is None
        if key not in self._verdicts:
            self.work += budget.JUDGEMENT
            self._verdicts[key] = probe.run(
                Attempt(self._attempt.checklist, lambda _request: reply)
            )
        return self._verdicts[key]

    def _go_on(self, function: Function, source: str) -> Outcome:
        others = [probe for probe in self._probes if probe is not self._first_probes[function]]
        for passed, probe in enumerate(others, 1):
            if self._run(probe, function, source).finding:
                return Outcome(Standing.PASSES_ONE_CASE, None, passed)
        passed, standing = len(self._probes), self._prove(function, source)
        if standing > Standing.PASSES_ONE_CASE and not self._still_fails(function):
            standing = Standing.FAILS
        return Outcome(standing, None, passed)

    def _prove(self, function: Function, source: str) -> Standing:
        """Run every public check. A case that fails becomes a probe for later changes."""
        attempt = self._attempt_with(function, source, LINES_OF_A_PROOF, Run())
        standing = Standing.PASSES
        for check in self._attempt.checklist.checks:
            if check.hidden or not (finding := attempt.settle(check)):
                continue
            had_passed = self._attempt.findings.get(check, finding) is None
            if check is self._failed or had_passed or not check.points:
                probe = self._probes_for(check, finding)[0]
                self._add(probe, self._run(probe, function, source).lines)
                return Standing.PASSES_ONE_CASE
            standing = Standing.MENDS_ONE_FAULT
        return standing

    def _still_fails(self, function: Function) -> bool:
        """A change proves nothing if earlier ones have filled a global table with right answers."""
        run = self._run(self._first_probes[function], function, function.source_with(None))
        return run.finding is not None and not self._is_worker_lost

    def _add(self, probe: Probe, lines: int) -> None:
        """Allow a changed function a few times the lines of a run that ended by itself."""
        cases = len(probe.batch.claims) if probe.batch else 3
        probe.most_lines = 300 * cases + (4 * lines if lines <= LINES_OF_A_FIRST_RUN else 0)
        self._probes.append(probe)
        if len(self._probes) == 1 and probe.batch and not probe.check.guards_arguments:
            batch = self._attempt.checklist.suite.batch(probe.check)
            if len(batch.claims) > 4 * SAMPLE:
                sample = batch.only(_spread(batch.claims[:-SAMPLE], SAMPLE))
                self._probes.append(Probe(probe.check, sample, SAMPLE * probe.most_lines))

    def _probes_for(self, check: Check, finding: Finding | None) -> list[Probe]:
        """A few single cases on which a check failed, the smallest first."""
        if check.live:
            return [Probe(check, None)]
        batch = self._attempt.checklist.suite.batch(check)
        claims = batch.claims
        if finding and finding.observations:
            claims = [seen.claim for seen in finding.observations if not seen.holds]
        elif finding and finding.call:
            # An argument may have been changed during any of the checks.
            checklist = self._attempt.checklist
            public = (
                checklist.suite.batch(other) for other in checklist.checks if not other.hidden
            )
            batch = next(
                (other for other in [batch, *public] if finding.call in other.calls), batch
            )
            claims = [claim for claim in batch.claims if finding.call in claim.calls] or claims
        return [Probe(check, batch.only([claim])) for claim in _spread(claims, 4)]

    def _run(self, probe: Probe, function: Function, source: str) -> Run:
        run = Run()
        self.work += 0 if probe.batch else budget.PLAIN_TEST
        run.finding = probe.run(self._attempt_with(function, source, probe.most_lines, run))
        return run

    def _attempt_with(self, function: Function, source: str, most_lines: int, run: Run) -> Attempt:
        """An attempt by the function with this source in its place, which fills in `run`."""

        def ask(request: bytes) -> Reply:
            [tried] = self._send(function, [source], request, most_lines - run.lines)
            self.work += budget.JUDGEMENT + budget.RESULT * max(tried.reply.done, 0)
            run.lines += max(tried.lines, 0)
            run.notes = tried.notes | run.notes
            return tried.reply

        return Attempt(self._attempt.checklist, ask)

    def _send(
        self, function: Function, sources: list[str], request: bytes, most_lines: int
    ) -> list[Tried]:
        """One outcome for each source. Once the worker is lost, each is an accident."""
        edit = Edit(function.name, sources, request, most_lines, function.is_variable)
        outcomes = [] if self._is_worker_lost else self._try_edit(edit)
        self.work += budget.work_of(edit, outcomes)
        accidents = (tried.reply.accident for tried in outcomes)
        has_died = any(each and each.kind in ("timeout", "crashed") for each in accidents)
        if has_died or len(outcomes) != len(edit.sources):
            self._is_worker_lost = True
            return [Tried(Reply(accident=GARBLED)) for _ in edit.sources]
        return outcomes


def _spread(claims: list[Claim], count: int) -> list[Claim]:
    return claims[:: max(len(claims) // count, 1)][:count]
