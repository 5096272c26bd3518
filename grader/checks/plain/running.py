"""Runs one test against one session: on a budget, with its output kept, and to a verdict."""

import contextlib
import io
import linecache
import os
import random
import re
import signal
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from grader.checks.plain.places import Places
from grader.checks.plain.session import Session, Stopped, cpu_time
from grader.checks.plain.shipping import TestBuiltins
from grader.course.limits import MB, Limits
from grader.records import Failure
from grader.runtime.remote import ambient
from grader.runtime.remote.agent import Printed
from grader.runtime.replies import Accident

LONGEST_NOTE = 1500
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
# Keeping files and generators alike takes time, so it is done for tests that may have a use for it.
MAY_USE_FILES = re.compile(r"open|[pP]ath|\bos\b|file|read_|load|save|to_csv|glob\b|dir\b|imread")
MAY_USE_RANDOM = re.compile(r"rand|seed|sample|shuffle|choice|rvs")
ONE_AT_A_TIME = threading.RLock()  # The streams and the working folder belong to the process.


@dataclass
class Conditions:
    """What a test runs under."""

    rule: str
    limits: Limits
    seed: int
    plain_due: frozenset[str] = frozenset()
    uses_random: bool = False
    folder: Path | None = None


@dataclass
class Outcome:
    failure: Failure | None
    accident: Accident | None
    output: str
    plain_places: frozenset[str]
    value: Any = None
    error: BaseException | None = None


def run_test(session: Session, test: Callable[[], Any], conditions: Conditions) -> Outcome:
    """Only a test that returns has passed. One that is skipped, or exits, has not."""
    session.places, session.accident = Places(conditions.plain_due), None
    printed, value, error = Printed(), None, None
    with ONE_AT_A_TIME, _surroundings(session, conditions, printed):
        try:
            with _budget(session, conditions.limits):
                value = test()
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            error = raised
        failure, accident = None, session.accident
        if error is not None or accident:
            accident = accident or session.explain(error)
            failure = _failure(conditions.rule, error, accident)
    if session.fault:
        raise session.fault
    if conditions.folder:
        session.places.note_unwritten(session.instructors_files)
    output = printed.take()[: conditions.limits.output_bytes]
    return Outcome(failure, accident, output, session.places.plain, value, error)


def _failure(rule: str, error: BaseException | None, accident: Accident | None) -> Failure:
    notes = getattr(error, "__notes__", [])
    call = "\n".join([_statement(error), *map(str, notes)]).strip()[:LONGEST_NOTE]
    if accident and accident.kind == "raised":
        return Failure(rule, call, got=f"raised {accident.text}")
    if accident:
        return Failure(rule, call, detail=accident.text)
    try:
        text = str(error).strip()
    except (Exception, Stopped):
        text = ""
    if not isinstance(error, AssertionError):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    text = ADDRESS.sub("", text)
    return Failure(rule, call, detail=text[:LONGEST_NOTE].encode(errors="replace").decode())


def _statement(error: BaseException | None) -> str:
    """The line of the test at which it failed."""
    frames = traceback.walk_tb(error.__traceback__ if error else None)
    own = [(frame, line) for frame, line in frames if isinstance(frame.f_builtins, TestBuiltins)]
    if not own:
        return ""
    in_test = [
        place for place in own if place[0].f_code.co_filename == own[0][0].f_code.co_filename
    ]
    frame, line = in_test[-1]
    return linecache.getline(frame.f_code.co_filename, line).strip()


@contextlib.contextmanager
def _surroundings(session: Session, conditions: Conditions, printed: Printed) -> Iterator[None]:
    outer, streams = Session.current, (sys.stdin, sys.stdout, sys.stderr)
    with contextlib.ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate())
        stack.enter_context(np.printoptions())
        session.random = None
        if conditions.uses_random:
            random.seed(conditions.seed)
            np.random.seed(conditions.seed % 2**32)
            session.random = ambient.random_state()
        if conditions.folder:
            stack.enter_context(contextlib.chdir(conditions.folder))
            _refuse_pickles_from_the_worker()
        Session.current, (sys.stdin, sys.stdout, sys.stderr) = (
            session,
            (io.StringIO(), printed, printed),
        )
        try:
            yield
        finally:
            Session.current, (sys.stdin, sys.stdout, sys.stderr) = outer, streams


@contextlib.contextmanager
def _budget(session: Session, limits: Limits) -> Iterator[None]:
    """The test's own calls and loops look at the clock. A signal also stops it inside a library."""

    def interrupt(*_: Any) -> None:
        if not session.is_asking:
            session.tick()

    session.seconds, session.deadline = limits.seconds, cpu_time() + limits.seconds
    session.earliest_end = time.monotonic() + limits.seconds
    with contextlib.ExitStack() as stack:
        stack.callback(setattr, session, "deadline", float("inf"))
        if (
            sys.platform in ("linux", "darwin")
            and threading.current_thread() is threading.main_thread()
        ):
            before = signal.signal(signal.SIGVTALRM, interrupt)
            stack.callback(signal.signal, signal.SIGVTALRM, before)
            timer = signal.setitimer(signal.ITIMER_VIRTUAL, limits.seconds, 0.1)
            stack.callback(signal.setitimer, signal.ITIMER_VIRTUAL, *timer)
        if sys.platform == "linux":
            stack.enter_context(_memory_limit(4 * limits.memory_mb * MB))
        yield


@contextlib.contextmanager
def _memory_limit(more: int) -> Iterator[None]:
    """`[0] * answer` must fail the test, and not end the grader."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    pages = int(Path("/proc/self/statm").read_text().split()[5])
    limit = pages * resource.getpagesize() + more
    if soft == resource.RLIM_INFINITY or limit < soft:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


@contextlib.contextmanager
def working_folder(session: Session, files: dict[str, bytes]) -> Iterator[Path]:
    """A copy of the given files for tests to work in, kept like the worker's own folder."""
    with tempfile.TemporaryDirectory(prefix="kata-test-") as name:
        folder = ambient.Folder(Path(name).resolve(), [])
        folder.apply(files)
        session.folder = folder
        try:
            yield folder.root
        finally:
            session.folder = None


@cache
def _refuse_pickles_from_the_worker() -> None:
    """Once a test has opened a file that the answer wrote, it may unpickle nothing."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "pickle.find_class"):
            return
        session = Session.current
        if session is None or session.is_asking or not session.files_received:
            return
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike):
            session.is_tainted |= (
                Path(os.fsdecode(arguments[0])).absolute() in session.files_received
            )
        elif event == "pickle.find_class" and session.is_tainted:
            raise PermissionError("A test may not unpickle a file that the answer wrote.")

    sys.addaudithook(audit)
