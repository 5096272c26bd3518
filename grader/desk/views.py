"""The desk's pages, and what its forms do. A form is answered with the address to go to next."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from grader.desk import forms
from grader.desk.groups import Group, Grouping, State, needs_a_person, state
from grader.desk.history import Entry, effects
from grader.desk.publisher import Publisher
from grader.desk.state import Desk
from grader.errors import UserError
from grader.records import Adjustment, Decisions, StudentResult
from grader.reports.overview import Overview
from grader.reports.pages import make_templates

ENTRIES_PER_PAGE = 100
View = Callable[[], ResponseReturnValue]


class Views:
    def __init__(self, desk: Desk, publisher: Publisher) -> None:
        self.desk, self._publisher = desk, publisher
        self._templates = make_templates(Path(__file__).with_name("templates"))
        self._templates.globals.update(desk=desk, publisher=publisher, State=State, state=state)
        self._templates.globals.update(needs_a_person=needs_a_person, opening_words=_opening_words)
        self._templates.globals.update(url=_url, answer_url=self._answer_url, effects=self._effects)

    def blueprint(self) -> Blueprint:
        routes = Blueprint("desk", __name__)
        routes.get("/")(self._in_turn(self.home))
        for page in (self.mark, self.answer, self.students, self.student, self.history):
            routes.get(f"/{page.__name__}")(self._in_turn(page))
        saving = self.save_mark, self.save_item, self.save_change
        for action in (*saving, self.undo, self.redo, self.prefer):
            routes.post(f"/{action.__name__}")(self._in_turn(action))
        return routes

    def _in_turn(self, view: View) -> View:
        @wraps(view)
        def respond() -> ResponseReturnValue:
            with self.desk.turn:
                try:
                    self.desk.refresh()
                    return view()
                except (UserError, OSError) as error:
                    if request.method == "POST":
                        return {"problem": str(error)}, 422
                    return self._page("problem.html", problem=str(error)), 404

        return respond

    def _page(self, template: str, **values: object) -> str:
        return self._templates.get_template(template).render(cohort=self.desk.cohort, **values)

    # Pages

    def home(self) -> str:
        cohort = self.desk.cohort
        groups = {name: self._groups(name) for name in cohort.exercises}
        return self._page("home.html", view=Overview(cohort.results), groups=groups)

    def mark(self) -> str:
        """The group of the student who is asked for, or else the first that is open."""
        cohort, exercise = self.desk.cohort, request.args["exercise"]
        groups = self._groups(exercise)
        if "student" in request.args:
            student = cohort.student(request.args["student"])
            place = _place(student, groups)
        else:
            place = next((at for at, group in enumerate(groups) if group.state.is_open), 0)
            student = groups[place].members[0]
        alone = "alone" in request.args
        group = Group(exercise, [student]) if alone else groups[place]
        rows = [row for row in cohort.ledger.rows(student.id) if row.exercise == exercise]
        rubric = cohort.ledger.rubric(exercise)
        return self._page(
            "mark.html",
            exercise=exercise,
            student=student,
            groups=groups,
            place=place,
            left=sum(each.state.is_open for each in groups),
            alone=alone,
            members=group.members,
            mistakes=group.by_outputs(),
            rows=rows,
            draft=forms.draft(rows, student.exercises[exercise]),
            rubric=rubric,
            versions=Counter(item.id for item in rubric),
            from_full_marks=forms.takes_points_off(rubric),
        )

    def answer(self) -> str:
        """One member's answer, for the marking page to show in place of another's."""
        student = self.desk.cohort.student(request.args["student"])
        return self._page("answer.html", student=student, exercise=request.args["exercise"])

    def students(self) -> str:
        return self._page("students.html")

    def student(self) -> str:
        cohort = self.desk.cohort
        student = cohort.student(request.args["student"])
        return self._page("student.html", student=student, rows=cohort.ledger.rows(student.id))

    def history(self) -> str:
        start = max(0, request.args.get("start", 0, type=int))
        end = start + ENTRIES_PER_PAGE
        older = end if end < len(self.desk.cohort.history) else None
        return self._page("history.html", entries=self.desk.cohort.history[start:end], older=older)

    # Forms

    def save_mark(self) -> ResponseReturnValue:
        """Goes on to the next open group, unless this mark has run into another."""
        exercise = request.form["exercise"]
        self._decide(forms.mark(self.desk.cohort, request.form))
        cohort = self.desk.cohort
        marked = [cohort.student(each.split()[0]) for each in request.form.getlist("member")]
        for student in marked:
            if state(student.exercises[exercise]).is_open:
                return {"go": self._answer_url(exercise, student)}
        if request.form.get("then"):
            return {"go": request.form["then"]}
        groups = self._groups(exercise)
        place = _place(marked[0], groups)
        for group in [*groups[place:], *groups[:place]]:
            if group.state.is_open:
                return {"go": self._answer_url(exercise, group.members[0])}
        return {"go": _url("home")}

    def save_item(self) -> ResponseReturnValue:
        self._decide(forms.rubric_item(self.desk.cohort, request.form))
        return {}

    def save_change(self) -> ResponseReturnValue:
        student = self.desk.cohort.student(request.form["student"])
        self._decide(forms.change(self.desk.cohort, student, request.form))
        return {}

    def undo(self) -> ResponseReturnValue:
        entry = self._entry()
        self._decide(forms.undo(self.desk.cohort, entry))
        if "return_to_it" in request.form and entry.adjustments:
            row = entry.adjustments[0]
            handle = self.desk.cohort.handles.get(row.id)
            if handle and row.exercise:
                return {"go": _url("mark", exercise=row.exercise, student=handle)}
            if handle:
                return {"go": _url("student", student=handle)}
        return {}

    def redo(self) -> ResponseReturnValue:
        self._decide(forms.redo(self.desk.cohort, self._entry()))
        return {}

    def prefer(self) -> ResponseReturnValue:
        if "names" in request.form:
            self.desk.hide_names = request.form["names"] == "hide"
        for grouping in Grouping:
            if request.form.get("grouping") == grouping.value:
                self.desk.grouping = grouping
        return {}

    def _decide(self, decisions: Decisions) -> None:
        self.desk.decide(decisions)
        self._publisher.ask()

    def _entry(self) -> Entry:
        for entry in self.desk.cohort.history:
            if entry.decision == request.form["decision"]:
                return entry
        raise UserError("There is no such decision. Reload the page.")

    def _groups(self, exercise: str) -> list[Group]:
        return self.desk.cohort.answers(exercise).groups(self.desk.grouping)

    def _answer_url(self, exercise: str, student: StudentResult, **more: str) -> str:
        handle = self.desk.cohort.handles[student.id]
        return _url("mark", exercise=exercise, student=handle, **more)

    def _effects(self, row: Adjustment) -> str:
        ledger = self.desk.cohort.ledger
        return effects(row, [item for id in row.rubric for item in ledger.item(id)])


def _url(view: str, **query: Any) -> str:
    return url_for(f"desk.{view}", **query)


def _opening_words(markdown: str) -> str:
    lines = (line for line in markdown[:200].splitlines() if not line.startswith("```"))
    return " ".join(lines).strip()


def _place(student: StudentResult, groups: list[Group]) -> int:
    for place, group in enumerate(groups):
        if any(member is student for member in group.members):
            return place
    raise UserError("That student has no answer to this exercise.")
