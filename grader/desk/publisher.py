"""Keeps the pages, `grades.csv` and the gradebook up with the marks, without holding up the marker.

A mark is safe as soon as it is in the log. Writing the views takes seconds for a large class, so
it is done in a pause, for all the marks made since.
"""

import threading
import time
from collections.abc import Callable

from grader.errors import UserError

PAUSE_SECONDS = 1.0
REST = 4
"""After writing, it rests for this many times as long as that took."""


class Publisher:
    def __init__(self, write: Callable[[], None]) -> None:
        self._write = write
        self._asked = self._done = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_up, daemon=True)
        self.problem = ""
        """Why the last attempt failed, if it did. It will be tried again."""

    @property
    def is_behind(self) -> bool:
        return self._done != self._asked

    def start(self) -> None:
        self._thread.start()

    def ask(self) -> None:
        self._asked += 1

    def close(self) -> None:
        """Writes what is still owed."""
        self._closing.set()
        self._thread.join()
        if self.is_behind:
            self._publish()

    def _keep_up(self) -> None:
        pause = PAUSE_SECONDS
        while not self._closing.wait(pause):
            start = time.monotonic()
            if self.is_behind:
                self._publish()
            pause = PAUSE_SECONDS + REST * (time.monotonic() - start)

    def _publish(self) -> None:
        asked = self._asked
        try:
            self._write()
        except (UserError, OSError) as error:
            self.problem = str(error)
        else:
            self._done, self.problem = asked, ""
