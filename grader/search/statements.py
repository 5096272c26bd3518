"""Changes to whole statements: one left out, moved, or of another kind."""

import ast
from collections.abc import Iterator
from itertools import takewhile

from grader.search.context import LIKELIEST, LIKELY, POSSIBLE, UNLIKELY, Context, splice
from grader.search.functions import Change, Span
from grader.search.operators import operator_between

LOOPS = (ast.For, ast.While)
BLOCKS = (ast.For, ast.While, ast.If)


def statement_changes(node: ast.AST, context: Context) -> Iterator[Change]:
    if not isinstance(node, ast.stmt):
        return
    if context.is_reached(node):
        yield splice(context.function.span(node), "pass", LIKELY, heading(node, context))
        yield from _other_kinds(node, context)
        if not isinstance(node, BLOCKS):
            yield from _first_values(node, context)
    if context.function.indent(node) is not None:
        yield from _undoings(node, context)
        yield from _chained(node, context)
        yield from _moves(node, context)
        yield from _additions(node, context)


def heading(node: ast.stmt, context: Context) -> Span:
    """A statement without the block that it governs."""
    span = context.function.span
    if isinstance(node, BLOCKS):
        return Span(
            span(node).start, span(node.iter if isinstance(node, ast.For) else node.test).end
        )
    return span(node)


def _other_kinds(node: ast.stmt, context: Context) -> Iterator[Change]:
    source, text, span = context.function.of, context.text, context.function.span(node)
    match node:
        case ast.AugAssign(target, _, value):
            symbol, _ = operator_between(target, value, context)
            name = source(target)
            yield context.replace(node, f"{name} = {name} {symbol} {text(value)}", LIKELY)
            yield context.replace(node, f"{name} = {text(value)}", LIKELY)
            yield context.replace(node, f"{name}.append({text(value)})", POSSIBLE)
        case ast.Assign([target], value):
            for symbol in "+-*":
                yield context.replace(node, f"{source(target)} {symbol}= {text(value)}", POSSIBLE)
            if isinstance(target, ast.Name) and target.id in context.function.parameters:
                in_place = "{}.update({})" if context.kind(value) == "dict" else "{}[:] = {}"
                yield context.replace(node, in_place.format(target.id, text(value)), POSSIBLE)
            if context.kind(value) == "other":  # as in `items = items.sort()`
                yield context.replace(node, text(value), LIKELY)
        case ast.Assign(targets, value):  # `a = b = []` makes one list
            apart = "; ".join(f"{source(target)} = {text(value)}" for target in targets)
            yield context.replace(node, apart, LIKELY)
        case ast.Expr(value):
            yield from _uses_of_a_value(node, value, context)
        case ast.Return(ast.Call(ast.Attribute(owner)) as call) if context.kind(call) == "other":
            yield context.replace(node, f"{source(call)}; return {source(owner)}", LIKELY)
        case ast.Return(None):
            for value_source in _results(node, context):
                yield context.replace(node, f"return {value_source}", POSSIBLE)
        case ast.Break() | ast.Continue() | ast.Pass():
            yield from (context.replace(node, word, LIKELY) for word in ("break", "continue"))
        case ast.If() | ast.While():
            keyword = source(node).split()[0].partition("(")[0]
            for other in ("if", "elif", "while"):
                yield splice(Span(span.start, span.start + len(keyword)), other, POSSIBLE)


def _uses_of_a_value(node: ast.stmt, value: ast.expr, context: Context) -> Iterator[Change]:
    """A value that is worked out and thrown away may have been meant to be kept."""
    source = context.function.of
    yield context.replace(node, f"return {source(value)}", LIKELY)
    match value:
        case ast.Call(ast.Name("print"), [*_, last] as printed):
            yield context.replace(node, f"return {source(last)}", LIKELY)
            yield context.replace(node, f"return {', '.join(map(source, printed))}", LIKELY)
        case ast.Compare(left, [ast.Eq()], [right]):
            yield context.replace(node, f"{source(left)} = {source(right)}", LIKELY)
        case ast.Attribute():
            yield context.replace(node, f"{source(value)}()", LIKELY)
        case _:
            names = (part.id for part in ast.walk(value) if isinstance(part, ast.Name))
            for name in (name for name in names if name in context.variables):
                yield context.replace(node, f"{name} = {source(value)}", LIKELIEST)


def _block_of(node: ast.stmt, context: Context) -> list[ast.stmt]:
    parent = context.parents[node]
    blocks = (getattr(parent, field, []) for field in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if node in block)


def _moves(node: ast.stmt, context: Context) -> Iterator[Change]:
    """A statement moved past a neighbour, into the block before it, or out of its own."""
    block, parent = _block_of(node, context), context.parents[node]
    position = block.index(node)
    for neighbour in block[max(position - 2, 0) : position]:
        yield _moved(node, neighbour, context, after=False)
    for neighbour in block[position + 1 : position + 4]:
        yield _moved(node, neighbour, context, after=True)
    for neighbour in block[max(position - 1, 0) : position + 2]:
        if isinstance(neighbour, BLOCKS) and neighbour is not node:
            yield _moved(node, neighbour.body[-1], context, after=True)
            yield _moved(node, neighbour.body[0], context, after=False)
    if isinstance(parent, BLOCKS) and 0 < position < len(block) - 1:
        yield _dedented(block[position:], parent, context)
    while isinstance(parent, BLOCKS):
        yield _moved(node, parent, context, after=True)
        if isinstance(node, ast.Assign):
            yield _moved(node, parent, context, after=False)
        elif isinstance(node, ast.Expr) and isinstance(parent, LOOPS):
            yield from _repeated_after(node, parent, context)
        parent = context.parents[parent]


