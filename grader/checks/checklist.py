"""One exercise's checks, in the order of running, with their points made sure of."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from grader.checks.exercise import Check, Mistake
from grader.course.definitions import Kind
from grader.course.model import ExerciseSpec, total
from grader.errors import GraderFault

if TYPE_CHECKING:
    from grader.checks.suite import Suite


@dataclass
class Checklist:
    """Everything that judges one exercise."""

    spec: ExerciseSpec
    checks: list[Check]
    """In the order of running: the gates, the separable parts, the instructor's own."""
    mistakes: list[Mistake]
    suite: "Suite"

    def __post_init__(self) -> None:
        spec = self.spec
        if unchanged := self._unchanged_points():
            name, title = f"test_{spec.name}_keeps_its_inputs", "leaves its arguments unchanged"
            own = replace(
                self.main_check, name=name, title=title, points=unchanged, is_extreme=False
            )
            self.checks.append(replace(own, guards_arguments=True))
        self.checks.sort(key=lambda check: (check.hidden, check.points > 0))
        self._check_points()
        asked = {name for mistake in self.mistakes for name in mistake.parameters}
        if unknown := asked - {*spec.parameters, "expected", "got", "result"}:
            raise GraderFault(f"A known mistake of {spec.name} takes an unknown {unknown.pop()}.")

    @property
    def main_check(self) -> Check:
        """The check that gives a diagnosis its evidence: the first gate with drawn cases."""
        public = [check for check in self.checks if not check.hidden]

        def drawbacks(check: Check) -> tuple[bool, bool, bool]:
            return check.live is not None, check.points > 0, not check.is_drawn

        return min(public, key=drawbacks)

    def prepare(self) -> None:
        """Draw every case and work out every expected value now."""
        for check in self.checks:
            self.suite.batch(check).prepare()
            if check.live:
                check.live.prepare()
        claims = [claim for check in self.checks for claim in self.suite.batch(check).claims]
        only_none = all(claim.is_from_solution and claim.expected is None for claim in claims)
        if only_none and not any(check.live for check in self.checks):
            raise GraderFault(
                f"The solution to {self.spec.name} gives None on every case, so an answer that "
                "does nothing would pass. To check a change in place, expect(...) an argument "
                "made with mutable(...). To check what is printed, write a plain test with capsys."
            )

    @cached_property
    def uses(self) -> list[str]:
        """The other names that its checks ask for: globals, and exercises that are methods."""
        names: set[str] = set()
        attributes: set[str] = set()
        for check in self.checks:
            batch = self.suite.batch(check)
            names |= batch.names() | set(check.live.uses if check.live else ())
            attributes |= batch.attributes()
        for spec in self.suite.kata.exercises.values():
            method = spec.name.partition(".")[2]
            is_called = method in attributes or (
                method.startswith("__") and spec.global_name in names
            )
            if spec.kind is Kind.METHOD and is_called:
                names.add(spec.name)
        return sorted(names - {self.spec.name, self.spec.global_name})

    def _parts(self) -> float:
        public = (check.points for check in self.checks if not check.hidden)
        return total([*public, self.spec.hidden_points])

    def _unchanged_points(self) -> float:
        spec = self.spec
        if not any(not check.hidden for check in self.checks):
            raise GraderFault(
                f"{spec.name} has no check in {self.suite.kata.support('test').name}."
            )
        if spec.unchanged_points is None:
            has_room = spec.points >= 4 and self._parts() + 1 < spec.points
            return int(spec.kind is Kind.FUNCTION and has_room and not self.main_check.live)
        if spec.unchanged_points and self.main_check.live:
            raise GraderFault(f"The unchanged_points of {spec.name} need a check with expect(...).")
        return spec.unchanged_points

    def _check_points(self) -> None:
        spec, parts = self.spec, self._parts()
        hidden = [check.points for check in self.checks if check.hidden]
        if self.suite.kata.solutions and (total(hidden) != spec.hidden_points or not all(hidden)):
            raise GraderFault(
                f"Each instructor-only check of {spec.name} needs `points`, and they must add up "
                f"to its hidden_points in kata.toml ({spec.hidden_points})."
            )
        if parts > spec.points:
            raise GraderFault(
                f"The parts of {spec.name} add up to {parts} points, and kata.toml gives it only "
                f"{spec.points}."
            )
        if parts < spec.points and all(check.points for check in self.checks):
            raise GraderFault(
                f"The parts of {spec.name} add up to {parts} of its {spec.points} points, so it "
                "needs an ordinary check: one without `points`."
            )
