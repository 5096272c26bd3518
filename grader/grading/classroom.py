"""Grades a class: read everyone, choose the katas, and run only what the journal lacks."""

import signal
import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TypeVar

import msgspec
from tqdm import tqdm

from grader import __version__
from grader.course.model import Course, Kata, no_solutions
from grader.errors import GraderFault, UserError
from grader.grading.pool import Outcomes, spread
from grader.grading.reading import Reading, read, unpack
from grader.grading.store import Store, course_files, digest, engine_digest
from grader.intake import Download, Submission
from grader.records import TIERS, Marks, Results
from grader.sandbox.sandboxes import Sandboxes

T = TypeVar("T")
MARKS = msgspec.msgpack.Decoder(Marks)
SOLUTIONS = "solutions"
SECONDS_TO_READ = 20
SAMPLE = 50  # submissions whose libraries are imported ahead


@dataclass
class Run:
    course: Course
    store: Store
    named: list[str]
    jobs: int
    seed: int
    confined: bool = True
    scheduler: str | None = None
    graded: int = 0
    """How many submissions' code was run, rather than found in the journal."""
    faults: dict[str, str] = field(default_factory=dict)

    def grade(self, download: Download) -> Results:
        readings = self._read(download.submissions)
        katas, notes = self._count(readings)
        gradable = {f"student {r.submission.id}": r for r in readings if not r.obstacle(katas)}
        work = {SOLUTIONS: [], **{key: r.work(katas) for key, r in gradable.items()}}
        files = {k.name: digest(data for _, data in course_files(self.course, [k])) for k in katas}
        settings = msgspec.json.encode([self.course.limits, self.confined])
        scheme = digest([settings, *files.values()])
        marks = self._marks(katas, files, scheme, work)
        students = []
        for reading in readings:
            key = f"student {reading.submission.id}"
            outcome = reading.obstacle(katas) or self.faults.get(key) or marks[key].exercises
            students.append(reading.record(katas, outcome))
        return Results(
            scheme=scheme.hex(),
            seed=self.seed,
            version=__version__,
            course=self.course.title,
            katas=[kata.name for kata in katas],
            layout=download.layout,
            sandbox=max((mark.tier for mark in marks.values()), key=TIERS.index),
            notes=[*notes, *download.notes, *no_solutions(katas)],
            students=students,
        )

    def _read(self, submissions: Iterable[Submission]) -> list[Reading]:
        tasks = {submission.id: submission for submission in submissions}
        reader = partial(_read_in_time, self.course, self.course.select(self.named))
        readings = {}
        for key, outcome in _shown(spread(reader, tasks, self.jobs), len(tasks), "Reading"):
            if isinstance(outcome, BaseException):
                self.faults[f"student {key}"] = problem = _fault("read", outcome)
                outcome = Reading(tasks[key], problem=problem)
            readings[key] = outcome
        return [readings[key] for key in tasks]

    def _count(self, readings: list[Reading]) -> tuple[list[Kata], list[str]]:
        """The named katas, or else those that at least half of the class started."""
        katas = self.course.select(self.named)
        if self.named:
            return katas, []
        starts = {kata.name: sum(kata.name in r.started for r in readings) for kata in katas}
        counted = [kata for kata in katas if 2 * starts[kata.name] >= len(readings)]
        tally = {name: f"{name} ({count} of {len(readings)})" for name, count in starts.items()}
        if not counted:
            if self.faults:
                raise GraderFault(next(iter(self.faults.values())))
            begun = ", ".join(tally[name] for name in starts if starts[name]) or "none"
            raise UserError(
                f"No kata was started by half of the class (started: {begun}). "
                "Name what to grade with --kata."
            )
        note = f"Counted katas: {', '.join(tally.pop(k.name) for k in counted)}."
        return counted, [note + (f" Left out: {', '.join(tally.values())}." if tally else "")]

    def _marks(
        self,
        katas: list[Kata],
        files: dict[str, bytes],
        scheme: bytes,
        work: dict[str, list[bytes]],
    ) -> dict[str, Marks]:
        seed, engine = str(self.seed).encode(), engine_digest()
        of_kata = {name: digest([seed, found]) for name, found in files.items()}
        prints = {key: digest([engine, scheme, seed, *packed]) for key, packed in work.items()}
        if todo := {key: work[key] for key in work if not self.store.get(key, prints[key])}:
            self._record(self._run(katas, of_kata, todo), {key: prints[key] for key in todo})
        return {k: MARKS.decode(kept) for k in work if (kept := self.store.get(k, prints[k]))}

    def _record(self, outcomes: Outcomes[bytes], prints: dict[str, bytes]) -> None:
        with closing(outcomes):
            for key, outcome in _shown(outcomes, len(prints), "Grading"):
                if isinstance(outcome, bytes):
                    self.store.put(key, outcome, prints[key])
                    self.graded += key != SOLUTIONS
                elif isinstance(outcome, UserError | OSError):
                    raise outcome
                elif key == SOLUTIONS:
                    raise GraderFault(str(outcome))
                else:
                    self.faults[key] = _fault("grade", outcome)

    def _run(
        self, katas: list[Kata], of_kata: dict[str, bytes], todo: Mapping[str, list[bytes]]
    ) -> Outcomes[bytes]:
        sample = (a for work in islice(todo.values(), SAMPLE) for a in unpack(work).values())
        libraries = {name for a in sample if a.program for name in a.program.libraries()}
        confined = self.confined and not self.scheduler  # A cluster's workers have their own.
        with closing(Sandboxes(self.course.limits, confined, libraries)) as sandboxes:
            # Imported here so that a rerun with nothing to do never loads NumPy or Hypothesis.
            from grader.grading.judge import Scheme, mark_packed

            cases = {kata.name: self.store.cases(kata, of_kata[kata.name]) for kata in katas}
            scheme = Scheme(self.course, katas, self.seed, cases)
            for suite in scheme.suites:
                self.store.keep_cases(suite.kata, of_kata[suite.kata.name], suite.cases)
            if not self.scheduler:
                yield from spread(partial(mark_packed, scheme, sandboxes), todo, self.jobs)
                return
        try:
            from grader.grading.cluster import Delivery, spread_over
        except ModuleNotFoundError as error:
            raise UserError("--scheduler needs Dask: install the `cluster` extra.") from error
        delivery = Delivery(scheme, self.confined, self.store.folder)
        yield from spread_over(self.scheduler, delivery, todo)


def _read_in_time(course: Course, katas: list[Kata], submission: Submission) -> Reading:
    """Source that stalls Python's parser ends this process, and the pool carries on."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, SECONDS_TO_READ)
    return read(submission, course, katas)


def _fault(verb: str, error: BaseException) -> str:
    cause = error if isinstance(error, GraderFault) else repr(error)
    return f"The grader itself failed to {verb} this submission: {cause}"


def _shown(outcomes: Iterable[T], total: int, doing: str) -> Iterable[T]:
    tqdm.monitor_interval = 0  # Its thread would be running when the pool forks.
    return tqdm(outcomes, doing, total, leave=False, disable=None, unit=" submissions")
