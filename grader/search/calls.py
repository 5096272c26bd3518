"""Changes to calls, attributes, indices and tuples."""

import ast
import itertools
from collections.abc import Iterator

from grader.runtime.edits import NUMPY
from grader.search.context import LIKELIEST, LIKELY, POSSIBLE, UNLIKELY, Context, splice
from grader.search.functions import Change, Span
from grader.search.operators import operator_between, with_first_argument

FAMILIES = [
    family.split()
    for family in (
        "sum mean",
        "mean median",
        "sum cumsum prod",
        "sum len",
        "max min",
        "max argmax",
        "min argmin",
        "max maximum",
        "min minimum",
        "maximum minimum",
        "argmax argmin",
        "idxmax idxmin",
        "std var",
        "log log10 log2 log1p ln",
        "exp expm1 log",
        "sqrt square abs",
        "sin cos tan tanh",
        "sinh cosh tanh",
        "zeros ones empty",
        "zeros_like ones_like empty_like copy",
        "ones eye",
        "real imag",
        "any all",
        "dot outer multiply",
        "dot vdot",
        "hstack vstack column_stack concatenate array",
        "floor ceil round",
        "int round float",
        "sort argsort",
        "sort reverse",
        "sorted reversed",
        "split array_split",
        "append extend add",
        "remove pop",
        "list tuple set sorted",
        "keys values items",
        "index count",
        "find rfind",
        "lower upper",
        "strip lstrip rstrip",
        "startswith endswith",
        "isalpha isalnum isdigit",
        "rand randn",
        "loc iloc",
        "head tail",
        "count size nunique",
        "isna notna",
        "isnull notnull",
    )
]
TAKE_AXIS = [
    *("sum", "mean", "median", "average", "std", "var", "prod", "cumsum", "diff", "norm"),
    *("max", "min", "amax", "amin", "argmax", "argmin", "sort", "argsort", "any", "all"),
    *("concatenate", "stack", "append", "insert", "delete", "count_nonzero", "reduce", "logsumexp"),
]
OPTIONS = {
    "axis=0": TAKE_AXIS,
    "axis=1": TAKE_AXIS,
    "keepdims=True": TAKE_AXIS,
    "axis=1, keepdims=True": TAKE_AXIS,
    "dtype=float": [
        "array",
        "asarray",
        "zeros_like",
        "ones_like",
        "empty_like",
        "full",
        "full_like",
    ],
    "dtype=complex": ["array", "asarray", "zeros", "zeros_like"],
    "dtype=int": ["array", "zeros", "ones", "empty"],
    "reverse=True": ["sort", "sorted"],
    "key=lambda item: item[1]": ["sort", "sorted", "max", "min"],
    "ascending=False": ["sort_values"],
    "ddof=0": ["std", "var", "cov"],
    "ddof=1": ["std", "var"],
    "rowvar=False": ["cov", "corrcoef"],
    "-1": ["range"],
    "1": ["enumerate"],
    "0": ["pop", "get"],
}


def call_changes(node: ast.AST, context: Context) -> Iterator[Change]:
    match node:
        case ast.Call():
            yield from _other_functions(node.func, context)
            yield from _without_the_call(node, context)
            yield from _other_arguments(node, context)
        case ast.Attribute(value, name, ast.Load()) if not _is_called(node, context):
            if context.kind(value) != "code":
                yield context.replace(node, context.text(value), LIKELY)
                yield context.replace(node, f"{context.text(node)}()", UNLIKELY)
            if name in ("size", "shape"):
                yield context.replace(node, f"len({context.text(value)})", LIKELY)
            yield from _other_functions(node, context)
        case ast.Subscript():
            yield from _other_indices(node, context)
        case ast.Slice(lower, upper, step):
            yield from _other_bounds(node, lower, upper, step, context)
        case ast.Tuple(parts) | ast.List(parts) if len(parts) <= 5:
            yield from _other_orders(node, parts, context)
        case ast.Constant(str(name)):  # pandas takes a function by its name: `agg("mean")`.
            yield from (context.replace(node, repr(other), LIKELIEST) for other in _akin(name))
        case ast.DictComp(key, value):
            yield context.swap(key, value, LIKELY)


def _akin(name: str) -> list[str]:
    """The functions that this one is mistaken for."""
    return [other for family in FAMILIES if name in family for other in family]


def _is_called(node: ast.AST, context: Context) -> bool:
    return getattr(context.parents[node], "func", None) is node


def _name(function: ast.expr) -> str:
    return str(getattr(function, "attr", getattr(function, "id", "")))


def _other_functions(function: ast.expr, context: Context) -> Iterator[Change]:
    name, whole = _name(function), context.function.span(function)
    span = Span(whole.end - len(name), whole.end)
    ends_a_chain = isinstance(function, ast.Attribute) and "(" in context.function.of(function)
    for other in _akin(name):
        yield splice(span, other, LIKELY, span if ends_a_chain else whole)
    if name in context.helpers:
        alike = (
            other for other, count in context.helpers.items() if count == context.helpers[name]
        )
        yield from (splice(span, other, LIKELY, whole) for other in alike)
    match function:
        case ast.Attribute(ast.Name("math")) | ast.Name("sum" | "exp" | "log" | "sqrt" | "round"):
            yield splice(whole, f"{NUMPY}.{name}", LIKELY)
        case ast.Name("max" | "min"):
            yield splice(whole, f"{NUMPY}.{name}imum", POSSIBLE)


