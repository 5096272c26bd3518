"""Grades one submission, through the same sandbox and into the same record as a class."""

from contextlib import closing
from pathlib import Path

from grader.grading.reading import decode_work, read
from grader.grading.settings import Settings
from grader.intake import one_submission
from grader.records import Results
from grader.reports.text import is_mistake
from grader.source.work import Work


def grade_one(path: Path, settings: Settings) -> Results:
    """Without named katas, those count of which the submission holds anything, even a stub."""
    course, katas = settings.course, settings.katas
    seed = settings.seed_or(None)
    reading = read(one_submission(path), course, katas)
    if not settings.named and reading.progress:
        katas = [kata for kata in katas if kata.name in reading.progress]
    obstacle = reading.obstacle(katas)
    work = Work([]) if obstacle else decode_work(reading.packed)
    with closing(settings.sandboxes()) as sandboxes:
        # Imported here so that the sandbox warms up meanwhile.
        from grader.grading.judge import Judge, check_solutions, grade_in_sandbox

        judge = Judge(course, [] if obstacle else katas, seed, prepare=False)
        verdicts = grade_in_sandbox(judge, sandboxes, work)
        if failing := {r.kata for r in verdicts.exercises.values() if is_mistake(r)}:
            check_solutions(judge, sandboxes, [kata for kata in katas if kata.name in failing])
    student = reading.record(katas, obstacle or verdicts.exercises)
    return settings.record(katas, seed, verdicts.tier, [student])
