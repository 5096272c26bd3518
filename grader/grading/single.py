"""Grades one submission, through the same sandbox and into the same record as a class."""

from contextlib import closing
from pathlib import Path

from grader.grading.reading import read, unpack
from grader.grading.settings import Settings
from grader.intake import one_submission
from grader.records import Results
from grader.sandbox.sandboxes import Sandboxes


def grade_one(path: Path, settings: Settings) -> Results:
    """Without named katas, those count of which the submission holds anything, even a stub."""
    course, katas = settings.course, settings.katas
    seed = settings.seed_or(None)
    reading = read(one_submission(path), course, katas)
    if not settings.named and reading.packed:
        katas = [kata for kata in katas if kata.name in reading.packed]
    obstacle = reading.obstacle(katas)
    answers = {} if obstacle else unpack(reading.work(katas))
    programs = [answer.program for answer in answers.values()]
    with closing(Sandboxes(course.limits, settings.confined, programs)) as sandboxes:
        # Imported here so that the sandbox warms up meanwhile.
        from grader.grading.judge import Scheme, check_solutions, mark
        from grader.grading.verdicts import not_started

        scheme = Scheme(course, [kata for kata in katas if kata.name in reading.started], seed)
        marks = mark(scheme, sandboxes, answers)
        if any(r.status not in ("passed", "not_started") for r in marks.exercises.values()):
            check_solutions(scheme, sandboxes)
    blank = {n: not_started(k, n, answers.get(n)) for k in katas for n in k.exercises}
    student = reading.record(katas, obstacle or blank | marks.exercises)
    return settings.record(katas, seed, marks.tier, [student])
