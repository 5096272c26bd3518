"""Reads and grades many submissions at once, and runs only what the journal lacks."""

import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from tqdm import tqdm

from grader.classroom.pool import Outcomes, run_in_pool
from grader.classroom.sharing import share_repeats
from grader.classroom.store import Store, grading_files
from grader.course.model import Kata
from grader.errors import GraderFault, UserError
from grader.files import digest, engine_digest
from grader.grading.reading import Reading, read
from grader.grading.settings import Settings
from grader.intake import Download
from grader.records import TIERS, Exercises, Results, StudentResult, Verdicts

if TYPE_CHECKING:
    from grader.grading.judge import Judge

T = TypeVar("T")
Tasks = dict[str, bytes | None]
"""Each submission's packed work, by its key in the journal. None stands for the solutions."""
VERDICTS = msgspec.msgpack.Decoder(Verdicts)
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

    def conditions(self, katas: list[Kata]) -> bytes:
        """A digest of all that the course and the options add to a verdict."""
        options = msgspec.json.encode([self.course.limits, self.settings.confined])
        return digest([options, *self._course_digests(katas).values()])

    def _course_digests(self, katas: list[Kata]) -> dict[str, bytes]:
        return {kata.name: digest(grading_files(self.course, [kata]).values()) for kata in katas}

    def grade(self, arrivals: list[Arrival], katas: list[Kata]) -> Results:
        """The results of these submissions alone."""
        self.store.keep_seed(self.seed)
        conditions = self.conditions(katas)
        tasks: Tasks = {SOLUTIONS: None}
        for arrival in arrivals:
            if not arrival.reading.obstacle(katas):
                tasks[STUDENT + arrival.id] = arrival.reading.packed
        verdicts = self._verdicts(katas, conditions, tasks)
        students = [self._student(arrival, katas, verdicts) for arrival in arrivals]
        tier = max((each.tier for each in verdicts.values()), key=TIERS.index)
        results = self.settings.record(katas, self.seed, tier, students)
        results.conditions = conditions.hex()
        return results

    def _student(
        self, arrival: Arrival, katas: list[Kata], verdicts: dict[str, Verdicts]
    ) -> StudentResult:
        problem = arrival.reading.obstacle(katas) or self.faults.get(arrival.id)
        student = arrival.record(katas, problem or verdicts[STUDENT + arrival.id].exercises)
        if problem and arrival.id not in self.faults:
            student.texts = arrival.reading.texts(self.course)
        return student

    def _verdicts(self, katas: list[Kata], conditions: bytes, tasks: Tasks) -> dict[str, Verdicts]:
        """From the journal, once all that it lacks has been graded into it."""
        shared = [engine_digest(), conditions, str(self.seed).encode()]
        digests = {key: digest([*shared, packed or b""]) for key, packed in tasks.items()}
        todo = {key: tasks[key] for key in tasks if not self.store.get(key, digests[key])}
        if todo:
            self._record(self._run(katas, todo), {key: digests[key] for key in todo})
        verdicts = {}
        for key in tasks:
            if kept := self.store.get(key, digests[key]):
                verdicts[key] = VERDICTS.decode(kept)
                verdicts[key].exercises = share_repeats(verdicts[key].exercises)
        return verdicts

    def _record(self, outcomes: Outcomes[bytes], digests: dict[str, bytes]) -> None:
        with closing(outcomes):
            for key, outcome in _shown(outcomes, len(digests), "Grading"):
                if isinstance(outcome, bytes):
                    self.store.put(key, outcome, digests[key])
                    self.graded += key != SOLUTIONS
                elif isinstance(outcome, UserError | OSError):
                    raise outcome
                elif key == SOLUTIONS:
                    raise GraderFault(str(outcome))
                else:
                    self.faults[key.removeprefix(STUDENT)] = _fault("grade", outcome)

    def _run(self, katas: list[Kata], todo: Tasks) -> Outcomes[bytes]:
        if self.scheduler:
            return self._run_on_cluster(self.scheduler, katas, todo)
        return self._run_here(katas, todo)

    def _run_here(self, katas: list[Kata], todo: Tasks) -> Outcomes[bytes]:
        with closing(self.settings.sandboxes()) as sandboxes:  # They warm up meanwhile.
            from grader.grading.judge import grade_packed

            exercises = sum(len(kata.exercises) for kata in katas)
            seconds = SECONDS_TO_READ + 3 * exercises * self.course.limits.seconds
            grade = partial(grade_packed, self._judge(katas), sandboxes)
            yield from run_in_pool(partial(_in_time, seconds, grade), todo, self.jobs)

    def _run_on_cluster(self, address: str, katas: list[Kata], todo: Tasks) -> Outcomes[bytes]:
        try:
            from grader.classroom.cluster import Delivery, run_on_cluster
        except ModuleNotFoundError as error:
            raise UserError("--scheduler needs Dask: install the `cluster` extra.") from error
        delivery = Delivery(self._judge(katas), self.settings.confined, self.store.folder)
        return run_on_cluster(address, delivery, todo)

    def _judge(self, katas: list[Kata]) -> "Judge":
        """Its cases are those in the journal, or else new ones that the journal then keeps."""
        # Imported here so that a rerun with nothing to do never loads NumPy or Hypothesis.
        from grader.grading.judge import Judge

        seed = str(self.seed).encode()
        digests = {name: digest([seed, of]) for name, of in self._course_digests(katas).items()}
        cases = {kata.name: self.store.cases(kata, digests[kata.name]) for kata in katas}
        judge = Judge(self.course, katas, self.seed, cases)
        for suite in judge.suites:
            self.store.keep_cases(suite.kata, digests[suite.kata.name], suite.cases)
        return judge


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
