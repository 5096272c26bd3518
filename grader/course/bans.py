"""Finds where an answer uses a builtin or a method that its exercise bans.

`"sorted"` bans the builtin. `".sort"` bans `xs.sort`, `np.sort` and `from numpy import sort`, and
so does a bare name that is no builtin's. A student's own function or variable may have any name.
"""

import ast
import builtins
import symtable
from collections.abc import Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class BannedUse:
    name: str
    text_index: int
    line: int
    """Counted from 1, within that text."""

    @property
    def message(self) -> str:
        return f"It uses `{self.name}`, which this exercise does not allow."


def first_banned_use(banned: Sequence[str], texts: Sequence[str]) -> BannedUse | None:
    """`texts` are the top-level statements that an answer reaches. Invalid ones are passed over."""
    if not banned:
        return None
    functions = {name for name in banned if hasattr(builtins, name)}
    methods = {name.rpartition(".")[2] for name in banned if name not in functions}
    parsed = {}
    for index, text in enumerate(texts):
        try:
            parsed[index] = ast.parse(text), symtable.symtable(text, "<answer>", "exec")
        except (SyntaxError, ValueError, RecursionError):
            continue
    own = {name for _, table in parsed.values() for name in _own_names(table)}
    for index, (tree, table) in parsed.items():
        read = (functions - own) & set(_globals_read(table))
        for node in ast.walk(tree):
            if isinstance(node, ast.expr | ast.stmt):
                for name in _uses(node, read, functions, methods):
                    return BannedUse(name, index, node.lineno)
    return None


def _uses(node: ast.AST, read: set[str], functions: set[str], methods: set[str]) -> list[str]:
    match node:
        case ast.Name(name, ast.Load()) if name in read:
            return [name]
        case ast.Attribute(ast.Name("self" | "cls")):
            return []
        case ast.Attribute(ast.Name("builtins" | "__builtins__"), name) if name in functions:
            return [name]
        case ast.Attribute(_, name, ast.Load()) if name in methods:
            return [name]
        case ast.ImportFrom(module, aliases):
            refused = functions if module == "builtins" else methods
            return [alias.name for alias in aliases if alias.name in refused]
    return []


def _own_names(table: symtable.SymbolTable) -> Iterator[str]:
    """The globals that a statement sets without reading them, as `sum = sum(xs)` does."""
    for symbol in table.get_symbols():
        if (symbol.is_assigned() or symbol.is_imported()) and not symbol.is_referenced():
            yield symbol.get_name()


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)
