"""The grading function that a pool process or a cluster's worker runs for each submission."""

import threading
from multiprocessing.util import Finalize
from typing import Any

import msgspec

from grader.errors import GraderFault
from grader.grading.judge import Judge, Scheme
from grader.grading.reading import unpack
from grader.grading.store import Marks
from grader.sandbox.session import Sandbox


class Marker:
    """Each thread that calls it gets a judge and a sandbox of its own."""

    def __init__(self, scheme: Scheme, confined: bool) -> None:
        self._scheme, self._confined = scheme, confined
        self._judges: dict[int, Judge] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Marker, (self._scheme, self._confined)

    def __call__(self, work: list[bytes]) -> bytes:
        """The encoded `Marks` for a student's work. No work stands for the solutions' own."""
        try:
            return self._mark(work)
        except GraderFault:
            # The sandbox may have been killed from outside. A bug will show itself again.
            self._judges.pop(threading.get_ident()).sandbox.close()
            return self._mark(work)

    def close(self) -> None:
        while self._judges:
            self._judges.popitem()[1].sandbox.close()

    def _mark(self, work: list[bytes]) -> bytes:
        if not (judge := self._judges.get(threading.get_ident())):
            sandbox = Sandbox(self._scheme.course.limits, confined=self._confined)
            judge = self._judges[threading.get_ident()] = Judge(self._scheme, sandbox)
            Finalize(None, self.close, exitpriority=0)  # A pool process skips `atexit`.
        if not work:
            judge.check_solutions()
        exercises = judge.grade(unpack(work))
        return msgspec.msgpack.encode(Marks(judge.sandbox.tier, exercises))
