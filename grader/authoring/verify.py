"""Proves a kata sound, by grading its stub, its solution, its stored answers and its mutants."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from grader.authoring.advice import advice_on
from grader.authoring.catalogue import catalogue_advice, catalogue_problems
from grader.authoring.grading import grade_source
from grader.authoring.memory import Memory
from grader.authoring.mutants import mutants
from grader.authoring.stored import Stored, stored_answers
from grader.authoring.trials import Demand, Trial, Trials
from grader.checks.recorder import KIT_SEED, drift, recorded_cases
from grader.checks.suite import Suite
from grader.classroom.pool import run_in_pool
from grader.course.model import Course, Kata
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
    advice = [*advice_on(suite, stored), *catalogue_advice(suite)]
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
        unproved[trial.label] = {}
        for demand in trial.demands:
            if demand.exercise not in scheme.suites[0].sheets:
                continue
            key = memory.key(trial.identity, demand.exercise, demand.rests_on_checks)
            if not memory.recalls(key):
                unproved[trial.label][key] = demand
    tasks = {
        trial.label: (trial.source(), {demand.exercise for demand in demands.values()})
        for trial in trials
        if (demands := unproved[trial.label])
    }
    outcomes = dict(run_in_pool(partial(_grade, scheme, sandboxes), tasks, jobs))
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
