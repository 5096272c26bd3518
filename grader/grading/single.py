"""Grades one submission, through the same sandbox and into the same record as a class."""

import secrets
from contextlib import closing
from pathlib import Path

from grader import __version__
from grader.course.model import Course, no_solutions
from grader.grading.reading import read, unpack
from grader.intake import one_submission
from grader.records import Results
from grader.sandbox.session import Sandbox


def grade_one(
    path: Path, course: Course, named: list[str], seed: int | None, *, confined: bool
) -> Results:
    """Without named katas, those count of which the submission holds anything, even a stub."""
    katas, submission = course.select(named), one_submission(path)
    with closing(Sandbox(course.limits, confined=confined)) as sandbox:
        # Imported here so that the sandbox warms up meanwhile.
        from grader.grading.judge import Judge, Scheme
        from grader.grading.verdicts import not_started

        reading = read(submission, course, katas)
        if not named and reading.packed:
            katas = [kata for kata in katas if kata.name in reading.packed]
        started = [kata for kata in katas if kata.name in reading.started]
        scheme = Scheme(course, started, secrets.randbelow(2**31) if seed is None else seed)
        most = sum(kata.points for kata in katas)
        if obstacle := reading.obstacle(katas):
            student = reading.record(most, obstacle)
        else:
            judge, answers = Judge(scheme, sandbox), unpack(reading.work(katas))
            verdicts = judge.grade(answers)
            if any(result.status not in ("passed", "not_started") for result in verdicts.values()):
                judge.check_solutions()
            blank = {n: not_started(k, n, answers.get(n)) for k in katas for n in k.exercises}
            student = reading.record(most, blank | verdicts)
        return Results(
            seed=scheme.seed,
            version=__version__,
            course=course.title,
            katas=[kata.name for kata in katas],
            sandbox=sandbox.tier,
            notes=no_solutions(katas),
            students=[student],
        )
