"""The solution, run in this process to find what a check should expect."""

import io
import os
import shutil
import sys
import tempfile
import warnings
import weakref
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

import numpy as np

from grader.checks.loading import course_modules, describe_slip
from grader.course.model import Kata
from grader.errors import GraderFault
from grader.files import write


class Reference:
    """It is loaded when a check first needs it, in a folder with copies of the given files."""

    def __init__(self, kata: Kata) -> None:
        self._kata = kata
        self._module: ModuleType | None = None
        self._folder: Path | None = None

    @contextmanager
    def running(self) -> Iterator[ModuleType]:
        """The solution's module. Meanwhile its files are at hand, and it prints nothing."""
        os.environ.setdefault("MPLBACKEND", "agg")  # So that `plt.show()` opens no window.
        with (
            chdir(self._working_folder()),
            course_modules(self._kata),
            self._solutions_importable(),
            redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            self._module = self._module or self._load()
            yield self._module

    def _load(self) -> ModuleType:
        kata = self._kata
        module = sys.modules[kata.name] = ModuleType(kata.name)
        module.__file__ = str(Path.cwd() / kata.stub.name)
        try:
            exec(compile(kata.solution.read_bytes(), kata.solution, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise GraderFault(f"{kata.solution} does not run: {describe_slip(error)}") from error
        return module

    @contextmanager
    def _solutions_importable(self) -> Iterator[None]:
        """An earlier kata's name means its solution meanwhile, and nothing of it stays imported."""
        names = [kata.name for kata in [self._kata, *self._kata.uses]]
        before = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        folders = [str(used.solution.parent) for used in self._kata.uses]
        sys.path[:0] = folders
        try:
            yield
        finally:
            for folder in folders:
                sys.path.remove(folder)
            for name in names:
                sys.modules.pop(name, None)
            sys.modules.update(before)

    def _working_folder(self) -> Path:
        """Not the kata's own folder, since what the solution wrote there would be handed out."""
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="kata-"))
            weakref.finalize(self, _remove, self._folder, os.getpid())
            for kata in [*self._kata.uses, self._kata]:
                for name, content in kata.given_files().items():
                    write(self._folder / name, content)
        return self._folder


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked process leaves it to its parent.
        shutil.rmtree(folder, ignore_errors=True)
