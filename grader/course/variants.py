"""The solution with part of it replaced, as a stored answer or a mutant asks.

The part must go, and not only be overridden, since an answer counts if any of its definitions is
right.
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
    new = [statement for statement in new if not _merged_into_its_class(statement, old)]
    place, replaced = len(old), {name for statement in new for name in _binds(statement)}
    kept: list[ast.stmt | None] = list(old)
    last_binding = {name: index for index, node in enumerate(old) for name in _binds(node)}
    indices = sorted({last_binding[name] for name in replaced & last_binding.keys()})
    for index in indices:
        kept[index] = _what_stays(old[index], replaced, new)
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


def _merged_into_its_class(statement: ast.stmt, old: list[ast.stmt]) -> bool:
    if not isinstance(statement, ast.ClassDef):
        return False
    for original in old:
        if isinstance(original, ast.ClassDef) and original.name == statement.name:
            members = {name for member in statement.body for name in _binds(member)}
            original.body = [m for m in original.body if not _binds(m) & members] + statement.body
            return True
    return False


def _what_stays(original: ast.stmt, replaced: set[str], new: list[ast.stmt]) -> ast.stmt | None:
    """Nothing, unless it sets other names too, or the new code builds on its value."""
    if isinstance(original, ast.ImportFrom) or _binds(original) - replaced:
        return original
    reads = [read for name in _binds(original) for read in _reads_before_binding(name, new)]
    if reads and isinstance(original, Definition):
        original.name = f"original_{original.name}"
        for read in reads:
            read.id = original.name
    return original if reads else None


def _reads_before_binding(name: str, statements: list[ast.stmt]) -> Iterator[ast.Name]:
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
