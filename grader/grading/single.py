"""Grades one submission, through the same sandbox and into the same record as a class."""

import secrets
from contextlib import closing
from pathlib import Path

from grader import __version__
from grader.course.model import Course, no_solutions
from grader.grading.reading import read, unpack
from grader.intake import one_submission
from grader.records import Results
from grader.sandbox.sandboxes import Sandboxes


def grade_one(
    path: Path, course: Course, named: list[str], seed: int | None, *, confined: bool
) -> Results:
    """Without named katas, those count of which the submission holds anything, even a stub."""
    katas, submission = course.select(named), one_submission(path)
    with closing(Sandboxes(course.limits, confined)) as sandboxes:
        # Imported here so that the sandbox warms up meanwhile.
        from grader.grading.judge import Scheme, check_solutions, mark
        from grader.grading.verdicts import not_started

        reading = read(submission, course, katas)
        if not named and reading.packed:
            katas = [kata for kata in katas if kata.name in reading.packed]
        started = [kata for kata in katas if kata.name in reading.started]
        scheme = Scheme(course, started, secrets.randbelow(2**31) if seed is None else seed)
        obstacle = reading.obstacle(katas)
        answers = {} if obstacle else unpack(reading.work(katas))
        marks = mark(scheme, sandboxes, answers)
        if any(r.status not in ("passed", "not_started") for r in marks.exercises.values()):
            check_solutions(scheme, sandboxes)
        blank = {n: not_started(k, n, answers.get(n)) for k in katas for n in k.exercises}
        student = reading.record(katas, obstacle or blank | marks.exercises)
        return Results(
            seed=scheme.seed,
            version=__version__,
            course=course.title,
            katas=[kata.name for kata in katas],
            sandbox=marks.tier,
            notes=no_solutions(katas),
            students=[student],
        )
