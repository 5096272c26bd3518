"""What one call of `grade` or `export` changes about an assignment. The rest stays as stored."""

from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom import marks
from grader.classroom.upgrade import EARLIER
from grader.errors import UserError
from grader.gradebook.absentees import NO_WORK
from grader.gradebook.adjustments import describe, read_adjustments, row_digest
from grader.gradebook.dates import parse_time
from grader.gradebook.policy import Scorer
from grader.gradebook.table import finder
from grader.gradebook.worksheet import worksheet_times
from grader.records import Adjustment, Decisions, Gradebook, Policy, Results, StudentResult
from grader.reports.text import plural

NONE = "none"


@dataclass
class Changes:
    """The options as they were typed. Files are read at once, so that a slip costs no grading."""

    due: str | None = None
    late_penalty: float | None = None
    adjustments: list[Path] = field(default_factory=list)
    withdraw: list[Path] = field(default_factory=list)
    gradebook: Path | None = None
    id_column: str | None = None
    grade_column: str | None = None
    max_points: float | None = None

    def __post_init__(self) -> None:
        self._due = parse_time(self.due) if self.due and self.due.lower() != NONE else None
        self._rows: dict[Path, list[Adjustment]] = {}
        self.marks: dict[Path, Decisions] = {}
        """The desk's logs that other markers sent."""
        for path in self.adjustments:
            if path.suffix.lower() == Path(marks.FILE).suffix:
                self.marks[path] = marks.read(path)
            else:
                self._rows[path.resolve()] = read_adjustments(path)
        if self.names_gradebook and self.gradebook and not self.gradebook.is_file():
            raise UserError(f"Cannot read {self.gradebook}: there is no such file.")

    @property
    def names_gradebook(self) -> bool:
        return self.gradebook is not None and str(self.gradebook).lower() != NONE

    @property
    def asks_for_filling(self) -> bool:
        columns = self.id_column, self.grade_column, self.max_points
        return self.names_gradebook or any(column is not None for column in columns)

    def apply(self, results: Results, bystanders: Container[str] = ()) -> list[str]:
        """Changes the stored settings, and returns lines on rows that went or are out of date.

        `bystanders` are the students whose work is not from the download that is being graded.
        """
        policy = results.policy
        if self.due:
            policy.due = self._due
        if self.late_penalty is not None:
            policy.late_penalty = self.late_penalty
        self._change_gradebook(results)
        if self.gradebook and self.names_gradebook:
            _take_times(results, self.gradebook, bystanders)
        lines = []
        for path in self.withdraw:
            lines += _replace(policy, _stored_source(policy, path), [])
        for path, rows in self._rows.items():
            _prepare(rows, path, results)
            lines += _replace(policy, self._earlier_self(policy, path, rows), rows)
        sources = dict.fromkeys(Path(row.source) for row in policy.adjustments)
        for path in sources:
            if path.is_absolute() and path not in self._rows and _is_edited(path, policy):
                lines.append(f"{path} has changed. To count that, give it to --adjustments again.")
        return lines

    def _change_gradebook(self, results: Results) -> None:
        if self.gradebook and not self.names_gradebook:
            results.assignment.gradebook, results.absent = Gradebook(), []
        stored = results.assignment.gradebook
        if self.id_column is not None:
            stored.id_column = self.id_column or None
        if self.grade_column is not None:
            if stored.grade_column not in (None, self.grade_column):
                stored.max_points = None  # It was the other column's.
            stored.grade_column = self.grade_column or None
        if self.gradebook and self.names_gradebook:
            path = str(self.gradebook.resolve())
            stored.max_points_stand &= path == stored.path
            stored.path = path
        if self.max_points is not None:
            stored.max_points, stored.max_points_stand = self.max_points, True

    def _earlier_self(self, policy: Policy, path: Path, rows: list[Adjustment]) -> str:
        """The source under which this file's rows are stored, though it may have been moved."""
        subjects = {_subject(row) for row in rows}
        if any(row.source == str(path) for row in policy.adjustments):
            return str(path)
        for row in policy.adjustments:
            if row.source and _subject(row) in subjects:
                was = Path(row.source)
                is_gone = not (was.is_absolute() and was.exists())
                if row.source == EARLIER or (was.name == path.name and is_gone):
                    return row.source
        return str(path)


