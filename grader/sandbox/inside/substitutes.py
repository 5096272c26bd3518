"""Takes the place of two things that the standard library would ask of the kernel, and not get.

Both are meant for use between processes. A worker is alone, so what serves its threads will do.
"""

import errno
import os
import selectors
import socket
import threading
from importlib import import_module
from typing import NoReturn


def install() -> None:
    """After this, `multiprocessing`'s ThreadPool and locks work in a worker, and `asyncio` does."""
    vars(import_module("_multiprocessing"))["SemLock"] = Semaphore
    vars(socket)["socketpair"] = _pipe_as_sockets
    vars(selectors)["DefaultSelector"] = selectors.PollSelector  # not epoll


class Semaphore:
    """What `multiprocessing` builds its locks on. The real one is a file in /dev/shm."""

    SEM_VALUE_MAX = 2**31 - 1
    RECURSIVE_MUTEX = 0
    handle, name = 0, None

    def __init__(self, kind: int, value: int, maxvalue: int, *_naming: object) -> None:
        self.kind, self.maxvalue, self._value = kind, maxvalue, value
        self._changed = threading.Condition()
        self._holder, self._times_held = 0, 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if not (self.kind == self.RECURSIVE_MUTEX and self._is_mine()):
                if not self._changed.wait_for(self._get_value, timeout if block else 0):
                    return False
                self._value -= 1
            self._holder, self._times_held = threading.get_ident(), self._times_held + 1
            return True

    def release(self, *_error: object) -> None:
        with self._changed:
            self._times_held -= 1
            if not (self.kind == self.RECURSIVE_MUTEX and self._times_held):
                self._value += 1
                self._changed.notify()

    __enter__, __exit__ = acquire, release

    def _is_mine(self) -> bool:
        return self._times_held > 0 and self._holder == threading.get_ident()

    def _count(self) -> int:
        return self._times_held

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return self._value == 0


class _PipeEnd:
    """As much of a socket as an event loop needs in order to wake itself."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def fileno(self) -> int:
        return self._descriptor

    def setblocking(self, _blocks: bool) -> None:
        """It never blocks."""

    def send(self, data: bytes) -> int:
        return os.write(self._descriptor, data)

    def recv(self, size: int) -> bytes:
        return os.read(self._descriptor, size)

    def close(self) -> None:
        os.close(self._descriptor)

    def __getattr__(self, _name: str) -> NoReturn:
        """Any other use is refused, as a real socket is."""
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


def _pipe_as_sockets(*_kind: object) -> tuple[_PipeEnd, _PipeEnd]:
    reader, writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    return _PipeEnd(reader), _PipeEnd(writer)
