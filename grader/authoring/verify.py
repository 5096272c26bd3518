"""Proves a kata sound, by grading its stub, its solution, its stored answers and its mutants."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from grader.authoring.advice import advice_on
from grader.authoring.catalogue import catalogue_advice, catalogue_problems
from grader.authoring.memory import Memory
from grader.authoring.mutants import mutants
from grader.authoring.stored import Stored, stored_answers
from grader.authoring.trials import Trial, Trials
from grader.checks.recorder import KIT_SEED, drift, recorded_cases
from grader.checks.suite import Suite
from grader.classroom.pool import run_in_pool
from grader.course.model import Course, Kata
from grader.course.stubs import make_stub
from grader.grading.judge import Judge
from grader.records import Exercises
from grader.reports.text import plural
from grader.sandbox.sandboxes import Sandboxes
from grader.source.work import read_work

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
    judge = Judge(course, [kata], seed, prepare=False)
    [suite] = judge.suites
    if seed == KIT_SEED:
        suite.cases |= recorded_cases(kata)  # Drawing them again would be slow.
    suite.prepare()
    stored = stored_answers(kata)
    stale = [*_stale_files(suite), *catalogue_problems(suite, stored)]
    problems = [*stale, *_unknown_exercises(suite, stored)]
    advice = [*advice_on(suite, stored), *catalogue_advice(suite)]
    made = list(mutants(kata, kata.solution.read_text("utf-8-sig")))
    equivalent = {entry.mutant for entry in stored.equivalent}

    trials, memory = Trials(suite), Memory(suite, stored, confined)
    of_mutants = [trials.mutant(mutant, mutant.label in equivalent) for mutant in made]
    with closing(Sandboxes(course.limits, confined)) as sandboxes:
        run = partial(_run, judge, sandboxes, memory, jobs)
        if failed := run([trials.solution()]):  # Nothing else means much until it passes.
            return Report("only the solution was tried", [*problems, *failed.values()], advice)
        failed = run([trials.stub(), *trials.stored(stored), *of_mutants])
    if not stale:  # Diagnoses were made from those files, and may change with them.
        memory.save()

    if any(trial.label in failed for trial in of_mutants):
        advice.append(SURVIVORS)
    for label in sorted(equivalent - {mutant.label for mutant in made}):
        advice.append(f'the listed mutant "{label}" is not made')
    diagnosed = sum(bool(wrong.diagnosis or wrong.sentence) for wrong in stored.wrong)
    summary = (
        f"{plural(len(stored.wrong), 'wrong answer')} ({diagnosed} diagnosed), "
        f"{plural(len(stored.right), 'right answer')}, "
        f"{plural(len(made), 'mutant')} ({len(equivalent)} equivalent)"
    )
    return Report(summary, [*problems, *failed.values()], advice, len(made))


def _verify_notebook(course: Course, kata: Kata, confined: bool) -> Report:
    from grader.authoring.importing.examining import examine  # Notebooks' libraries load slowly.

    found = examine(course, kata, confined=confined)
    return Report(
        f"{found.summary}; no mutant is tried on a notebook", found.problems, found.advice
    )


def _run(
    judge: Judge, sandboxes: Sandboxes, memory: Memory, jobs: int, trials: list[Trial]
) -> dict[str, str]:
    """Each trial's first problem, by its label. A demand met before is not graded again."""
    unproved = []
    for trial in trials:
        if demands := [demand for demand in trial.demands if not memory.recalls(trial, demand)]:
            unproved.append(replace(trial, demands=demands))
    tasks = {
        trial.label: (trial.source(), {demand.exercise for demand in trial.demands})
        for trial in unproved
    }
    outcomes = dict(run_in_pool(partial(_grade, judge, sandboxes), tasks, jobs))
    problems = {}
    for trial in unproved:
        outcome = outcomes[trial.label]
        if isinstance(outcome, BaseException):
            problems[trial.label] = f"{trial.label}: {outcome}"
            continue
        for demand in trial.demands:
            if problem := demand.test(outcome[demand.exercise]):
                problems[trial.label] = f"{trial.label}: {problem}"
                break
            memory.add(trial, demand)
    return problems


def _grade(judge: Judge, sandboxes: Sandboxes, task: tuple[str, set[str]]) -> Exercises:
    """Grade some exercises of one file, beside the solutions of the katas that this one uses."""
    source, exercises = task
    [kata] = judge.katas
    files = {used.stub.name: used.solution.read_bytes() for used in kata.uses}
    work = read_work(files | {kata.stub.name: source.encode()}, judge.course)
    with sandboxes.lend() as sandbox:
        return judge.scoring(kata, work, sandbox).results(exercises)


def _stale_files(suite: Suite) -> Iterator[str]:
    kata = suite.kata
    for path in (kata.stub, kata.clean_stub):
        if not path.exists() or path.read_text("utf-8") != make_stub(kata):
            yield f"{path.name} does not match the solution; `grader stubs` writes it again"
    if reason := drift(suite):
        yield f"{kata.recording.name} {reason}"


def _unknown_exercises(suite: Suite, stored: Stored) -> Iterator[str]:
    for wrong in stored.wrong:
        if wrong.exercise not in suite.checklists:
            yield (
                f"the wrong answer {wrong.name!r} is to {wrong.exercise}, which has no checks. "
                f"Mend or delete it, in {suite.kata.solution.parent / 'answers'}"
            )
