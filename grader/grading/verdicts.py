"""An exercise's own verdict, before any credit is carried. Students and instructors share it."""

from collections.abc import Callable

from grader.checks.attempt import Attempt
from grader.course.model import Kata
from grader.records import Excerpt, ExerciseResult, Location
from grader.source.answers import Answer

Earlier = Callable[[str], tuple[Attempt | None, ExerciseResult]]


def not_started(kata: Kata, name: str, answer: Answer | None) -> ExerciseResult:
    spec = kata.exercises[name]
    most = kata.most(spec)
    message = f"{spec.name} still holds a ???" if answer else f"{spec.name} was not found"
    location = answer.excerpt.start if answer else None
    return ExerciseResult("not_started", 0, most, message, None, spec.kata, location=location)


def conclude(attempt: Attempt, answer: Answer, earlier: Earlier) -> ExerciseResult:
    result = attempt.score()
    if result.status == "passed":
        return result
    blockers = _blockers(attempt, answer, earlier)
    attempt.explain(result, answer.unused, blame=not blockers)
    _mark(result, answer)
    failed = (f"It fails the instructor's check: {c.title}" for c in result.hidden if not c.passed)
    result.message = str(result.failure or "\n".join(failed))
    if blockers:
        _wait(result, blockers)
    return result


def put_off(result: ExerciseResult, causes: dict[str, ExerciseResult]) -> ExerciseResult:
    """The result of an exercise that is not run in full, since others that it calls fail."""
    result.status = "timeout" if any(r.status == "timeout" for r in causes.values()) else "failed"
    result.message = ""
    _wait(result, _first_causes(causes))
    return result


def _wait(result: ExerciseResult, blockers: list[str]) -> None:
    """What went wrong may be an earlier exercise's doing, so nothing is blamed on this one."""
    result.waiting_on, result.diagnosis = blockers, None
    result.message = f"waiting on {', '.join(blockers)}\n{result.message}".rstrip()
    result.status = "failed" if result.status == "not_started" else result.status


def _blockers(attempt: Attempt, answer: Answer, earlier: Earlier) -> list[str]:
    """The first causes among the exercises that an answer calls."""
    blockers = {}
    for name in answer.calls:
        theirs, result = earlier(name)
        both_extreme = theirs and theirs.fails_at_extreme and attempt.fails_at_extreme
        if not result.score or (theirs and theirs.changes_inputs) or both_extreme:
            blockers[name] = result
    return _first_causes(blockers)


def _first_causes(unsolved: dict[str, ExerciseResult]) -> list[str]:
    """An exercise that is itself waiting gives way to what it waits on."""
    causes = (cause for name, result in unsolved.items() for cause in result.waiting_on or [name])
    return list(dict.fromkeys(causes))


def _mark(result: ExerciseResult, answer: Answer) -> None:
    """Show the function, and the line of the accident if that is really one of the student's."""
    assert answer.program is not None
    result.code = [answer.excerpt]
    reported, result.location = result.location, answer.excerpt.start
    for piece in answer.program.pieces():
        if reported and _holds(piece.start, piece.text, reported):
            result.location = reported
            if piece.start != answer.excerpt.start:
                result.code.append(Excerpt(piece.start, piece.text[:20_000]))
            break


def _holds(start: Location, text: str, place: Location) -> bool:
    same_text = (start.file, start.cell) == (place.file, place.cell)
    return same_text and 0 <= place.line - start.line <= text.count("\n")
