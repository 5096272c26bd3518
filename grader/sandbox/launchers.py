"""Starts and ends workers, one at a time: confined by a zygote, or as plain processes."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from ctypes.util import find_library
from multiprocessing.util import Finalize
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
import psutil

from grader.course.limits import Limits
from grader.errors import GraderFault, UserError
from grader.records import Tier
from grader.sandbox import HASH_SEED

ENVIRONMENT = {
    "CI": "true",  # Hypothesis, if an answer uses it, is then repeatable and keeps no files.
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's `n_jobs` then starts no process.
    "LC_ALL": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PATH": os.defpath,
    "PYTHONHASHSEED": HASH_SEED,
    "PYTHONUTF8": "1",
    "USER": "student",  # `getpass.getuser()` would look for a list of users.
}
# What Python and NumPy need in order to start, and to compute rightly, on some machines.
INHERITED: tuple[str, ...] = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
if sys.platform == "win32":  # There, nothing else tells Matplotlib where fonts and its cache are.
    INHERITED += ("LOCALAPPDATA", "SYSTEMROOT", "TEMP", "USERPROFILE", "WINDIR")
END_OF_SESSION = b"end"
CAN_STAY = b"as good as new"
"""What an unconfined process answers to `END_OF_SESSION`, if it can serve again."""
SECONDS_TO_CLEAR_UP = 2


class Worker(NamedTuple):
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path


def cannot_confine(reason: object, advice: str = "") -> UserError:
    if not advice and sys.platform == "linux" and not find_library("seccomp"):
        advice = "Install libseccomp, as with `apt-get install libseccomp2`"
    advice = advice or (
        "Use Linux 5.13 or later, or WSL 2; or set GRADER_CONTAINER to docker or podman, to "
        "confine it in a container"
    )
    return UserError(
        f"Student code cannot be confined here ({reason}), so none was run. {advice}. "
        "For code that you trust, pass --no-sandbox."
    )


def _stopped(reason: str) -> GraderFault:
    return GraderFault(f"The sandbox stopped: {reason}")


def _python(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """A fresh interpreter that finds the same packages as this one, and inherits nothing else."""
    packages = [entry for entry in sys.path if entry.endswith("-packages")]
    engine = {str(Path(__file__).parents[2])} - set(packages)
    setup = f"import sys; sys.path = {[*engine]!r} + sys.path + {packages!r}"
    code = f"{setup}; from grader.sandbox.inside.{module} import main; main()"
    environment = ENVIRONMENT | {name: os.environ[name] for name in INHERITED if name in os.environ}
    command = [sys.executable, "-P", "-s", "-c", code, *arguments]
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)


class Nursery:
    """The judge's end of the process that zygotes are forked from. Forks of the judge share it."""

    def __init__(self) -> None:
        """It imports NumPy while the judge does other work."""
        if sys.platform != "linux":
            raise cannot_confine(f"this is {sys.platform}, not Linux")
        self._endings: list[Finalize] = []
        self._start()

    def zygote(self, limits: Limits) -> socket.socket:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            request = [msgspec.json.encode(limits)], [theirs.fileno()]
            try:
                socket.send_fds(self._control, *request)
            except OSError:  # It was killed from outside.
                self._start()
                socket.send_fds(self._control, *request)
        return ours

    def close(self) -> None:
        """Waits for the zygotes, so their sandboxes must be closed first."""
        for end in self._endings:
            end()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        home = Path(tempfile.gettempdir(), f"grader-{secrets.token_hex(8)}")
        with theirs:
            process = _python("nursery", str(home), stdin=theirs, cwd="/")
        # Runs once, and only in the process that made it.
        self._endings.append(Finalize(None, _end, (self._control, process, home), exitpriority=-1))


def _end(control: socket.socket, nursery: "subprocess.Popen[bytes]", home: Path) -> None:
    with control:
        control.shutdown(socket.SHUT_RDWR)  # Forks of this process hold copies.
    nursery.wait()
    shutil.rmtree(home, ignore_errors=True)


