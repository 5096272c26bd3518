"""Runs one test against one session: on a budget, with its output kept, and to a verdict."""

import io
import linecache
import re
import sys
import tempfile
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from grader.checks.plain.budget import NEVER, Deadline, interrupting, memory_limit
from grader.checks.plain.guard import guarding
from grader.checks.plain.precedent import Observer, Precedent
from grader.checks.plain.session import Session, Stopped
from grader.checks.plain.shipping import TestBuiltins
from grader.course.limits import MB, Limits
from grader.records import Failure
from grader.runtime import helpers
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
    precedent: Precedent | None
    """None if the answer is the solution."""
    uses_random: bool = False
    folder: Path | None = None


@dataclass
class Outcome:
    failure: Failure | None
    accident: Accident | None
    output: str
    precedent: Precedent
    """What this run met, for when it is the solution's."""
    overwritten: set[str]
    """The files that the answer has written over, though the solution left them alone."""
    value: Any = None
    error: BaseException | None = None


def run_test(session: Session, test: Callable[[], Any], conditions: Conditions) -> Outcome:
    """Only a test that returns has passed. One that is skipped, or exits, has not."""
    session.observer, session.accident = Observer(conditions.precedent), None
    printed, value, error = Printed(), None, None
    with ONE_AT_A_TIME, _surroundings(session, conditions, printed):
        try:
            with _within_limits(session, conditions.limits):
                value = test()
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            error = raised
        failure, accident = None, session.accident or session.accident_behind(error)
        if error is not None or accident:
            failure = _failure(conditions.rule, error, accident)
    if session.fault:
        raise session.fault
    output = printed.take()[: conditions.limits.output_bytes]
    untouched = session.files.instructors if conditions.folder else set()
    precedent = session.observer.as_precedent(untouched)
    overwritten = session.observer.precedent.untouched_files - session.files.instructors
    return Outcome(failure, accident, output, precedent, overwritten, value, error)


def _failure(rule: str, error: BaseException | None, accident: Accident | None) -> Failure:
    notes = getattr(error, "__notes__", [])
    call = "\n".join([_failed_line(error), *map(str, notes)]).strip()[:LONGEST_NOTE]
    if accident and accident.kind == "raised":
        return Failure(rule, call, got=f"raised {accident.text}")
    if accident:
        return Failure(rule, call, detail=accident.text)
    try:
        text = str(error).strip()
    except (Exception, Stopped):  # It may have to ask the worker for an object's text.
        text = ""
    if not isinstance(error, AssertionError):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    text = ADDRESS.sub("", text)
    return Failure(rule, call, detail=text[:LONGEST_NOTE].encode(errors="replace").decode())


def _failed_line(error: BaseException | None) -> str:
    """The last line that was reached in the test's own file."""
    lines = [
        (frame.f_code.co_filename, number)
        for frame, number in traceback.walk_tb(error.__traceback__ if error else None)
        if isinstance(frame.f_builtins, TestBuiltins)
    ]
    in_own_file = [line for line in lines if line[0] == lines[0][0]]
    return linecache.getline(*in_own_file[-1]).strip() if lines else ""


@contextmanager
def _surroundings(session: Session, conditions: Conditions, printed: Printed) -> Iterator[None]:
    """A test may change the process's settings and streams, but only until it ends."""
    session.random_state = None
    if conditions.uses_random:
        helpers.seed(conditions.seed % 2**32)
        session.random_state = ambient.random_state()
    outer, streams = Session.current, (sys.stdin, sys.stdout, sys.stderr)
    with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        stack.enter_context(np.errstate())
        stack.enter_context(np.printoptions())
        if conditions.folder:
            stack.enter_context(chdir(conditions.folder))
            stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
            tempfile.tempdir = str(conditions.folder)  # The answer sees only what is in there.
        Session.current = session
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), printed, printed
        try:
            yield
        finally:
            Session.current = outer
            sys.stdin, sys.stdout, sys.stderr = streams


@contextmanager
def _within_limits(session: Session, limits: Limits) -> Iterator[None]:
    def interrupt() -> None:
        if not session.is_asking:
            session.check_time()

    session.deadline = Deadline(limits.seconds)
    try:
        with (
            interrupting(limits.seconds, interrupt),
            memory_limit(4 * limits.memory_mb * MB),
            guarding(session),
        ):
            yield
    finally:
        session.deadline = NEVER
