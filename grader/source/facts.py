"""What a statement's syntax tree shows: the names that it binds, reads and changes, and more.

Each fact errs on the side of more: a name that is merely mentioned counts as read.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType
from typing import Any, TypeVar

from grader.runtime.program import BLANK

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
FIXED = (ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Compare)
Node = TypeVar("Node", bound=ast.AST)


class Nodes:
    """Every node of a tree, by type, so that the tree is walked only once."""

    def __init__(self, tree: ast.AST) -> None:
        self._by_type: dict[type, list[Any]] = defaultdict(list)
        for node in ast.walk(tree):
            self._by_type[type(node)].append(node)

    def of(self, kind: type[Node]) -> list[Node]:
        return self._by_type[kind]

    def names(self) -> set[str]:
        return {node.id for node in self.of(ast.Name)}


def names_bound_by(statement: ast.stmt) -> Iterator[str]:
    """Those that it sets or deletes in its own scope: `a` and `f` for `for a in b: f = g`."""
    pending: list[ast.AST] = [statement]
    for node in pending:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store() | ast.Del()):
                yield name
            case ast.MatchAs(_, str(name)) | ast.MatchStar(str(name)):
                yield name
            case ast.MatchMapping(rest=str(name)):
                yield name
            case ast.alias():
                yield name_bound_by_import(node)
        if isinstance(node, ast.comprehension):  # Its variable is its own, unlike that of a `:=`.
            pending += node.ifs
        elif not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            pending += ast.iter_child_nodes(node)


def name_bound_by_import(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def globals_read(nodes: Nodes, code: CodeType) -> set[str]:
    """The tree mixes globals with locals, and the compiled code mixes them with attributes.

    So a global is a name that both have.
    """
    codes = [code]
    for each in codes:
        codes += [inner for inner in each.co_consts if isinstance(inner, CodeType)]
    return {name for each in codes for name in each.co_names} & nodes.names()


def values_used(nodes: Nodes) -> set[str]:
    """The names whose values it uses: `a` and `b` in `a += b`, but only `b` in `a = b`."""
    loaded = [name for name in nodes.of(ast.Name) if isinstance(name.ctx, ast.Load)]
    targets = [each.target for each in nodes.of(ast.AugAssign)]
    return {name.id for name in [*loaded, *targets] if isinstance(name, ast.Name)}


def globals_changed(nodes: Nodes, global_names: set[str]) -> Iterator[str]:
    """Those that are declared `global`, or assigned into as in `table[key].count = 0`."""
    for declaration in nodes.of(ast.Global):
        yield from declaration.names
    parts: list[ast.Attribute | ast.Subscript] = [
        *nodes.of(ast.Attribute),
        *nodes.of(ast.Subscript),
    ]
    for part in parts:
        if not isinstance(part.ctx, ast.Load):
            owner = part.value
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            if isinstance(owner, ast.Name) and owner.id in global_names:
                yield owner.id


def attributes_set(nodes: Nodes) -> set[str]:
    """Those that it sets or deletes on anything but `self` or `cls`, and so maybe on a module."""
    return {
        node.attr
        for node in nodes.of(ast.Attribute)
        if not isinstance(node.ctx, ast.Load)
        and getattr(node.value, "id", "") not in ("self", "cls")
    }


def strings_in(nodes: Nodes) -> set[str]:
    """Those that could name a file or an exercise, which a docstring does not."""
    docstrings = {node.value for node in nodes.of(ast.Expr)}
    values = [node.value for node in nodes.of(ast.Constant) if node not in docstrings]
    return {value for value in values if isinstance(value, str) and value.isprintable()}


def is_plain(node: ast.stmt) -> bool:
    """Whether running it calls nothing, and makes nothing that later code could fill or empty."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass():
            return True
        case ast.FunctionDef(args=args, decorator_list=decorators):
            names = {getattr(decorator, "id", "") for decorator in decorators}
            defaults = [*args.defaults, *args.kw_defaults]
            return names <= {"property", "staticmethod"} and all(map(_is_fixed, defaults))
        case ast.ClassDef(bases=bases, keywords=[], body=body, decorator_list=[]):
            # Any code that is handed the class can change a value that is kept in it.
            keeps_values = any(isinstance(each, ast.Assign | ast.AnnAssign) for each in body)
            return not keeps_values and all(map(_is_fixed, bases)) and all(map(is_plain, body))
        case ast.Assign(targets, value):
            return all(map(_is_fixed, [*targets, value]))
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, value):
            return _is_fixed(target) and _is_fixed(value)
        case ast.Expr(value):
            return _is_fixed(value)
    return False


def _is_fixed(expression: ast.expr | None) -> bool:
    """Whether it is made only of constants, names, arithmetic and lambdas."""
    pending = [expression] if expression else []
    for node in pending:
        if isinstance(node, ast.Lambda):
            pending += filter(None, [*node.args.defaults, *node.args.kw_defaults])
        elif isinstance(node, FIXED):
            pending += [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        else:
            return False
    return True


def is_filler(node: ast.stmt) -> bool:
    """Whether a line of a function's body is one that a template holds in place of an answer."""
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Return(ast.Constant(value)) | ast.Assign([ast.Name()], ast.Constant(value)):
            return value is None or value is Ellipsis
        case ast.Return(ast.Call(ast.Name(name))) | ast.Expr(ast.Call(ast.Name(name))):
            return name == BLANK
    return False