def _without_the_call(call: ast.Call, context: Context) -> Iterator[Change]:
    """The call left out, or its closing bracket moved."""
    text, function = context.text, call.func
    if isinstance(function, ast.Attribute) and context.kind(function.value) != "code":
        whole = context.function.span(call)
        place = Span(context.function.span(function).end - len(function.attr), whole.end)
        yield splice(whole, text(function.value), LIKELY, place)
    for argument in call.args[:3]:
        yield context.replace(
            call, text(argument), LIKELY if argument is call.args[0] else POSSIBLE
        )
    if len(call.args) == 1 and not call.keywords:
        yield context.replace(call, f"{text(function)}[{text(call.args[0])}]", UNLIKELY)
    match call.args:
        case [first, ast.BinOp(left, _, right)]:
            symbol, _ = operator_between(left, right, context)
            inner = f"{context.function.of(function)}({text(first)}, {text(left)})"
            yield context.replace(call, f"({inner} {symbol} {text(right)})", POSSIBLE)
    match call.args:
        case [ast.BinOp(left, _, right), *_]:
            symbol, _ = operator_between(left, right, context)
            of_left, of_right = (with_first_argument(call, text(x), context) for x in (left, right))
            yield context.replace(call, f"({of_left} {symbol} {text(right)})", POSSIBLE)
            yield context.replace(call, f"({text(left)} {symbol} {of_right})", POSSIBLE)
        case [first, second] if _name(function) in ("dot", "matmul"):
            yield context.replace(call, f"({text(first)} * {text(second)})", POSSIBLE)


def _other_arguments(call: ast.Call, context: Context) -> Iterator[Change]:
    given: list[ast.AST] = [*call.args, *call.keywords]
    sources = [context.function.of(argument) for argument in given]
    name, callee = _name(call.func), context.function.of(call.func)

    def called_with(arguments: list[str], rank: int, place: ast.AST | None = None) -> Change:
        return context.replace(call, f"{callee}({', '.join(arguments)})", rank, place)

    for first, second in itertools.combinations(call.args[:6], 2):
        yield context.swap(first, second, LIKELY)
    for index, argument in enumerate(given if len(given) > 1 or call.keywords else ()):
        rank = LIKELY if isinstance(argument, ast.keyword) or name == "range" else POSSIBLE
        yield called_with(sources[:index] + sources[index + 1 :], rank, argument)
    named = {keyword.arg for keyword in call.keywords}
    for option, takers in OPTIONS.items():
        if name in takers and option.partition("=")[0] not in named:
            yield called_with([*sources, option], LIKELY)
    if name == "range" and len(sources) == 1:
        yield called_with(["1", *sources], LIKELY)
        yield called_with(["1", f"{sources[0]} + 1"], LIKELY)
    if name in context.helpers and call not in context.notes:  # Is an argument left out?
        for variable in context.variables_at(call):
            for index in range(len(call.args) + 1):
                yield called_with([*sources[:index], variable, *sources[index:]], POSSIBLE)


def _other_indices(node: ast.Subscript, context: Context) -> Iterator[Change]:
    whole, index = context.text(node.value), context.function.of(node.slice)
    yield context.replace(node, whole, LIKELY)
    if context.kind(node.value) in ("code", "other") and node not in context.notes:
        yield context.replace(node, f"{whole}({index})", LIKELY)
    if context.kind(node.value) == "array":
        if isinstance(node.slice, ast.Tuple):
            for part in node.slice.elts:
                yield context.replace(node, f"{whole}[{context.function.of(part)}]", POSSIBLE)
        else:
            yield context.replace(node, f"{whole}[:, {index}]", POSSIBLE)
    if not isinstance(node.slice, ast.Slice | ast.Tuple):
        yield context.replace(node, context.text(node.slice), POSSIBLE)
        yield context.replace(node, f"{whole}[:{index}]", POSSIBLE)
        yield context.replace(node, f"{whole}[{index}:]", POSSIBLE)


def _other_bounds(
    node: ast.Slice,
    lower: ast.expr | None,
    upper: ast.expr | None,
    step: ast.expr | None,
    context: Context,
) -> Iterator[Change]:
    start, stop, stride = (context.text(part) if part else "" for part in (lower, upper, step))
    for bounds in (f":{stop}", f"{start}:", f"{stop}:{start}", f"1:{stop}", f"{start}:-1"):
        yield context.replace(node, f"{bounds}:{stride}", LIKELY)
    if bool(start) != bool(stop):
        yield context.replace(node, f"-{start or stop}:" if stop else f":-{start}", LIKELY)
        yield context.replace(node, start or stop, POSSIBLE)


def _other_orders(node: ast.AST, parts: list[ast.expr], context: Context) -> Iterator[Change]:
    for first, second in itertools.combinations(parts, 2):
        yield context.swap(first, second, LIKELY)
    sources = [context.function.of(part) for part in parts]
    opening, closing = "[]" if isinstance(node, ast.List) else "()"
    for index, part in enumerate(parts):
        rest = ", ".join(sources[:index] + sources[index + 1 :])
        yield context.replace(node, opening + rest + closing, POSSIBLE, part)
        for position in (p for p in range(len(parts)) if abs(p - index) > 1):
            moved = sources[:index] + sources[index + 1 :]
            moved.insert(position, sources[index])
            yield context.replace(node, opening + ", ".join(moved) + closing, POSSIBLE)
    if len(parts) == 1:
        yield context.replace(node, context.text(parts[0]), POSSIBLE)
    if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Load):
        yield context.replace(node, f"[{', '.join(sources)}]", UNLIKELY)
    if not parts or isinstance(context.parents[node], ast.Return):  # Is a part left out?
        for variable in context.variables_at(context.statement_of(node)):
            for index in range(len(parts) + 1):
                more = ", ".join([*sources[:index], variable, *sources[index:]])
                yield context.replace(node, f"{opening}{more},{closing}", POSSIBLE)
