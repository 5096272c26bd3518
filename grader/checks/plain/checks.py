"""Makes a check of each plain test in a kata's test file, so that it is scored like any other."""

from functools import partial
from pathlib import Path
from typing import Any

from grader.checks.exercise import DAGGER, Check, Exercise
from grader.checks.live import Answerer, Live, Verdict
from grader.checks.loading import course_modules
from grader.checks.plain.files import Found, TestFile
from grader.checks.plain.tests import PlainTest
from grader.checks.reference import Reference
from grader.course.limits import Limits
from grader.course.model import Course, Kata, read_toml
from grader.errors import GraderFault


def load(
    kata: Kata,
    path: Path,
    seed: int,
    cases: dict[str, list[Any]],
    reference: Reference | None,
    limits: Limits | None,
) -> tuple[dict[str, Any], list[Check]]:
    """The file's globals, and its plain tests. Without `limits`, those of course.toml hold."""
    file = TestFile(kata, path, partial(course_modules, kata), _name_of_exercise)
    course_file = kata.folder.parent / "course.toml"
    limits = limits or read_toml(course_file, Course, root=course_file.parents[1], katas=[]).limits
    is_public, checks = path == kata.support("test"), []
    for found in file.tests():
        if (
            is_public
            and "solution" in found.words
            and _is_the_solution(file.globals.get("solution"))
        ):
            raise GraderFault(
                f"{found.name} uses the solution, which students do not have. Write it with "
                f"expect(...), which records the solution's results, or move it to solutions/."
            )
        if exercise := file.exercise_of(found):
            test = PlainTest(file, found, limits, seed, cases, reference)
            checks.append(_check(kata, exercise, found, test))
        elif found.students_names:
            raise GraderFault(
                f"{found.name} in {path.name} names no exercise of kata.toml. "
                'Say which it belongs to with @pytest.mark.exercise("name").'
            )
    return file.globals, checks


def _name_of_exercise(value: Any) -> str | None:
    return value.name.partition(".")[0] if type(value) is Exercise else None


def _is_the_solution(value: Any) -> bool:
    return type(value).__module__ == "grader.checks.consulting"


def _check(kata: Kata, exercise: str, found: Found, test: PlainTest) -> Check:
    def run(ask: Answerer, _seed: int) -> Verdict | None:
        outcome = test.run(ask)
        verdict = Verdict(outcome.failure, outcome.accident, outcome.output)
        return verdict if outcome.failure else None

    points = found.mark("points", 0)
    if type(points) not in (int, float) or not points >= 0:
        raise GraderFault(f"{found.name} has {points!r} points. Give a number from 0 up.")
    uses = [name for name in kata.exercises if set(name.split(".")) <= found.words]
    uses += sorted(found.students_names - set(uses))
    is_extreme = any(mark.name == "extreme" for mark in found.marks)
    return Check(
        exercise=exercise,
        name=found.name,
        title=f"{DAGGER} {found.title}" if is_extreme else found.title,
        body=found.function,
        points=points,
        is_extreme=is_extreme,
        live=Live(run, tuple(uses), test.prepare),
    )
