"""Puts a scored try into words, with the code that was graded. Nothing here changes a score."""

from dataclasses import dataclass

from grader.checks.behaviour import behaviour_of
from grader.checks.diagnosis import discreet_cause
from grader.checks.explanation import explain, rule_and_call
from grader.course.definitions import Kind
from grader.course.model import Kata
from grader.grading.tries import Try
from grader.records import ExerciseResult, Location
from grader.source.answers import MOST_DEFINITIONS, Answers
from grader.source.near_misses import near_miss
from grader.source.work import Work

MOST_EXCERPTS = 8


@dataclass
class Scored:
    tried: Try
    result: ExerciseResult
    """At first the verdict and the points, with nothing that came from the answer."""

    @property
    def passed(self) -> bool:
        return self.result.status == "passed"

    def is_better_than(self, other: "Scored") -> bool:
        return (self.result.score, self.passed) > (other.result.score, other.passed)


def own_result(
    first: Scored, second: Scored | None, blockers: list[str], answers: Answers
) -> ExerciseResult:
    """The first try's result, when no second try has done better."""
    result = first.result
    if first.passed:
        _show_code(result, first.tried, None)
    elif second and second.result.status == "not_started" and _has_blank(first.tried):
        _show_code(result, first.tried, None)
        result.status = "not_started"
        result.message = f"{first.tried.candidate.spec.name} still holds a ???"
    elif second and blockers and not _fail_alike(first.tried, second.tried):
        _show_code(result, first.tried, None)
        result.status = "failed" if second.result.status == "not_started" else second.result.status
        _explain_discreetly(result, second, f"Even with a correct {', '.join(blockers)}, it fails")
    else:
        is_waiting = not second and not _fails_by_itself(first.tried)
        _explain_in_full(result, first.tried, blockers if is_waiting else [])
    return _say_which(result, answers)


def carried(second: Scored, helpers: list[str], answers: Answers) -> ExerciseResult:
    result, names = second.result, ", ".join(helpers)
    result.carried = helpers
    _show_code(result, second.tried, None)
    result.message = f"With a correct {names}, it earns {result.score} of {result.max_score}"
    if second.passed:
        result.message += "."
    else:
        _explain_discreetly(result, second, f"{result.message}, and still fails")
    return _say_which(result, answers)


def waiting(kata: Kata, name: str, blockers: list[str]) -> ExerciseResult:
    """For an answer that was not run, since one that it calls never finishes."""
    result = ExerciseResult("timeout", 0, kata.max_score(kata.exercises[name]), "", None, kata.name)
    _wait(result, blockers)
    return result


def unmarked(kata: Kata, name: str) -> ExerciseResult:
    most = kata.max_score(kata.exercises[name])
    return ExerciseResult("unmarked", 0, most, "A person marks this.", None, kata.name)


def not_started(kata: Kata, name: str, answers: Answers, work: Work) -> ExerciseResult:
    spec = kata.exercises[name]
    result = ExerciseResult(
        "not_started", 0, kata.max_score(spec), f"{name} was not found", None, kata.name
    )
    if template := answers.template:
        has_blank = template.function is None or template.function.has_blank
        result.message = (
            f"{name} still holds a ???" if has_blank else f"{name} has no answer in it yet"
        )
        result.location = template.start
    if stray := next((each for each in work.strays if each.name in spec.names), None):
        result.flag = str(stray)
        result.diagnosis = result.flag
    elif near := near_miss(kata, name, work, is_found=template is not None):
        result.diagnosis = near
    return result


def may_spoil(helper: Try | None, caller: Try | None) -> bool:
    """Whether a helper that lost points is wrong in a way that could make its caller fail."""
    if helper is None or caller is None or helper.attempt.failed_gate:
        return True
    both_at_extremes = helper.attempt.fails_at_extreme and caller.attempt.fails_at_extreme
    has_no_gate = all(check.points for check in helper.attempt.checklist.checks)
    return helper.attempt.changes_inputs or both_at_extremes or has_no_gate


