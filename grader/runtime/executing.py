"""Compiles and runs one statement, at its own line of its own file."""

import __future__

import ast
import inspect
import warnings
from collections.abc import Coroutine
from functools import lru_cache
from types import CodeType
from typing import Any

from grader.runtime import drawing
from grader.runtime.program import Program, Statement, Unfinished

DEFINITIONS = ("def ", "async def ", "class ", "@")


def execute(statement: Statement, filename: str, scope: dict[str, Any], program: Program) -> Any:
    """Run it in `scope`. If it is the expression that ends a notebook's cell, give its value.

    A type hint may name a library that is not here. So a definition that fails is made again with
    its hints left as text, which is how those in other statements are always left.
    """

    def run(hints_as_text: bool) -> Any:
        code = _compile(statement, filename, hints_as_text, program.draws_once)
        if program.moved_paths:
            code = _with_strings_replaced(code, dict(program.moved_paths))
        result = eval(code, scope)
        return _wait_for(result) if code.co_flags & inspect.CO_COROUTINE else result

    wants_text = scope.get("annotations") is __future__.annotations
    if statement.text.startswith(DEFINITIONS) and not wants_text:
        try:
            return run(hints_as_text=False)
        except (Exception, Unfinished):
            pass
    return run(hints_as_text=True)


def _wait_for(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """A statement with `await`, which IPython allows at the top level."""
    import asyncio  # Slow, and seldom needed.

    outer = asyncio._get_running_loop()  # A notebook's kernel has one, and loops do not nest.
    asyncio._set_running_loop(None)
    try:
        return asyncio.run(coroutine)
    finally:
        asyncio._set_running_loop(outer)


@lru_cache(maxsize=512)
def _compile(
    statement: Statement, filename: str, hints_as_text: bool, draws_once: bool
) -> CodeType:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if hints_as_text:
        flags |= __future__.annotations.compiler_flag
    text = statement.code
    source: Any = text
    with warnings.catch_warnings(action="ignore"):  # Code above may have made them errors.
        mode = "eval" if statement.output_number and _is_expression(text) else "exec"
        if draws_once or (not hints_as_text and text.count("def ") > 1):
            source = _with_inner_hints_as_text(ast.parse(text, filename, mode))
        if draws_once:
            source = drawing.with_calls_watched(source)
        code = compile(source, filename, mode, flags, dont_inherit=True)
    return _moved_down(code, statement.start.line - 1)


def _with_inner_hints_as_text(tree: ast.AST) -> ast.AST:
    """Those of a function within a function would fail only when the outer one is called."""
    outer = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for node in {node for each in outer for line in each.body for node in ast.walk(line)}:
        if isinstance(node, ast.arg) and node.annotation:
            node.annotation = ast.Constant(ast.unparse(node.annotation))
        elif isinstance(node, ast.FunctionDef) and node.returns:
            node.returns = ast.Constant(ast.unparse(node.returns))
    return ast.fix_missing_locations(tree)


def _is_expression(text: str) -> bool:
    return isinstance(ast.parse(text).body[0], ast.Expr)


def _with_strings_replaced(constant: Any, replacements: dict[str, str]) -> Any:
    """Compiled code, or one of its constants, with other strings in the place of some."""
    if isinstance(constant, CodeType):
        return constant.replace(co_consts=_with_strings_replaced(constant.co_consts, replacements))
    if isinstance(constant, tuple):
        return tuple(_with_strings_replaced(each, replacements) for each in constant)
    return replacements.get(constant, constant) if isinstance(constant, str) else constant


def _moved_down(code: CodeType, lines: int) -> CodeType:
    inner = (_moved_down(c, lines) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=tuple(inner))
