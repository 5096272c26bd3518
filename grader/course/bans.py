"""Finds where an answer uses a builtin, a method, a module or a loop that its exercise bans.

    "sorted"        the builtin
    ".sort"         `xs.sort`, `np.sort` and `from numpy import sort`
    "statistics"    the module, or a method: any name that is no builtin's
    "for", "while"  that loop

A student's own function or variable may have any name.
"""

import ast
import builtins
import symtable
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.course.definitions import Function, imported_names
from grader.course.model import ExerciseSpec, Kata

LOOPS: dict[str, tuple[type, ...]] = {
    "for": (ast.For, ast.AsyncFor, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
    "while": (ast.While,),
}


@dataclass(frozen=True)
class BannedUse:
    name: str
    text_index: int
    line: int
    """Counted from 1, within that text."""

    @property
    def message(self) -> str:
        return f"It uses `{self.name}`, which this exercise does not allow."


@dataclass(frozen=True)
class Ban:
    loops: set[str]
    functions: set[str]
    methods: set[str]
    modules: set[str]

    @staticmethod
    def of(banned: Sequence[str]) -> "Ban":
        loops = {name for name in banned if name in LOOPS}
        functions = {name for name in banned if hasattr(builtins, name)}
        rest = set(banned) - loops - functions
        return Ban(loops, functions, {name.rpartition(".")[2] for name in rest}, rest)


class Part(NamedTuple):
    """A top-level statement, or one member of a class."""

    text_index: int
    statement: ast.stmt


def excused_exercises(spec: ExerciseSpec, kata: Kata) -> list[str]:
    """The exercises that ban all that this one bans.

    If this answer calls one of them, a banned use there is charged to that one alone.
    """
    specs = kata.exercises.values()
    return [name for other in specs if {*spec.banned} <= {*other.banned} for name in other.names]


def first_banned_use(
    banned: Sequence[str], texts: Sequence[str], exercise: str = "", excused: Collection[str] = ()
) -> BannedUse | None:
    """`texts` are the top-level statements that an answer reaches. Invalid ones are passed over.

    If `exercise` is a method, only what it reaches is read, and none of the `excused` methods.
    """
    if not banned:
        return None
    ban, trees, own_names = Ban.of(banned), {}, set[str]()
    for index, text in enumerate(texts):
        try:
            tree, table = ast.parse(text), symtable.symtable(text, "<answer>", "exec")
        except (SyntaxError, ValueError, RecursionError):
            continue
        trees[index] = tree
        own_names.update(_own_names(table))
    banned_globals = set(ban.functions)
    if any("*" in imported_names(node) for tree in trees.values() for node in tree.body):
        banned_globals |= ban.methods - set(dir(builtins))  # `dot`, after `from numpy import *`
    for index, statement in _parts_of_answer(trees, exercise, excused):
        banned_here = (banned_globals - own_names) & _globals_read_by(statement)
        for node in ast.walk(statement):
            if isinstance(node, ast.expr | ast.stmt):
                for name in _uses(node, banned_here, ban):
                    return BannedUse(name, index, node.lineno)
    return None


def _parts_of_answer(
    trees: dict[int, ast.Module], exercise: str, excused: Collection[str]
) -> list[Part]:
    owner, _, method = exercise.partition(".")
    excused_methods = {name.partition(".")[2] for name in excused if name.startswith(f"{owner}.")}
    excused_methods.discard(method)
    parts = []
    for index, tree in trees.items():
        for statement in tree.body:
            if not isinstance(statement, ast.ClassDef):
                parts.append(Part(index, statement))
                continue
            for member in statement.body:
                if getattr(member, "name", None) not in excused_methods:
                    parts.append(Part(index, member))
    return _reached_from(method, parts) if method else parts


def _reached_from(name: str, parts: list[Part]) -> list[Part]:
    """The parts that set `name`, those that set a name which they mention, and so on."""
    wanted = {name}
    found: list[Part] = []
    while more := [part for part in parts if part not in found and wanted & _binds(part.statement)]:
        found += more
        for part in more:
            wanted.update(_mentions(part.statement))
    return found


def _binds(statement: ast.stmt) -> set[str]:
    if isinstance(statement, Function):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return imported_names(statement)
    targets = (node for node in ast.walk(statement) if isinstance(node, ast.Name | ast.Attribute))
    stored = (node for node in targets if isinstance(node.ctx, ast.Store))
    return {node.id if isinstance(node, ast.Name) else node.attr for node in stored}


def _mentions(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name | ast.Attribute):
            yield node.id if isinstance(node, ast.Name) else node.attr


def _uses(node: ast.AST, banned_globals: set[str], ban: Ban) -> list[str]:
    """The banned names that this node itself uses, not counting its children."""
    match node:
        case ast.Name(name, ast.Load()) if name in banned_globals:
            return [name]
        case ast.Attribute(ast.Name("self" | "cls")):
            return []
        case ast.Attribute(ast.Name("builtins" | "__builtins__"), name) if name in ban.functions:
            return [name]
        case ast.Attribute(_, name, ast.Load()) if name in ban.methods:
            return [name]
        case ast.Import(aliases):
            return [name for alias in aliases for name in _banned_packages(alias.name, ban)]
        case ast.ImportFrom(module, aliases):
            refused = ban.functions if module == "builtins" else ban.methods
            names = [alias.name for alias in aliases if alias.name in refused]
            return names + _banned_packages(module or "", ban)
    return [word for word in ban.loops if isinstance(node, LOOPS[word])]


def _banned_packages(module: str, ban: Ban) -> list[str]:
    return [name for name in ban.modules if f"{module}.".startswith(f"{name}.")]


def _own_names(table: symtable.SymbolTable) -> Iterator[str]:
    """The globals that a statement sets without reading them: `sum = 0`, not `sum = sum(xs)`."""
    for symbol in table.get_symbols():
        if (symbol.is_assigned() or symbol.is_imported()) and not symbol.is_referenced():
            yield symbol.get_name()


def _globals_read_by(statement: ast.stmt) -> set[str]:
    """A local variable of the same name is not among them."""
    try:
        tables = [symtable.symtable(ast.unparse(statement), "<answer>", "exec")]
    except (SyntaxError, RecursionError):  # It is valid only in its class, or is very deep.
        return set(_mentions(statement))
    names = set()
    while tables:
        table = tables.pop()
        tables += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_referenced() and symbol.is_global():
                names.add(symbol.get_name())
    return names
