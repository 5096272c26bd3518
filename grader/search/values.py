"""Changes to one value: another variable in its place, or one more operation on it.

Only what suits the kind of value that the failing call gave it is proposed, so that there are
hundreds of changes to try and not thousands.
"""

import ast
import re
from collections.abc import Iterator

from grader.runtime.edits import NUMPY, Kind, Note
from grader.search.context import (
    LIKELIEST,
    LIKELY,
    NUMERIC,
    POSSIBLE,
    SCALARS,
    UNLIKELY,
    Context,
    variable_name,
)
from grader.search.functions import Change, is_value

MOST_PARTS = 24
SCALING = re.compile(r"-\$|\$ [*/] (2|len\(\w+\)|\w+\.shape\[\d\])")
# In these patterns `$` is the value, and `np` is NumPy under a name that no student has taken.
ON_NUMBERS = {
    POSSIBLE: ["-$", "$ * 2", "$ / 2", "$ ** 2", "1 - $"],
    UNLIKELY: ["$ + 1", "$ - 1", "np.sqrt($)", "np.exp($)", "np.log($)", "abs($)", "1 / $"],
}
ON_SEQUENCES = {
    POSSIBLE: ["$[:]", "$[::-1]", "$[1:]", "$[:-1]", "$[0]", "$[1]", "$[-1]", "len($)"],
    UNLIKELY: ["sorted($)", "list($)", "tuple($)", "[$]", "($,)", "range(len($))", "sum($)"],
}
OPERATIONS: dict[Kind | None, list[dict[int, list[str]]]] = {
    "truth": [{LIKELY: ["not $"]}],
    "integer": [
        {LIKELY: ["$ + 1", "$ - 1"], POSSIBLE: ["$ * 2", "-$", "[$]", "($,)"]},
        {UNLIKELY: ["$ / 2", "$ ** 2", "range($)", "str($)"]},
    ],
    "number": [ON_NUMBERS, {UNLIKELY: ["int($)", "round($)", "[$]"]}],
    "array": [
        ON_NUMBERS,
        {POSSIBLE: ["$.copy()", "$.sum()", "$.mean()", "$[1:]", "2 * $ - 1"]},
        {UNLIKELY: ["($ + 1) / 2", "1.0 * ($ > 0)"]},
        {UNLIKELY: ["$.astype(float)", "np.sign($)", "$[:-1]", "$[::-1]", "$[-1]", "len($)"]},
    ],
    "list": [ON_SEQUENCES, {POSSIBLE: ["np.array($)", "[]"]}],
    "tuple": [ON_SEQUENCES],
    "text": [
        {POSSIBLE: ["$.lower()", "$.strip()", "$.split()", "int($)", "$[::-1]", "[$]", "($,)"]}
    ],
    "dict": [{POSSIBLE: ["$.copy()", "$.items()", "$.values()"]}],
    "other": [{POSSIBLE: ["list($)", "sorted($)", "$.copy()"]}],
}
ON_VECTORS = {POSSIBLE: ["$[:, None]"], UNLIKELY: ["np.diag($)", "np.sort($)", "$.imag", "$.real"]}
ON_MATRICES = {LIKELY: ["$.T"], POSSIBLE: ["$.ravel()", "$.sum(axis=0)", "$.sum(axis=1)"]}


def value_changes(node: ast.AST, context: Context) -> Iterator[Change]:
    if not isinstance(node, ast.expr):
        return
    parent = context.parents[node]
    if context.kind(node) == "code":
        if getattr(parent, "iter", None) is node:  # as in `for item in list`
            yield from (context.replace(node, name, LIKELIEST) for name in context.variables)
        return
    if getattr(parent, "func", None) is node or isinstance(parent, ast.Expr):
        return
    yield from _other_variables(node, context)
    yield from _earlier_values(node, context)
    yield from _matrix_slips(node, context)
    if is_value(node) and not isinstance(node, ast.Constant) and node in context.notes:
        for rank, pattern in _operations(node, context):
            if _passes_outwards(pattern, node, context):
                continue
            source = pattern.replace("np.", f"{NUMPY}.").replace("$", context.text(node))
            yield context.replace(node, f"({source})", rank)
    is_in_fraction = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Div)
    if is_in_fraction and isinstance(node, ast.Constant):
        for size in _sizes(context)[:2]:
            yield context.replace(node, f"({context.text(node)} * {size})", LIKELY)
    if getattr(parent, "test", None) is node and context.kind(node) != "truth":
        yield context.replace(node, f"(not {context.text(node)})", LIKELY)


