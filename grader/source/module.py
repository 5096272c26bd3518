"""One file's statements, and which of them give a name its value."""

import ast
import re
from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from pathlib import PurePosixPath

from grader.records import Location
from grader.source.cells import Cell
from grader.source.split import statements
from grader.source.statement import DEFINITIONS, Statement, root

MAIN_GUARD = re.compile(r"""if\s*\(?\s*__name__\s*==\s*['"]__main__['"]""")
FACTORY = re.compile(r"\n\s+def |\blambda\b")
NUMBERS = {"e", "inf", "nan", "pi"}


class Progress(IntEnum):
    BLANK = 0
    BROKEN = 1
    HOLLOW = 2  # nothing but `pass`, `...` or a `raise`
    FINISHED = 3


def progress(statement: Statement) -> Progress:
    node = statement.node
    if node is None:
        return Progress.BLANK if statement.blank else Progress.BROKEN
    if isinstance(node, ast.FunctionDef) and all(map(_does_nothing, node.body)):
        return Progress.HOLLOW
    return Progress.FINISHED


def _does_nothing(node: ast.stmt) -> bool:
    constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return constant or isinstance(node, ast.Pass | ast.Raise)


class Module:
    def __init__(self, file: str, cells: list[Cell], exercises: set[str]) -> None:
        self.file = file
        self.path = PurePosixPath(file)
        self.exercises = exercises
        self.statements = [
            statement
            for cell in cells
            for statement in statements(cell.text, Location(file, 1, cell.number))
            if not MAIN_GUARD.match(statement.text)
        ]
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        self.functions: set[str] = set()
        self._imported: set[str] = set()
        for statement in self.statements:
            for name in statement.binds:
                self.binders[name].append(statement)
            self.functions |= statement.defines
            self._imported |= statement.binds if statement.is_import else set()

    @property
    def stem(self) -> str:
        """The file's name without the `-1` or ` (2)` that a download adds."""
        return re.sub(r"(-\d+| ?\(\d+\))+$", "", self.path.stem)

    def definition(self, name: str) -> list[Statement]:
        """The last finished definition of a function, then any later wrapping of it."""
        binders = self.binders.get(name, [])
        defined = [s for s in binders if name in s.defines]
        best = max(reversed(defined), key=progress, default=None)
        later = binders[binders.index(best) + 1 :] if best else binders
        wrapping = [s for s in later if name not in s.defines and self._gives_function(s)]
        if best and progress(best) is Progress.FINISHED:
            return [best, *wrapping]
        fresh = [s for s in later if s.is_import or (s in wrapping and name not in s.reads)]
        if fresh:
            return [s for s in later[later.index(fresh[-1]) :] if s is fresh[-1] or s in wrapping]
        return [best] if best else []

    def providers(self, name: str) -> list[Statement]:
        """The statements that must run for `name` to have its value."""
        binders = self.binders.get(name, [])
        if name in self.functions or (name in self.exercises and self.definition(name)):
            chosen = self.definition(name)
        elif name in self._imported and all(s.is_import or s.imports for s in binders):
            chosen = [s for s in binders if s.is_import]
        else:
            finished = [s for s in binders if s.node] or binders
            return finished + self._changers.get(name, [])
        return chosen + [s for s in self._changers.get(name, []) if name in s.stores_into]

    @cached_property
    def _changers(self) -> dict[str, list[Statement]]:
        """For each name, the top-level code that changes it, itself or through a helper."""
        changers = defaultdict(list)
        for statement in self.statements:
            if statement.is_import or isinstance(statement.node, DEFINITIONS):
                continue
            names = set(statement.changes)
            if not statement.reads & self.exercises:
                for called in statement.reads & self.functions:
                    for helper in self.definition(called):
                        names |= helper.changes & (helper.reads | helper.stores_into)
                        names |= statement.reads if helper.changes & {*helper.parameters} else set()
            for name in names:
                changers[name].append(statement)
        return changers

    def _gives_function(self, statement: Statement) -> bool:
        """Tells `f = np.vectorize(f)` and `f = lambda x: x` from `loss = loss(X, w, y)`."""
        if not isinstance(statement.node, ast.Assign | ast.AnnAssign):
            return False
        value = statement.node.value
        if isinstance(value, ast.Name | ast.Attribute):
            last = getattr(value, "attr", root(value))
            is_method = any(f"def {last}(" in s.text for s in self.statements)
            is_named = root(value) in self.functions | self._imported or self._is_lambda(last)
            return is_method or (is_named and last.lower() not in NUMBERS)
        nodes = list(ast.walk(value)) if value else []
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        return any(
            isinstance(node, ast.Lambda)
            or (isinstance(node, ast.Name) and self._is_function(node.id, node in called))
            for node in nodes
        ) or bool(re.search(r"\b(partial|vectorize)\(", statement.text))

    def _is_lambda(self, name: str) -> bool:
        return any("lambda" in s.words for s in self.binders.get(name, []))

    def _is_function(self, name: str, called: bool) -> bool:
        """Whether a mention of `name` stands for a function: itself, or one that it makes."""
        if name not in self.functions or not called:
            return name in self.functions or (not called and self._is_lambda(name))
        return name not in self.exercises and any(
            FACTORY.search(s.text) for s in self.binders[name] if name in s.defines
        )
