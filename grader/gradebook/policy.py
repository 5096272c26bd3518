"""From automatic verdicts to final scores. No student code runs here.

The order is fixed, so it never matters in which order decisions arrived:

1. marks change the exercises' scores, whose sum is the raw score;
2. a score that a person set for the whole submission takes the raw score's place;
3. the late penalty takes its share;
4. points are added or taken off.
"""

from collections import defaultdict
from collections.abc import Sequence

from grader.gradebook.adjustments import terms
from grader.gradebook.ids import finder
from grader.gradebook.lateness import lateness, tells_lateness
from grader.gradebook.ledger import Ledger
from grader.gradebook.marking import apply_marks, disagreement, tidy, unmark
from grader.records import Adjustment, Decisions, Points, Results, ScoreChange, StudentResult


class Scorer:
    """Works out scores afresh each time, so scoring twice changes nothing."""

    def __init__(self, results: Results, absentees: Sequence[StudentResult] = ()) -> None:
        """`absentees` are scored along with the class, though they have not joined it."""
        self.results, self.absentees = results, absentees
        self.everyone = [*results.students, *absentees]
        self._find = finder(self.everyone)
        self._tells_lateness = tells_lateness(results)
        self.ledger = Ledger(results.policy, self._find)
        self.maxima = exercise_maxima(results)

    def score_all(self) -> None:
        for student in self.everyone:
            self.score(student)

    def add(self, decisions: Decisions) -> list[StudentResult]:
        """Takes in decisions, and returns the students whom they may concern, scored again."""
        new = self.ledger.add(decisions)
        if new.rubric or new.undos:
            concerned = [each for each in self.everyone if self.ledger.history(each.id)]
        else:
            ids = dict.fromkeys(row.id for row in new.adjustments)
            concerned = [student for id in ids if (student := self._find(id))]
        for student in concerned:
            self.score(student)
        return concerned

    def score(self, student: StudentResult) -> None:
        reset(student)
        rows: dict[str, list[Adjustment]] = defaultdict(list)  # by exercise; "" for the whole
        for row in self.ledger.rows(student.id):
            rows[row.exercise].append(row)
        overall = rows.pop("", [])
        setting = [row for row in overall if row.score is not None]

        if student.gradable:
            self._mark_exercises(student, rows)
        elif not setting:
            overall += self._sum_of_marks(student, rows)
            setting = [row for row in overall if row.score is not None]
        if setting:
            # No exercise's mark matters any more, so neither does a conflict over one.
            student.questions = [conflict] if (conflict := disagreement(setting)) else []
            student.stale = any(row.answer not in ("", student.work) for row in setting)
        late = lateness(student, overall, self.results.policy, self._tells_lateness)
        student.due, student.handed_in, student.days_late = late.due, late.handed_in, late.days
        if late.question and (student.gradable or setting):
            student.questions.append(late.question)

        is_waiting = any(result.status == "unmarked" for result in student.exercises.values())
        lacks_time = any(question.kind == "lateness" for question in student.questions)
        if lacks_time or not (student.gradable or setting):
            student.status = "needs_attention"
        elif student.questions or (is_waiting and not setting):
            student.status = "unmarked"
        else:
            student.status = "graded"
            self._total(student, overall, setting[0] if setting else None)
        student.notes[:0] = [question.note for question in student.questions]

    def _mark_exercises(self, student: StudentResult, rows: dict[str, list[Adjustment]]) -> None:
        for name, result in student.exercises.items():
            if name in rows and (conflict := apply_marks(result, rows[name], self.ledger)):
                student.questions.append(conflict)
        student.raw_score = tidy(sum(result.score for result in student.exercises.values()))

    def _sum_of_marks(
        self, student: StudentResult, rows: dict[str, list[Adjustment]]
    ) -> list[Adjustment]:
        """Work that could not be graded has a score once a person has scored every exercise."""
        total, parts = 0.0, []
        for name in self.maxima:
            own = rows.get(name, [])
            scores = {row.score for row in own if row.score is not None}
            if len(scores) != 1:
                return []
            earned = max(0, scores.pop() + sum(row.points for row in own))
            total += earned
            parts.append(" ".join([f"{name}: {earned:g}.", *(row.reason for row in own)]).strip())
        return [Adjustment(student.id, " ".join(parts), score=total)] if parts else []

    def _total(
        self, student: StudentResult, rows: list[Adjustment], setting: Adjustment | None
    ) -> None:
        raw = student.raw_score = student.raw_score or 0
        earned = raw if setting is None or setting.score is None else setting.score
        days = student.days_late
        if percent := min(100, days * self.results.policy.late_penalty):
            how = (
                f"{days} day{'s' if days > 1 else ''} late" if student.handed_in else "Marked late"
            )
            student.changes.append(
                ScoreChange(tidy(-earned * percent / 100), f"{how}: {percent:g}%")
            )
        for row in rows:
            points = row.points + (earned - raw if row is setting else 0)
            detail = ", ".join(terms(row))
            detail = detail[:1].upper() + detail[1:]
            student.changes.append(ScoreChange(tidy(points), row.reason, detail, row.decision))
        total = tidy(raw + sum(change.points for change in student.changes))
        if total < 0:
            student.changes.append(ScoreChange(-total, "A score does not go below 0"))
        student.score = max(0, total)


def exercise_maxima(results: Results) -> dict[str, Points]:
    """The assignment's exercises, and their points."""
    return {
        name: result.max_score
        for student in results.students
        if student.gradable
        for name, result in student.exercises.items()
    }


def reset(student: StudentResult) -> None:
    """Takes away all that scoring added, which leaves what grading found."""
    student.notes = student.notes_from_grading()
    student.questions, student.changes = [], []
    student.score = student.raw_score = None
    student.stale = False
    for result in student.exercises.values():
        unmark(result)