def _explain_in_full(result: ExerciseResult, tried: Try, waiting_on: list[str]) -> None:
    explain(tried.attempt, result, tried.candidate.unread_parameters, blame=not waiting_on)
    _show_code(result, tried, result.location)
    failed = (f"It fails the instructor's check: {c.title}" for c in result.hidden if not c.passed)
    result.message = str(result.failure or "\n".join(failed))
    if tried.timed_out and tried.program.draws:
        result.flag = "It draws pictures, and ran out of time, since the checks call it many times."
    if tried.ban:
        result.diagnosis = None
    if waiting_on:
        _wait(result, waiting_on)
    elif result.status == "not_started" and tried.accident:
        result.message = tried.accident.text


def _say_which(result: ExerciseResult, answers: Answers) -> ExerciseResult:
    """Where there were several answers, name the one that counted."""
    places = {moments[0].start for moments in answers.definitions if moments[0].seems_an_answer}
    notes = [result.note]
    if len(places) > 1:
        counted = result.code[0].start
        notes.append(f"Of {len(places)} answers, the best counts: the one at {counted}.")
    if answers.capped:
        notes.append(f"Only the {MOST_DEFINITIONS} newest answers were tried.")
    result.note = " ".join(filter(None, notes))
    result.message = "\n".join(filter(None, [result.message, result.note]))
    return result


def _wait(result: ExerciseResult, blockers: list[str]) -> None:
    """What went wrong may be an earlier exercise's doing, so nothing is blamed on this one."""
    result.waiting_on, result.diagnosis, result.flag = blockers, None, ""
    result.message = f"waiting on {', '.join(blockers)}\n{result.message}".rstrip()
    result.status = "failed" if result.status == "not_started" else result.status


def _has_blank(tried: Try) -> bool:
    function = tried.candidate.function
    return function is not None and function.has_blank


def _fails_by_itself(tried: Try) -> bool:
    """Whether it stopped at a blank or a slip of its own, which no helper is to blame for."""
    accident, definition = tried.accident, tried.candidate.definition
    if not accident or not accident.location or accident.kind not in ("syntax", "unfinished"):
        return False
    return tried.candidate.spec.kind is not Kind.METHOD and definition.holds(accident.location)


def _fail_alike(first: Try, second: Try) -> bool:
    """If a solution in the helper's place changed nothing, the first try tells the whole story."""
    ours, theirs = first.accident, second.accident
    if ours and theirs:
        return (ours.kind, ours.error, ours.location) == (
            theirs.kind,
            theirs.error,
            theirs.location,
        )
    return _answered(first) == _answered(second) and (
        behaviour_of(first.attempt) == behaviour_of(second.attempt)
    )


def _answered(tried: Try) -> int:
    """How many cases of the first check that failed got as far as a value."""
    failed = next(filter(None, tried.attempt.findings.values()), None)
    return len(failed.observations) if failed else 0


def _explain_discreetly(result: ExerciseResult, second: Scored, opening: str) -> None:
    """The rule, the call and the likely cause, none of which quotes the second try's namespace."""
    attempt = second.tried.attempt
    result.checks, result.behaviour = second.result.checks, behaviour_of(attempt)
    if failure := rule_and_call(attempt):
        failure.detail = f"{opening} this."
        result.failure, result.message = failure, str(failure)
        result.diagnosis = discreet_cause(attempt)
    else:
        titles = [check.title for check in second.result.hidden if not check.passed]
        result.message = f"{opening} the instructor's check: {', '.join(titles)}"
    if second.tried.accident and second.tried.accident.blocked:
        result.flag = "It uses a file, a process or a package that the grader's sandbox denied."


def _show_code(result: ExerciseResult, tried: Try, reported: Location | None) -> None:
    """Show what was graded, and the line of the accident if that is really one of the student's."""
    main, *rest = tried.own_code
    shown = [main, *(each for each in rest if each.is_definition or not each.imports)]
    shown = shown[:MOST_EXCERPTS]
    result.location = tried.candidate.start if main is tried.candidate.definition else main.start
    statements = tried.candidate.run.timeline.statements if reported else []
    if at_fault := next((each for each in statements if reported and each.holds(reported)), None):
        result.location = reported
        shown += [at_fault] if at_fault not in shown else []
    result.code = [statement.excerpt() for statement in shown]
    if _has_blank(tried) and main.blank_line and result.score:
        place = Location(main.start.file, main.blank_line, main.start.cell)
        result.note = f"A ??? is left at {place}. Python cannot run the file until it is removed."