def _moved(node: ast.stmt, beside: ast.stmt, context: Context, after: bool) -> Change:
    function = context.function
    old, new = function.indent(node) or "", function.indent(beside) or ""
    source = function.of(node).replace(f"\n{old}", f"\n{new}")
    start, end = function.span(beside)
    arrival = (Span(end, end), f"\n{new}{source}")
    if not after:
        arrival = (Span(start, start), f"{source}\n{new}")
    is_nearby = old != new or abs(beside.lineno - node.lineno) == 1
    rank = LIKELY if is_nearby or isinstance(node, ast.Return) else POSSIBLE
    return Change(((function.span(node), "pass"), arrival), (heading(node, context),), rank)


def _repeated_after(node: ast.stmt, loop: ast.stmt, context: Context) -> Iterator[Change]:
    """A loop that collects groups leaves its last group to be stored afterwards."""
    function, end = context.function, context.function.span(loop).end
    names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
    for guard in ["", *(f"if {name}: " for name in names if name in context.variables)]:
        text = f"\n{function.indent(loop)}{guard}{function.of(node)}"
        yield splice(Span(end, end), text, POSSIBLE, heading(loop, context))


def _chained(node: ast.stmt, context: Context) -> Iterator[Change]:
    """Several `if`s in a row, of which the last one's `else` was meant for them all."""
    block = _block_of(node, context)
    later = list(takewhile(lambda each: isinstance(each, ast.If), block[block.index(node) + 1 :]))
    starts = [context.function.span(each).start for each in later]
    if isinstance(node, ast.If) and len(later) > 1:
        words = [Span(start, start + 2) for start in starts]
        yield Change(tuple((word, "elif") for word in words), tuple(words), LIKELY)


def _dedented(rest: list[ast.stmt], parent: ast.stmt, context: Context) -> Change:
    """The rest of a block, taken out of it."""
    function = context.function
    old, new = function.indent(rest[0]) or "", function.indent(parent) or ""
    span = Span(function.span(rest[0]).start - len(old) - 1, function.span(rest[-1]).end)
    source = function.source[span.start : span.end].replace(f"\n{old}", f"\n{new}")
    return splice(span, source, POSSIBLE, heading(rest[0], context))


def _first_values(node: ast.stmt, context: Context) -> Iterator[Change]:
    """A variable that this statement could not read may have been meant to start with a value."""
    function = context.function
    first = function.node.body[0]
    start = function.span(first).start
    read = (part for part in ast.iter_child_nodes(node) for part in ast.walk(part))
    for name in (part for part in read if isinstance(part, ast.Name)):
        is_set = name in context.notes or context.variables.get(name.id)
        if not is_set and name.id in context.variables:
            for value in ("0", "-1", "[]"):
                text = f"{name.id} = {value}\n{function.indent(first)}"
                yield splice(Span(start, start), text, POSSIBLE, function.span(name))


def _undoings(node: ast.stmt, context: Context) -> Iterator[Change]:
    """An entry that one round of a loop changes may have to be put back for the next."""
    loop, source = context.parents[node], context.function.of
    match node:
        case ast.AugAssign(ast.Subscript() as entry, _, value):
            undoings = [f"{source(entry)} {sign}= {context.text(value)}" for sign in "-+"]
        case ast.Assign([ast.Subscript() as entry]):
            undoings = [f"{source(entry)} = {value}" for value in ("0", "1")]
        case _:
            return
    if isinstance(loop, LOOPS) and context.is_reached(node):
        end = context.function.span(loop.body[-1]).end
        for undoing in undoings:
            text = f"\n{context.function.indent(node)}{undoing}"
            yield splice(Span(end, end), text, LIKELY, context.function.span(node))


def _additions(node: ast.stmt, context: Context) -> Iterator[Change]:
    """A statement that may be missing at the end of a block."""
    function, parent = context.function, context.parents[node]
    if node is not _block_of(node, context)[-1] or isinstance(node, ast.Return):
        return
    end = function.span(node).end

    def added(source: str, rank: int) -> Change:
        text = f"\n{function.indent(node)}{source}"
        return splice(Span(end, end), text, rank, heading(node, context))

    if parent is function.node:
        yield from (added(f"return {result}", POSSIBLE) for result in _results(node, context))
    elif context.is_reached(node):
        yield added("break", POSSIBLE)
        match parent:
            case ast.If(ast.Compare(left, _, [right])):  # Is the best so far never updated?
                for best, value in ((left, right), (right, left)):
                    if isinstance(best, ast.Name):
                        text = f"\n{function.indent(node)}{best.id} = {function.of(value)}"
                        yield splice(Span(end, end), text, LIKELY, heading(parent, context))
        if isinstance(parent, ast.While):
            for name in context.variables_at(node):
                yield from (added(f"{name} {sign}= 1", UNLIKELY) for sign in "+-")


def _results(node: ast.stmt, context: Context) -> list[str]:
    """What a function that returns nothing may have been meant to return."""
    lengths = [f"len({name})" for name in context.function.parameters]
    return [*context.variables_at(node), "self", "False", "True", "0", *lengths]
