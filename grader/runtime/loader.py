"""Runs a program's statements one by one, so that an accident in one spares the others."""

import linecache
import os
import posixpath
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.records import Location
from grader.runtime import imports
from grader.runtime.executing import execute
from grader.runtime.importer import Importer
from grader.runtime.own_builtins import OwnBuiltins
from grader.runtime.program import Program, Statement
from grader.runtime.rescue import parts_to_rescue
from grader.runtime.stand_ins import StandIns

MAIN = "__main__"
OWN = "submission"
"""The student's other modules are named within this, so that none displaces a library."""
Guard = Callable[[Statement], AbstractContextManager[object]]
"""Surrounds each statement as it runs, in order to time it. It may raise `OutOfTime`."""


class Loader:
    def __init__(self, program: Program, root: Path, guard: Guard = nullcontext) -> None:
        """`root` is the folder in which tracebacks and debuggers look for the source."""
        self._program, self._root, self._guard = program, root, guard
        self._folder = Path.cwd()
        self.failed: dict[str, BaseException] = {}
        """Why each name that a statement should have set is missing."""
        self._too_early: dict[ModuleType, dict[Statement, NameError]] = {}
        """The statements that lacked a name, which one further down may yet set."""
        self._sources: dict[str, Location] = {}
        self._modules: dict[str, ModuleType] = {}

        self.main, builtins = ModuleType(MAIN), ModuleType("builtins")
        self.importer = Importer(program, self._load, {MAIN: self.main, "builtins": builtins})
        self.builtins = OwnBuiltins(builtins, self.importer)

        self._stand_ins = StandIns()
        for stand_in in program.stand_ins:
            if stand_in.is_trusted:
                self._stand_ins.add(stand_in, _globals_of(stand_in.solution, Path("solution")))
        self._borrowed = [each for each in program.stand_ins if not each.is_trusted]
        """Stand-ins from the student's other files. They wait for `run`, so as to be timed."""
        self._set_up(self.main, program.file)

    def run(self, statements: Sequence[Statement]) -> list[BaseException | None]:
        """Run statements in the main module, and give what each one raised."""
        while self._borrowed:
            stand_in = self._borrowed.pop()
            self._stand_ins.add(stand_in, _globals_of(stand_in.solution, self._root, self._guard))
            self._stand_ins.take_over(vars(self.main))
        return self._run_all(statements, self.main)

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

    def _load(self, file: str, name: str) -> ModuleType:
        """One of the student's modules, which runs when it is first imported."""
        if file not in self._modules:
            module = ModuleType(f"{OWN}.{name}")
            sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
            self._set_up(module, file)
            self._run_all(self._program.modules.get(file, []), module)
        return self._modules[file]

    def _set_up(self, module: ModuleType, file: str) -> None:
        self._modules[file] = module
        beside_main = posixpath.relpath(f"/{file}", posixpath.dirname(f"/{self._program.file}"))
        path = os.path.normpath(self._folder / beside_main)
        vars(module).update(__builtins__=self.builtins.names, __file__=path)
        self._stand_ins.take_over(vars(module))

    def _run_all(
        self, statements: Sequence[Statement], module: ModuleType
    ) -> list[BaseException | None]:
        errors = [self._run_statement(statement, module) for statement in statements]
        outcomes = list(zip(statements, errors, strict=True))
        too_early = self._too_early.setdefault(module, {})
        too_early |= {each: error for each, error in outcomes if isinstance(error, NameError)}
        mended = self._run_again(too_early, module)
        return [None if statement in mended else error for statement, error in outcomes]

    def _run_again(
        self, too_early: dict[Statement, NameError], module: ModuleType
    ) -> set[Statement]:
        """Cells may be out of order, so what lacked a name is tried again once that is there.

        Gives the statements that have now succeeded.
        """
        mended = set()
        while ready := [s for s, error in too_early.items() if _is_ready(s, error, module)]:
            for statement in ready:
                lacked = too_early.pop(statement).name
                error = self._run_statement(statement, module)
                if error is None:
                    mended.add(statement)
                elif isinstance(error, NameError) and error.name != lacked:
                    too_early[statement] = error
        for statement in too_early:
            is_missing = statement.text.startswith("def ") and _is_missing(statement, module)
            if is_missing and self._define_without_defaults(statement, module) is None:
                mended.add(statement)
        return mended

    def _run_statement(self, statement: Statement, module: ModuleType) -> BaseException | None:
        filename = self._register(statement)
        try:
            with self._guard(statement):
                value = execute(statement, filename, vars(module), self._program)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.failed.update(dict.fromkeys(statement.binds, error))
            for part in parts_to_rescue(statement, error):
                if statement.is_import or _is_missing(part, module):
                    self._run_statement(part, module)
            return error
        finally:
            self._stand_ins.take_back(vars(module), statement)
        if value is not None:
            self.builtins.keep_output(statement.output_number, value)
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
        if len(entry) == 4 and entry[1] is None:  # (size, time, lines, name), and not from disk
            lines, text = entry[2], f"{statement.text}\n".splitlines(keepends=True)
            lines += ["\n"] * (start.line - 1 - len(lines))
            lines[start.line - 1 : start.line - 1 + len(text)] = text
        return filename


def _is_ready(statement: Statement, error: NameError, module: ModuleType) -> bool:
    return error.name in vars(module) and _is_missing(statement, module)


def _is_missing(statement: Statement, module: ModuleType) -> bool:
    """Whether it sets a name that nothing else has set."""
    return any(name not in vars(module) for name in statement.binds)


def _globals_of(program: Program, root: Path, guard: Guard = nullcontext) -> dict[str, Any]:
    loader = Loader(program, root, guard)
    loader.run(program.statements)
    return vars(loader.main)
