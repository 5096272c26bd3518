"""What one top-level statement sets, changes and reads."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.records import Location
from grader.runtime.program import Piece

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
HEADER = re.compile(r"^\s*(?:def|class)\s+(\w+)\s*(?:\(([^)]*))?|\A(\w+)\s*(?::[^=\n]*)?=", re.M)
IN_PLACE = {"at", "copyto", "fill_diagonal", "heappush", "place", "put", "setattr", "shuffle"}


class Import(NamedTuple):
    module: str
    member: str | None
    bound: str
    optional: bool


@dataclass(eq=False)
class Statement:
    start: Location
    text: str
    node: ast.stmt | None
    """None if the statement does not parse."""
    blank: bool = False

    @cached_property
    def piece(self) -> Piece:
        return Piece(self.start, self.text, tuple(sorted(self.binds)), self.blank)

    @cached_property
    def defines(self) -> set[str]:
        """The functions and classes that it defines, perhaps under an `if` or a `try`."""
        if self.node is None:
            header = HEADER.search(self.text)
            is_function = header and (header[1] or "lambda" in self.text)
            return {header[1] or header[3]} if header and is_function else set()
        return {node.name for node in self._outer if isinstance(node, DEFINITIONS)}

    @cached_property
    def binds(self) -> set[str]:
        if self.node is None:
            header = HEADER.search(self.text)
            return {header[1] or header[3]} if header else set()
        if isinstance(self.node, DEFINITIONS):
            return self.defines
        names = (node for node in self._outer if isinstance(node, ast.Name))
        stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        imported = {i.bound for node in self._outer for i in _imports(node, optional=False)}
        return self.defines | stored | imported

    @cached_property
    def imports(self) -> list[Import]:
        """Every import in it, including those inside functions."""
        if self.node is None or "import" not in self.text:
            return []
        nodes = list(ast.walk(self.node))
        tried = {child for node in nodes if isinstance(node, ast.Try) for child in node.body}
        return [found for node in nodes for found in _imports(node, optional=node in tried)]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it refers to."""
        if re.search(r"\b(eval|exec|globals)\(", self.text):
            return self.words
        return {s.get_name() for s in self._symbols if s.is_referenced() and s.is_global()}

    @cached_property
    def mentions(self) -> set[str]:
        """The names that it refers to, in any scope."""
        if re.search(r"\b(eval|exec|locals|vars)\(", self.text):
            return self.words
        return {symbol.get_name() for symbol in self._symbols if symbol.is_referenced()}

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text))

    @cached_property
    def stores_into(self) -> set[str]:
        """Names with an item or attribute that it sets, and names that it declares global."""
        names: set[str] = set()
        for node in ast.walk(self.node) if self.node else ():
            if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
                names.add(root(node))
            elif isinstance(node, ast.Global):
                names.update(node.names)
        return names

    @cached_property
    def changes(self) -> set[str]:
        """`stores_into`, and names that a call such as `table.append(x)` may change."""
        names = set(self.stores_into)
        for node in ast.walk(self.node) if self.node else ():
            if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
                names.update(root(kw.value) for kw in call.keywords if kw.arg == "out")
                if isinstance(call.func, ast.Attribute):
                    names.add(root(call.func))
                if call.args and getattr(call.func, "attr", root(call.func)) in IN_PLACE:
                    names.add(root(call.args[0]))
        return names

    @cached_property
    def parameters(self) -> list[str]:
        if self.node is None:
            header = HEADER.search(self.text)
            return re.findall(r"(?:^|,)\s*(\w+)", header[2] or "") if header else []
        function = getattr(self.node, "value", self.node)
        if isinstance(function, ast.FunctionDef | ast.Lambda):
            return [argument.arg for argument in function.args.posonlyargs + function.args.args]
        return []

    @cached_property
    def _outer(self) -> list[ast.AST]:
        """Its nodes, without those inside functions, classes and comprehensions."""
        nodes: list[ast.AST] = [self.node] if self.node else []
        for node in nodes:
            if not isinstance(node, SCOPES):
                nodes.extend(ast.iter_child_nodes(node))
        return nodes

    @cached_property
    def _symbols(self) -> list[symtable.Symbol]:
        if self.node is None or self.is_import:
            return []
        try:
            with warnings.catch_warnings(action="ignore"):
                tables = [symtable.symtable(self.text, "", "exec")]
        except (SyntaxError, RecursionError, MemoryError):
            return []  # The worker meets the same error, and reports it.
        for table in tables:
            tables.extend(table.get_children())
        return [symbol for table in tables for symbol in table.get_symbols()]


def root(node: ast.AST) -> str:
    """The `a` of `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _imports(node: ast.AST, *, optional: bool) -> Iterator[Import]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield Import(alias.name, None, alias.asname or alias.name.partition(".")[0], optional)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield Import(node.module or "", alias.name, alias.asname or alias.name, optional)