def _passes_outwards(pattern: str, node: ast.expr, context: Context) -> bool:
    """Whether the operation would do just the same on the expression around this one."""
    parent = context.parents[node]
    if pattern == "$.copy()":
        return not isinstance(node, ast.Name | ast.Subscript | ast.Attribute)
    if isinstance(parent, ast.Attribute) and parent.attr == "dot":
        return bool(SCALING.fullmatch(pattern))
    if context.kind(parent) not in ("number", "array") or context.kind(node) == "integer":
        return False
    match parent:
        case ast.BinOp(_, ast.Mult() | ast.MatMult()) | ast.UnaryOp(ast.USub()):
            return bool(SCALING.fullmatch(pattern))
        case ast.Attribute(_, "T") | ast.Call(ast.Attribute(_, "dot" | "matmul" | "outer")):
            return bool(SCALING.fullmatch(pattern))
        case ast.BinOp(left, ast.Div()):
            return node is left and bool(SCALING.fullmatch(pattern))
        case ast.BinOp(_, ast.Add() | ast.Sub()):
            return pattern in ("$ + 1", "$ - 1")
    return False


def _other_variables(node: ast.expr, context: Context) -> Iterator[Change]:
    name, note = variable_name(node), context.notes.get(node)
    variables = context.variables_at(node)
    if name == "self":
        return
    if name:
        note = note or variables.get(name)
        is_unknown = not note and name not in context.variables and name not in context.helpers
        for other, theirs in variables.items():
            if _would_hold_itself(node, other, context):
                continue
            is_alike = not note or not theirs or _are_alike(note, theirs)
            rank = LIKELY if is_alike else UNLIKELY
            yield context.replace(node, other, LIKELIEST if is_unknown else rank)
        if isinstance(node, ast.Attribute):
            return
        if "self" in context.function.parameters:
            yield context.replace(node, f"self.{name}", POSSIBLE)
        if not note and name in ("true", "false", "none"):
            yield context.replace(node, name.title(), LIKELY)
    elif note and is_value(node):
        for other, theirs in variables.items():
            is_alike = not theirs or _are_alike(note, theirs)
            if is_alike and not _would_hold_itself(node, other, context):
                is_constant = isinstance(node, ast.Constant)
                yield context.replace(node, other, POSSIBLE if is_constant else UNLIKELY)
    is_returned = isinstance(context.parents[node], ast.Return)
    if is_value(node) and (context.kind(node) == "integer" or (name and not note) or is_returned):
        for size in _sizes(context):
            yield context.replace(node, size, POSSIBLE)
    if is_returned:
        for constant in ("0", "True", "False", "[]"):
            yield context.replace(node, constant, POSSIBLE)


def _would_hold_itself(node: ast.expr, name: str, context: Context) -> bool:
    """As in `rows.append(rows)`. NumPy cannot be stopped while it reads such a list."""
    note, statement = context.variables.get(name), context.statement_of(node)
    if note and note.kind not in ("list", "dict"):
        return False
    match statement:
        case (
            ast.Expr(ast.Call(ast.Attribute(holder)))
            | ast.AugAssign(holder)
            | ast.Assign([ast.Subscript(holder)])
        ):
            is_holder = node in ast.walk(holder)
            names = {variable_name(part) for part in ast.walk(statement if is_holder else holder)}
            is_new_kind = not is_holder and note is not None and context.kind(node) != note.kind
            return name in names or is_new_kind
    return False


