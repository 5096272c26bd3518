"""What a regrade keeps from the results before it, and what it changed."""

from grader.records import Results, StudentResult

ABSENT = "Not in the latest download: this is the result from an earlier run."


def carry_over(results: Results, previous: Results) -> None:
    """The policy stays. A student missing from a new download stays too, and is named."""
    results.policy = previous.policy
    present = {student.id for student in results.students}
    absent = [student for student in previous.students if student.id not in present]
    for student in absent:
        student.notes = [ABSENT, *(note for note in student.notes if note != ABSENT)]
        if results.scheme != previous.scheme:
            _withdraw(student, results.students[0].max_score)
    if absent:
        names = ", ".join(student.id for student in absent)
        results.notes.append(f"Not in this download, so kept from an earlier run: {names}.")
        results.students = sorted(results.students + absent, key=lambda student: student.id)


def _withdraw(student: StudentResult, most: int) -> None:
    """A score from other katas or checks must not reach the gradebook beside the new ones."""
    if student.status == "graded":
        student.notes.append(
            f"It earned {student.raw_score} of {student.max_score} before the katas, checks or "
            "limits changed. Put the submission back in the class to have it graded again."
        )
    student.status, student.exercises, student.max_score = "needs_attention", {}, most
    student.score = student.raw_score = None


def scores(results: Results | None) -> dict[str, float | None]:
    return {student.id: student.score for student in results.students} if results else {}


def moved(before: dict[str, float | None], results: Results) -> list[str]:
    def shown(score: float | None) -> str:
        return "needs attention" if score is None else f"{score:g}"

    return [
        f"{id}: {shown(before[id])} -> {shown(score)}"
        for id, score in scores(results).items()
        if before.get(id, score) != score
    ]
