"""Runs a program's statements one by one, so that an accident in one spares the others."""

import __future__

import builtins
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from grader.records import Location
from grader.runtime.imports import Placeholder, is_refused, library, refusal
from grader.runtime.program import Piece, Program, StandIn

MODULE_NAME = "submission"


class Unfinished(BaseException):
    """Code that still holds a `???` was needed."""

    def __init__(self, piece: Piece) -> None:
        super().__init__(f"`{', '.join(piece.binds)}` still holds a ???")
        self.start = piece.start


@lru_cache(maxsize=512)
def _compile(text: str, filename: str, line: int) -> CodeType:
    flags = __future__.annotations.compiler_flag
    try:
        return _moved(compile(text, filename, "exec", flags, dont_inherit=True), line - 1)
    except SyntaxError:  # Again at its real place, since the message may quote a line number.
        compile("\n" * (line - 1) + text, filename, "exec", flags, dont_inherit=True)
        raise


def _moved(code: CodeType, lines: int) -> CodeType:
    inner = (_moved(c, lines) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=tuple(inner))


class Loader:
    def __init__(self, program: Program, root: Path) -> None:
        self.program = program
        self.root = root
        self.failed: dict[str, BaseException] = {}
        """Why each name that a statement should have set is missing."""
        self._modules: dict[str, ModuleType] = {}
        self._starts: dict[str, Location] = {}
        self._imported = cache(self._find)
        self._builtins = {**vars(builtins), "__import__": self._import, "display": print}
        self._stand_ins = {name: self._stand_in(s) for name, s in program.stand_ins.items()}

    def function(self) -> Callable[..., Any]:
        """The answer, taking its arguments in the exercise's order."""
        name, order = self.program.function, self.program.order
        namespace = vars(self._module(self.program.file))
        if name not in namespace:
            raise self.failed.get(name, NameError(f"name '{name}' is not defined"))
        answer: Callable[..., Any] = namespace[name]
        if order == sorted(order):
            return answer
        return lambda *args: answer(*[args[i] for i in order])

    def locate(self, error: BaseException) -> Location | None:
        """The last line of the student's that the error passed through."""
        if isinstance(error, Unfinished):
            return error.start
        places = [
            (f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            places.append((error.filename, error.lineno))
        for filename, line in reversed(places):
            if start := self._starts.get(filename):
                return Location(start.file, line or start.line, start.cell)
        return None

    def _module(self, file: str) -> ModuleType:
        if file in self._modules:
            return self._modules[file]
        module = self._modules[file] = ModuleType(MODULE_NAME)
        namespace = vars(module)
        namespace.update(self._stand_ins, __builtins__=self._builtins)
        namespace["__file__"] = str(self.root / file)
        # A notebook's cells may be out of order: go round again while that gets anywhere.
        pending = self.program.modules.get(file, [])
        while len(stuck := [p for p in pending if self._is_early(p, module)]) < len(pending):
            pending = stuck
        for piece in stuck:
            if piece.text.startswith("def "):
                self._define_anyway(piece, module)
        return module

    def _define_anyway(self, piece: Piece, module: ModuleType) -> None:
        """`def f(names=data.names)` needs no `data` so long as it is given names."""
        namespace = vars(module)
        absent = self.failed.keys() - namespace.keys() - set(piece.binds)
        namespace.update(
            {name: Placeholder(partial(self.failed.__getitem__, name)) for name in absent}
        )
        self._is_early(piece, module)
        for name in absent:
            del namespace[name]

    def _is_early(self, piece: Piece, module: ModuleType) -> bool:
        """Run a statement, and say whether it lacked a name that a later one may set."""
        start, namespace = piece.start, vars(module)
        sys.modules[MODULE_NAME] = module  # where dataclasses looks for `ClassVar`
        filename = str(self.root / start.file) + (f" [{start.cell}]" if start.cell else "")
        self._starts[filename] = start
        before = {name: namespace[name] for name in piece.binds if name in namespace}
        try:
            if piece.blank:
                raise Unfinished(piece)
            exec(_compile(piece.text, filename, start.line), namespace)
        except (Exception, SystemExit, Unfinished) as error:
            self.failed.update(dict.fromkeys(piece.binds, error))
            return isinstance(error, NameError)
        namespace.update({n: old for n, old in before.items() if _outlasts(old, namespace.get(n))})
        namespace.update(self._stand_ins)
        return False

    def _import(
        self,
        name: str,
        globals: object = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        """An import inside a function is run at each call, so what it gives is remembered."""
        return self._imported(name, tuple(fromlist) if fromlist else (), level)

    def _find(self, name: str, fromlist: tuple[str, ...], level: int) -> Any:
        program, top = self.program, name.partition(".")[0]
        if name in program.links or (level and not name):
            return self._own(name if fromlist else top)
        module = library(name, program.allowed_imports)
        for wanted in [f"{name}.{member}" for member in fromlist] or [name]:
            if wanted in program.optional_imports and is_refused(wanted, program.allowed_imports):
                raise refusal(name, program.allowed_imports)
        if isinstance(module, Placeholder) and "*" in fromlist:
            self.failed["*"] = refusal(name, program.allowed_imports)
        elif module is sys.modules.get(name):
            builtins.__import__(name, fromlist=fromlist)
        return module if fromlist else library(top, program.allowed_imports)

    def _own(self, name: str) -> ModuleType:
        file = self.program.links.get(name)
        module = self._module(file) if file else ModuleType(name)
        for dotted in self.program.links:
            parent, _, child = dotted.rpartition(".")
            if parent == name:
                vars(module).setdefault(child, self._own(dotted))
        return module

    def _stand_in(self, stand_in: StandIn) -> Callable[..., Any]:
        assert stand_in.program is not None
        solution = Loader(stand_in.program, Path("solution")).function()
        position = sorted(range(len(stand_in.order)), key=stand_in.order.__getitem__)
        usual = len(position) if position == sorted(position) else None

        def call(*args: Any, **kwargs: Any) -> Any:
            if len(args) == usual and list not in map(type, args):
                return solution(*args)
            args += tuple(kwargs[p] for p in stand_in.parameters[len(args) :] if p in kwargs)
            return solution(*[_as_array(args[i]) for i in position])

        return call


def _outlasts(old: object, new: object) -> bool:
    """Whether a name was only reused: `loss = results.best`, or a later `import sympy as sp`."""
    return isinstance(new, Placeholder) or (callable(old) and not callable(new))


def _as_array(value: Any) -> Any:
    """The student's own version may have taken lists of numbers, so its stand-in does too."""
    if type(value) is list and value and not isinstance(value[0], str):
        return np.asarray(value)
    return value
