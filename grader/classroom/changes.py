"""What one call of `grade` or `export` changes about an assignment. The rest stays as stored."""

from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom import adjustment_files, marks
from grader.errors import UserError
from grader.gradebook.absentees import ON_ROSTER
from grader.gradebook.adjustments import read_adjustments
from grader.gradebook.dates import parse_time
from grader.gradebook.ids import finder
from grader.gradebook.ledger import Ledger
from grader.gradebook.worksheet import take_times
from grader.records import Gradebook, Results

NONE = "none"


@dataclass
class Changes:
    """The options as they were typed. Files are read at once, so that a slip costs no grading."""

    due: str | None = None
    late_penalty: float | None = None
    adjustments: list[Path] = field(default_factory=list)
    withdraw: list[Path] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    gradebook: Path | None = None
    id_column: str | None = None
    grade_column: str | None = None
    max_points: float | None = None

    def __post_init__(self) -> None:
        self._due = parse_time(self.due) if self.due and self.due.lower() != NONE else None
        logs = [path for path in self.adjustments if marks.is_log(path)]
        tables = [path for path in self.adjustments if path not in logs]
        self._logs = {path: marks.read(path) for path in logs}
        self._tables = {path.resolve(): read_adjustments(path) for path in tables}
        self._drops_gradebook = self.gradebook is not None and str(self.gradebook).lower() == NONE
        if self._drops_gradebook:
            self.gradebook = None
        if self.gradebook and not self.gradebook.is_file():
            raise UserError(f"Cannot read {self.gradebook}: there is no such file.")

    @property
    def asks_for_filling(self) -> bool:
        options = self.gradebook, self.id_column, self.grade_column, self.max_points
        return any(option is not None for option in options)

    def apply(self, results: Results, folder: Path, bystanders: Container[str]) -> list[str]:
        """Also takes in the desk's log in `folder`. Returns lines for the instructor.

        `bystanders` are the students whose work is not from the download that is being graded.
        """
        policy = results.policy
        for id in self.remove:
            _remove(results, id)
        if self.due:
            policy.due = self._due
        if self.late_penalty is not None:
            policy.late_penalty = self.late_penalty
        if self._drops_gradebook:
            results.assignment.gradebook, results.absent = Gradebook(), []
        self._change_gradebook(results.assignment.gradebook)
        if self.gradebook:
            take_times(results, self.gradebook, bystanders)

        lines = []
        for path in self.withdraw:
            lines += adjustment_files.withdraw(policy, path)
        for path, rows in self._tables.items():
            lines += adjustment_files.store(results, path, rows)
        lines += adjustment_files.edited_since(policy, just_given=self._tables)

        ledger = Ledger(policy, finder(results.students))
        ledger.add(marks.logged(folder))
        for path, decisions in self._logs.items():
            new = ledger.add(decisions).adjustments
            lines.append(f"{path}: {len(new)} of {len(decisions.adjustments)} marks are new.")
        return lines

    def _change_gradebook(self, stored: Gradebook) -> None:
        if self.id_column is not None:
            stored.id_column = self.id_column or None
        if self.grade_column is not None:
            if stored.grade_column not in (None, self.grade_column):
                stored.max_points = stored.earlier_max_points = None  # That was another column's.
            stored.grade_column = self.grade_column or None
        if self.gradebook and stored.path != str(self.gradebook.resolve()):
            stored.earlier_max_points = stored.max_points or stored.earlier_max_points
            stored.path, stored.max_points = str(self.gradebook.resolve()), None
        if self.max_points is not None:
            stored.max_points = self.max_points


def _remove(results: Results, id: str) -> None:
    """Their work is noted, so that a rerun of its download does not bring them back."""
    removed = results.assignment.removed
    handed_in = {each.id: each for each in results.students if each.layout != ON_ROSTER}
    if student := handed_in.pop(id, None):
        if not handed_in:
            raise UserError(f"--remove {id} would leave nobody in the class. Use a new --out.")
        removed[id] = [*student.superseded, student.work]
        results.students.remove(student)
        results.policy.times.pop(id, None)
    elif id not in removed:
        raise UserError(f"--remove: nobody called {id!r} has handed in work.")
