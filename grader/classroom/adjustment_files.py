"""Keeps the rows of each adjustments file in the policy, under the file's path as their `source`.

Each function returns lines for the instructor.
"""

from collections import Counter
from collections.abc import Container
from pathlib import Path

from grader.classroom.upgrade import EARLIER
from grader.errors import UserError
from grader.gradebook.absentees import NO_WORK
from grader.gradebook.adjustments import describe, read_adjustments, row_digest
from grader.gradebook.ids import finder
from grader.gradebook.policy import exercise_maxima
from grader.records import Adjustment, Policy, Results, StudentResult
from grader.reports.text import plural


def store(results: Results, path: Path, rows: list[Adjustment]) -> list[str]:
    """The file's rows take the place of those that it held before."""
    policy, find, exercises = results.policy, finder(results.students), exercise_maxima(results)
    marked_before = {row.decision: row.answer for row in policy.adjustments}
    for row in rows:
        row.source, row.decision = str(path), row_digest(row)
        if row.exercise and row.exercise not in exercises:
            named = [name for name in exercises if name.casefold() == row.exercise.casefold()]
            if len(named) == 1:
                row.exercise = named[0]
            elif row.decision not in marked_before:
                raise UserError(
                    f"{path} names the exercise {row.exercise!r}, which is not in this assignment. "
                    f"Its exercises are: {', '.join(exercises)}."
                )
        row.answer = marked_before.get(row.decision) or _marked_answer(row, find(row.id))
    return _replace(policy, _former_source(policy, path, rows), rows)


def withdraw(policy: Policy, path: Path) -> list[str]:
    """`path` may be only the file's name, if no other stored file has that."""
    sources = {row.source for row in policy.adjustments if row.source}
    found = {str(path.resolve())} & sources or {s for s in sources if Path(s).name == str(path)}
    if len(found) != 1:
        known = ", ".join(sorted(sources)) or "none"
        raise UserError(f"--withdraw {path} does not name one of the stored files: {known}.")
    return _replace(policy, found.pop(), [])


def edited_since(policy: Policy, just_given: Container[Path]) -> list[str]:
    """Names the files that no longer say what was stored."""
    paths = map(Path, dict.fromkeys(row.source for row in policy.adjustments))
    return [
        f"{path} has changed. To count that, give it to --adjustments again."
        for path in paths
        if path.is_absolute() and path not in just_given and _is_edited(path, policy)
    ]


def _is_edited(path: Path, policy: Policy) -> bool:
    stored = [row.decision for row in policy.adjustments if row.source == str(path)]
    try:
        return [row_digest(row) for row in read_adjustments(path)] != stored
    except UserError:
        return path.exists()


def _marked_answer(row: Adjustment, student: StudentResult | None) -> str:
    """A digest of what the row marks, so that a later change to that is noticed."""
    if student is None:
        return NO_WORK if row.score is not None and not row.exercise else ""
    result = student.exercises.get(row.exercise)
    return result.answer_digest() if result else student.work


def _former_source(policy: Policy, path: Path, rows: list[Adjustment]) -> str:
    """A file that has been moved is known by its name, and by a row on the same subject."""
    if any(row.source == str(path) for row in policy.adjustments):
        return str(path)
    subjects = {(row.id, row.exercise, row.reason) for row in rows}
    for row in policy.adjustments:
        if row.source and (row.id, row.exercise, row.reason) in subjects:
            was = Path(row.source)
            is_gone = not (was.is_absolute() and was.exists())
            if row.source == EARLIER or (was.name == path.name and is_gone):
                return row.source
    return str(path)


def _replace(policy: Policy, source: str, rows: list[Adjustment]) -> list[str]:
    """Puts `rows` where those from `source` stood, and lists those that went."""
    old = [row for row in policy.adjustments if row.source == source]
    others = [row for row in policy.adjustments if row.source != source]
    position = policy.adjustments.index(old[0]) if old else len(others)
    policy.adjustments = [*others[:position], *rows, *others[position:]]
    gone = Counter(map(describe, old)) - Counter(map(describe, rows))
    if not gone:
        return []
    title = f"{plural(gone.total(), 'adjustment')} from {source} withdrawn:"
    return ["\n  ".join([title, *gone.elements()])]
