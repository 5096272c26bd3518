"""Proves a kata sound, by grading its stub, its solution, its stored answers and its mutants."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from grader.authoring.catalogue import catalogue_advice, catalogue_problems
from grader.authoring.grading import grade_source
from grader.authoring.memory import Memory
from grader.authoring.mutants import mutants
from grader.authoring.stored import Stored, stored_answers
from grader.authoring.trials import Demand, Trial, Trials
from grader.checks.behaviour import digest
from grader.checks.calls import Action
from grader.checks.claims import Claim
from grader.checks.recorder import KIT_SEED, drift, recorded_cases
from grader.checks.suite import Sheet, Suite
from grader.classroom.pool import spread
from grader.course.definitions import Kind
from grader.course.model import Course, Kata, total
from grader.course.stubs import make_stub
from grader.grading.judge import Scheme
from grader.records import Exercises
from grader.sandbox.sandboxes import Sandboxes

SURVIVORS = (
    "A mutant that passes is a wrong answer with full marks. Add a case that catches it or, if it "
    "cannot change a result, list it under [[equivalent]] in answers/*.toml."
)


@dataclass
class Report:
    summary: str
    """What was tried."""
    problems: list[str]
    """Each makes the kata unsound."""
    advice: list[str]
    mutants: int = 0

    @property
    def verdict(self) -> str:
        """Without a mutant, nothing has shown that the checks catch a wrong answer."""
        if self.problems:
            return "NOT SOUND"
        return "sound" if self.mutants else "no fault found"


def verify(course: Course, kata: Kata, seed: int, jobs: int, *, confined: bool) -> Report:
    if kata.notebook:
        return _verify_notebook(course, kata, confined)
    drawn = {kata.name: recorded_cases(kata)} if seed == KIT_SEED else None
    scheme, stored = Scheme(course, [kata], seed, drawn), stored_answers(kata)
    [suite] = scheme.suites
    trials, memory = Trials(suite), Memory(course, suite, stored, confined)
    stale = [*_stale_files(suite), *catalogue_problems(suite, stored)]
    problems = [*stale, *_unknown_exercises(suite, stored)]
    advice = [*_advice(suite, stored), *catalogue_advice(suite)]
    with closing(Sandboxes(course.limits, confined)) as sandboxes:
        run = partial(_run, scheme, sandboxes, memory, jobs)
        if failed := run([trials.solution()]):  # Nothing else means much until it passes.
            return Report("only the solution was tried", problems + failed, advice)
        made = list(mutants(kata, kata.solution.read_text("utf-8-sig")))
        listed = {entry.mutant for entry in stored.equivalent}
        problems += run([trials.stub(), *trials.stored(stored)])
        survivors = run([trials.mutant(mutant, mutant.label in listed) for mutant in made])
    if not stale:  # Diagnoses were made from those files, and may change with them.
        memory.save()
    problems += survivors
    advice += [SURVIVORS] if survivors else []
    advice += [f'the listed mutant "{m}" is not made' for m in listed - {m.label for m in made}]
    named = sum(bool(wrong.diagnosis or wrong.sentence) for wrong in stored.wrong)
    summary = (
        f"{len(stored.wrong)} wrong answers ({named} diagnosed), {len(stored.right)} right "
        f"answers, {len(made)} mutants ({len(listed)} equivalent)"
    )
    return Report(summary, problems, advice, len(made))


def _verify_notebook(course: Course, kata: Kata, confined: bool) -> Report:
    from grader.authoring.importing.examining import examine  # Notebooks' libraries load slowly.

    found = examine(course, kata, confined=confined)
    return Report(
        f"{found.summary}; no mutant is tried on a notebook", found.problems, found.advice
    )


def _run(
    scheme: Scheme, sandboxes: Sandboxes, memory: Memory, jobs: int, trials: list[Trial]
) -> list[str]:
    """The first problem of each trial. What was proved before is not graded again."""
    unproved: dict[str, dict[str, Demand]] = {}
    for trial in trials:
        known = (d for d in trial.demands if d.exercise in scheme.suites[0].sheets)
        keyed = {memory.key(trial.identity, d.exercise, d.rests_on_checks): d for d in known}
        unproved[trial.label] = {key: d for key, d in keyed.items() if not memory.recalls(key)}
    tasks = {
        trial.label: (trial.source(), {demand.exercise for demand in demands.values()})
        for trial in trials
        if (demands := unproved[trial.label])
    }
    outcomes = dict(spread(partial(_grade, scheme, sandboxes), tasks, jobs))
    problems = []
    for label in tasks:
        if isinstance(outcome := outcomes[label], BaseException):
            problems.append(f"{label}: {outcome}")
            continue
        for key, demand in unproved[label].items():
            if problem := demand.test(outcome[demand.exercise]):
                problems.append(f"{label}: {problem}")
                break
            memory.add(key)
    return problems


def _grade(scheme: Scheme, sandboxes: Sandboxes, task: tuple[str, set[str]]) -> Exercises:
    return grade_source(scheme, sandboxes, *task)


def _stale_files(suite: Suite) -> Iterator[str]:
    kata = suite.kata
    for path in (kata.stub, kata.clean_stub):
        if not path.exists() or path.read_text("utf-8") != make_stub(kata):
            yield f"{path.name} does not match the solution; `grader stubs` writes it again"
    if reason := drift(suite):
        yield f"{kata.recording.name} {reason}"


def _unknown_exercises(suite: Suite, stored: Stored) -> Iterator[str]:
    for wrong in stored.wrong:
        if wrong.exercise not in suite.sheets:
            yield (
                f"the wrong answer {wrong.name!r} is to {wrong.exercise}, which has no checks. "
                f"Mend or delete it, in {suite.kata.solution.parent / 'answers'}"
            )


def _advice(suite: Suite, stored: Stored) -> Iterator[str]:
    """What would make a sound kata better."""
    sheets, answered = suite.sheets, {wrong.exercise for wrong in stored.wrong}
    if not (suite.kata.folder / "README.md").exists():
        yield "there is no lesson, README.md"
    lacks = {
        "no hints": [name for name, sheet in sheets.items() if not sheet.spec.hints],
        "no stored wrong answer": [name for name in sheets if name not in answered],
        "only fixed examples, whose results a student can copy; add a strategy or an "
        "instructor-only check": [name for name in sheets if _can_be_copied(name, suite)],
    }
    for lack, names in lacks.items():
        if names:
            yield f"{', '.join(names)} {'has' if len(names) == 1 else 'have'} {lack}"
    for check in (check for sheet in sheets.values() for check in sheet.checks):
        if not check.of_inputs and any(map(_expects_nan, suite.batch(check).claims)):
            yield f"the solution gives NaN in {check.name}, so a right answer must too"
    order = list(suite.kata.exercises)
    for name, sheet in sheets.items():
        if _expects_one_value(sheet):
            yield f"every case of {name} expects the same value, so a constant passes; vary them"
        if later := [n for n in order[order.index(name) + 1 :] if _surely_uses(sheet, n)]:
            yield (
                f"the checks of {name} use {', '.join(later)}, so a mistake there costs both; "
                f"list {name} later in kata.toml"
            )
        if (
            4 * total(check.points for check in sheet.checks if check.is_extreme)
            > sheet.spec.points
        ):
            yield f"the † checks of {name} are worth more than a quarter of it"


def _expects_nan(claim: Claim) -> bool:
    """Outside a table, NaN is likely 0 / 0 on a case that the author did not mean to draw."""
    is_array = claim.is_from_solution and isinstance(claim.expected, np.ndarray)
    return is_array and bool(np.isnan(claim.expected).any())


def _expects_one_value(sheet: Sheet) -> bool:
    """As when a classifier with one seed gives the same class to every row that is drawn."""
    if any(check.live for check in sheet.checks) or not sheet.witness.is_drawn:
        return False
    claims = [claim for check in sheet.checks for claim in sheet.suite.batch(check).claims]
    if not all(claim.is_direct and not claim.got.worked_out for claim in claims):
        return False
    expected = (claim.expected for claim in claims)
    return len({digest([np.unique(e) if isinstance(e, np.ndarray) else e]) for e in expected}) == 1


def _surely_uses(sheet: Sheet, other: str) -> bool:
    """`uses` also lists what may be used: special methods, and another class's of the same name."""
    spec = sheet.suite.kata.exercises[other]
    is_implied = ".__" in other and not other.endswith(".__init__")
    is_namesake = spec.kind is Kind.METHOD and spec.global_name not in (
        *sheet.uses,
        sheet.spec.global_name,
    )
    return other in sheet.uses and not is_implied and not is_namesake


def _can_be_copied(name: str, suite: Suite) -> bool:
    sheet = suite.sheets[name]
    if any(check.is_drawn or check.hidden or check.live for check in sheet.checks):
        return False
    calls = (call for check in sheet.checks for call in suite.batch(check).calls)
    has_inputs = any(call.action is Action.CALL and (call.args or call.kwargs) for call in calls)
    return has_inputs and sheet.spec.kind is not Kind.VARIABLE
