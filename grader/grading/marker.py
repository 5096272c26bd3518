"""The grading function that a pool process or a cluster's worker runs for each submission."""

import shutil
import tempfile
from contextlib import suppress
from multiprocessing.util import Finalize

import msgspec

from grader.errors import GraderFault
from grader.grading.judge import Judge, Scheme
from grader.grading.reading import unpack
from grader.grading.store import Marks
from grader.sandbox.session import Sandbox


class Marker:
    """Keeps sandboxes warm between calls. Calls from several threads never share one."""

    def __init__(self, scheme: Scheme, confined: bool) -> None:
        self._scheme, self._confined = scheme, confined
        self._idle: list[Sandbox] = []
        self._closed = False

    def __call__(self, work: list[bytes]) -> bytes:
        """The encoded `Marks` for a student's work. No work stands for the solutions' own."""
        # The sandbox may have been killed from outside. A bug will show itself again.
        with suppress(GraderFault):
            return self._mark(work)
        return self._mark(work)

    def close(self) -> None:
        """A sandbox that is in use is closed when its call ends."""
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _mark(self, work: list[bytes]) -> bytes:
        self._require_room()
        sandbox = self._sandbox()
        try:
            judge = Judge(self._scheme, sandbox)
            if not work:
                judge.check_solutions()
            marks = Marks(sandbox.tier, judge.grade(unpack(work)))
            self._require_room()
        except BaseException:
            sandbox.close()
            raise
        self._idle.append(sandbox)
        if self._closed:
            self.close()
        return msgspec.msgpack.encode(marks)

    def _sandbox(self) -> Sandbox:
        with suppress(IndexError):
            return self._idle.pop()
        Finalize(self, self.close, exitpriority=0)  # A pool process skips `atexit`.
        return Sandbox(self._scheme.course.limits, confined=self._confined)

    def _require_room(self) -> None:
        """On a full disk, a right answer that uses a file would fail."""
        folder, needed = tempfile.gettempdir(), self._scheme.course.limits.scratch_mb
        if shutil.disk_usage(folder).free < needed * 2**20:
            raise OSError(f"{folder} has under {needed} MB free. Make room, or set TMPDIR.")
