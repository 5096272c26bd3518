"""What a regrade keeps from the results before it, and what it changed."""

from grader.intake import Download
from grader.records import Results
from grader.reports.text import number

ABSENT = "Not in the latest download: this is the result from an earlier run."
OUTDATED = "The katas, checks or limits have changed since it was graded."
UNGRADED = "needs attention"


def katas_to_keep(previous: Results | None, download: Download) -> list[str]:
    """A late batch is graded on the katas of the class that it joins, whatever it has started."""
    absent = scores(previous).keys() - {submission.id for submission in download.submissions}
    return previous.katas if previous and absent else []


def carry_over(results: Results, previous: Results) -> None:
    """The policy stays. A student missing from a new download stays too, and is named."""
    results.policy = previous.policy
    present = {student.id for student in results.students}
    absent = [student for student in previous.students if student.id not in present]
    most = results.students[0].max_score
    for student in absent:
        notes = [ABSENT, *[OUTDATED] * (results.scheme != previous.scheme), *student.notes]
        alike = results.katas == previous.katas and student.max_score == most
        if not alike and student.status == "graded":
            # A score for other katas must not reach the gradebook. Its verdicts are kept.
            earned = f"{student.raw_score} of {student.max_score} for {', '.join(previous.katas)}"
            notes.insert(0, f"It earned {earned}. To grade the katas now counted, put it back.")
            student.status, student.score, student.raw_score = "needs_attention", None, None
        student.notes = list(dict.fromkeys(notes))
    if absent:
        names = ", ".join(student.id for student in absent)
        results.notes.append(f"Not in this download, so kept from an earlier run: {names}.")
        results.students = sorted(results.students + absent, key=lambda student: student.id)


def scores(results: Results | None) -> dict[str, float | None]:
    return {student.id: student.score for student in results.students} if results else {}


def moved(before: dict[str, float | None], results: Results) -> list[str]:
    return [
        f"{id}: {number(before[id]) or UNGRADED} -> {number(score) or UNGRADED}"
        for id, score in scores(results).items()
        if before.get(id, score) != score
    ]
