"""Grades a class: read everyone, choose the katas, and run only what the journal lacks."""

import signal
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TypeVar

import msgspec
from tqdm import tqdm

from grader.classroom.history import katas_to_keep
from grader.classroom.pool import Outcomes, spread
from grader.classroom.store import Store, course_files, digest, engine_digest
from grader.course.model import Course, Kata
from grader.errors import GraderFault, UserError
from grader.grading.reading import Reading, read, unpack
from grader.grading.settings import Settings
from grader.intake import Download, Submission
from grader.records import TIERS, Marks, Results
from grader.sandbox.sandboxes import Sandboxes

T = TypeVar("T")
Work = dict[str, list[bytes]]
MARKS = msgspec.msgpack.Decoder(Marks)
SOLUTIONS = "solutions"
SECONDS_TO_READ = 20
SAMPLE = 50  # submissions whose libraries are imported ahead


class Run:
    def __init__(self, settings: Settings, store: Store, jobs: int, scheduler: str | None) -> None:
        self.settings, self.store, self.jobs, self.scheduler = settings, store, jobs, scheduler
        self.course, self.seed = settings.course, store.seed(settings.seed_or)
        self.graded = 0
        """How many submissions' code was run, rather than found in the journal."""
        self.faults: dict[str, str] = {}

    def grade(self, download: Download) -> Results:
        kept = [] if self.settings.named else katas_to_keep(self.store.previous, download)
        katas, notes = self.course.select(kept) if kept else self.settings.katas, list[str]()
        readings = self._read(download.submissions, katas)
        if not (kept or self.settings.named):
            katas, notes = self._count(readings)
        files = {k.name: digest(course_files(self.course, [k]).values()) for k in katas}
        conditions = msgspec.json.encode([self.course.limits, self.settings.confined])
        scheme = digest([conditions, *files.values()])
        work = {key: r.work(katas) for key, r in readings.items() if not r.obstacle(katas)}
        marks = self._marks(katas, files, scheme, {SOLUTIONS: [], **work})
        students = [
            r.record(katas, r.obstacle(katas) or self.faults.get(key) or marks[key].exercises)
            for key, r in readings.items()
        ]
        tier = max((mark.tier for mark in marks.values()), key=TIERS.index)
        results = self.settings.record(katas, self.seed, tier, students)
        results.scheme, results.layout = scheme.hex(), download.layout
        results.notes[:0] = [*notes, *download.notes]
        return results

    def _read(self, submissions: list[Submission], katas: list[Kata]) -> dict[str, Reading]:
        tasks = {f"student {submission.id}": submission for submission in submissions}
        outcomes = spread(partial(_read_in_time, self.course, katas), tasks, self.jobs)
        readings = {}
        for key, outcome in _shown(outcomes, len(tasks), "Reading"):
            if isinstance(outcome, BaseException):
                self.faults[key] = _fault("read", outcome)
                outcome = Reading(tasks[key], problem=self.faults[key])
            readings[key] = outcome
        return {key: readings[key] for key in tasks}

    def _count(self, readings: dict[str, Reading]) -> tuple[list[Kata], list[str]]:
        """The katas that at least half of the class started, and a note that says so."""
        katas = self.course.katas
        starts = Counter(name for reading in readings.values() for name in reading.started)
        counted = [kata for kata in katas if 2 * starts[kata.name] >= len(readings)]
        tally = {k.name: f"{k.name} ({starts[k.name]} of {len(readings)})" for k in katas}
        if not counted:
            if self.faults:
                raise GraderFault(next(iter(self.faults.values())))
            begun = ", ".join(tally[name] for name in tally if starts[name]) or "none"
            raise UserError(
                f"No kata was started by half of the class (started: {begun}). "
                "Name what to grade with --kata."
            )
        note = f"Counted katas: {', '.join(tally.pop(k.name) for k in counted)}."
        return counted, [note + (f" Left out: {', '.join(tally.values())}." if tally else "")]

    def _marks(
        self, katas: list[Kata], files: dict[str, bytes], scheme: bytes, work: Work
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

    def _run(self, katas: list[Kata], of_kata: dict[str, bytes], todo: Work) -> Outcomes[bytes]:
        sample = (a for work in islice(todo.values(), SAMPLE) for a in unpack(work).values())
        here = self.settings.confined and not self.scheduler  # A cluster has its own sandboxes.
        with closing(Sandboxes(self.course.limits, here, (a.program for a in sample))) as sandboxes:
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
            from grader.classroom.cluster import Delivery, spread_over
        except ModuleNotFoundError as error:
            raise UserError("--scheduler needs Dask: install the `cluster` extra.") from error
        delivery = Delivery(scheme, self.settings.confined, self.store.folder)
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