def _take_times(results: Results, worksheet: Path, bystanders: Container[str]) -> None:
    """Takes the times and extensions from Moodle's worksheet.

    For `bystanders` it may be older or newer than their work, so it only adds what is missing.
    """
    policy = results.policy
    times = worksheet_times(results, worksheet, results.assignment.gradebook.id_column)
    for student in results.students:
        id = student.id
        if id not in times.known and id not in times.unread:
            continue
        if id not in bystanders:
            policy.extensions.pop(id, None)
        elif id in policy.times or student.superseded:
            continue
        if student.layout == results.layout:  # It cannot say when emailed work came.
            policy.times[id] = times.known.get(id)
    for id, until in times.extensions.items():
        is_added_to = id in bystanders and id in policy.extensions
        policy.extensions[id] = max(until, policy.extensions[id]) if is_added_to else until


def take_missing_times(results: Results) -> None:
    """The worksheet that was given before may list the students of a later download."""
    timed, everyone = results.policy.times, {student.id for student in results.students}
    if timed and results.assignment.gradebook.path and everyone - set(timed):
        with suppress(UserError):  # Filling it in again says what is wrong with it.
            _take_times(results, Path(results.assignment.gradebook.path), bystanders=everyone)


def _subject(row: Adjustment) -> tuple[str, str, str]:
    return row.id, row.exercise, row.reason


def _is_edited(path: Path, policy: Policy) -> bool:
    stored = [row.decision for row in policy.adjustments if row.source == str(path)]
    try:
        return [row_digest(row) for row in read_adjustments(path)] != stored
    except UserError:
        return path.exists()


def _stored_source(policy: Policy, path: Path) -> str:
    sources = {row.source for row in policy.adjustments if row.source}
    found = {str(path.resolve())} & sources or {s for s in sources if Path(s).name == str(path)}
    if len(found) != 1:
        known = ", ".join(sorted(sources)) or "none"
        raise UserError(f"--withdraw {path} does not name one of the stored files: {known}.")
    return found.pop()


def _prepare(rows: list[Adjustment], path: Path, results: Results) -> None:
    """Notes where each row came from, and which answer it marks."""
    find, exercises = finder(results.students), Scorer(results).maxima
    stored = {row.decision: row.answer for row in results.policy.adjustments}
    for row in rows:
        row.source, row.decision = str(path), row_digest(row)
        if row.exercise and row.exercise not in exercises:
            named = [name for name in exercises if name.casefold() == row.exercise.casefold()]
            if len(named) == 1:
                row.exercise = named[0]
            elif row.decision not in stored:
                raise UserError(
                    f"{path} names the exercise {row.exercise!r}, which is not in this assignment. "
                    f"Its exercises are: {', '.join(exercises)}."
                )
        row.answer = stored.get(row.decision) or _marked_answer(row, find(row.id))


def _marked_answer(row: Adjustment, student: StudentResult | None) -> str:
    if student is None:
        return NO_WORK if row.score is not None and not row.exercise else ""
    result = student.exercises.get(row.exercise)
    return result.answer_digest() if result else student.work


def _replace(policy: Policy, source: str, rows: list[Adjustment]) -> list[str]:
    """Puts `rows` where those from `source` stood."""
    old = [row for row in policy.adjustments if row.source == source]
    others = [row for row in policy.adjustments if row.source != source]
    position = policy.adjustments.index(old[0]) if old else len(others)
    policy.adjustments = [*others[:position], *rows, *others[position:]]
    gone = Counter(map(describe, old)) - Counter(map(describe, rows))
    if not gone:
        return []
    title = f"{plural(gone.total(), 'adjustment')} from {source} withdrawn:"
    return ["\n  ".join([title, *gone.elements()])]
