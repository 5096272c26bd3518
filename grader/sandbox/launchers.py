"""Starts and ends workers, one at a time: confined by a zygote, or as plain processes."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
import psutil

from grader.course.limits import Limits
from grader.errors import GraderFault, UserError
from grader.records import Tier

ENVIRONMENT = {
    "LC_ALL": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PATH": os.defpath,
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# What Python and NumPy need in order to start, and to compute rightly, on some machines.
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")
STOPPED = "The sandbox stopped"


class Worker(NamedTuple):
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path


def cannot_confine(reason: object) -> UserError:
    return UserError(
        f"Student code cannot be confined here ({reason}), so none was run. Use Linux 5.13 or "
        "later, WSL 2 or a Linux container; or, for code that you trust, pass --no-sandbox."
    )


def _python(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """A fresh interpreter that finds the same packages as this one, and inherits nothing else."""
    packages = [entry for entry in sys.path if entry.endswith("-packages")]
    engine = {str(Path(__file__).parents[2])} - set(packages)
    setup = f"import sys; sys.path = {[*engine]!r} + sys.path + {packages!r}"
    code = f"{setup}; from grader.sandbox.{module} import main; main()"
    environment = ENVIRONMENT | {name: os.environ[name] for name in INHERITED if name in os.environ}
    command = [sys.executable, "-P", "-s", "-c", code, *arguments]
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)


class Confined:
    def __init__(self, limits: Limits) -> None:
        if sys.platform != "linux":
            raise cannot_confine(f"this is {sys.platform}, not Linux")
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._home = Path(tempfile.gettempdir(), f"grader-{secrets.token_hex(8)}")
        arguments = msgspec.json.encode(limits).decode(), str(self._home)
        with theirs:
            self._zygote = _python(
                "zygote", *arguments, stdin=theirs, stderr=subprocess.PIPE, cwd="/"
            )
        self._greeting: tuple[Tier, str] | None = None
        self._loaded: set[str] = set()

    def _greeted(self) -> tuple[Tier, str]:
        """Waits for the zygote, which warms up while the judge does other work."""
        if not self._greeting:
            if not (message := self._control.recv(8192)):
                words = self._last_words()
                lacking = "Landlock" in words or "seccomp" in words
                raise cannot_confine(words) if lacking else GraderFault(f"{STOPPED}: {words}")
            self._greeting = msgspec.json.decode(message, type=tuple[Tier, str])
        return self._greeting

    @property
    def tier(self) -> Tier:
        return self._greeted()[0]

    def lacks(self, modules: set[str]) -> bool:
        return bool(modules - self._loaded)

    def start(self, modules: set[str]) -> Worker:
        scratch = Path(self._greeted()[1])
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            pid = self._ask(sorted(modules - self._loaded), [their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)
        self._loaded |= modules
        return Worker(pid, *streams, scratch)

    def end(self) -> int:
        return self._ask([], [])

    def close(self) -> None:
        self._control.shutdown(socket.SHUT_RDWR)  # Forks of this process hold copies.
        self._control.close()
        self._zygote.communicate()
        shutil.rmtree(self._home, ignore_errors=True)

    def _ask(self, modules: list[str], descriptors: list[int]) -> int:
        with suppress(ConnectionError):
            socket.send_fds(self._control, [msgspec.json.encode(modules)], descriptors)
            if message := self._control.recv(64):
                return int(message)
        raise GraderFault(f"{STOPPED}: {self._last_words()}")

    def _last_words(self) -> str:
        assert self._zygote.stderr is not None
        printed = self._zygote.stderr.read().decode(errors="replace").strip()
        return printed.rpartition("\n")[2] or "it was killed"


class Unconfined:
    """Portable, and no protection from malice: only a separate process, which is timed."""

    tier: Tier = "none"

    def __init__(self, limits: Limits) -> None:
        self._arguments = str(limits.output_kb * 1000), str(os.getpid())

    def lacks(self, modules: set[str]) -> bool:
        return False

    def start(self, modules: set[str]) -> Worker:
        self._scratch = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
        folder, pipe = self._scratch.name, subprocess.PIPE
        self._process = _python("worker", *self._arguments, stdin=pipe, stdout=pipe, cwd=folder)
        assert self._process.stdin and self._process.stdout
        return Worker(self._process.pid, self._process.stdin, self._process.stdout, Path(folder))

    def end(self) -> int:
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                child.kill()
        self._process.kill()
        code = self._process.wait()
        self._scratch.cleanup()
        return code

    def close(self) -> None:
        pass
