"""What a solution or a stub defines: its functions, classes, methods and variables."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = Function | ast.ClassDef | ast.Lambda | ast.comprehension


class Kind(Enum):
    FUNCTION = "function"
    CLASS = "class"
    METHOD = "method"
    """Named `Class.method`."""
    VARIABLE = "variable"
    QUESTION = "question"
    """Of a kata whose source is a notebook. Its name need not be one in the code."""


@dataclass
class Definition:
    kind: Kind
    node: ast.stmt
    """The `def` or `class`, or the first top-level statement that sets the variable."""
    parameters: list[str] = field(default_factory=list)
    """Those that can be given by position, less `self`. A class has those of its `__init__`."""

    @property
    def first_line(self) -> int:
        return min(node.lineno for node in [self.node, *getattr(self.node, "decorator_list", [])])


def parse(source: str, filename: str = "<stub>") -> ast.Module:
    """A solution, or a stub with its blanks."""
    return ast.parse(source.replace("???", "..."), filename)


def definitions(module: ast.Module) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    for node in module.body:
        if isinstance(node, Function):
            found[node.name] = Definition(Kind.FUNCTION, node, _parameters(node))
        elif isinstance(node, ast.ClassDef):
            found |= _of_class(node)
        else:
            for variable in variables(node):
                found.setdefault(variable.id, Definition(Kind.VARIABLE, node))
    return found


def variables(node: ast.AST) -> Iterator[ast.Name]:
    """Each place where code sets a name of the scope that it stands in."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node
    elif not isinstance(node, Scope):
        for child in ast.iter_child_nodes(node):
            yield from variables(child)


def changes_to(name: str, node: ast.AST) -> Iterator[ast.Name]:
    """Where code sets a variable, or may fill it, as `d[k] = v` and `xs.append(x)` do."""
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    if is_stored or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
        root = node
        while isinstance(root, ast.Expr | ast.Attribute | ast.Subscript | ast.Call):
            root = root.func if isinstance(root, ast.Call) else root.value
        if isinstance(root, ast.Name) and root.id == name:
            yield root
    if not isinstance(node, Scope):
        for child in ast.iter_child_nodes(node):
            yield from changes_to(name, child)


def imported(module: ast.Module) -> set[str]:
    """The top-level names of the modules that are imported anywhere in it."""
    names = []
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def imported_names(statement: ast.stmt) -> set[str]:
    """The names that an import sets: `np` for `import numpy as np`. Other statements give none."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return set()
    return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}


def _of_class(node: ast.ClassDef) -> dict[str, Definition]:
    found = {node.name: Definition(Kind.CLASS, node)}
    for method in node.body:
        if isinstance(method, Function):
            is_static = "staticmethod" in map(ast.unparse, method.decorator_list)
            parameters = _parameters(method)[0 if is_static else 1 :]
            found[f"{node.name}.{method.name}"] = Definition(Kind.METHOD, method, parameters)
            if method.name == "__init__":
                found[node.name].parameters = parameters
    return found


def _parameters(function: Function) -> list[str]:
    return [argument.arg for argument in function.args.posonlyargs + function.args.args]
