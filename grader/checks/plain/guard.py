"""Stops a student's data from steering a test into doing harm in the judge.

`getattr(table, name)(argument)`, `table.agg(name)` and `open(name)` do whatever the student's text
says, and there is no end to such routes. So the guard watches where they lead. Outside its own
folder, a test may do only what it did when it ran against the solution.
"""

import os
import sys
import sysconfig
import threading
import traceback
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from grader.checks.plain.session import Session

# Python's audit events. For one that takes paths, how many of its first arguments they are.
PATH_EVENTS = {
    **dict.fromkeys(["open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rmdir"], 1),
    **dict.fromkeys(["os.chmod", "os.chown", "os.truncate", "sqlite3.connect"], 1),
    **dict.fromkeys(["os.rename", "os.link", "os.symlink"], 2),
}
# For any other, the arguments that say what it is aimed at.
OTHER_EVENTS = {
    **dict.fromkeys(["socket.connect", "socket.bind", "socket.sendto"], slice(1, 2)),
    **dict.fromkeys(["subprocess.Popen", "os.exec", "os.posix_spawn", "os.kill"], slice(2)),
    **dict.fromkeys(["socket.getaddrinfo", "os.system", "ctypes.dlopen", "compile"], slice(1)),
    "pickle.find_class": slice(2),
}
TEMPORARY_EVENTS = ("tempfile.mkstemp", "tempfile.mkdtemp")
EVENTS = {*PATH_EVENTS, *OTHER_EVENTS, *TEMPORARY_EVENTS}
# Libraries compile text for harmless reasons too, as for a named tuple. These run what it says.
EVALUATORS = ("pandas.core.computation", "sympy.parsing", "numexpr", "patsy", "formulaic")
# They load libraries and show source lines, which a failure may need though the solution did not.
HOUSEKEEPERS = ("importlib._bootstrap", "linecache")
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

_this_thread = threading.local()


@contextmanager
def guarding(session: Session) -> Iterator[None]:
    _install_hook()
    outer, _this_thread.session = getattr(_this_thread, "session", None), session
    try:
        yield
    finally:
        _this_thread.session = outer


@cache
def _install_hook() -> None:
    _library_folders()  # Finding them opens files.
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in EVENTS:
        return
    session: Session | None = getattr(_this_thread, "session", None)
    if session is None or session.is_asking:
        return
    if event in TEMPORARY_EVENTS:
        session.files.temporary.add(_absolute(arguments[0]))
    elif event in PATH_EVENTS:
        only_reads = event == "open" and not arguments[2] & WRITING
        for path in arguments[: PATH_EVENTS[event]]:
            if isinstance(path, str | bytes | os.PathLike):
                _check_path(session, "read" if only_reads else event, _absolute(path))
    elif event == "pickle.find_class" and session.files.has_opened_answers_file:
        raise PermissionError("A test may not unpickle a file that the answer wrote.")
    elif event != "compile" or _is_called_by(EVALUATORS):
        _check(session, event, ", ".join(map(repr, arguments[OTHER_EVENTS[event]])))


def _check_path(session: Session, action: str, path: Path) -> None:
    session.files.has_opened_answers_file |= path in session.files.written_by_answer
    own = session.files.own_paths
    if action == "read" and "solutions" not in path.parts:  # A wheel puts those among libraries.
        own += _library_folders()
    if not any(map(path.is_relative_to, own)):
        _check(session, action, str(path))


def _check(session: Session, action: str, target: str) -> None:
    session.observer.accesses.add((action, target))
    allowed = session.observer.precedent.accesses
    if allowed is not None and (action, target) not in allowed and not _is_called_by(HOUSEKEEPERS):
        raise PermissionError(f"The answer leads the test to do what it may not: {action} {target}")


def _is_called_by(modules: tuple[str, ...]) -> bool:
    names = (
        str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(sys._getframe())
    )
    return any(name.startswith(modules) for name in names)


def _absolute(path: Any) -> Path:
    return Path(os.fsdecode(path)).resolve()


@cache
def _library_folders() -> list[Path]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    return [Path(folder).resolve() for folder in [*folders, *zoneinfo.TZPATH]]
