"""Runs a program's statements one by one, so that an accident in one spares the others."""

import __future__

import ast
import builtins
import importlib
import linecache
import os
import posixpath
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, lru_cache, partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from grader.records import Location
from grader.runtime import imports
from grader.runtime.program import ANY_NAME, BLANK, UNREADABLE, Program, Statement
from grader.runtime.stand_ins import StandIns

MAIN = "__main__"
OWN = "submission"
"""The student's other modules are named within this, so that none displaces a library."""
Guard = Callable[[Statement], AbstractContextManager[object]]
"""Surrounds each statement as it runs, in order to time it. It may raise `OutOfTime`."""


class Unfinished(BaseException):
    """The code has reached a `???`."""


class Loader:
    def __init__(self, program: Program, root: Path, guard: Guard = nullcontext) -> None:
        """`root` is the folder in which tracebacks and debuggers look for the source."""
        self._program, self._root, self._guard = program, root, guard
        self._folder = Path.cwd()
        self.failed: dict[str, BaseException] = {}
        """Why each name that a statement should have set is missing."""
        self._early: dict[ModuleType, dict[Statement, NameError]] = {}
        self._sources: dict[str, Location] = {}
        self._imported = cache(self._find)  # An import inside a function runs at each call.
        self._own_builtins = {
            "__import__": self._import,
            "display": lambda *shown, **_options: print(*shown),
            "get_ipython": lambda: None,
            BLANK: reach_blank,
            UNREADABLE: reach_unreadable,
        }
        self._builtins = vars(builtins) | self._own_builtins
        self._stand_ins = StandIns()
        for stand_in in program.stand_ins:
            if stand_in.is_trusted:
                self._stand_ins.add(stand_in, _globals_of(stand_in.solution, Path("solution")))
        self._yet_to_load = [each for each in program.stand_ins if not each.is_trusted]
        self._modules: dict[str, ModuleType] = {}
        self.main = self._new_module(program.file, MAIN)

    def run(self, statements: Sequence[Statement]) -> list[BaseException | None]:
        """Run statements in the main module, and give what each one raised."""
        while self._yet_to_load:  # They are the student's code, so they are timed as these are.
            stand_in = self._yet_to_load.pop()
            self._stand_ins.add(stand_in, _globals_of(stand_in.solution, self._root, self._guard))
            self._stand_ins.take_over(vars(self.main))
        return self._run_all(statements, self.main)

    def follow_builtins(self) -> None:
        """Take over what a test has patched in `builtins`, such as `input`."""
        self._builtins.update(vars(builtins), **self._own_builtins)

    def locate(self, error: BaseException) -> Location | None:
        """The last line of the student's that the error passed through."""
        frames = traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line) for frame, line in frames]
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            places.append((error.filename, error.lineno))
        for filename, line in reversed(places):
            if source := self._sources.get(filename):
                return Location(source.file, line or source.line, source.cell)
        return None

    # Running

    def _new_module(self, file: str, name: str) -> ModuleType:
        module = self._modules[file] = ModuleType(name)
        beside_main = posixpath.relpath(f"/{file}", posixpath.dirname(f"/{self._program.file}"))
        path = os.path.normpath(self._folder / beside_main)
        vars(module).update(__builtins__=self._builtins, __file__=path)
        self._stand_ins.take_over(vars(module))
        return module

    def _run_all(
        self, statements: Sequence[Statement], module: ModuleType
    ) -> list[BaseException | None]:
        errors = [self._run_statement(statement, module) for statement in statements]
        early = self._early.setdefault(module, {})
        early |= {s: e for s, e in zip(statements, errors, strict=True) if isinstance(e, NameError)}
        mended = self._run_again(early, module)
        return [None if s in mended else error for s, error in zip(statements, errors, strict=True)]

    def _run_again(self, early: dict[Statement, NameError], module: ModuleType) -> set[Statement]:
        """Cells may be out of order, so what lacked a name is tried again once that is there."""
        mended = set()
        while ready := [s for s, error in early.items() if _is_ready(s, error, module)]:
            for statement in ready:
                lacked, error = early.pop(statement).name, self._run_statement(statement, module)
                if isinstance(error, NameError) and error.name != lacked:
                    early[statement] = error
                mended |= set() if error else {statement}
        for statement in early:
            is_missing = statement.text.startswith("def ") and _is_missing(statement, module)
            if is_missing and not self._define_without_defaults(statement, module):
                mended.add(statement)
        return mended

    def _run_statement(self, statement: Statement, module: ModuleType) -> BaseException | None:
        code = statement.repaired or statement.text
        filename = self._register(statement)
        try:
            with self._guard(statement):
                exec(_compile(code, filename, statement.start.line), vars(module))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.failed.update(dict.fromkeys(statement.binds, error))
            for single in _single_imports(statement) if isinstance(error, ImportError) else ():
                self._run_statement(single, module)
            return error
        finally:
            self._stand_ins.take_over(vars(module), statement.binds)
        return None

    def _define_without_defaults(
        self, statement: Statement, module: ModuleType
    ) -> BaseException | None:
        """`def f(names=data.names)` needs no `data`, so long as it is given names."""
        scope = vars(module)
        absent = self.failed.keys() - scope.keys() - set(statement.binds)
        for name in absent:
            scope[name] = imports.Placeholder(partial(self.failed.__getitem__, name))
        error = self._run_statement(statement, module)
        for name in absent:
            del scope[name]
        return error

    def _register(self, statement: Statement) -> str:
        """The name of a statement's file or cell, under which `inspect` can find its source."""
        start = statement.start
        filename = str(self._root / start.file) + (f" [{start.cell}]" if start.cell else "")
        if filename not in self._sources and not os.path.isfile(filename):  # noqa: PTH113
            linecache.cache[filename] = (0, None, [], filename)
        self._sources[filename] = start
        entry: Any = linecache.cache.get(filename, ())
        if len(entry) == 4 and entry[1] is None:
            lines, text = entry[2], f"{statement.text}\n".splitlines(keepends=True)
            lines += ["\n"] * (start.line - 1 - len(lines))
            lines[start.line - 1 : start.line - 1 + len(text)] = text
        return filename

    # Importing

    def _import(
        self,
        name: str,
        globals: object = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        return self._imported(name, tuple(fromlist) if fromlist else (), level)

    def _find(self, name: str, fromlist: tuple[str, ...], level: int) -> Any:
        program, package = self._program, imports.package_of(name)
        allowed = program.allowed_imports
        if name in program.links or (level and not name):
            return self._own_module(name if fromlist else package)
        if name == MAIN:
            return self.main
        if name == "importlib":
            return imports.view(name, self._member_of_importlib)
        module = imports.library(name, allowed)
        for wanted in [f"{name}.{member}" for member in fromlist] or [name]:
            if wanted in program.optional_imports:
                if imports.is_refused(wanted, allowed):
                    raise imports.refusal(name, allowed)
                if isinstance(module, imports.Placeholder):
                    raise ModuleNotFoundError(f"No module named {package!r}", name=package)
        if isinstance(module, imports.Placeholder):
            if "*" in fromlist:
                self.failed[ANY_NAME] = imports.refusal(name, allowed)
        elif module is sys.modules.get(name):
            builtins.__import__(name, fromlist=fromlist)  # A member may be a submodule.
        return module if fromlist or name == package else self._imported(package, (), 0)

    def _member_of_importlib(self, attribute: str) -> Any:
        if attribute == "import_module":
            return lambda name, package=None: self._imported(name, ("__name__",), 0)
        if attribute == "reload":
            return lambda module: module
        return getattr(importlib, attribute)

    def _own_module(self, name: str) -> ModuleType:
        links = self._program.links
        if not (file := links.get(name)):
            module = ModuleType(name)
        elif file in self._modules:
            module = self._modules[file]
        else:
            module = self._new_module(file, f"{OWN}.{name}")
            sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
            self._run_all(self._program.modules.get(file, []), module)
        for dotted in links:
            parent, _, child = dotted.rpartition(".")
            if parent == name and child not in vars(module):
                vars(module)[child] = self._own_module(dotted)
        return module


def _is_ready(statement: Statement, error: NameError, module: ModuleType) -> bool:
    return error.name in vars(module) and _is_missing(statement, module)


def _is_missing(statement: Statement, module: ModuleType) -> bool:
    """Whether it sets a name that nothing else has set."""
    return any(name not in vars(module) for name in statement.binds)


def _single_imports(statement: Statement) -> Iterator[Statement]:
    """`import winsound, numpy` as two statements, so that the first does not cost the second."""
    if not statement.is_import or statement.repaired:
        return
    match ast.parse(statement.text).body:
        case [ast.Import() | ast.ImportFrom() as node] if len(node.names) > 1:
            for alias in node.names:
                node.names, bound = [alias], alias.asname or imports.package_of(alias.name)
                yield Statement(statement.start, statement.text, (bound,), ast.unparse(node))


def _globals_of(program: Program, root: Path, guard: Guard = nullcontext) -> dict[str, Any]:
    loader = Loader(program, root, guard)
    loader.run(program.statements)
    return vars(loader.main)


def reach_blank() -> NoReturn:
    raise Unfinished("This reaches a ???, which is still to be filled in.")


def reach_unreadable(text: str, line: int) -> NoReturn:
    """Have Python read the text at its real place, since the message may quote a line number."""
    filename = sys._getframe(1).f_code.co_filename
    compile("\n" * (line - 1) + text, filename, "exec", dont_inherit=True)
    raise SyntaxError("this is too long or too deeply nested to be read")


@lru_cache(maxsize=512)
def _compile(text: str, filename: str, line: int) -> CodeType:
    flags = __future__.annotations.compiler_flag  # A hint may name a library that is not here.
    return _moved(compile(text, filename, "exec", flags, dont_inherit=True), line - 1)


def _moved(code: CodeType, lines: int) -> CodeType:
    inner = (_moved(c, lines) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=tuple(inner))
