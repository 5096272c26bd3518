"""The process in which a student's code runs. It answers requests until the judge hangs up."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from grader.records import Location
from grader.runtime import folder
from grader.runtime.interpreter import Interpreter
from grader.runtime.program import Statement
from grader.runtime.remote import callbacks
from grader.runtime.replies import OutOfTime, Reply
from grader.sandbox import wire


class Worker:
    def __init__(self, requests: IO[bytes], replies: IO[bytes], output_limit: int) -> None:
        self._requests, self._replies, self._output_limit = requests, replies, output_limit
        self._scratch, self._threads = Path.cwd(), threading.active_count()
        self._listing: set[tuple[str, int, int]] | None = None
        self._skipped: set[Location] = set()
        self._speaking = threading.RLock()
        """Keeps the pipes from a thread that an answer has left running."""

    def serve(self) -> None:
        callbacks.ask_the_judge.set(self._ask_the_judge)
        wire.send(self._replies, wire.READY)
        with suppress(EOFError):
            while True:
                self._tell(self._answer(self._next_request()))

    def find_spec(self, module: str, *_: object) -> None:
        """As the first of `sys.meta_path`: the judge may want the zygote to import this."""
        with self._speaking:
            wire.send(self._replies, wire.encode(wire.Importing(module)))
            wire.receive(self._requests)

    def _next_request(self) -> wire.Request:
        """Raises EOFError when there are no more."""
        with self._speaking:
            request: wire.Request = wire.REQUESTS.decode(wire.receive(self._requests))
        return request

    def _ask_the_judge(self, question: bytes) -> bytes:
        """Interrupts a request. The judge takes this for the reply, and answers with an `Ask`."""
        with self._speaking:
            self._tell(wire.Answered(Reply(question=question)))
            request = self._next_request()
        if not isinstance(request, wire.Ask):
            raise EOFError
        return request.steps

    def _tell(self, message: wire.Answer | wire.Starting) -> None:
        with self._speaking:
            wire.send(self._replies, wire.encode(message))

    def _answer(self, request: wire.Request) -> wire.Answer:
        match request:
            case wire.Open():
                return self._open(request)
            case wire.Run():
                self._skipped = set(request.skipped)
                return wire.Ran(self._interpreter.run(request.statements))
            case wire.Ask():
                return wire.Answered(self._interpreter.ask(request.steps))
            case wire.TryEdit():
                return wire.Edited(self._interpreter.try_edit(request.edit))

    def _open(self, request: wire.Open) -> wire.Opened:
        program = request.program
        if self._listing is None:
            folder.lay_out(program.files, self._scratch)
            self._listing = folder.listing(self._scratch)
        elif not self._is_tidy():
            return wire.Opened(tidy=False)
        with suppress(OSError, ValueError):
            os.chdir(self._scratch / program.folder)
        self._interpreter = Interpreter(program, self._scratch, self._output_limit, self._announce)
        return wire.Opened(tidy=True)

    def _is_tidy(self) -> bool:
        no_threads = threading.active_count() <= self._threads
        return no_threads and folder.listing(self._scratch) == self._listing

    @contextmanager
    def _announce(self, statement: Statement) -> Iterator[None]:
        if statement.start in self._skipped:
            raise OutOfTime("A statement at the top level did not finish, so it was skipped.")
        self._tell(wire.Starting(statement.start))
        yield
