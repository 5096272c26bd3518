"""The judge's end of the sandbox: calls go in, and plain data or an accident comes out."""

import signal
from collections.abc import Callable
from contextlib import suppress

import msgspec

from grader.course.limits import Limits
from grader.errors import GraderFault
from grader.runtime.calls import GARBLED, Accident, Reply
from grader.runtime.program import Piece, Program
from grader.sandbox import wire
from grader.sandbox.launchers import Confined, Unconfined, Worker, cannot_confine
from grader.sandbox.watchdog import Allowance, Watchdog

REPLIES = msgspec.msgpack.Decoder(Reply)
KILLED = -9
RETRIES = 2


class Sandbox:
    """Holds one worker at a time. `restart` is the wall between two students.

    A worker that has been given solutions runs nothing more that is not given them too.
    """

    def __init__(self, limits: Limits, launcher: Confined | Unconfined) -> None:
        self._limits, self._launcher, self.tier = limits, launcher, launcher.tier
        self._watchdog = Watchdog(limits)
        self._worker: Worker | None = None
        self._program: Program | None = None
        self._solutions: set[Piece] = set()
        self._untidy = False

    def answerer(self, program: Program) -> Callable[[bytes], Reply]:
        return lambda calls: self._call(program, calls)

    def restart(self) -> int:
        """End the worker, if there is one, and give its exit code. The next call gets a new one."""
        worker, self._worker, self._program = self._worker, None, None
        if worker is None:
            return 0
        self._watchdog.watch(None)
        try:
            return self._launcher.end()
        finally:
            worker.replies.close()
            with suppress(OSError):
                worker.requests.close()

    def close(self) -> None:
        with suppress(GraderFault):
            self.restart()
        self._watchdog.close()
        self._launcher.close()

    def _call(self, program: Program, calls: bytes, retries: int = RETRIES) -> Reply:
        try:
            reply = self._exchange(b"" if program is self._program else self._begin(program), calls)
        except (ValueError, RecursionError, msgspec.DecodeError):
            reply = Reply(accident=GARBLED)
        except EOFError:
            began = self._program is not None
            exceeded = self._allowance.exceeded if began else None
            code = self.restart()
            if code == KILLED and not exceeded and retries:
                # A confined worker cannot send signals, so this came from outside.
                return self._call(program, calls, retries - 1)
            if not began:
                raise GraderFault(f"A worker failed to start (exit code {code}).") from None
            return Reply(accident=exceeded or _crash(code))
        self._untidy = reply.untidy or program.meddles
        if reply.accident:
            self.restart()  # Whatever state the accident left behind goes with the worker.
        return self._trimmed(reply)

    def _begin(self, program: Program) -> bytes:
        modules, solutions = program.libraries(), program.solutions()
        if self._untidy or self._solutions - solutions or self._launcher.lacks(modules):
            self.restart()
        self._solutions = solutions
        if self._worker is None:
            self._worker = self._launcher.start(modules)
            if (greeting := wire.receive(self._worker.replies)) != wire.READY:
                raise cannot_confine(greeting.decode())
        self._program, self._allowance = program, Allowance(self._worker)
        self._watchdog.watch(self._allowance)
        return msgspec.msgpack.encode(program)

    def _exchange(self, program: bytes, calls: bytes) -> Reply:
        allowance = self._allowance
        allowance.awaited = True
        with suppress(OSError):  # A worker that has died is found out by reading.
            wire.send(allowance.worker.requests, program, calls)
        message = wire.receive(allowance.worker.replies, wire.LONGEST_REPLY)
        allowance.awaited = False
        return REPLIES.decode(message)

    def _trimmed(self, reply: Reply) -> Reply:
        """The worker keeps to these bounds itself, unless it has been taken over."""
        reply.output = reply.output[: self._limits.output_bytes]
        if reply.accident:
            reply.accident.text = reply.accident.text[:1000]
        return reply


def _crash(code: int) -> Accident:
    cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return Accident("crashed", f"It ended the process that was running it ({cause}).")
