"""One file's statements, and which of them give a name its value."""

import ast
import builtins
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import PurePosixPath

from grader.records import Location
from grader.source.cells import Cell
from grader.source.names import DEFINITIONS, last_name, root
from grader.source.split import statements
from grader.source.statement import Progress, Statement

MAIN_GUARD = re.compile(r"if[ (]+(__name__ *== *.__main__|.__main__. *== *__name__)")
RETURNS = re.compile(r"\breturn +(?:\w+\.)*+(\w+)")
MAKERS = {"frompyfunc", "lambda", "partial", "vectorize"}
NUMBERS = {"e", "inf", "nan", "pi"}


class Module:
    def __init__(self, file: str, cells: list[Cell], exercises: set[str]) -> None:
        self.file, self.path, self._exercises = file, PurePosixPath(file), exercises
        self.stem = original_stem(file)
        self.statements = [
            kept
            for cell in cells
            for statement in statements(cell.text, Location(file, 1, cell.number))
            for kept in _unguarded(statement)
        ]
        for index, statement in enumerate(self.statements):
            statement.index = index
        self.binders = self._by(lambda s: s.names.binds)
        self._definers = self._by(lambda s: s.names.defines)
        self._readers = self._by(lambda s: s.names.reads)
        self.definition = cache(self._definition)
        self.providers = cache(self._providers)

    def _definition(self, name: str) -> list[Statement]:
        """The last finished definition of a function, then any later wrapping of it."""
        definers = reversed(self._definers.get(name, []))
        best = max(definers, key=lambda s: min(s.progress, Progress.HOLLOW), default=None)
        later = [s for s in self.binders.get(name, []) if not best or s.index > best.index]
        later = [s for s in later if s.is_import or s in self._assigned_functions]
        if best and best.progress is Progress.FINISHED:
            return [best, *(s for s in later if not s.is_import)]
        fresh = [place for place, s in enumerate(later) if name not in s.names.reads]
        return later[fresh[-1] :] if fresh else [best] if best else []

    def _providers(self, name: str) -> list[Statement]:
        """What must run, in order, for `name` to have its value. `f()` stands for f's effects."""
        if name.endswith("()"):
            callers = self._readers.get(name[:-2], [])
            return [s for s in callers if _acts(s) and s not in self._runs]
        binders, changers = self.binders.get(name, []), self._changers.get(name, [])
        chosen = [s for s in binders if isinstance(s.node, ast.Import)]
        if name in self._definers or name in self._exercises:
            chosen = self.definition(name)
        if chosen:
            changers = [s for s in changers if name in s.names.patches and s not in self._runs]
            return sorted({*chosen, *changers}, key=lambda s: s.index)
        users = [s for s in self._readers.get(name, []) if s.runs_later]
        used = users[0].index if users else len(self.statements)
        if binders and name in vars(builtins) and any(s.calls(name) for s in users):
            # `range = high - low` in a later cell is not the `range` that a function calls.
            functions = self._assigned_functions
            return [s for s in binders if s.index < used or s.names.imports or s in functions]
        binders = [s for s in binders if s.node] or binders
        steps = sorted({*binders, *changers}, key=lambda s: s.index)
        if not (first := next((s for s in binders if not (s.is_loop or s in self._runs)), None)):
            return steps

        def only_reuses(step: Statement) -> bool:
            """Whether it is an experiment that happens to use the name of a constant."""
            if step in self._runs:
                return name in step.names.binds or used < step.index
            rebinds = step.is_loop and name in step.names.binds
            return name in step.names.counters or (rebinds and first.index < used < step.index)

        return [step for step in steps if step is first or not only_reuses(step)]

    def superseded(self, name: str, reader: Statement) -> list[Statement]:
        """The `def f` that `old = f` means, when a later one has taken its place."""
        definers = self._definers.get(name, [])
        above = bisect_left(definers, reader.index, key=lambda s: s.index)
        return [s for s in definers[max(above - 1, 0) : above] if s.progress is Progress.FINISHED]

    def effects(self, name: str) -> list[str]:
        """The `f()` of each helper that changes `name` or, if `name` is a `g()`, that calls g."""
        helpers = self._readers.get(function := name.removesuffix("()"), [])
        if function == name:
            is_module = any(isinstance(s.node, ast.Import) for s in self.binders.get(name, []))
            helpers = [s for s in helpers if name in s.names.changes and not is_module]
        names = (s.node.name for s in helpers if isinstance(s.node, DEFINITIONS))
        return [f"{helper}()" for helper in names if helper not in self._exercises]

    def _by(self, names: Callable[[Statement], Iterable[str]]) -> dict[str, list[Statement]]:
        index = defaultdict(list)
        for statement in self.statements:
            for name in names(statement):
                index[name].append(statement)
        return dict(index)

    @cached_property
    def _changers(self) -> dict[str, list[Statement]]:
        """For each name, the code that changes it, or hands it to a helper that may."""
        fillers = {
            n for s in self.statements if s.names.changes & {*s.parameters} for n in s.names.defines
        }
        aliases = {  # `row = table[0]`
            name: root(s.node.value)
            for s in self.statements
            if isinstance(s.node, ast.Assign)
            for name in s.names.binds
        }

        def changed(statement: Statement) -> set[str]:
            names = statement.names
            if isinstance(statement.node, DEFINITIONS):
                return set()
            if names.reads & fillers or names.changes & names.counters:
                return names.changes | names.reads
            return names.changes | {aliases[name] for name in names.changes & aliases.keys()}

        return self._by(changed)

    @cached_property
    def _drivers(self) -> set[str]:
        """The exercises, and the functions that lead to one or to an endless loop."""
        pending = [*self._exercises]
        pending += [name for s in self.statements if s.is_endless for name in s.names.defines]
        drivers, seen = set(pending), set()
        for name in pending:
            for reader in self._readers.get(name, []):
                if reader not in seen and reader.runs_later and not reader.is_loop:
                    seen.add(reader)
                    pending += (new := (reader.names.defines or reader.names.binds) - drivers)
                    drivers |= new
        return drivers

    @cached_property
    def _runs(self) -> set[Statement]:
        """The code that puts the exercises to use, or uses what came of that."""
        runs, results = set(), set[str]()
        for statement in self.statements:
            names = statement.names
            drives = "(" in statement.text and names.reads & self._drivers  # unlike `f.calls = 0`
            uses = drives or names.reads & results or statement.is_endless
            if uses and not statement.parameters and not isinstance(statement.node, DEFINITIONS):
                runs.add(statement)
                results |= names.binds
            else:
                results -= names.binds
        return runs

    @cached_property
    def _assigned_functions(self) -> set[Statement]:
        """Tells `f = np.vectorize(f)` and `f = lambda x: x` from `loss = loss(X, w, y)`."""
        found, known = set(), set(self._definers)
        known.update(f".{name}" for s in self.statements for name in s.names.methods)
        known.update(
            f"{n}()" for s in self.statements if _makes_function(s) for n in s.names.defines
        )
        for statement in self.statements:
            node, names = statement.node, statement.names
            if isinstance(node, ast.Assign | ast.AnnAssign) and self._is_function(
                node.value, known
            ):
                found.add(statement)
            if statement in found or names.defines or names.imports:
                known |= names.binds
            else:
                known -= names.binds
        return found

    def _is_function(self, node: ast.expr | None, known: set[str]) -> bool:
        """`known` has `f` for a function, `f()` for a maker of them, and `.f` for a method."""
        while True:
            match node:
                case ast.Call(f) if last_name(f) in MAKERS or f"{last_name(f)}()" in known:
                    return True
                case ast.Call(f, [inner]) if last_name(f) not in self._drivers:
                    node = inner
                case ast.IfExp(body=inner) | ast.Subscript(inner) | ast.Tuple([inner, *_]):
                    node = inner
                case ast.Dict(values=[inner, *_]):
                    node = inner
                case ast.Name() | ast.Attribute():
                    is_known = root(node) in known or f".{getattr(node, 'attr', '')}" in known
                    return is_known and last_name(node).lower() not in NUMBERS
                case _:
                    return isinstance(node, ast.Lambda)


def original_stem(file: str) -> str:
    """A file's stem without the `-1` or ` (2)` that a download adds."""
    return re.sub(r"(-\d+| ?\(\d+\)){1,3}$", "", PurePosixPath(file).stem)


def _unguarded(statement: Statement) -> list[Statement]:
    """Of what stands under `if __name__ == "__main__":`, only the imports can be needed."""
    if not MAIN_GUARD.match(statement.text):
        return [statement]
    body = getattr(statement.node, "body", [])
    imports = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    return [Statement(statement.start, ast.unparse(node), node) for node in imports]


def _acts(statement: Statement) -> bool:
    """Whether it calls anything as the file loads. A plain `def` does not."""
    node = statement.node
    return not isinstance(node, DEFINITIONS) or bool(node.decorator_list)


def _makes_function(statement: Statement) -> bool:
    inner = statement.names.methods
    if isinstance(statement.node, ast.ClassDef):
        return "__call__" in inner
    return not (MAKERS | inner).isdisjoint(RETURNS.findall(statement.text))
