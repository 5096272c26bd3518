"""The builtins and imports of an instructor's test code, which runs in the judge."""

import builtins
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from importlib import import_module
from importlib.util import decode_source, find_spec
from pathlib import PurePosixPath
from types import CodeType, ModuleType
from typing import Any

from grader.checks.plain import nose_tools
from grader.checks.plain.calls import pick
from grader.checks.plain.mocking import mock_module
from grader.checks.plain.rewriting import DELETE, compile_test
from grader.checks.plain.session import Remote, Session, current, resolve
from grader.checks.plain.shipping import TestBuiltins
from grader.runtime.remote.shipped import BUILTINS, PICK, PYTEST, TICK

# A test uses these to look at the student's process, or to run what the student wrote.
WORKERS_OWN = {
    *("builtins", "importlib", "runpy", "subprocess", "sqlite3", "IPython", "sympy"),
    *("matplotlib", "mpl_toolkits", "pylab", "seaborn"),
}


def given_modules(files: dict[str, bytes]) -> dict[str, str]:
    """For each module and package among a kata's given files, its file. A bare folder has none."""
    modules: dict[str, str] = {}
    for file in sorted(name for name in files if name.endswith(".py")):
        parts = PurePosixPath(file).with_suffix("").parts
        for end in range(1, len(parts)):
            modules.setdefault(".".join(parts[:end]), "")
        modules[".".join(parts).removesuffix(".__init__")] = file
    return modules


class Environment(TestBuiltins):
    """Used as `__builtins__`, so that a name which the test has not set can be the student's."""

    def __init__(self, student_module: str, files: dict[str, bytes]) -> None:
        """The modules among `files` can be imported."""
        super().__init__(vars(builtins))
        self.update({"__import__": self._import, "display": print, "@globals": globals})
        self.update({PICK: pick, TICK: _tick, BUILTINS: builtins, DELETE: self.delete})
        self._student_module, self._files = student_module, files
        self.given_modules = given_modules(files)
        self._loaded: dict[str, ModuleType] = {}
        self.importing: Callable[[], AbstractContextManager[Any]] = nullcontext
        """Surrounds an ordinary import, to let it find the course's modules."""
        self.earlier_katas: list[str] = []
        self.exported: list[str] = []
        """What `from student_module import *` gives while a test file loads."""
        self.lookup: Callable[[str], Any] = self.own
        """Gives any other name, or raises KeyError."""

    def __missing__(self, name: str) -> Any:
        return import_module("_pytest.assertion.rewrite") if name == PYTEST else self.lookup(name)

    def delete(self, name: str, scope: dict[str, Any]) -> None:
        if scope.pop(name, self) is self:
            raise NameError(f"name {name!r} is not defined")

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if level:
            package = globals["__package__"].rsplit(".", level - 1)[0]
            name = f"{package}.{name}".rstrip(".")
        top, members = name.partition(".")[0], tuple(fromlist or ())
        if top in (self._student_module, "__main__"):
            return self._students()
        if top in self.given_modules and top not in sys.stdlib_module_names:
            module = self.import_given(name)
            for member in members:
                if f"{name}.{member}" in self.given_modules:
                    self.import_given(f"{name}.{member}")
            return module if members else self.import_given(top)
        if top in ("mock", "unittest", "nose"):
            return self._test_library(name, members)
        if top in WORKERS_OWN:
            return _from_worker("import_any", name, members)
        if top in self.earlier_katas:
            return _from_worker("import", name, members)
        with nullcontext() if top in sys.modules else self.importing():
            if not Session.current or top in sys.modules or find_spec(top):
                return builtins.__import__(name, fromlist=members)
        return _from_worker("import", name, members)  # The student may have handed it in.

    def _students(self) -> Any:
        module = Remote("__main__", lambda: current().request("module", place="module"))
        vars(module)["__all__"] = self.exported
        return resolve(module) if Session.current else module

    def import_given(self, name: str) -> ModuleType:
        """The instructor's copy of a given module, which may hold helpers that judge."""
        if name in self._loaded:
            return self._loaded[name]
        if name not in self.given_modules:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        parent, _, child = name.rpartition(".")
        file = self.given_modules[name]
        module = self._loaded[name] = ModuleType(name)
        package = name if file.endswith("__init__.py") else parent
        vars(module).update(__builtins__=self, __file__=file, __package__=package)
        if parent:
            setattr(self.import_given(parent), child, module)
        if file:
            execute(_compile_given(self._files[file], file), module)
        return module

    def _test_library(self, name: str, members: tuple[str, ...]) -> Any:
        mock = mock_module(self._student_module)
        if name == "mock" or (name == "unittest.mock" and members):
            return mock
        if name.startswith("nose"):
            return nose_tools.tools() if members and name != "nose" else nose_tools.package()
        module = builtins.__import__(name, fromlist=[m for m in members if m != "mock"])
        view = ModuleType(name)
        vars(view).update(vars(module), mock=mock)
        return view


def execute(code: CodeType, module: ModuleType) -> None:
    """`dataclasses` looks a module up by its name, so it is registered while it loads."""
    before = sys.modules.get(module.__name__)
    sys.modules[module.__name__] = module
    try:
        exec(code, vars(module))
    finally:
        del sys.modules[module.__name__]
        if before:
            sys.modules[module.__name__] = before


@lru_cache(maxsize=64)
def _compile_given(data: bytes, file: str) -> CodeType:
    return compile_test(decode_source(data), file)


def _from_worker(operation: str, name: str, members: tuple[str, ...]) -> Any:
    def fetch() -> Any:
        return current().request(operation, name, members, place=name)

    return (
        fetch() if Session.current else Remote(name if members else name.partition(".")[0], fetch)
    )


def _tick() -> bool:
    if Session.current:
        Session.current.check_time()
    return True
