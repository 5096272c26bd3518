"""Which course a command means when none is named."""

from pathlib import Path

from grader.course.model import Course, is_course, load_course
from grader.errors import UserError

INSTALL = Path(__file__).resolve().parents[2]
BUNDLED = (INSTALL, INSTALL / "gradient_kata_course")
"""Where the bundled course lies: in a checkout, or beside an installed wheel."""


def nearest() -> Path | None:
    return next(filter(is_course, [Path.cwd(), *Path.cwd().parents]), None)


def students_course() -> Course:
    """The course around the working directory."""
    if root := nearest():
        return load_course(root)
    raise UserError("There is no exercises/ folder here. Run this inside your copy of the course.")


def instructors_course(named: Path | None, graded: Path | None = None) -> Course:
    """The named course, or the one around the working directory, or the bundled one.

    A course's checks run outside the sandbox, so a student's copy must not be picked up by chance.
    The course around the working directory is passed over if it has no solutions, or if its checks
    overlap the work being `graded`. A kit's engine, which has no bundled course, always takes it.
    """
    if named:
        return load_course(named)
    near = nearest()
    bundled = next(filter(is_course, BUNDLED), None)
    if near and not bundled:
        return load_course(near)
    if near and (near / "solutions").is_dir() and not _overlap(near / "exercises", graded):
        return load_course(near)
    if bundled:
        return load_course(bundled)
    raise UserError("There is no course here. Name its folder with --course.")


def _overlap(checks: Path, graded: Path | None) -> bool:
    if graded is None:
        return False
    checks, graded = checks.resolve(), graded.resolve()
    return checks.is_relative_to(graded) or graded.is_relative_to(checks)
