"""A kata's checks with their cases: drawn once, or read from the kit's recording."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from grader.checks.batch import Batch
from grader.checks.checklist import Checklist
from grader.checks.consulting import Consultation
from grader.checks.exercise import Check, Strategy
from grader.checks.loading import checks_in, describe_slip, mistakes_of
from grader.checks.recording import Entry, Recording, digest_of_checks, read_recording
from grader.checks.reference import Reference
from grader.checks.strategies import explore
from grader.course.limits import Limits
from grader.course.model import Kata
from grader.errors import GraderFault

Cases = dict[str, list[Any]]
SAMPLE = 4


class _Loaded(NamedTuple):
    checks: list[Check]
    answers: list[bytes]


@dataclass
class Suite:
    """With the kata's solution at hand, checks consult that. A kit has only the recording."""

    kata: Kata
    seed: int
    cases: Cases = field(default_factory=dict)
    """Drawn when first needed, unless they were stored by an earlier run."""
    limits: Limits | None = None
    """For plain tests, in the place of those in course.toml."""

    def __post_init__(self) -> None:
        kata = self.kata
        self.reference = Reference(kata) if kata.solutions else None
        self._batches: dict[Check, Batch] = {}
        self._samples: dict[Check, Batch] = {}
        self._recorded: dict[Check, Batch] = {}
        self._draws: dict[tuple[Strategy, int], list[Any]] = {}
        self.answers: dict[Check, list[bytes]] = {}
        """What the solution said while each batch was made."""
        self.draws_with_solution: set[Strategy] = set()
        if self.reference:
            _ = self.checklists  # An author is told at once of a fault in them.

    @cached_property
    def checklists(self) -> dict[str, Checklist]:
        """By exercise. A kit loads them when first needed, which for a blank stub is never."""
        kata = self.kata
        checks, mistakes = self._loaded.checks, mistakes_of(kata)
        return {
            name: Checklist(
                spec,
                [check for check in checks if check.exercise == name],
                [mistake for mistake in mistakes if mistake.exercise == name],
                self,
            )
            for name, spec in kata.exercises.items()
            if not spec.manual
        }

    @cached_property
    def recording(self) -> Recording | None:
        return read_recording(self.kata)

    @cached_property
    def is_stale(self) -> bool:
        """Whether this is a kit whose checks were edited after the solution was recorded."""
        recording = None if self.reference else self.recording
        return recording is not None and recording.digest != digest_of_checks(self.kata)

    @property
    def answers_at_load(self) -> list[bytes]:
        """What the solution said while the public checks were loaded."""
        return self._loaded.answers

    @cached_property
    def _loaded(self) -> _Loaded:
        kata, recording = self.kata, None if self.reference else self.recording
        loading = Consultation(
            self.reference or (recording.at(recording.at_load) if recording else [])
        )
        with loading.open():
            load = partial(
                checks_in,
                kata,
                seed=self.seed,
                cases=self.cases,
                reference=self.reference,
                limits=self.limits,
            )
            checks = load(kata.support("test"))
            answers = list(loading.answers)
            for path in sorted(kata.solutions.glob("test_*.py")) if kata.solutions else ():
                checks += [replace(check, hidden=True) for check in load(path)]
        names = [check.name for check in checks]
        for check in checks:
            if check.exercise not in kata.exercises:
                raise GraderFault(f"{check.name} checks {check.exercise}, which kata.toml lacks.")
            if names.count(check.name) > 1:
                raise GraderFault(f"Two checks of {kata.name} are called {check.name}.")
        entries = recording.checks if recording else {}
        fixed = {name for name, entry in entries.items() if entry.needs_solution}
        checks = [replace(c, recorded=True) if c.name in fixed else c for c in checks]
        return _Loaded(checks, answers)

    def batch(self, check: Check) -> Batch:
        if check.guards_arguments:
            return self.batch(self.checklists[check.exercise].main_check)
        if check not in self._batches:
            self._batches[check] = self._replay(check) if check.recorded else self._fresh(check)
        return self._batches[check]

    def recorded_batch(self, check: Check) -> Batch | None:
        """A check on the kit's cases, which no seed changes. None if it was not recorded."""
        if check.guards_arguments or not self.recording or check.name not in self.recording.checks:
            return None
        return self._replay(check)

    def sample(self, check: Check) -> Batch:
        """A few of a check's small cases, for an answer that will very likely fail them."""
        if check not in self._samples:
            batch = self.batch(check)
            self._samples[check] = batch.few_cases(SAMPLE)
        return self._samples[check]

    def prepare(self) -> "Suite":
        """Draw every case and work out every expected value now."""
        for checklist in self.checklists.values():
            checklist.prepare()
        return self

    def _fresh(self, check: Check) -> Batch:
        if check.name not in self.cases:
            self.cases[check.name] = self._draw(check)
        consultation = Consultation(self.reference or [])
        with consultation.open():
            batch = Batch(check, [*check.examples, *self.cases[check.name]])
        self.answers[check] = consultation.answers
        return batch

    def _replay(self, check: Check) -> Batch:
        if check not in self._recorded:
            assert self.recording is not None
            entry: Entry = self.recording.checks[check.name]
            with Consultation(self.recording.at(entry.answers)).open():
                cases = [*check.examples, *self.recording.cases(check.name)]
                self._recorded[check] = Batch(check, cases)
        return self._recorded[check]

    def _draw(self, check: Check) -> list[Any]:
        """Checks with one strategy share their cases, so calls that repeat are made only once."""
        if check.strategy is None:
            return []
        drawn = self._draws.setdefault((check.strategy, check.cases), [])
        consultation = Consultation(self.reference or [])
        try:
            if not drawn:
                with consultation.open():
                    explore(check, self.seed, drawn.append)
        except Exception as error:
            text = describe_slip(error)
            raise GraderFault(f"The strategy of {check.name} has a bug: {text}") from error
        if consultation.answers:
            self.draws_with_solution.add(check.strategy)
        return drawn
