"""What the instructor should know about how a class's scores came about."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from grader.gradebook.absentees import ON_ROSTER
from grader.gradebook.adjustments import describe, origin
from grader.gradebook.lateness import has_times, predates_times
from grader.gradebook.policy import Scorer
from grader.intake.layouts import layout_called
from grader.intake.names import briefly
from grader.records import Adjustment, Results, StudentResult

WITHDRAW = "If one file is a newer copy of the other, --withdraw the older."


def remarks(scorer: Scorer) -> list[str]:
    """A line for each decision that does not count as its author may think."""
    lines = list(_on_the_deadline(scorer.results))
    for row in scorer.ledger.unmatched:
        if not scorer.ledger.is_undone(row.decision):
            lines.append(f"{row.id} has an adjustment but is not in the class: {describe(row)}.")
    lines += _on_questions(scorer.results.students)
    for student in scorer.results.students:
        if rows := scorer.ledger.rows(student.id):
            lines += _on_repeats(rows, scorer.ledger.history(student.id))
            lines += _on_rows(student, rows, scorer)
            lines += _on_changed_answers(student)
            lines += _on_team_numbers(student, rows, scorer.results)
    return list(dict.fromkeys(lines))


def _on_questions(students: list[StudentResult]) -> Iterator[str]:
    asked = defaultdict(list)
    for student in students:
        for question in student.questions:
            asked[question.advice].append(student.id)
    for advice, ids in asked.items():
        yield f"{briefly(ids, 20)} {'has' if len(ids) == 1 else 'have'} no score yet. {advice}"


def _on_repeats(rows: list[Adjustment], history: list[Adjustment]) -> Iterator[str]:
    """`history` has all the student's rows, and `rows` those that count."""
    copies = Counter((row.decision, row.exercise) for row in rows)
    alike = defaultdict(list)
    for row in rows:
        sources = dict.fromkeys(each.source for each in history if each.decision == row.decision)
        if len(sources) > 1:
            yield f"Counted once, though {' and '.join(sources)} each have it: {describe(row)}."
        if row.points and (count := copies[row.decision, row.exercise]) > 1:
            yield f"Counted {count} times, as {origin(row)} repeats it: {describe(row)}."
        if row.points:
            alike[row.exercise, row.reason].append(row)
    for same in alike.values():
        if len({row.source for row in same}) > 1:
            each = "; ".join(f"{describe(row)} from {origin(row)}" for row in same)
            yield f"Added up, though they give the same reason: {each}. {WITHDRAW}"


def _on_rows(student: StudentResult, rows: list[Adjustment], scorer: Scorer) -> Iterator[str]:
    is_set = any(row.score is not None and not row.exercise for row in rows)
    is_penalised = student.score and student.days_late and scorer.results.policy.late_penalty
    deadline = scorer.results.policy.due
    for row in rows:
        result = student.exercises.get(row.exercise)
        most = scorer.maxima.get(row.exercise, student.max_score)
        has_points = row.points or row.score is not None or row.rubric
        if row.exercise and row.exercise not in scorer.maxima:
            yield f"Not counted, as the exercise is not part of the assignment: {describe(row)}."
        elif row.exercise and is_set and has_points:
            yield f"Not counted, as the whole score is set: {describe(row)}."
        elif row.exercise and not student.gradable and student.score is None:
            yield f"Waits until every exercise has one score, or the whole has: {describe(row)}."
        elif row.points and result and result.status == "unmarked":
            yield f"Waits until the exercise has a `score`: {describe(row)}."
        elif row.points and student.status == "needs_attention":
            yield f"{student.id} needs attention, so {row.points:+g} points wait."
        elif row.score is not None and row.score > most:
            yield f"Above the maximum of {most:g}, and counted: {describe(row)}."
        elif row.score and not row.exercise and is_penalised:
            yield f"The late penalty is taken from this too: {describe(row)}."
        if row.submitted and row.answer not in ("", student.work):
            yield f"Look again at {student.id}: other work has come since {describe(row)}."
        if row.due and deadline and row.due.replace(tzinfo=None) < deadline.replace(tzinfo=None):
            yield f"{student.id}'s extension ends before the due date, so has no effect."


def _on_changed_answers(student: StudentResult) -> Iterator[str]:
    stale = [name for name, each in student.exercises.items() if each.mark and each.mark.stale]
    if stale:
        names = ", ".join(stale)
        yield f"Look again at {student.id}: {names} changed after it was marked. The mark counts."
    if student.stale:
        yield f"Look again at {student.id}: the work changed after its score was set. That counts."


def _on_team_numbers(
    student: StudentResult, rows: list[Adjustment], results: Results
) -> Iterator[str]:
    """Moodle numbers teams and participants alike, and a file's row may have meant either."""
    for row in rows:
        if row.source and student.id in results.assignment.clashing_teams:
            yield f"Counted for {student.name}, and not for participant {row.id}: {describe(row)}."


def _on_the_deadline(results: Results) -> Iterator[str]:
    policy = results.policy
    students = [student for student in results.students if student.layout != ON_ROSTER]
    is_flagged = layout_called(results.layout).flags_late
    untimed = [student.id for student in students if student.handed_in is None]
    if policy.due and not policy.late_penalty:
        yield "There is no late penalty, so late work loses nothing."
    if policy.late_penalty and not (policy.due or is_flagged):
        yield "There is no due date, so the late penalty has no effect."
    if is_flagged and policy.late_penalty and any(each.late for each in students):
        yield "Canvas gives no times: its LATE flag counts as one day, unless you give `submitted`."
    elif policy.due and not has_times(results):
        if len(untimed) == len(students):
            yield "This download has no times, so the due date has no effect."
        elif untimed:
            yield f"No time is known for {briefly(untimed, 10)}: taken as on time."
    earlier = [each.id for each in students if not each.handed_in and predates_times(each, policy)]
    if earlier and policy.late_penalty:
        yield f"Graded before any times were known, so still on time: {briefly(earlier, 10)}."
    naive = any(each.handed_in and not each.handed_in.tzinfo for each in students)
    if naive and any(each.due and each.due.tzinfo for each in students):
        yield "Times that have no zone are read in the due date's: its zone is ignored for them."


def double_penalty(results: Results) -> list[str]:
    """For scores that are on their way to Canvas."""
    late = [each.id for each in results.students if each.days_late and each.score]
    if not (late and results.policy.late_penalty):
        return []
    return [
        f"The late penalty is already taken from {briefly(late, 10)}. If the Canvas course has a "
        "late policy, Canvas will take it twice: turn that off, or give --late-penalty 0."
    ]
