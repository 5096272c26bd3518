"""Changes to operators, brackets and constants."""

import ast
import math
import re
from collections.abc import Iterator

from grader.search.context import LIKELIEST, LIKELY, POSSIBLE, UNLIKELY, Context, splice
from grader.search.functions import Change, Span

SYMBOL = re.compile(r"\*\*|//|[<>=!]=|[-+*/@%^&|<>]|\b(?:and|or|not\s+in|is\s+not|in|is)\b")
MISTAKEN_FOR = {
    "+": ["-", "*"],
    "-": ["+", "/", "*"],
    "*": ["/", "**", "@", "+"],
    "/": ["*", "//", "-"],
    "//": ["/", "%"],
    "%": ["//", "/"],
    "**": ["*"],
    "@": ["*"],
    "^": ["**"],
    "&": ["|", "and"],
    "|": ["&", "or"],
    "and": ["or", "&"],
    "or": ["and", "|"],
    "<": ["<=", ">", ">=", "==", "!="],
    "<=": ["<", ">=", ">", "=="],
    ">": [">=", "<", "<=", "==", "!="],
    ">=": [">", "<=", "<", "=="],
    "==": ["!=", "<=", ">=", "<", ">", "in"],
    "!=": ["==", "<", ">", "not in"],
    "in": ["not in", "=="],
    "not in": ["in", "!="],
    "is": ["==", "is not"],
    "is not": ["!=", "is"],
}


def operator_changes(node: ast.AST, context: Context) -> Iterator[Change]:
    match node:
        case ast.BinOp(left, _, right):
            yield from _other_operators(left, right, context)
            yield from _fewer_operands(node, [left, right], context)
            yield from _other_brackets(node, context)
            if not isinstance(node.op, ast.Mult):
                is_sum = isinstance(node.op, ast.Add) and context.kind(node) in ("number", "array")
                if not is_sum:
                    yield _swapped(node, context)
        case ast.AugAssign(target, _, value):
            yield from _other_operators(target, value, context)
        case ast.BoolOp(_, values):
            yield from _other_operators(values[0], values[1], context)
            yield from _fewer_operands(node, values, context)
            yield context.swap(values[0], values[-1], LIKELY)
        case ast.Compare(left, _, others):
            for before, after in zip([left, *others], others, strict=False):
                yield from _other_operators(before, after, context)
            if context.function.of(others[0]) in ("()", "[]", "''", '""'):  # one kind of empty
                symbol, _ = operator_between(left, others[0], context)
                yield context.replace(node, f"(len({context.text(left)}) {symbol} 0)", LIKELIEST)
        case ast.UnaryOp(_, operand):
            yield context.replace(node, context.text(operand), LIKELY)
        case ast.IfExp(_, chosen, otherwise):
            yield from _fewer_operands(node, [chosen, otherwise], context)
        case ast.Constant(value):
            for other, rank in _other_constants(value, context):
                yield context.replace(node, f"({other})", rank)


def operator_between(left: ast.AST, right: ast.AST, context: Context) -> tuple[str, Span]:
    function = context.function
    found = SYMBOL.search(function.source, function.span(left).end, function.span(right).start)
    return (" ".join(found[0].split()), Span(*found.span())) if found else ("", Span(0, 0))


def _other_operators(left: ast.AST, right: ast.AST, context: Context) -> Iterator[Change]:
    symbol, span = operator_between(left, right, context)
    for position, other in enumerate(MISTAKEN_FOR.get(symbol, [])):
        spaced = f" {other} " if other[0].isalpha() else other
        yield splice(span, spaced, LIKELIEST if position < 2 else LIKELY)


def _swapped(node: ast.BinOp, context: Context) -> Change:
    symbol, _ = operator_between(node.left, node.right, context)
    swapped = f"({context.text(node.right)} {symbol} {context.text(node.left)})"
    return context.replace(node, swapped, LIKELIEST if symbol == "-" else LIKELY)


def _fewer_operands(node: ast.AST, operands: list[ast.expr], context: Context) -> Iterator[Change]:
    for kept in operands:
        others = [operand for operand in operands if operand is not kept]
        place = others[0] if len(others) == 1 else node
        yield context.replace(node, context.text(kept), LIKELY, place)


