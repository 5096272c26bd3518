"""Loads a kata's checks, and draws their cases once."""

import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hypothesis.strategies import SearchStrategy

from grader.checks.batch import Batch
from grader.checks.exercise import Check, Mistake
from grader.checks.strategies import explore
from grader.course.model import ExerciseSpec, Kata
from grader.errors import GraderFault

Cases = dict[str, list[Any]]


@contextmanager
def course_modules(kata: Kata) -> Iterator[None]:
    """Let a kata's files import the modules that lie directly in `exercises/`."""
    folder = kata.folder.parent
    for path in folder.glob("*.py"):
        loaded = getattr(sys.modules.get(path.stem), "__file__", None)
        if loaded and Path(loaded) != path and path.stem != "conftest":
            del sys.modules[path.stem]  # Another course's module of the same name.
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def run_course_file(kata: Kata, path: Path) -> dict[str, Any]:
    try:
        with course_modules(kata):
            return runpy.run_path(str(path)) if path.exists() else {}
    except Exception as error:
        raise GraderFault(f"{path} does not load: {error!r}") from error


@dataclass
class Sheet:
    """Everything that judges one exercise."""

    spec: ExerciseSpec
    checks: list[Check]
    """In the order of running: the gates, the separable parts, the instructor's own."""
    mistakes: list[Mistake]
    suite: "Suite"

    @property
    def witness(self) -> Check:
        """The first gate with drawn cases, which gives a diagnosis its evidence."""
        gates = [check for check in self.checks if not check.points]
        return next((check for check in gates if check.is_drawn), gates[0])


@dataclass
class Suite:
    kata: Kata
    seed: int
    cases: Cases = field(default_factory=dict)
    """Drawn when first needed, unless they were stored by an earlier run."""

    def __post_init__(self) -> None:
        kata = self.kata
        public = run_course_file(kata, kata.support("test")).values()
        known = run_course_file(kata, kata.support("mistakes")).values()
        checks = [value for value in public if isinstance(value, Check)]
        for path in sorted(kata.solutions.glob("test_*.py")) if kata.solutions else ():
            found = run_course_file(kata, path).values()
            checks += [replace(c, hidden=True) for c in found if isinstance(c, Check)]
        names = [check.name for check in checks]
        for check in checks:
            if check.exercise not in kata.exercises:
                raise GraderFault(f"{check.name} checks {check.exercise}, which kata.toml lacks.")
            if names.count(check.name) > 1:
                raise GraderFault(f"Two checks of {kata.name} are called {check.name}.")
        listed = (item for value in known for item in (value if type(value) is list else [value]))
        mistakes = [item for item in listed if isinstance(item, Mistake)]
        self.sheets = {
            name: self._sheet(spec, [c for c in checks if c.exercise == name], mistakes)
            for name, spec in kata.exercises.items()
        }
        self._batches: dict[Check, Batch] = {}
        self._samples: dict[Check, Batch] = {}
        self._draws: dict[tuple[SearchStrategy[Any], int], list[Any]] = {}

    def _sheet(self, spec: ExerciseSpec, checks: list[Check], mistakes: list[Mistake]) -> Sheet:
        unchanged = 1 if spec.unchanged_points is None else spec.unchanged_points
        hidden = [check.points for check in checks if check.hidden]
        parts = sum(check.points for check in checks) + unchanged
        if not any(not check.points and not check.hidden for check in checks):
            raise GraderFault(f"{spec.name} needs an ordinary check: one without `points`.")
        if self.kata.solutions and (sum(hidden) != spec.hidden_points or not all(hidden)):
            raise GraderFault(
                f"Each instructor-only check of {spec.name} needs `points`, and they must add up "
                f"to its hidden_points in kata.toml ({spec.hidden_points})."
            )
        if parts >= spec.points:
            raise GraderFault(f"The parts of {spec.name} leave no points for its ordinary checks.")
        sheet = Sheet(spec, checks, [m for m in mistakes if m.exercise == spec.name], self)
        asked = {name for mistake in sheet.mistakes for name in mistake.parameters}
        if unknown := asked - {*spec.parameters, "expected", "got", "result"}:
            raise GraderFault(f"A known mistake of {spec.name} takes an unknown {unknown.pop()}.")
        if unchanged:
            name, title = f"test_{spec.name}_keeps_its_inputs", "leaves its arguments unchanged"
            own = replace(sheet.witness, name=name, title=title, points=unchanged)
            checks.append(replace(own, of_inputs=True))
        checks.sort(key=lambda check: (check.hidden, check.points > 0))
        return sheet

    def batch(self, check: Check) -> Batch:
        if check.of_inputs:
            return self.batch(self.sheets[check.exercise].witness)
        if check not in self._batches:
            if check.name not in self.cases:
                self.cases[check.name] = self._draw(check)
            self._batches[check] = Batch(check, [*check.examples, *self.cases[check.name]])
        return self._batches[check]

    def sample(self, check: Check) -> Batch:
        """A few of a check's drawn cases, for an answer that will very likely fail them."""
        if check not in self._samples:
            self.batch(check)
            self._samples[check] = Batch(check, self.cases[check.name][:4])
        return self._samples[check]

    def prepare(self) -> "Suite":
        """Draw every case and work out every expected value now."""
        for sheet in self.sheets.values():
            for check in sheet.checks:
                self.batch(check)
        return self

    def _draw(self, check: Check) -> list[Any]:
        """Checks with one strategy share their cases, so calls that repeat are made only once."""
        if check.strategy is None:
            return []
        drawn = self._draws.setdefault((check.strategy, check.cases), [])
        try:
            if not drawn:
                explore(check, self.seed, drawn.append)
        except Exception as error:
            raise GraderFault(f"The strategy of {check.name} has a bug: {error!r}") from error
        return drawn
