"""Keeps sandboxes warm between submissions. Threads never share one, and nor do forks."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.util import Finalize
from typing import TYPE_CHECKING

from grader.course.limits import MB, Limits
from grader.errors import UserError
from grader.runtime.program import Program
from grader.sandbox.launchers import Confined, Nursery, Unconfined

if TYPE_CHECKING:
    from grader.sandbox.containers.client import ContainedSandbox
    from grader.sandbox.containers.image import Image
    from grader.sandbox.session import Sandbox

    AnySandbox = Sandbox | ContainedSandbox


class Sandboxes:
    def __init__(self, limits: Limits, confined: bool, image: "Image | None" = None) -> None:
        """Make this early: it warms up while the caller goes on.

        With an `image`, each sandbox is in a container of its own.
        """
        self._limits, self._image = limits, image
        self._nursery = Nursery() if confined and not image else None
        self._idle: list[AnySandbox] = []
        self._lent: list[AnySandbox] = []  # One may be lent again just before it is struck off.
        self._closed = False

    @contextmanager
    def lend(self) -> Iterator["AnySandbox"]:
        self._require_room()
        self._lent.append(sandbox := self._take())
        try:
            yield sandbox
            sandbox.next_student()
            self._require_room()
            self._idle.append(sandbox)
        except BaseException:
            sandbox.close()
            raise
        finally:
            self._lent.remove(sandbox)
            if self._closed:
                self.close()

    def close(self) -> None:
        """A sandbox that is in use is closed when it comes back."""
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()
        if self._nursery and not self._lent:
            self._nursery.close()

    def _take(self) -> "AnySandbox":
        from grader.sandbox.session import Sandbox  # NumPy loads after the nursery has started.

        with suppress(IndexError):
            return self._idle.pop()
        Finalize(self, self.close, exitpriority=0)  # A pool process skips `atexit`.
        limits, nursery = self._limits, self._nursery
        if self._image:
            from grader.sandbox.containers.client import ContainedSandbox

            return ContainedSandbox(limits, self._image)
        return Sandbox(limits, Confined(limits, nursery) if nursery else Unconfined(limits))

    def _require_room(self) -> None:
        """On a full disk, a right answer that uses a file would fail."""
        folder, needed = tempfile.gettempdir(), self._limits.scratch_mb
        if shutil.disk_usage(folder).free < needed * MB:
            raise OSError(f"{folder} has under {needed} MB free. Make room, or set TMPDIR.")


def can_confine() -> bool:
    """Whether this system has a sandbox of its own."""
    try:
        with closing(Sandboxes(Limits(), True)) as sandboxes, sandboxes.lend() as sandbox:
            sandbox.open(Program(file="nothing.py", statements=[])).run([])
    except UserError:
        return False
    return True
