"""Scores a submission to a notebook kata, once the solution's run has shown what is due."""

from grader.checks.plain.precedent import Precedent
from grader.course.model import Course, Kata
from grader.files import files_in
from grader.notebooks.given import Original, find_originals, given_variables
from grader.notebooks.masters import source_of
from grader.notebooks.model import Style, Test
from grader.notebooks.names import words_in
from grader.notebooks.one_file import FileGrading
from grader.notebooks.passes import Terms
from grader.notebooks.runs import Run
from grader.notebooks.verdicts import conclude, unmarked
from grader.notebooks.work import Copy, Submitted, own_work
from grader.records import Exercises
from grader.runtime.namespace import Host
from grader.runtime.program import Program
from grader.source.work import Work

MOST_COPIES = 3


class NotebookGrader:
    def __init__(self, kata: Kata, course: Course, seed: int) -> None:
        self.kata, self.course = kata, course
        private = {}
        if kata.solutions:
            private = files_in(kata.solutions, lambda path: path != kata.solution)
        self.terms = Terms(kata, course, source_of(kata), seed, kata.given_files(), private)
        self.master = self.terms.master
        self._is_prepared = False

    def run_solution(self, host: Host) -> Run:
        """It sets the precedents, and says which data is given and what an unsaved test shows."""
        own, tests = self._own_copy(host, solved=True), self.master.tests
        variables = given_variables(self.master)
        wanted = {test.title: variables & words_in(self._with_helpers(test)) for test in tests}
        self._find_originals(host, own.program, wanted)
        self.terms.precedents = {}
        run = own.first_run()
        outcomes = [run.tried[test.title].outcome for test in tests]
        # What a test does on first use, such as loading a helper, may fall to another test.
        accesses = {each for outcome in outcomes for each in outcome.precedent.accesses or ()}
        for test, outcome in zip(tests, outcomes, strict=True):
            outcome.precedent.accesses = accesses
            self.terms.precedents[test.title] = outcome.precedent
            originals = self.terms.originals[test.title]
            test.given_data = {
                name: parts
                for name, changed in run.tried[test.title].given_read.items()
                if (parts := [part for part in originals[name].parts if part not in changed])
            }
            test.given_files = sorted(outcome.precedent.untouched_files & {*self.terms.given_files})
            if test.style is Style.OUTPUT and test.expected is None:
                test.expected = "True" if outcome.failure else outcome.value
        self._watch_only_given_data()
        return run

    def run_blank(self, host: Host) -> Run:
        """After `run_solution`."""
        return self._own_copy(host, solved=False).first_run()

    def _prepare_kit(self, host: Host) -> None:
        """A kit has no solution, so it goes by what was recorded from one."""
        tests = self.master.tests
        wanted = {test.title: set(test.given_data) for test in tests}
        self._find_originals(host, self._own_copy(host, solved=False).program, wanted)
        self._watch_only_given_data()
        self.terms.precedents = {
            t.title: Precedent(untouched_files={*t.given_files}) for t in tests
        }

    def _own_copy(self, host: Host, solved: bool) -> FileGrading:
        work = own_work(self.kata, self.course, solved)
        return FileGrading(self.terms, host, work, work.copies[self.kata.name][0])

    def _with_helpers(self, test: Test) -> str:
        return f"{test.code}\n{self.terms.helper_code}"

    def _find_originals(self, host: Host, program: Program, wanted: dict[str, set[str]]) -> None:
        """`wanted` has the names for each test. A provided one is never the student's."""
        by_question = {
            question.name: {name for test in question.tests for name in wanted[test.title]}
            - self.terms.source.names.at[question.name].provided.keys()
            for question in self.master.questions
            if question.tests
        }
        host.forget()
        found = find_originals(self.master, host.open(program), self.course.limits, by_question)
        for question in self.master.questions:
            for test in question.tests:
                self.terms.originals[test.title] = found.get(question.name, {})

    def _watch_only_given_data(self) -> None:
        for test in self.master.tests:
            self.terms.originals[test.title] = {
                name: Original(original.value, parts)
                for name, original in self.terms.originals[test.title].items()
                if (parts := [p for p in original.parts if p in test.given_data.get(name, ())])
            }

    def grade(self, work: Work, host: Host) -> Exercises:
        """A result for each of the kata's exercises, under its plain name."""
        work = work if isinstance(work, Submitted) else Submitted([])
        copies = work.copies.get(self.kata.name) or [Copy(self.kata.stub.name, [], {})]
        if self.kata.name in work.copies and not self._is_prepared:
            if self.kata.solutions:
                self.run_solution(host)
            else:
                self._prepare_kit(host)
            self._is_prepared = True
        gradings = [FileGrading(self.terms, host, work, copy) for copy in copies[:MOST_COPIES]]
        answers = [grading.answers() for grading in gradings]
        among = f"{len(copies)} notebooks"
        if len(copies) > MOST_COPIES:
            among = f"the newest {MOST_COPIES} of {among}"
        exercises = {}
        for question in self.master.questions:
            if question.tests:
                rivals = [each[question.name] for each in answers]
                best, copy = max(zip(rivals, copies, strict=False), key=lambda pair: pair[0].rank)
                if len(rivals) > 1:
                    best.note += f" Of {among}, the answer in {copy.file} counts."
                exercises[question.name] = conclude(self.kata, best)
            else:
                written = [grading.written(question) for grading in gradings]
                newest = next((each for each in written if each.text), written[0])
                exercises[question.name] = unmarked(self.kata, question, newest)
        host.forget()
        return exercises
