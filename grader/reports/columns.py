"""What is said of each student, in `grades.csv` and in the class report's table.

To add a column to either, or to both, add one entry to `COLUMNS`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from grader.records import Exercises, StudentResult
from grader.reports import text

Value = float | str | list[str] | None


@dataclass(frozen=True)
class Column:
    value: Callable[[StudentResult], Value]
    in_csv: str = ""
    """Its heading in `grades.csv`. Without one, it is left out there."""
    on_page: str = ""
    """Its heading in the class report, where it is left out if it is empty for everyone."""


def page_columns(students: list[StudentResult]) -> list[Column]:
    return [
        column
        for column in COLUMNS
        if column.on_page and any(column.value(each) not in (None, "", []) for each in students)
    ]


def exercise_names(students: list[StudentResult]) -> list[str]:
    return list(dict.fromkeys(name for student in students for name in student.exercises))


def shown_exercises(student: StudentResult) -> Exercises:
    """None for a student who needs attention, whose old verdicts the record may still hold."""
    return student.exercises if student.gradable and student.status != "needs_attention" else {}


def lost_points(student: StudentResult) -> list[str]:
    return [
        name
        for name, result in student.exercises.items()
        if result.status != "unmarked" and result.score < result.max_score
    ]


def handed_in(student: StudentResult) -> datetime | None:
    return student.handed_in or student.submitted


def obstacle(student: StudentResult) -> str:
    """For the instructor: why a student has no score."""
    advice = [question.advice for question in student.questions]
    return " ".join([*advice, *student.notes_from_grading()])


def doubts(student: StudentResult) -> list[str]:
    """For the instructor: why a score may be wrong."""
    found = list(student.flags)
    if student.stale:
        found.append("The work has changed since its score was set.")
    for name, result in student.exercises.items():
        if result.mark and result.mark.stale:
            found.append(f"The answer to {name} has changed since it was marked.")
    return found


def _raw_score(student: StudentResult) -> float | None:
    """Blank while it lacks an answer that is still to be marked."""
    return None if student.status == "unmarked" else student.raw_score


def _changes(student: StudentResult) -> list[str]:
    marks = [
        f"{name} marked {text.number(result.score)}, from {text.number(mark.automatic_score)}"
        for name, result in student.exercises.items()
        if (mark := result.mark) and not result.written and mark.automatic_score != result.score
    ]
    return [*marks, *map(text.change, student.changes)]


def _remarks(student: StudentResult) -> list[str]:
    return [*_changes(student), *doubts(student), *student.notes]


# In `grades.csv`, a column for each exercise stands before this one. Spreadsheets that refer to
# columns by letter depend on the order, so new columns go at the end.
AFTER_EXERCISES = "notes"
COLUMNS = [
    Column(lambda student: student.id, in_csv="id"),
    Column(lambda student: student.name, in_csv="name"),
    Column(lambda student: student.status, in_csv="status"),
    Column(lambda student: student.score, in_csv="score", on_page="Score"),
    Column(lambda student: student.max_score, in_csv="max_score"),
    Column(_raw_score, in_csv="raw_score"),
    Column(lambda student: _raw_score(student) if student.changes else None, on_page="Raw"),
    Column(lambda student: student.notes, in_csv="notes"),
    Column(
        lambda student: text.show_time(handed_in(student)), in_csv="submitted", on_page="Submitted"
    ),
    Column(lambda student: text.show_time(student.due), in_csv="due"),
    Column(lambda student: student.days_late, in_csv="days_late"),
    Column(_changes, in_csv="changes"),
    Column(doubts, in_csv="flags"),
    Column(lambda student: ", ".join(lost_points(student)), on_page="Points lost on"),
    Column(_remarks, on_page="Changes and notes"),
]
