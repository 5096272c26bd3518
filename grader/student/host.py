"""The student's own process as a host. It runs their code in a copy, as the class grader does."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from grader.course.limits import Limits
from grader.runtime import folder
from grader.runtime.edits import Edit, Tried
from grader.runtime.interpreter import Interpreter
from grader.runtime.program import Program, Statement
from grader.runtime.replies import Accident, Reply


class Timer(Protocol):
    """An allowance of time. Within `timing`, code that uses it up meets `OutOfTime`."""

    def timing(self) -> AbstractContextManager[object]: ...


Stopwatches = Callable[[float], Timer]
"""Makes a timer for so many seconds. A terminal and a browser each have their own."""


class Copy:
    """A temporary folder with a program's files."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.path, self._files = Path(tempfile.mkdtemp(prefix="kata-")), files
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
        folder.lay_out(files, self.path)
        self._listing = folder.listing(self.path)

    def holds_just(self, files: dict[str, bytes]) -> bool:
        return files == self._files and folder.listing(self.path) == self._listing


class Session:
    """One program at work."""

    def __init__(self, program: Program, host: "OwnProcess") -> None:
        self._copy = host.clean_copy(program.files)
        self._folder = self._copy.path / program.folder
        self.program = replace(program, statements=[])

        def timing(statement: Statement) -> AbstractContextManager[object]:
            if statement.is_import:  # A module of the student's is timed statement by statement.
                return nullcontext()
            return host.stopwatch(program.seconds_for(statement, host.limits.seconds)).timing()

        with self.inside():
            self.interpreter = Interpreter(program, host.root, host.output_limit, timing)

    @contextmanager
    def inside(self) -> Iterator[None]:
        os.environ.setdefault("MPLBACKEND", "agg")  # So that `plt.show()` opens no window.
        with chdir(self._folder if self._folder.is_dir() else self._copy.path):
            try:
                yield
            finally:
                with suppress(OSError):  # The code may have moved on, or removed the folder.
                    self._folder = Path.cwd()

    def catch_up(self, program: Program) -> list[Accident | None]:
        rest, self.program = program.statements[len(self.program.statements) :], program
        with self.inside():
            return self.interpreter.run(rest)


class OwnProcess:
    def __init__(self, limits: Limits, root: Path, stopwatch: Stopwatches, quiet: bool) -> None:
        """`root` is where the source lies. Unless `quiet`, prints appear as they are made."""
        self.limits, self.root, self.stopwatch = limits, root, stopwatch
        self.output_limit = limits.output_bytes if quiet else None
        self._latest: Session | None = None
        self._copy: Copy | None = None

    def open(self, program: Program) -> "OwnNamespace":
        return OwnNamespace(self, program)

    def forget(self) -> None:
        self._latest = None

    def clean_copy(self, files: dict[str, bytes]) -> Copy:
        if not (self._copy and self._copy.holds_just(files)):
            self._copy = Copy(files)
        return self._copy

    def load(self, program: Program) -> tuple[Session, list[Accident | None]]:
        """A session in which the program has run, and what became of the statements just run."""
        if not (self._latest and program.continues(self._latest.program)):
            self._latest = Session(program, self)
        return self._latest, self._latest.catch_up(program)


class OwnNamespace:
    def __init__(self, host: OwnProcess, program: Program) -> None:
        self._host, self._program = host, program
        self._session: Session | None = None
        self.renew()

    @property
    def session(self) -> Session:
        if self._session is None or self._session.program is not self._program:
            self._session, _ = self._host.load(self._program)
        return self._session

    def renew(self) -> None:
        seconds = self._program.seconds_to_answer(self._host.limits.seconds)
        self._timer = self._host.stopwatch(seconds)

    def run(self, statements: Sequence[Statement]) -> list[Accident | None]:
        self._program = self._program.extended(statements)
        self._session, accidents = self._host.load(self._program)
        return accidents[len(accidents) - len(statements) :]

    def ask(self, steps: bytes) -> Reply:
        session = self.session
        with session.inside(), self._timer.timing():
            return session.interpreter.ask(steps)

    def try_edit(self, edit: Edit) -> list[Tried]:
        session = self.session
        with session.inside(), self._timer.timing():
            return session.interpreter.try_edit(edit)
