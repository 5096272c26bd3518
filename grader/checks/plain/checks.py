"""Makes a check of each plain test in a kata's test file, so that it is scored like any other."""

from pathlib import Path
from typing import Any

from grader.checks.consulting import solution
from grader.checks.exercise import DAGGER, Check
from grader.checks.live import Answerer, Live, Verdict
from grader.checks.plain.files import Declaration, TestFile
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
    file = TestFile(kata, path)
    course_file = kata.folder.parent / "course.toml"
    limits = limits or read_toml(course_file, Course, root=course_file.parents[1], katas=[]).limits
    is_public, checks = path == kata.support("test"), []
    for declared in file.tests():
        if is_public and "solution" in declared.words and file.globals.get("solution") is solution:
            raise GraderFault(
                f"{declared.name} uses the solution, which students do not have. Write it with "
                f"expect(...), which records the solution's results, or move it to solutions/."
            )
        if exercise := file.exercise_of(declared):
            test = PlainTest(file, declared, limits, seed, cases, reference)
            checks.append(_check(kata, exercise, declared, test))
        elif declared.students_names or declared.uses_module:
            raise GraderFault(
                f"{declared.name} in {path.name} names no exercise of kata.toml. "
                'Say which it belongs to with @pytest.mark.exercise("name").'
            )
    return file.globals, checks


def _check(kata: Kata, exercise: str, declared: Declaration, test: PlainTest) -> Check:
    def run(ask: Answerer, _seed: int) -> Verdict | None:
        outcome = test.run(ask)
        verdict = Verdict(outcome.failure, outcome.accident, outcome.output)
        return verdict if outcome.failure else None

    points = declared.mark("points", 0)
    if type(points) not in (int, float) or not points >= 0:
        raise GraderFault(f"{declared.name} has {points!r} points. Give a number from 0 up.")
    uses = [name for name in kata.exercises if set(name.split(".")) <= declared.words]
    uses += sorted(declared.students_names - set(uses))
    is_extreme = any(mark.name == "extreme" for mark in declared.marks)
    return Check(
        exercise=exercise,
        name=declared.name,
        title=f"{DAGGER} {declared.title}" if is_extreme else declared.title,
        body=declared.function,
        points=points,
        is_extreme=is_extreme,
        live=Live(run, tuple(uses), test.prepare),
    )