def _other_brackets(node: ast.BinOp, context: Context) -> Iterator[Change]:
    """`a - b / c` as `(a - b) / c` and the reverse, and an operand moved into a call."""
    text = context.text
    outer, _ = operator_between(node.left, node.right, context)
    if isinstance(left := node.left, ast.BinOp):
        inner, _ = operator_between(left.left, left.right, context)
        a, b, c = text(left.left), text(left.right), text(node.right)
        yield context.replace(node, f"({a} {inner} ({b} {outer} {c}))", LIKELY)
        yield context.replace(node, f"(({a} {outer} {c}) {inner} {b})", POSSIBLE)
        if isinstance(left.right, ast.BinOp):  # a - b / 2 * h, with all of its brackets lost
            yield from _regrouped_twice(node, left.left, inner, left.right, context)
    if isinstance(right := node.right, ast.BinOp):
        inner, _ = operator_between(right.left, right.right, context)
        a, b, c = text(node.left), text(right.left), text(right.right)
        yield context.replace(node, f"(({a} {outer} {b}) {inner} {c})", LIKELY)
        yield context.replace(node, f"({b} {inner} ({a} {outer} {c}))", POSSIBLE)
        if isinstance(left, ast.BinOp):  # a * b - c * d, as a * (b - c) * d
            first, _ = operator_between(left.left, left.right, context)
            middle = f"({text(left.right)} {outer} {b})"
            yield context.replace(
                node, f"({text(left.left)} {first} {middle} {inner} {c})", POSSIBLE
            )
    if isinstance(left, ast.UnaryOp) and isinstance(left.op, ast.USub):
        yield context.replace(node, f"(-({text(left.operand)} {outer} {text(right)}))", LIKELY)
    for call, pattern in ((left, "{inside} {op} {other}"), (right, "{other} {op} {inside}")):
        if isinstance(call, ast.Call) and call.args:
            other = text(right if call is left else left)
            moved = pattern.format(inside=text(call.args[0]), op=outer, other=other)
            yield context.replace(node, with_first_argument(call, moved, context), POSSIBLE)


def _regrouped_twice(
    node: ast.BinOp, first: ast.expr, symbol: str, middle: ast.BinOp, context: Context
) -> Iterator[Change]:
    text = context.text
    inner, _ = operator_between(middle.left, middle.right, context)
    outer, _ = operator_between(node.left, node.right, context)
    last = f"({text(middle.right)} {outer} {text(node.right)})"
    yield context.replace(
        node, f"({text(first)} {symbol} {text(middle.left)} {inner} {last})", UNLIKELY
    )


def with_first_argument(call: ast.Call, argument: str, context: Context) -> str:
    whole, first = context.function.span(call), context.function.span(call.args[0])
    source = context.function.source
    return f"{source[whole.start : first.start]}({argument}){source[first.end : whole.end]}"


def _other_constants(value: object, context: Context) -> Iterator[tuple[str, int]]:
    """The source of each constant that may have been meant, and its rank."""
    if isinstance(value, bool):
        yield str(not value), LIKELY
    elif value is None:
        yield from (("False", POSSIBLE), ("0", POSSIBLE), ("[]", POSSIBLE))
    elif isinstance(value, str):
        constants = (n.value for n in context.function.nodes if isinstance(n, ast.Constant))
        others = [other for other in constants if isinstance(other, str)]
        for other in dict.fromkeys(["", " ", value.lower(), value.upper(), *others[:6]]):
            yield repr(other), POSSIBLE
        if value in ("True", "False"):
            yield value, LIKELY
    elif isinstance(value, int | float):
        exact = [c for c in (math.e, math.pi) if abs(value - c) < 0.05]
        likely = [*exact, value + 1, value - 1, 0, 1]
        possible = [value * 2, value / 2, 2, 0.5]
        # Turning a factor's sign mends any wrong sign, and is seldom where that came from.
        (likely if value == 1 else possible).append(-value)
        if value >= 5:
            possible += [500, math.inf]  # a limit that is too tight
        for rank, numbers in ((LIKELY, likely), (POSSIBLE, possible)):
            yield from ((repr(n).replace("inf", "1e999"), rank) for n in numbers if n != value)
        if isinstance(value, int):
            yield f"{value}.0", UNLIKELY
        if value == 0:
            yield from (("1e999", UNLIKELY), ("-1e999", UNLIKELY))
    elif isinstance(value, complex):
        yield from (("1", LIKELY), (repr(-value), LIKELY))