def _earlier_values(node: ast.expr, context: Context) -> Iterator[Change]:
    """In place of a value, one of the same shape that went into it."""
    if not (note := context.notes.get(node)) or note.kind not in NUMERIC:
        return
    source: ast.AST = node
    if isinstance(node, ast.Name):
        assignments = (each for each in context.function.nodes if isinstance(each, ast.Assign))
        own = (each.value for each in assignments if variable_name(each.targets[0]) == node.id)
        source = next(own, node)
    for part in list(ast.walk(source))[1:MOST_PARTS]:
        theirs = context.notes.get(part)
        is_plain = isinstance(part, ast.Constant | ast.Name)
        if theirs and theirs.shape == note.shape and _are_alike(note, theirs) and not is_plain:
            yield context.replace(node, context.text(part), POSSIBLE)


def _matrix_slips(node: ast.expr, context: Context) -> Iterator[Change]:
    """A square matrix inverted entry by entry, or a number added to more than its diagonal."""

    def is_square(other: ast.AST) -> bool:
        shape = note.shape if (note := context.notes.get(other)) else ()
        return len(shape) == 2 and shape[0] == shape[1]

    match node:
        case ast.BinOp(matrix, ast.Pow()) | ast.BinOp(_, ast.Div(), matrix) if is_square(matrix):
            yield context.replace(node, f"{NUMPY}.linalg.inv({context.text(matrix)})", LIKELY)
    match context.parents[node]:
        case ast.BinOp(matrix, ast.Add()) if is_square(matrix):
            pass
        case ast.AugAssign(ast.Name() | ast.Subscript() as matrix, ast.Add()):
            pass
        case _:
            return
    if node is not matrix and context.kind(node) == "number":
        identity = f"{NUMPY}.eye(len({context.function.of(matrix)}))"
        yield context.replace(node, f"({context.text(node)} * {identity})", POSSIBLE)


def _are_alike(a: Note, b: Note) -> bool:
    if a.kind in SCALARS:
        return b.kind in SCALARS
    return a.kind == b.kind and len(a.shape) == len(b.shape)


def _sizes(context: Context) -> list[str]:
    """The source of each different length that an argument has."""
    sizes: dict[object, str] = {}
    for name in context.function.parameters:
        if not (note := context.variables.get(name)):
            continue
        if note.kind in ("list", "tuple", "text", "dict"):
            sizes[name] = f"len({name})"
        for axis, length in enumerate(note.shape):
            sizes.setdefault(length if axis == 0 else (name, axis), f"{name}.shape[{axis}]")
    return list(sizes.values())


def _operations(node: ast.expr, context: Context) -> Iterator[tuple[int, str]]:
    note = context.notes[node]
    tables = OPERATIONS.get(note.kind, [])
    if note.shape:
        tables = [*tables, ON_VECTORS if len(note.shape) == 1 else ON_MATRICES]
    for table in tables:
        yield from ((rank, pattern) for rank, patterns in table.items() for pattern in patterns)
    if note.kind == "integer" or (note.kind == "array" and isinstance(node, ast.Call)):
        for name in context.function.parameters:  # Is a position used for what stands there?
            theirs = context.variables.get(name)
            if not theirs or theirs.kind in ("list", "tuple") or len(theirs.shape) == 1:
                yield POSSIBLE, f"{name}[$]"
    if note.kind not in ("truth", "integer") or isinstance(context.parents[node], ast.Return):
        yield from ((POSSIBLE, f"{f}($)") for f, count in context.helpers.items() if count == 1)
    if note.kind not in NUMERIC - {"integer"} and not isinstance(context.parents[node], ast.Return):
        return
    for size in _sizes(context)[:2]:
        yield from ((POSSIBLE, f"$ / {size}"), (UNLIKELY, f"$ * {size}"))
    is_whole = isinstance(context.parents[node], ast.stmt)
    for name, theirs in context.variables_at(node).items():
        is_unused = name not in context.read_variables
        if is_unused or (theirs and theirs.kind in (NUMERIC if is_whole else SCALARS)):
            for symbol in "*/+-" if is_whole or is_unused else "*/":
                yield (POSSIBLE if is_unused else UNLIKELY), f"$ {symbol} {name}"
