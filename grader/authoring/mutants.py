"""Small mechanical changes to a solution. A sound set of checks fails every one that matters."""

import ast
import copy
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from grader.course.definitions import Function, Kind, changes_to, definitions, variables
from grader.course.model import ExerciseSpec, Kata
from grader.course.stubs import regions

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
NAMES = {
    "sum": "mean",
    "mean": "sum",
    "min": "max",
    "max": "min",
    "argmax": "argmin",
    "std": "var",
    "imag": "real",
    "ones": "zeros",
    "zeros": "ones",
}
REPORTERS = {"print", "pprint", "display", "logging", "logger", "warnings", "plt"}


@dataclass(frozen=True)
class Mutant:
    exercise: str
    label: str
    source: Callable[[], str]
    """Makes the text of the whole solution, with the change."""
    is_idle: bool = False
    """Whether it does no work at all: it gives None, 0 or its first argument."""
    line: int = 0
    """Of the change, if it has one place."""


def mutants(kata: Kata, solution: str) -> Iterator[Mutant]:
    """Only what students write is changed, and nothing that is only printed."""
    module, blank = ast.parse(solution), _lines_to_write(solution)
    for spec in kata.exercises.values():
        if not spec.manual:
            code = _code_of(spec, kata, module, blank)
            yield from _with_one_change(spec.name, module, code, blank)
            yield from _idle(spec, module, code)


def _with_one_change(
    exercise: str, module: ast.Module, code: list[ast.stmt], blank: dict[int, range]
) -> Iterator[Mutant]:
    """A label, such as `loss: a + b -> a - b`, gets a number if it has been given before."""
    labels: Counter[str] = Counter()
    only_reported = _reporting(code)
    for node in (node for statement in code for node in ast.walk(statement)):
        line = getattr(node, "lineno", 0)
        if line not in blank or node in only_reported:
            continue
        for changed in _changes(node):
            label = f"{exercise}: {ast.unparse(node)} -> {ast.unparse(changed)}"
            labels[label] += 1
            if labels[label] > 1:
                label += f" #{labels[label]}"
            yield Mutant(exercise, label, partial(_with, module, {node: changed}), line=line)


def _with(module: ast.Module, changes: dict[ast.AST, ast.AST]) -> str:
    """The module's text, with each node in `changes` replaced. The module is left as it is."""
    memo = {id(node): changed for node, changed in changes.items()}  # deepcopy's "already copied"
    return ast.unparse(ast.fix_missing_locations(copy.deepcopy(module, memo))) + "\n"


def _lines_to_write(solution: str) -> dict[int, range]:
    """For each line between two SOLUTION markers, all of the lines between them."""
    return {line: region for region in regions(solution) for line in region}


def _code_of(
    spec: ExerciseSpec, kata: Kata, module: ast.Module, blank: dict[int, range]
) -> list[ast.stmt]:
    """The statements that answer an exercise."""
    node = definitions(module)[spec.name].node
    if isinstance(node, Function):
        return node.body
    if isinstance(node, ast.ClassDef):
        methods = (method for method in node.body if isinstance(method, Function))
        own = (m for m in methods if f"{spec.name}.{m.name}" not in kata.exercises)
        return [statement for method in own for statement in method.body]
    places = [place.lineno for place in changes_to(spec.name, module)]
    lines = {line for place in places for line in blank.get(place, ())}
    others = kata.exercises.keys() - {spec.name}

    def is_part_of_answer(statement: ast.stmt) -> bool:
        is_blank = lines.intersection(range(statement.lineno, (statement.end_lineno or 0) + 1))
        sets = {variable.id for variable in variables(statement)}
        return bool(is_blank) and (spec.name in sets or not sets & others)

    return [statement for statement in module.body if is_part_of_answer(statement)]


def _idle(spec: ExerciseSpec, module: ast.Module, code: list[ast.stmt]) -> Iterator[Mutant]:
    """Answers that anyone could give without solving anything."""
    if not code:
        return
    results = ["None", "0"]
    if spec.kind is not Kind.CLASS:
        results += spec.parameters[:1]
    for result in results:
        if spec.kind is Kind.VARIABLE:
            # Every statement that sets it goes, since it counts if it is right after any one.
            old = [statement for statement in code if any(changes_to(spec.name, statement))]
            new, label = f"{spec.name} = {result}", f"is always {result}"
        else:
            old = code
            new, label = f"return {result}", f"only returns {result}"
            if [ast.unparse(each) for each in code if not _is_docstring(each)] == [new]:
                continue  # That is the solution itself.
        source = partial(_with, module, dict.fromkeys(old, ast.parse(new).body[0]))
        yield Mutant(spec.name, f"{spec.name}: {label}", source, is_idle=True)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _reporting(code: list[ast.stmt]) -> set[ast.AST]:
    """The nodes that bear on no result: annotations, messages and what serves only printing."""
    nodes = [node for statement in code for node in ast.walk(statement)]
    roots: list[ast.AST] = [n for n in nodes if isinstance(n, ast.stmt) and _only_reports(n)]
    roots += [node.annotation for node in nodes if isinstance(node, ast.AnnAssign)]
    roots += [node.exc for node in nodes if isinstance(node, ast.Raise) and node.exc]
    roots += [node for node in nodes if isinstance(node, ast.Assert)]
    found = {part for root in roots for part in ast.walk(root)}
    # An assignment counts too, if its variable is read only in those.
    reads = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    printed = {n.id for n in reads if n in found} - {n.id for n in reads if n not in found}
    for node in nodes:
        if isinstance(node, ast.Assign) and set(map(ast.unparse, node.targets)) <= printed:
            found.update(ast.walk(node))
    return found


def _only_reports(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If | ast.For):
        return all(map(_only_reports, statement.body + statement.orelse))
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return is_call and ast.unparse(statement).partition("(")[0].partition(".")[0] in REPORTERS


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    """What could stand in a node's place: for `a + b`, that is `a - b`, `a` and `b`."""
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