class Confined:
    def __init__(self, limits: Limits, nursery: Nursery) -> None:
        self._control = nursery.zygote(limits)
        self._preloaded: set[str] = set()
        self._wanted: list[str] = []
        tier, self._scratch = self._hear(tuple[Tier, str], cannot_confine)
        self.tier: Tier = tier

    def preload(self, module: str) -> bool:
        """Have later workers start with a module imported. False if that was asked before."""
        if module in self._preloaded:
            return False
        self._preloaded.add(module)
        self._wanted.append(module)
        return True

    def start(self) -> Worker:
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            pid = self._ask(self._wanted, [their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)
        self._wanted = []
        return Worker(pid, *streams, Path(self._scratch))

    def end(self) -> int:
        return self._ask([], [])

    def close(self) -> None:
        self._control.close()

    def _ask(self, modules: list[str], descriptors: list[int]) -> int:
        with suppress(OSError):  # A zygote that has died is found out by reading.
            socket.send_fds(self._control, [msgspec.json.encode(modules)], descriptors)
        return int(self._hear(int, _stopped))

    def _hear(self, kind: Any, error: Callable[[str], Exception]) -> Any:
        """The zygote's answer. Text is its last words, and the cause of `error`."""
        try:
            answer = msgspec.json.decode(self._control.recv(8192), type=kind | str)
        except (OSError, msgspec.DecodeError):
            answer, error = "it was killed", _stopped
        if isinstance(answer, str):
            self.close()
            raise error(answer)
        return answer


class Unconfined:
    """Portable, and no protection from malice: only a separate process, which is timed.

    A process that says it is as good as new serves as the next worker too.
    """

    tier: Tier = "none"

    def __init__(self, limits: Limits) -> None:
        self._arguments = str(limits.output_bytes), str(os.getpid())
        self._process: subprocess.Popen[bytes] | None = None
        # Named before it is made, so that `close` removes it wherever a signal ends this process.
        self._scratch = Path(tempfile.gettempdir(), f"grader-{secrets.token_hex(8)}")

    def preload(self, module: str) -> bool:
        return False

    def start(self) -> Worker:
        if self._process is None or self._process.poll() is not None:
            self.close()
            pipe, folder = subprocess.PIPE, tempfile.gettempdir()
            self._process = _python(
                "unconfined", *self._arguments, stdin=pipe, stdout=pipe, cwd=folder, bufsize=0
            )
        assert self._process.stdin and self._process.stdout
        # Copies, since whoever is given a worker's streams closes them.
        self._requests = os.fdopen(os.dup(self._process.stdin.fileno()), "wb")
        self._replies = os.fdopen(os.dup(self._process.stdout.fileno()), "rb")
        self._scratch = self._scratch.with_name(f"grader-{secrets.token_hex(8)}")
        self._scratch.mkdir(mode=0o700)
        # On Windows, a venv's python.exe only launches the process that does the work.
        pid = int(self._ask(os.fsencode(self._scratch)) or self._process.pid)
        return Worker(pid, self._requests, self._replies, self._scratch)

    def end(self) -> int:
        assert self._process
        process = self._process
        # One that is still at work would not answer.
        deadline = threading.Timer(SECONDS_TO_CLEAR_UP, _kill_family, [process])
        deadline.daemon = True
        deadline.start()
        try:
            can_stay = self._ask(END_OF_SESSION) == CAN_STAY
        finally:
            deadline.cancel()
        if not can_stay:
            self.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return process.returncode or 0

    def close(self) -> None:
        if self._process:
            _kill_family(self._process)
            with self._process:  # Closes its pipes, and waits.
                self._process = None
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _ask(self, message: bytes) -> bytes:
        """Nothing, if the process has ended."""
        from grader.sandbox import (  # It loads NumPy, which start-up must not wait for.
            wire,
        )

        with suppress(OSError, EOFError, ValueError):
            wire.send(self._requests, message)
            return wire.receive(self._replies, longest=100)
        return b""


def _kill_family(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
