"""Proves a kata sound, by grading its stub, its solution, its stored answers and its mutants."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import msgspec

from grader.authoring.mutants import mutants
from grader.authoring.stored import Stored, Wrong, stored_answers
from grader.classroom.pool import spread
from grader.course.model import Course, Kata
from grader.course.stubs import make_stub
from grader.grading.judge import Scheme, mark
from grader.records import Exercises
from grader.sandbox.sandboxes import Sandboxes
from grader.source.answers import Sources

Verdict = Callable[[Exercises], str | None]


def verify(
    course: Course, kata: Kata, seed: int, jobs: int, *, confined: bool
) -> tuple[str, list[str]]:
    """What was tried, and each problem found."""
    scheme, stored = Scheme(course, [kata], seed), stored_answers(kata)
    problems = list(_paper_checks(kata, scheme, stored))
    solution = kata.solution.read_text("utf-8-sig")
    equivalent = {entry.mutant for entry in stored.equivalent}
    trials: dict[str, tuple[str, str | None, Verdict]] = {
        "the stub": (make_stub(kata), None, _earns_nothing),
        "the solution": (solution, None, _passes),
    }
    for n, right in enumerate(stored.right, 1):
        trials[f"right answer {n} ({right.name})"] = f"{solution}\n{right.code}", None, _passes
    for n, wrong in enumerate(stored.wrong, 1):
        label = f"wrong answer {n} ({wrong.exercise}: {wrong.name})"
        trials[label] = f"{solution}\n{wrong.code}", None, partial(_is_caught, wrong)
    made = {label: (n, code) for n in kata.exercises for label, code in mutants(solution, n)}
    for label, (name, code) in made.items():
        verdict = partial(_is_killed, name, label in equivalent)
        trials[f'mutant "{label}"'] = f"{solution}\n{code}", name, verdict
    problems += [f'the listed mutant "{m}" is not made' for m in equivalent - made.keys()]

    with closing(Sandboxes(course.limits, confined)) as sandboxes:
        tasks = {label: trial[:2] for label, trial in trials.items()}
        outcomes = dict(spread(partial(_grade, scheme, sandboxes), tasks, jobs))
    for label, (_, _, judge) in trials.items():
        outcome = outcomes[label]
        if problem := str(outcome) if isinstance(outcome, BaseException) else judge(outcome):
            problems.append(f"{label}: {problem}")
    named = sum(bool(wrong.diagnosis) for wrong in stored.wrong)
    summary = (
        f"{len(stored.wrong)} wrong answers ({named} diagnosed), {len(stored.right)} right "
        f"answers, {len(made)} mutants ({len(equivalent)} equivalent)"
    )
    return summary, problems


def _grade(scheme: Scheme, sandboxes: Sandboxes, trial: tuple[str, str | None]) -> Exercises:
    (source, only), [kata] = trial, scheme.katas
    answers = Sources({kata.stub.name: source.encode()}, scheme.course).answers([kata])
    if only:
        answers = {only: msgspec.structs.replace(answers[only], second_try=None)}
    return mark(scheme, sandboxes, answers).exercises


def _paper_checks(kata: Kata, scheme: Scheme, stored: Stored) -> Iterator[str]:
    for path in (kata.stub, kata.clean_stub):
        if not path.exists() or path.read_text("utf-8") != make_stub(kata):
            yield f"{path.name} does not match the solution; `grader stubs` writes it again"
    if not (kata.folder / "README.md").exists():
        yield "there is no lesson, README.md"
    names = list(kata.exercises)
    for index, (name, spec) in enumerate(kata.exercises.items()):
        if not spec.hints:
            yield f"{name} has no hints"
        if not any(wrong.exercise == name for wrong in stored.wrong):
            yield f"{name} has no stored wrong answer"
        program = scheme.solutions[name].program
        bound = {bind for piece in program.pieces() for bind in piece.binds} if program else set()
        if later := bound & set(names[index + 1 :]):
            yield f"the solution to {name} uses {later.pop()}, which a second try would give away"
        extremes = (c.points for c in scheme.suites[0].sheets[name].checks if c.is_extreme)
        if 4 * sum(extremes) > spec.points:
            yield f"the † checks of {name} are worth more than a quarter of it"


def _earns_nothing(results: Exercises) -> str | None:
    begun = [name for name, result in results.items() if result.status != "not_started"]
    return f"{', '.join(begun)} has no marked region" if begun else None


def _passes(results: Exercises) -> str | None:
    for name, result in results.items():
        if result.status != "passed" or result.carried:
            return f"{name} does not pass: {result.message}"
    return None


def _is_caught(wrong: Wrong, results: Exercises) -> str | None:
    if not (result := results.get(wrong.exercise)):
        return "there is no such exercise"
    if result.status == "passed":
        return "it passes"
    others = [n for n, r in results.items() if r.status != "passed" and n != wrong.exercise]
    if others:
        return f"it also costs {others[0]}: {results[others[0]].message}"
    diagnosis = result.diagnosis or ""
    if wrong.diagnosis not in diagnosis or (diagnosis and not wrong.diagnosis):
        return f"the diagnosis should hold {wrong.diagnosis!r}, and is {result.diagnosis!r}"
    return None


def _is_killed(name: str, equivalent: bool, results: Exercises) -> str | None:
    if (results[name].status == "passed") == equivalent:
        return None
    return "it is listed as equivalent, but fails" if equivalent else "it passes"
