"""What `check` and `grade` are both told, and the record that both start from."""

import secrets
import sys
from pathlib import Path

import msgspec

from grader import __version__
from grader.course.limits import Limits
from grader.course.locate import instructors_course
from grader.course.model import Kata
from grader.errors import UserError
from grader.records import Results, StudentResult, Tier
from grader.reports.text import say
from grader.sandbox.containers import image
from grader.sandbox.sandboxes import Sandboxes, can_confine

NO_SOLUTIONS = (
    "This copy of the course has no solutions, so no credit is carried past an earlier mistake."
)


class Settings:
    def __init__(
        self,
        graded: Path,
        course: Path | None,
        kata: list[str],
        seed: int | None,
        limit: list[str],
        no_sandbox: bool,
        trusted: bool,
    ) -> None:
        self.course = instructors_course(course, graded)
        self.katas, self.named, self._seed = self.course.select(kata), bool(kata), seed
        self.limits = {name: value for name, _, value in (each.partition("=") for each in limit)}
        try:
            limits = msgspec.structs.asdict(self.course.limits) | self.limits
            self.course.limits = msgspec.convert(limits, Limits, strict=False)
        except msgspec.ValidationError as error:
            raise UserError(f"--limit: {error}") from error
        self.confined = not no_sandbox and (not trusted or can_confine())

    def sandboxes(self) -> Sandboxes:
        """On a system that has no sandbox of its own, they are in containers."""
        if not (self.confined and image.is_wanted()):
            return Sandboxes(self.course.limits, self.confined)
        allowed = [name for kata in self.course.katas for name in kata.allowed_imports]
        built = image.image_for(
            self.course.allowed_imports + allowed, lambda line: say(line, sys.stderr)
        )
        return Sandboxes(self.course.limits, confined=True, image=built)

    def seed_or(self, stored: int | None) -> int:
        """The seed that was given, or else the stored one, or else a new one."""
        known = self._seed if self._seed is not None else stored
        return secrets.randbelow(2**31) if known is None else known

    def record(
        self, katas: list[Kata], seed: int, tier: Tier, students: list[StudentResult]
    ) -> Results:
        hidden = sum(spec.hidden_points for kata in katas for spec in kata.exercises.values())
        absent = f" The instructor's own checks, worth {hidden} more points, are not here."
        is_kit = not all(kata.solutions for kata in katas)
        return Results(
            seed=seed,
            version=__version__,
            course=self.course.title,
            katas=[kata.name for kata in katas],
            sandbox=tier,
            notes=[NO_SOLUTIONS + (absent if hidden else "")] if is_kit else [],
            students=students,
        )
