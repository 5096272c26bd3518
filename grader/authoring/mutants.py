"""Small mechanical changes to a solution. A sound set of checks fails every one that matters."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator

OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.Pow: ast.Mult,
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
}
NAMES = {"sum": "mean", "mean": "sum", "min": "max", "max": "min", "argmax": "argmin"}
NAMES |= {"std": "var", "imag": "real", "ones": "zeros", "zeros": "ones"}


def mutants(source: str, exercise: str) -> Iterator[tuple[str, str]]:
    """Each mutant's label, and a definition to append to the solution."""
    function = next(
        node
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef) and node.name == exercise
    )
    seen: Counter[str] = Counter()
    for node in _expressions(function.body):
        for changed in _changes(node):
            label = f"{exercise}: {ast.unparse(node)} -> {ast.unparse(changed)}"
            seen[label] += 1
            # Seeding the memo makes the copy hold the change in the node's place.
            mutant = copy.deepcopy(function, {id(node): changed})
            yield label + (f" #{seen[label]}" if seen[label] > 1 else ""), ast.unparse(mutant)


def _expressions(body: list[ast.stmt]) -> list[ast.AST]:
    nodes = [node for statement in body for node in ast.walk(statement)]
    annotations = (node.annotation for node in nodes if isinstance(node, ast.AnnAssign))
    skipped = {part for annotation in annotations for part in ast.walk(annotation)}
    return [node for node in nodes if node not in skipped]


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, op, right):
            if type(op) in OPERATORS:
                yield ast.BinOp(left, OPERATORS[type(op)](), right)
            yield from (left, right)
        case ast.AugAssign(target, op, value) if type(op) in OPERATORS:
            yield ast.AugAssign(target, OPERATORS[type(op)](), value)
        case ast.Compare(left, [comparison], right) if type(comparison) in OPERATORS:
            yield ast.Compare(left, [OPERATORS[type(comparison)]()], right)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(int() | float() | complex() as number) if not isinstance(number, bool):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(value, name, context) if name in NAMES:
            yield ast.Attribute(value, NAMES[name], context)
        case ast.Call(function, args, keywords):
            for keyword in keywords:
                if keyword.arg in ("axis", "keepdims"):
                    yield ast.Call(function, args, [k for k in keywords if k is not keyword])
