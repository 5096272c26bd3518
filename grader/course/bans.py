"""Finds where an answer uses a builtin, a method, a module or a loop that its exercise bans.

`"sorted"` bans the builtin. `".sort"` bans `xs.sort`, `np.sort` and `from numpy import sort`, and
so does a bare name that is no builtin's. That also bans a module, as `"statistics"` does. `"for"`
and `"while"` ban those loops. A student's own function or variable may have any name.
"""

import ast
import builtins
import symtable
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from grader.course.definitions import Function, imported_names
from grader.course.model import ExerciseSpec, Kata

SYNTAX: dict[str, tuple[type, ...]] = {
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
    syntax: set[str]
    functions: set[str]
    methods: set[str]
    modules: set[str]

    @staticmethod
    def of(banned: Sequence[str]) -> "Ban":
        syntax = {name for name in banned if name in SYNTAX}
        functions = {name for name in banned if hasattr(builtins, name)}
        rest = set(banned) - syntax - functions
        return Ban(syntax, functions, {name.rpartition(".")[2] for name in rest}, rest)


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
    ban, trees, own = Ban.of(banned), {}, set[str]()
    read: dict[int, set[str]] = {}
    for index, text in enumerate(texts):
        try:
            tree, table = ast.parse(text), symtable.symtable(text, "<answer>", "exec")
        except (SyntaxError, ValueError, RecursionError):
            continue
        trees[index], read[index] = tree, set(_globals_read(table))
        own.update(_own_names(table))
    for index, part in _answering_parts(trees, exercise, excused):
        builtins_read = (ban.functions - own) & read[index]
        for node in ast.walk(part):
            if isinstance(node, ast.expr | ast.stmt):
                for name in _uses(node, builtins_read, ban):
                    return BannedUse(name, index, node.lineno)
    return None


def _answering_parts(
    trees: dict[int, ast.Module], exercise: str, excused: Collection[str]
) -> list[tuple[int, ast.stmt]]:
    """The statements that make up an answer, each with the number of its text."""
    owner, _, method = exercise.partition(".")
    others = {name.partition(".")[2] for name in excused if name.startswith(f"{owner}.")}
    others.discard(method)
    whole = [(index, statement) for index, tree in trees.items() for statement in tree.body]
    parts = [
        (index, part)
        for index, statement in whole
        for part in (statement.body if isinstance(statement, ast.ClassDef) else [statement])
        if part is statement or getattr(part, "name", None) not in others
    ]
    if not method:
        return parts
    wanted = {method}
    found: list[tuple[int, ast.stmt]] = []
    while more := [
        (index, part)
        for index, part in parts
        if wanted & _binds(part) and (index, part) not in found
    ]:
        found += more
        wanted.update(name for _, part in more for name in _mentions(part))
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


def _uses(node: ast.AST, builtins_read: set[str], ban: Ban) -> list[str]:
    match node:
        case ast.Name(name, ast.Load()) if name in builtins_read:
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
    return [word for word in ban.syntax if isinstance(node, SYNTAX[word])]


def _banned_packages(module: str, ban: Ban) -> list[str]:
    return [name for name in ban.modules if f"{module}.".startswith(f"{name}.")]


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
