"""People in the gradebook who handed in nothing. They are in the class while they have a score."""

from grader.gradebook.ids import finder
from grader.gradebook.ledger import Ledger
from grader.records import Results, StudentResult

ON_ROSTER = "roster"
"""The layout of a student who handed in nothing."""
NO_WORK = "nothing"
"""Stands for the digest of their work."""


def absentees(results: Results) -> list[StudentResult]:
    """An entry for each of them who is not in the class, and whose id is nobody else's."""
    most = max((student.max_score for student in results.students), default=0)
    in_class = finder(results.students)
    names = {each.id: each.name for each in results.absent if not in_class(each.id)}
    return [
        StudentResult(
            id,
            "needs_attention",
            score=None,
            max_score=most,
            notes=["Nothing was in the download."],
            name=name,
            gradable=False,
            layout=ON_ROSTER,
            work=NO_WORK,
        )
        for id, name in names.items()
    ]


def enrol_absentees(results: Results) -> None:
    """Adds those whose score a row sets, and takes out those whose score no row sets any more."""
    handed_in = [student for student in results.students if student.layout != ON_ROSTER]
    enrolled = [student for student in results.students if student.layout == ON_ROSTER]
    has_work = finder(handed_in)
    candidates = [each for each in enrolled if not has_work(each.id)] + absentees(results)
    ledger = Ledger(results.policy, finder(handed_in + candidates))
    scored = [
        student
        for student in candidates
        if any(row.score is not None for row in ledger.rows(student.id))
    ]
    most = max((student.max_score for student in handed_in), default=0)
    for student in scored:
        student.max_score = most
    results.students = sorted(handed_in + scored, key=lambda student: student.id)
