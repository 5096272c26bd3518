"""The judge's line to one worker at a time. It trusts nothing that comes back."""

import signal
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from grader.course.limits import MB, Limits
from grader.errors import GraderFault
from grader.records import Location
from grader.runtime.program import Program
from grader.runtime.replies import GARBLED, Accident
from grader.sandbox import wire
from grader.sandbox.launchers import Confined, Unconfined, cannot_confine
from grader.sandbox.libraries import may_preload
from grader.sandbox.watchdog import MOST_FILES, Allowance, Watch, Watchdog

Expected = TypeVar("Expected", bound=wire.Answer)
KILLED = -9
MOST_NOTICES = 1_000_000
"""That may come before an answer."""


class Lost(Exception):
    """The worker has gone, and whatever it held."""

    def __init__(self, accident: Accident) -> None:
        self.accident = accident


class Replaced(Exception):
    """The worker was ended through no fault of its own. The same requests will do for the next."""


class Preloaded(Replaced):
    """The next worker will have a library that this one lacked."""


class Connection:
    def __init__(self, limits: Limits, launcher: Confined | Unconfined) -> None:
        self._limits, self._launcher = limits, launcher
        self._watchdog = Watchdog(limits)
        self.watch: Watch | None = None
        """None while there is no worker."""
        self._allowed: list[str] = []

    def start(self, program: Program) -> None:
        """Start a worker for programs that have this one's files and libraries."""
        worker, self._allowed = self._launcher.start(), program.allowed_imports
        room = self._limits.scratch_mb * MB + sum(len(d) + 8192 for d in program.files.values())
        self.watch = Watch(worker, room, MOST_FILES + 2 * len(program.files))
        try:
            greeting = wire.receive(worker.replies)
        except EOFError:
            if (code := self.stop()) == KILLED:
                raise Replaced from None
            raise GraderFault(f"A worker failed to start (exit code {code}).") from None
        if greeting != wire.READY:
            raise cannot_confine(greeting.decode())
        self._watchdog.watch(self.watch)

    def stop(self) -> int:
        """End the worker, if there is one, and give its exit code."""
        watch, self.watch = self.watch, None
        if watch is None:
            return 0
        self._watchdog.watch(None)
        try:
            return self._launcher.end()
        finally:
            watch.worker.replies.close()
            with suppress(OSError):
                watch.worker.requests.close()

    def close(self) -> None:
        with suppress(GraderFault):
            self.stop()
        self._watchdog.close()
        self._launcher.close()

    def exchange(
        self,
        request: wire.Request,
        expected: type[Expected],
        allowances: list[Allowance],
        on_statement: Callable[[Location], None] | None = None,
    ) -> Expected:
        """Send a request and wait for its answer, which is charged to `allowances`."""
        watch = self.watch
        assert watch is not None
        watch.allowances = allowances
        try:
            self._send(wire.encode(request))
            for _ in range(MOST_NOTICES):
                data = wire.receive(watch.worker.replies, wire.LONGEST_REPLY)
                message = wire.FROM_WORKER.decode(data)
                if isinstance(message, expected):
                    return message
                if isinstance(message, wire.Importing):
                    self._consider_import(message.module)
                elif not isinstance(message, wire.Starting):
                    break
                elif on_statement:
                    on_statement(message.statement)
        except (ValueError, RecursionError, msgspec.DecodeError):
            pass
        except EOFError:
            code = self.stop()
            if code == KILLED and not watch.exceeded:  # A confined worker cannot send signals.
                raise Replaced from None
            raise Lost(watch.exceeded or _crash(code)) from None
        finally:
            watch.allowances = ()
        self.stop()
        raise Lost(GARBLED)

    def _send(self, message: bytes) -> None:
        assert self.watch is not None
        with suppress(OSError):  # A worker that has died is found out by reading.
            wire.send(self.watch.worker.requests, message)

    def _consider_import(self, module: str) -> None:
        """The worker wants a module. Either the zygote loads it, or the worker tries by itself."""
        assert self.watch is not None
        allowances, self.watch.allowances = self.watch.allowances, ()  # This wait is ours.
        if may_preload(module, self._allowed) and self._launcher.preload(module):
            self.stop()
            raise Preloaded
        self.watch.allowances = allowances
        self._send(wire.CARRY_ON)


def _crash(code: int) -> Accident:
    cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return Accident("crashed", f"It ended the process that was running it ({cause}).")
