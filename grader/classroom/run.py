"""Reads and grades many submissions at once, and runs only what the journal lacks."""

import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import msgspec
from tqdm import tqdm

from grader.classroom.pool import Outcomes, run_in_pool
from grader.classroom.sharing import share_repeats
from grader.classroom.store import Store, course_files
from grader.course.model import Kata
from grader.errors import GraderFault, UserError
from grader.files import digest, engine_digest
from grader.grading.reading import Reading, read
from grader.grading.settings import Settings
from grader.intake import Download
from grader.records import TIERS, Exercises, Marks, Results, StudentResult
from grader.sandbox.sandboxes import Sandboxes

T = TypeVar("T")
Work = dict[str, list[bytes]]
MARKS = msgspec.msgpack.Decoder(Marks)
SOLUTIONS = "solutions"
STUDENT = "student "  # with an id, a key in the journal
SECONDS_TO_READ = 20


@dataclass
class Arrival:
    """A submission that has been read, and where it came from."""

    reading: Reading
    layout: str
    download: str

    @property
    def id(self) -> str:
        return self.reading.submission.id

    def record(self, katas: list[Kata], outcome: Exercises | str) -> StudentResult:
        student = self.reading.record(katas, outcome)
        student.gradable = student.status != "needs_attention"
        student.layout, student.download = self.layout, self.download
        student.work, student.started = self.reading.digest, sorted(self.reading.started)
        student.attachment = self.reading.submission.attachment
        return student


class Run:
    def __init__(self, settings: Settings, store: Store, jobs: int, scheduler: str | None) -> None:
        self.settings = settings
        self.store = store
        self.jobs = jobs
        self.scheduler = scheduler
        self.course = settings.course
        self.seed = settings.seed_or(store.seed())
        self.graded = 0
        """How many submissions' code was run, rather than found in the journal."""
        self.faults: dict[str, str] = {}
        """For each student whom the grader itself failed on, how."""

    def read(self, download: Download, path: str) -> list[Arrival]:
        """Looks for every kata of the course, since unassigned work may be another assignment."""
        tasks = {submission.id: submission for submission in download.submissions}
        reader = partial(read, course=self.course, katas=self.course.katas)
        outcomes = run_in_pool(partial(_in_time, SECONDS_TO_READ, reader), tasks, self.jobs)
        arrivals = {}
        for id, outcome in _shown(outcomes, len(tasks), "Reading"):
            if isinstance(outcome, BaseException):
                self.faults[id] = _fault("read", outcome)
                outcome = Reading(tasks[id], problem=self.faults[id])
            arrivals[id] = Arrival(outcome, download.layout, path)
        return [arrivals[id] for id in tasks]

    def scheme(self, katas: list[Kata]) -> bytes:
        """A digest of all that the course and the options add to a verdict."""
        conditions = msgspec.json.encode([self.course.limits, self.settings.confined])
        return digest([conditions, *self._course_digests(katas).values()])

    def _course_digests(self, katas: list[Kata]) -> dict[str, bytes]:
        return {kata.name: digest(course_files(self.course, [kata]).values()) for kata in katas}

    def grade(self, arrivals: list[Arrival], katas: list[Kata]) -> Results:
        """The results of these submissions alone."""
        self.store.keep_seed(self.seed)
        scheme = self.scheme(katas)
        work: Work = {SOLUTIONS: []}
        for arrival in arrivals:
            if not arrival.reading.obstacle(katas):
                work[STUDENT + arrival.id] = arrival.reading.work(katas)
        marks = self._marks(katas, self._course_digests(katas), scheme, work)
        students = []
        for arrival in arrivals:
            problem = arrival.reading.obstacle(katas) or self.faults.get(arrival.id)
            students.append(arrival.record(katas, problem or marks[STUDENT + arrival.id].exercises))
            if problem and arrival.id not in self.faults:
                students[-1].texts = arrival.reading.texts(self.course)
        tier = max((mark.tier for mark in marks.values()), key=TIERS.index)
        results = self.settings.record(katas, self.seed, tier, students)
        results.scheme = scheme.hex()
        return results

    def _marks(
        self, katas: list[Kata], files: dict[str, bytes], scheme: bytes, work: Work
    ) -> dict[str, Marks]:
        seed, engine = str(self.seed).encode(), engine_digest()
        of_kata = {name: digest([seed, found]) for name, found in files.items()}
        prints = {key: digest([engine, scheme, seed, *packed]) for key, packed in work.items()}
        if todo := {key: work[key] for key in work if not self.store.get(key, prints[key])}:
            self._record(self._run(katas, of_kata, todo), {key: prints[key] for key in todo})
        marks = {}
        for key in work:
            if kept := self.store.get(key, prints[key]):
                marks[key] = MARKS.decode(kept)
                marks[key].exercises = share_repeats(marks[key].exercises)
        return marks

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
                    self.faults[key.removeprefix(STUDENT)] = _fault("grade", outcome)

    def _run(self, katas: list[Kata], of_kata: dict[str, bytes], todo: Work) -> Outcomes[bytes]:
        if self.scheduler:  # A cluster has its own sandboxes, so these are never used.
            sandboxes = Sandboxes(self.course.limits, confined=False)
        else:
            sandboxes = self.settings.sandboxes()
        with closing(sandboxes):
            # Imported here so that a rerun with nothing to do never loads NumPy or Hypothesis.
            from grader.grading.judge import Scheme, mark_packed

            cases = {kata.name: self.store.cases(kata, of_kata[kata.name]) for kata in katas}
            scheme = Scheme(self.course, katas, self.seed, cases)
            for suite in scheme.suites:
                self.store.keep_cases(suite.kata, of_kata[suite.kata.name], suite.cases)
            if not self.scheduler:
                count = sum(len(kata.exercises) for kata in katas)
                seconds = SECONDS_TO_READ + 3 * count * self.course.limits.seconds
                marker = partial(mark_packed, scheme, sandboxes)
                yield from run_in_pool(partial(_in_time, seconds, marker), todo, self.jobs)
                return
        try:
            from grader.classroom.cluster import Delivery, run_on_cluster
        except ModuleNotFoundError as error:
            raise UserError("--scheduler needs Dask: install the `cluster` extra.") from error
        delivery = Delivery(scheme, self.settings.confined, self.store.folder)
        yield from run_on_cluster(self.scheduler, delivery, todo)


def _in_time(seconds: float, function: Callable[[Any], T], task: Any) -> T:
    """Source that stalls Python's parser, or a value that stalls a plain test inside C code, ends
    this process. The pool carries on with the other students."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    return function(task)


def _fault(verb: str, error: BaseException) -> str:
    cause = error if isinstance(error, GraderFault) else repr(error)
    return f"The grader itself failed to {verb} this submission: {cause}"


def _shown(outcomes: Iterable[T], total: int, doing: str) -> Iterable[T]:
    tqdm.monitor_interval = 0  # Its thread would be running when the pool forks.
    return tqdm(outcomes, doing, total, leave=False, disable=None, unit=" submissions")
