"""Grades one notebook of a submission: which runs to make, by the same rules as for any kata.

Of several answers the best counts, judged on the public tests. A question that fails is tried again
with solutions in place of the earlier answers that it uses and that lost points.
"""

from functools import cached_property, partial

from msgspec.structs import replace

from grader.notebooks import plans
from grader.notebooks.alternatives import alternatives
from grader.notebooks.model import Question
from grader.notebooks.names import parsed
from grader.notebooks.passes import Terms, run_plan
from grader.notebooks.plans import Code, Plan
from grader.notebooks.runs import Run
from grader.notebooks.verdicts import Answered
from grader.notebooks.work import Copy, Submitted
from grader.records import Picture, Written
from grader.runtime.namespace import Host
from grader.runtime.program import Program
from grader.source.project import Project
from grader.source.work import Script, Work

MOST_ALTERNATIVES = 3
MOST_ROUNDS = 8
"""Of carried credit. Each round puts in the solutions for one more link of a chain of mistakes."""


class FileGrading:
    """`answers` does the work. `written` may be called after it."""

    def __init__(self, terms: Terms, host: Host, work: Submitted, copy: Copy) -> None:
        self._master, self._copy = terms.master, copy
        self._has_solutions = bool(terms.kata.solutions)
        self._plan = plans.as_handed_in(terms.master, copy)
        self._hanging: set[str] = set()
        """The titles of the tests that hung, which nobody should wait for twice."""
        self.program = _program(terms, work, copy, self._plan)
        self._run = partial(run_plan, terms, host, self.program)
        self._first = Run()
        self._found: dict[str, Answered] = {}

    def first_run(self) -> Run:
        self._first = self._run(plans.trimmed(self._plan), hidden=True, skipped=self._hanging)
        return self._first

    def written(self, question: Question) -> Written:
        written = self._copy.written.get(question.name, Written(question.prompt))
        return replace(written, pictures=written.pictures or self._drawn.get(question.name, []))

    @cached_property
    def _drawn(self) -> dict[str, list[Picture]]:
        """A picture that was drawn after hidden tests could show them, so it is drawn again."""
        if not self._first.has_secret_pictures:
            return self._first.pictures
        return self._run(plans.trimmed(self._plan), hidden=False, skipped=self._hanging).pictures

    def answers(self) -> dict[str, Answered]:
        """A notebook that is just as it was handed out earns nothing, so it is not run."""
        is_all_given = all(cell.blank == cell.solution for cell in self._master.cells)
        if self._copy.is_started or (is_all_given and self._has_solutions and self._copy.parts):
            self.first_run()
        for question in self._master.questions:
            if question.tests:
                self._found[question.name] = _answered(question, self._plan, self._first)
        if self._first.tried:
            self._try_in_order()
            self._run_public_tests()
            for answered in list(self._found.values()):
                self._try_other_answers(answered)
            if self._has_solutions:
                self._carry_credit()
        return self._found

    def _try_in_order(self) -> None:
        """Cells that were moved are put back."""
        ordered = plans.in_the_masters_order(self._plan)
        failing = {name for name, answered in self._found.items() if not answered.is_right}
        if ordered == self._plan or not failing:
            return
        run = self._run(plans.until(ordered, failing), hidden=True, skipped=set(self._hanging))
        for name in failing:
            again = _answered(self._found[name].question, ordered, run)
            if again.score > self._found[name].score:
                again.note = "It was graded with the cells in the order in which they were given."
                self._found[name], self._plan = again, ordered

    def _run_public_tests(self) -> None:
        """For failures that cannot be shown as they are, in a worker that meets nothing hidden."""
        if names := {name for name, answered in self._found.items() if answered.needs_public_run}:
            run = self._run(
                plans.until(self._plan, names), hidden=False, skipped=set(self._hanging)
            )
            for name in names:
                self._found[name].public = run

    def _try_other_answers(self, answered: Answered) -> None:
        question = answered.question
        if answered.is_right or answered.seems_right or not question.answers:
            return
        others = alternatives(self._master, self._plan, question)
        elsewhere = self._hanging - {test.title for test in question.tests}
        for plan, code in others[:MOST_ALTERNATIVES]:
            other = Answered(question, [code], self._run(plan, hidden=True, skipped=set(elsewhere)))
            if other.needs_public_run:
                other.public = self._run(plan, hidden=False, skipped=set(elsewhere))
            if other.rank > self._found[question.name].rank:
                other.note = f"Of several answers, the one at {code.statements[-1].start} counts."
                self._found[question.name] = other
            if other.seems_right:
                return
        if len(others) > MOST_ALTERNATIVES:
            note = f" Only its newest {MOST_ALTERNATIVES + 1} answers were tried."
            self._found[question.name].note += note

    def _carry_credit(self) -> None:
        """A question is never tested with a solution in one of its own cells."""
        lost = [answered for answered in self._found.values() if not answered.is_right]
        for answered in lost:
            needed = plans.needs(self._master, self._plan, answered.question)
            earlier = (each.question for each in lost if answered.is_touched)
            answered.waiting_on = [each.name for each in earlier if needed & set(each.answers)]
        waiting = [answered for answered in lost if answered.waiting_on]
        for _ in range(MOST_ROUNDS):
            unsettled = {index for answered in waiting for index in answered.question.answers}
            wrong = {each.question.name: each.question for each in lost if not each.is_right}
            causes = {
                name
                for answered in waiting
                for name in answered.waiting_on
                if name in wrong and unsettled.isdisjoint(wrong[name].answers)
            }
            if not causes:
                return
            replaced = {index for name in causes for index in wrong[name].answers}
            self._try_with_solutions(waiting, causes, replaced)
            left = {name for name in wrong.keys() - causes if not self._found[name].is_right}
            waiting = [each for each in waiting if not each.is_right and left & {*each.waiting_on}]

    def _try_with_solutions(
        self, waiting: list[Answered], causes: set[str], replaced: set[int]
    ) -> None:
        plan = plans.with_solutions(self._master, self._plan, replaced)
        names = {answered.question.name for answered in waiting}
        others = {
            test.title
            for name in self._found.keys() - names
            for test in self._found[name].question.tests
        }
        run = self._run(plans.until(plan, names), hidden=True, skipped=self._hanging & others)
        for answered in waiting:
            if Answered(answered.question, [], run).score > answered.score:
                answered.second = run
                answered.carried = [name for name in answered.waiting_on if name in causes]


def _answered(question: Question, plan: Plan, run: Run) -> Answered:
    return Answered(question, plans.own_code(plan, question), run)


def _program(terms: Terms, work: Submitted, copy: Copy, plan: Plan) -> Program:
    """A program with no statements yet, and with each module that the cells or tests import."""
    code = [s for step in plan if isinstance(step, Code) for s in step.statements]
    for cell in terms.master.cells:
        if cell.is_code and "import" in cell.solution:
            code += parsed(cell.solution, cell.number)
    copies = {each.file for each in work.copies.get(terms.kata.name, [])}
    others = Work([script for script in work.scripts if script.file not in copies], work.data)
    project = Project(others, terms.course, terms.kata)
    links, scripts = project.imported_by(Script(copy.file, code))
    modules = {each.file: [s.for_running() for s in each.statements] for each in scripts}
    optional = [found.full_name for each in code for found in each.imports if found.is_tried]
    return project.program(
        copy.file, [], modules=modules, links=links, optional_imports=optional, whole=True
    )
