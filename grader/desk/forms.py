"""Turns what a marker filled in into decisions, or says what is wrong with it.

A form carries what its page showed: the digest of each answer, and the decisions about it. So a
page that has gone out of date gives a flagged mark or a conflict, and overwrites nothing.
"""

import math
import secrets
from dataclasses import dataclass

from msgspec.structs import replace
from werkzeug.datastructures import MultiDict

from grader.desk.groups import needs_a_person
from grader.desk.history import Entry
from grader.desk.state import Cohort
from grader.errors import UserError
from grader.gradebook.dates import parse_time
from grader.records import (
    Adjustment,
    Decisions,
    ExerciseResult,
    RubricItem,
    StudentResult,
    Undo,
)
from grader.reports import text

Form = MultiDict[str, str]


@dataclass
class Draft:
    """An answer's present mark, as the marking form starts with it."""

    score: float | None
    rubric: list[str]
    comment: str


def draft(rows: list[Adjustment], result: ExerciseResult) -> Draft:
    """`rows` are those that count for this answer. Saving the draft keeps the same points."""
    if result.mark is None or result.mark.conflict:
        return Draft(None, [], "")
    score = next((row.score for row in rows if row.score is not None), None)
    if added := sum(row.points for row in rows):
        score = max(0, added + (result.mark.automatic_score if score is None else score))
    items = [id for row in rows for id in row.rubric]
    return Draft(score, items, "\n".join(result.mark.comments))


def takes_points_off(rubric: list[RubricItem]) -> bool:
    """A rubric of deductions starts from full marks. Any other starts from what the checks gave."""
    points = [item.points for item in rubric]
    return bool(points) and min(points) < 0 and max(points) <= 0


def mark(cohort: Cohort, form: Form) -> Decisions:
    exercise = form["exercise"]
    most = cohort.answers(exercise).max_score
    items, comment = form.getlist("item"), _lines(form["comment"])
    if set(items) - {item.id for item in cohort.ledger.rubric(exercise)}:
        raise UserError("A ticked rubric item has been removed since. Reload the page.")
    score = None
    if form["score"].strip():
        score = _points(form["score"], least=0, most=most)
    elif items and "from_full_marks" in form:
        score = most
    seen = form.getlist("seen")
    shared = Adjustment("", comment, score=score, exercise=exercise, rubric=items, replaces=seen)
    rows = []
    for member in form.getlist("member"):
        handle, _, answer = member.partition(" ")
        student = cohort.student(handle)
        if exercise not in student.exercises or not student.gradable:
            raise UserError("A regrade has changed this group. Reload the page.")
        if score is None and not items and needs_a_person(student.exercises[exercise]):
            raise UserError("Give this answer points, or tick a rubric item.")
        rows.append(replace(shared, id=student.id, answer=answer))
    if not rows:
        raise UserError("Nobody is ticked, so there is nobody to mark.")
    return Decisions(adjustments=rows)


def rubric_item(cohort: Cohort, form: Form) -> Decisions:
    """A new item or, if the form names one, a new version of it."""
    exercise, words = form["exercise"], form["text"].strip()
    most = cohort.answers(exercise).max_score
    if not words:
        raise UserError("A rubric item needs words, which students will see.")
    item = RubricItem(
        id=form.get("id") or secrets.token_hex(4),
        exercise=exercise,
        text=words,
        points=_points(form["points"], least=-most, most=most),
        replaces=form.getlist("seen"),
    )
    return Decisions(rubric=[item])


def change(cohort: Cohort, student: StudentResult, form: Form) -> Decisions:
    """One change to a student's whole score or lateness."""
    row = Adjustment(student.id, _lines(form["reason"]))
    match form["kind"]:
        case "score":
            row.score = _points(form["value"], least=0, most=student.max_score)
            row.answer = form["work"]
        case "points":
            row.points = _points(form["value"], least=-student.max_score, most=student.max_score)
        case "due":
            row.due = parse_time(form["value"])
        case "submitted":
            row.submitted = parse_time(form["value"])
        case "excuse_late":
            row.excuse_late = True
        case kind:
            raise UserError(f"{kind} is no kind of change.")
    if not row.reason:
        raise UserError("Give a reason, which the student will see.")
    if not row.points:  # Points add up. Each of the others stands in for the last of its kind.
        row.replaces = [
            earlier.decision
            for earlier in cohort.ledger.rows(student.id)
            if earlier.decision in form.getlist("seen") and _kinds(earlier) == _kinds(row)
        ]
    return Decisions(adjustments=[row])


def undo(cohort: Cohort, entry: Entry) -> Decisions:
    ledger = cohort.ledger
    if ledger.is_undone(entry.decision):
        raise UserError("That has been undone already. Reload the page.")
    for item in entry.rubric:
        versions = [each for each in cohort.results.policy.rubric if each.id == item.id]
        is_last = sum(not ledger.is_undone(each.decision) for each in versions) == 1
        if is_last and _is_in_use(cohort, item):
            raise UserError(f"“{item.text}” is part of some marks. Edit it, or change those first.")
    return Decisions(undos=[Undo(undoes=entry.decision)])


def redo(cohort: Cohort, entry: Entry) -> Decisions:
    """Undoes whatever undid it."""
    standing = [undo for undo in entry.undone_by if not cohort.ledger.is_undone(undo.decision)]
    if not standing:
        raise UserError("That stands already. Reload the page.")
    if not all(cohort.ledger.item(id) for row in entry.adjustments for id in row.rubric):
        raise UserError("That mark has a rubric item which was undone too. Redo the item first.")
    return Decisions(undos=[Undo(undoes=undo.decision) for undo in standing])


def _is_in_use(cohort: Cohort, item: RubricItem) -> bool:
    rows = (row for student in cohort.results.students for row in cohort.ledger.rows(student.id))
    return any(item.id in row.rubric for row in rows)


def _kinds(row: Adjustment) -> list[bool]:
    """Which of its fields the row fills in."""
    facts = [row.exercise, row.score is not None, row.points, row.due, row.submitted]
    return [*map(bool, facts), row.excuse_late]


def _points(typed: str, *, least: float, most: float) -> float:
    try:
        points = float(typed)
    except ValueError:
        points = math.nan
    if not least <= points <= most:
        span = f"from {text.number(least)} to {text.number(most)}"
        raise UserError(f"The points must be a number {span}, such as 1.5, and not “{typed}”.")
    return points


def _lines(typed: str) -> str:
    return "\n".join(typed.strip().splitlines())
