"""The parts of a failed statement that can still be run by themselves."""

import ast
import warnings
from collections.abc import Iterator

from grader.records import Location
from grader.runtime.imports import package_of
from grader.runtime.program import Statement

BLOCKS = ("if", "try", "with")


def parts_to_rescue(statement: Statement, error: BaseException) -> Iterator[Statement]:
    """`import winsound, numpy` has two imports, and the first should not cost the second.

    Nor should a training run that fails cost the functions that share its `try` or `if`.
    """
    if statement.is_import and isinstance(error, ImportError):
        match _parsed(statement):
            case [ast.Import() | ast.ImportFrom() as node] if len(node.names) > 1:
                yield from _single_imports(statement, node)
    elif statement.code.startswith(BLOCKS):
        yield from _within(statement, statement.text.split("\n"), _parsed(statement))


def _parsed(statement: Statement) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(statement.code).body
    except (SyntaxError, RecursionError, MemoryError):
        return []


def _single_imports(whole: Statement, node: ast.Import | ast.ImportFrom) -> Iterator[Statement]:
    for alias in node.names:
        node.names, bound = [alias], alias.asname or package_of(alias.name)
        yield Statement(whole.start, whole.text, (bound,), repaired=ast.unparse(node))


def _within(whole: Statement, lines: list[str], body: list[ast.stmt]) -> Iterator[Statement]:
    """The imports and definitions, other than those in one of several branches."""
    for node in body:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) - 1
        start = Location(whole.start.file, whole.start.line + first, whole.start.cell)
        text = "\n".join(lines[first : node.end_lineno])
        match node:
            case ast.If(body=inner, orelse=[]) | ast.Try(body=inner) | ast.With(body=inner):
                yield from _within(whole, lines, inner)
            case ast.Import() | ast.ImportFrom():
                yield from _single_imports(Statement(start, text), node)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                yield Statement(start, text, (name,), repaired=ast.unparse(node))
