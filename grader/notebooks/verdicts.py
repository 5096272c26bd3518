"""From what came of a question's tests to its entry in the record."""

from dataclasses import dataclass, field

from grader.checks.behaviour import digest
from grader.checks.diagnosis import diagnose_accident
from grader.course.model import Kata, total
from grader.notebooks.model import Question, Test
from grader.notebooks.plans import Code
from grader.notebooks.runs import Run, TestRun, is_fatal
from grader.records import (
    CheckResult,
    ExerciseResult,
    Failure,
    HiddenCheck,
    Location,
    Points,
    Status,
    Written,
)
from grader.runtime.replies import Accident
from grader.source.statement import Parsed

STATUSES: dict[str, Status] = {"timeout": "timeout", "not_allowed": "failed"}
MOST_EXCERPTS = 8


@dataclass
class Answered:
    """One answer to a question, with what came of the tests."""

    question: Question
    own: list[Code]
    """The student's cells for it."""
    run: Run
    public: Run | None = None
    """A run of the public tests alone, if what `run` says of them may not be shown."""
    second: Run | None = None
    """The try with solutions, if it did better. Only its verdicts are used."""
    carried: list[str] = field(default_factory=list)
    waiting_on: list[str] = field(default_factory=list)
    note: str = ""

    def share(self, test: Test) -> float:
        tried = (self.second or self.run).tried.get(test.title)
        return tried.share if tried else 0

    @property
    def is_right(self) -> bool:
        return all(self.share(test) == 1 for test in self.question.tests)

    @property
    def score(self) -> Points:
        if self.question.all_or_nothing and not self.is_right:
            return 0
        return total(self.share(test) * test.points for test in self.question.tests)

    @property
    def is_touched(self) -> bool:
        return any(code.is_touched for code in self.own)

    @property
    def statements(self) -> list[Parsed]:
        return [statement for code in self.own for statement in code.statements]

    @property
    def public_tests(self) -> list[Test]:
        return [test for test in self.question.tests if test.public_code.strip()]

    def in_public(self, test: Test) -> TestRun | None:
        tried = self.public.tried.get(test.title) if self.public else None
        return tried or self.run.tried.get(test.title)

    def passes_in_public(self, test: Test) -> bool:
        tried = self.in_public(test)
        return bool(tried and tried.public_part_passed)

    @property
    def ran_cleanly(self) -> bool:
        return self.is_touched and not self.own_accidents(self.run)

    @property
    def seems_right(self) -> bool:
        """As far as a student can see."""
        return self.ran_cleanly and all(map(self.passes_in_public, self.public_tests))

    @property
    def rank(self) -> tuple[int, bool]:
        """By which one of several answers is chosen. Hidden tests have no say in it."""
        return sum(map(self.passes_in_public, self.public_tests)), self.ran_cleanly

    def own_accidents(self, run: Run) -> dict[Location, Accident]:
        starts = (statement.start for statement in self.statements)
        return {start: run.accidents[start] for start in starts if start in run.accidents}

    @property
    def needs_public_run(self) -> bool:
        """Whether there is a failure to explain that came after the answer met hidden tests."""
        if self.is_right or (self.question.answers and not self.is_touched and not self.score):
            return False
        for tried in filter(None, map(self.in_public, self.public_tests)):
            is_told = tried.public_part_passed or tried.may_be_shown
            if not is_told and not is_fatal(tried.outcome.accident):
                return True
        return not self.run.secret_places.isdisjoint(self.own_accidents(self.run))


def unmarked(kata: Kata, question: Question, written: Written) -> ExerciseResult:
    message = "It waits for a person to mark it."
    if not written.text and not written.pictures:
        message += " No answer was found in its cells."
    return ExerciseResult("unmarked", 0, question.points, message, None, kata.name, written=written)


