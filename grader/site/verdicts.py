"""An exercise's result in the words of the site's "Checks" panel."""

from typing import Literal

from msgspec import Struct

from grader.course.model import Kata
from grader.records import CheckResult, ExerciseResult, Points, Suspect
from grader.reports.text import is_mistake, printable, rule

State = Literal["passed", "mistake", "waiting", "todo"]
LACKS = "The browser lacks some packages, such as SciPy and Matplotlib, and has no network."


class Verdict(Struct, tag=True, kw_only=True):
    name: str
    state: State
    summary: str
    """What follows the name in the heading."""
    score: Points
    most: Points
    line: int | None
    hints: list[str]
    checks: list[CheckResult]
    note: str = ""
    diagnosis: str = ""
    rows: list[tuple[str, str]] = []
    suspects: list[Suspect] = []


def verdict_on(kata: Kata, name: str, result: ExerciseResult) -> Verdict:
    place = result.location
    verdict = Verdict(
        name=name,
        state="passed",
        summary="passes every check",
        score=result.score,
        most=result.max_score,
        line=place.line if place and place.file == kata.stub.name else None,
        hints=kata.exercises[name].hints_for(result),
        checks=result.checks,
    )
    if is_mistake(result):
        verdict.state, verdict.summary = "mistake", f"fails: {rule(result)}"
        verdict.diagnosis = result.diagnosis or ""
        verdict.suspects = [each for each in result.suspects if each.file == kata.stub.name]
        if result.failure:
            verdict.rows = result.failure.rows()
        else:
            verdict.note = result.message.partition("\n")[2]
        if verdict.suspects:
            lines = ", ".join(dict.fromkeys(str(each.line) for each in verdict.suspects))
            verdict.note = f"A small change where line {lines} is underlined makes it pass."
        elif result.flag:
            verdict.note = f"{LACKS} If the course allows this, it can pass when you hand it in."
    elif result.waiting_on:
        earlier = ", ".join(f"`{other}`" for other in result.waiting_on)
        verdict.state, verdict.summary = "waiting", f"is waiting on {earlier}"
        verdict.note = f"It uses {earlier}, so get that right first."
    elif result.status == "unmarked":
        verdict.state, verdict.summary = "waiting", "is marked by your instructor"
    elif result.status == "not_started":
        verdict.state, verdict.summary, verdict.note = "todo", "is still to do", result.message
    if printed := printable(result.output).rstrip():
        verdict.rows = [*verdict.rows, ("printed", printed)]
    return verdict


def cannot_check(kata: Kata, name: str, libraries: list[str]) -> Verdict:
    return Verdict(
        name=name,
        state="waiting",
        summary="cannot be checked here",
        note=f"The browser lacks {' and '.join(libraries)}. The course allows it, so this can "
        "still pass when you hand it in. To be checked here, it must do without.",
        score=0,
        most=kata.max_score(kata.exercises[name]),
        line=None,
        hints=kata.exercises[name].hints,
        checks=[],
    )
