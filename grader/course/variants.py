"""The solution with a stored answer put into it.

What the answer replaces must be removed, and not only overridden, since an exercise passes if any
of its definitions is right.
"""

import ast
from collections.abc import Iterator

from grader.course.definitions import Function, imported_names, variables

Definition = Function | ast.ClassDef


def with_answer(solution: str, code: str) -> str:
    """`code` in the place of the functions, methods and variables that it defines.

    A class in `code` replaces only the methods that it has. Code that is not valid Python is
    appended as it is.
    """
    try:
        new = ast.parse(code).body
    except SyntaxError:
        return f"{solution}\n{code}"
    old = ast.parse(solution).body
    new = _merge_classes(new, old)
    replaced = {name for statement in new for name in _binds(statement)}
    last_binding = {name: index for index, node in enumerate(old) for name in _binds(node)}
    indices = sorted({last_binding[name] for name in replaced & last_binding.keys()})
    kept: list[ast.stmt | None] = list(old)
    for index in indices:
        kept[index] = _what_stays(old[index], replaced, new)
    place = len(old)
    if indices and not all(isinstance(node, Definition) for node in old[indices[-1] + 1 :]):
        place = indices[-1] + 1  # Later statements run, and must see the new definitions.
    body = [node for node in [*kept[:place], *new, *kept[place:]] if node]
    return ast.unparse(ast.Module(body, [])) + "\n"


def _binds(statement: ast.stmt) -> set[str]:
    if isinstance(statement, Definition):
        return {statement.name}
    if isinstance(statement, ast.ImportFrom):
        return imported_names(statement)
    return {variable.id for variable in variables(statement)}


def _merge_classes(new: list[ast.stmt], old: list[ast.stmt]) -> list[ast.stmt]:
    """Move the members of each new class into the old one of its name. Gives the rest of `new`."""
    classes = {node.name: node for node in old if isinstance(node, ast.ClassDef)}
    rest = []
    for statement in new:
        if isinstance(statement, ast.ClassDef) and statement.name in classes:
            original = classes[statement.name]
            names = {name for member in statement.body for name in _binds(member)}
            others = [member for member in original.body if not _binds(member) & names]
            original.body = others + statement.body
        else:
            rest.append(statement)
    return rest


def _what_stays(original: ast.stmt, replaced: set[str], new: list[ast.stmt]) -> ast.stmt | None:
    """What is kept of a replaced statement: nothing, unless it sets other names too.

    It also stays if the new code builds on it, as `f = cache(f)` does. A function or class is then
    renamed, here and in that code, so that it no longer counts as an answer.
    """
    if isinstance(original, ast.ImportFrom) or _binds(original) - replaced:
        return original
    reads = [read for name in _binds(original) for read in _reads_before_binding(name, new)]
    if reads and isinstance(original, Definition):
        original.name = f"original_{original.name}"
        for read in reads:
            read.id = original.name
    return original if reads else None


def _reads_before_binding(name: str, statements: list[ast.stmt]) -> Iterator[ast.Name]:
    """Where the statements read `name`, up to and including the first one that sets it."""
    for statement in statements:
        for node in _run_at_once(statement):
            is_changed = isinstance(statement, ast.AugAssign) and node is statement.target
            if not isinstance(node, ast.Name) or node.id != name:
                continue
            if is_changed or isinstance(node.ctx, ast.Load):
                yield node
        if name in _binds(statement):
            return


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """A statement's nodes, less the bodies of its functions."""
    yield node
    if isinstance(node, Function):
        children: list[ast.AST] = [node.args, *node.decorator_list]
    else:
        children = [node.args] if isinstance(node, ast.Lambda) else list(ast.iter_child_nodes(node))
    for child in children:
        yield from _run_at_once(child)