def conclude(kata: Kata, answered: Answered) -> ExerciseResult:
    question = answered.question
    most = kata.max_score(kata.exercises[question.name])
    result = ExerciseResult("failed", min(answered.score, most), most, "", None, kata.name)
    result.location = next((statement.start for statement in answered.statements), None)
    if answered.is_touched:
        result.code = [statement.excerpt() for statement in answered.statements[:MOST_EXCERPTS]]
    _list_tests(result, answered)
    has_hidden = kata.exercises[question.name].hidden_points or not answered.public_tests
    lacks_tests = has_hidden and not kata.solutions
    is_blank = not answered.is_touched and bool(question.answers or not answered.run.tried)
    if answered.is_right and not (lacks_tests and is_blank):
        result.status, result.score = "passed", most
        result.message = "Your instructor has more tests of it." if lacks_tests else ""
    elif is_blank and (lacks_tests or not result.score):
        result.status, result.message = "not_started", f"{question.name} has not been started"
    else:
        _explain(result, answered)
        shown = [str(result.failure), *(check.passed for check in result.hidden)]
        result.behaviour = digest(shown)
    _add_notes(result, answered)
    return result


def _list_tests(result: ExerciseResult, answered: Answered) -> None:
    for test in answered.question.tests:
        points, passed = total([test.points]), answered.share(test) == 1
        if test.has_hidden_part:
            result.hidden.append(HiddenCheck(f"{test.title} (hidden)", points, passed))
        if test.public_code.strip():
            own_points = 0 if test.has_hidden_part else points
            in_public = passed or answered.passes_in_public(test)
            result.checks.append(CheckResult(test.title, own_points, in_public))


def _explain(result: ExerciseResult, answered: Answered) -> None:
    """A cell that did not run is the cause. Failing that, the first public test that failed."""
    run, accident = answered.public or answered.run, None
    for test in answered.public_tests:
        tried = answered.in_public(test)
        if tried and tried.may_be_shown and not tried.public_part_passed:
            result.failure, result.output = tried.outcome.failure, tried.outcome.output
            result.diagnosis, accident = test.message or None, tried.outcome.accident
            break
    in_cells = answered.own_accidents(run)
    places = [at for at in in_cells if at not in run.secret_places]
    if places and (not accident or accident.error == "NameError"):
        accident = in_cells[places[0]]
        if result.failure:
            result.diagnosis = f"The code at {places[0]} did not run: {accident.text}"
        else:
            result.failure = Failure("must run", detail=accident.text)
    if accident:
        result.status, result.flag = STATUSES.get(accident.kind, "error"), accident.blocked
        cause = diagnose_accident(accident, [])
        result.diagnosis = result.diagnosis or (cause and str(cause))
        if accident.location and any(s.holds(accident.location) for s in answered.statements):
            result.location = accident.location
    elif not result.failure:
        _explain_without_its_words(result, answered)
    failed = [f"It fails the instructor's check: {c.title}" for c in result.hidden if not c.passed]
    result.message = str(result.failure or "\n".join(failed) or "It fails its tests.")


def _explain_without_its_words(result: ExerciseResult, answered: Answered) -> None:
    """For an accident that came after the answer had met hidden tests."""
    tried = filter(None, (answered.run.tried.get(test.title) for test in answered.question.tests))
    for accident in filter(None, (each.outcome.accident for each in tried)):
        if accident.kind == "timeout":
            result.status, result.failure = "timeout", Failure("must finish in time")
        elif accident.kind == "not_allowed":
            result.failure = Failure("must use only the libraries that the assignment imports")
        elif accident.blocked:
            result.flag = "It uses a file, a package or a process that the grader does not allow."


def _add_notes(result: ExerciseResult, answered: Answered) -> None:
    lines = [result.message, answered.note.strip()]
    tried = filter(None, (answered.run.tried.get(test.title) for test in answered.question.tests))
    if changed := sorted({f"`{name}`" for each in tried for name in each.restored}):
        lines.append(f"Your code changes {', '.join(changed)}. The tests use the data as given.")
    if answered.second:
        result.carried, names = answered.carried, ", ".join(answered.carried)
        lines.insert(0, f"With a correct {names}, it earns {result.score} of {result.max_score}.")
    elif answered.waiting_on and result.status != "passed":
        lines.append(f"It does no better with a correct {', '.join(answered.waiting_on)}.")
    result.message = "\n".join(filter(None, lines))
