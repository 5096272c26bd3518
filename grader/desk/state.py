"""A results folder as the desk sees it: always as it is on disk, whoever wrote it."""

import secrets
import threading
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from grader.classroom import marks
from grader.classroom.publishing import republish
from grader.desk.groups import Answers, Grouping
from grader.desk.history import Entry, history
from grader.desk.identical import identical_submissions
from grader.errors import UserError
from grader.records import Adjustment, Decisions, RubricItem, StudentResult, Undo
from grader.reports.columns import exercise_names


class Cohort:
    """One reading of `results.json`. Marks change its scores, but never its answers."""

    def __init__(self, folder: Path) -> None:
        self._record, self._log = folder / "results.json", folder / marks.FILE
        # Taken before reading, so that whatever is written meanwhile counts as new.
        self._record_version, self._log_version = _version(self._record), _version(self._log)
        self.scorer = marks.load(folder)
        self.results, self.ledger = self.scorer.results, self.scorer.ledger
        self.history = history(self.results.policy)
        self.handles = {student.id: handle(student.id) for student in self.scorer.everyone}
        # In the order of the handles, so that a place in a list gives no name away.
        students = sorted(self.scorer.everyone, key=lambda student: self.handles[student.id])
        self._students = {self.handles[student.id]: student for student in students}
        gradable = [student for student in students if student.gradable]
        self.exercises = {name: Answers(name, gradable) for name in exercise_names(gradable)}

    def is_outdated(self) -> bool:
        return _version(self._record) != self._record_version

    def read_log(self) -> None:
        """Scores again the students whom new lines of the log concern."""
        version = _version(self._log)
        if version != self._log_version:
            self.scorer.add(marks.logged(self._log.parent))
            self.history = history(self.results.policy)
            self._log_version = version

    def students(self, hide_names: bool) -> list[StudentResult]:
        students = self.results.students
        return sorted(students, key=lambda each: self.handles[each.id]) if hide_names else students

    def student(self, key: str) -> StudentResult:
        """The one with this handle."""
        if key not in self._students:
            raise UserError("That student is not in the class.")
        return self._students[key]

    def answers(self, exercise: str) -> Answers:
        if exercise not in self.exercises:
            raise UserError(f"{exercise} is not among this assignment's exercises.")
        return self.exercises[exercise]

    @cached_property
    def identical(self) -> list[list[StudentResult]]:
        return identical_submissions(self.results.students)


class Desk:
    """One marker's view of a folder. Hold `turn` for all but `publish`."""

    def __init__(self, folder: Path, marker: str) -> None:
        self.folder, self.marker = folder, marker
        self.turn = threading.Lock()
        self.hide_names = False
        self.grouping = Grouping.OUTPUTS
        self.cohort = Cohort(folder)
        self.notice = ""
        """What the last `publish` had to leave out."""
        self._just_undone: list[str] = []
        self._is_publishing = False

    def refresh(self) -> None:
        """Takes in whatever a regrade, another desk or this one has written since."""
        if self.cohort.is_outdated() and not self._is_publishing:
            self.cohort = Cohort(self.folder)
        self.cohort.read_log()

    def publish(self) -> None:
        """Writes the record and its views. The marker goes on with the old reading meanwhile."""
        self._is_publishing = True
        try:
            self.notice = republish(self.folder)
            cohort = Cohort(self.folder)
            for answers in cohort.exercises.values():
                answers.groups(self.grouping)  # Sorted now, so that no page has to wait for it.
            with self.turn:
                self.cohort = cohort
        finally:
            self._is_publishing = False

    def decide(self, decisions: Decisions) -> None:
        """Signs them as one decision, which is on disk by the time that this returns."""
        id, now = secrets.token_hex(8), datetime.now().astimezone()
        rows: list[Adjustment | RubricItem | Undo]
        rows = [*decisions.adjustments, *decisions.rubric, *decisions.undos]
        for row in rows:
            row.decision, row.by, row.at = id, self.marker, now
        marks.append(self.folder, decisions)
        self._just_undone = [undo.undoes for undo in decisions.undos]
        self.refresh()

    def last_decision(self) -> Entry | None:
        """The newest of this marker's own that still stands."""
        standing = (e for e in self.cohort.history if not self.cohort.ledger.is_undone(e.decision))
        return next((entry for entry in standing if entry.by == self.marker), None)

    def just_undone(self) -> Entry | None:
        """What this desk's latest action undid, if that was an undo."""
        undone = (entry for entry in self.cohort.history if entry.decision in self._just_undone)
        return next(undone, None)


def handle(id: str) -> str:
    """What stands for an id in addresses, and for its student when names are hidden."""
    return sha256(ascii(id).encode()).hexdigest()[:12]


def _version(path: Path) -> tuple[int, int, int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
