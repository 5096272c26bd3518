"""Compiles a test so that its asserts explain themselves and its calls and loops can be watched."""

import ast
import linecache
from itertools import groupby
from types import CodeType

from grader.runtime.remote.shipped import BUILTINS, PICK, PYTEST, TICK

DELETE = "@delete"
HELPERS = (BUILTINS, PYTEST)
# These may be given the student's text without a call that can be seen, as in `map(eval, texts)`.
EVALUATING_BUILTINS, EVALUATING_METHODS = ("eval", "exec"), ("eval", "query")


def compile_test(source: str, filename: str, tree: ast.Module | None = None) -> CodeType:
    """`tree` is that of `source`, if it has been read already. It is changed."""
    from _pytest.assertion.rewrite import rewrite_asserts

    tree = tree or ast.parse(source, filename)
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    body: list[ast.stmt] = []
    for is_check, statements in groupby(tree.body, _is_declared_check):
        part = ast.Module(list(statements), [])
        if not is_check:
            rewrite_asserts(part, source.encode(), filename)
            ast.fix_missing_locations(_Watched().visit(part))
        body += part.body
    return compile(ast.Module(body, []), filename, "exec", dont_inherit=True)


def compile_expression(text: str) -> CodeType:
    tree = _Watched().visit(ast.parse(text.lstrip(" \t"), "<eval>", "eval"))
    code: CodeType = compile(ast.fix_missing_locations(tree), "<eval>", "eval", dont_inherit=True)
    return code


def _is_declared_check(statement: ast.stmt) -> bool:
    """A function under `@exercise.check(...)` is no plain test, so it needs no rewriting."""
    match statement:
        case ast.FunctionDef(decorator_list=[ast.Call(ast.Attribute(attr="check")), *_]):
            return True
    return False


def _hook(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _picked(node: ast.Name | ast.Attribute) -> ast.expr:
    return ast.copy_location(_hook(PICK, node), node) if isinstance(node.ctx, ast.Load) else node


class _Watched(ast.NodeTransformer):
    def __init__(self) -> None:
        self._is_top_level = True

    def visit_Import(self, node: ast.Import) -> ast.AST | None:
        """pytest's helpers are among the builtins here, so that they are no globals of the test."""
        return None if (node.names[0].asname or "").startswith("@") else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """`f(x)` becomes `pick(f)(x)`, which says where `f` should run."""
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and getattr(node.func.value, "id", "") in HELPERS:
            return node
        node.func = ast.copy_location(_hook(PICK, node.func), node.func)
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return _picked(node) if node.id in EVALUATING_BUILTINS else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """`x.__class__` becomes `type(x)`, which can ask the worker."""
        self.generic_visit(node)
        if node.attr in EVALUATING_METHODS:
            return _picked(node)
        if node.attr != "__class__" or not isinstance(node.ctx, ast.Load):
            return node
        of_type = _hook(PICK, ast.Name("type", ast.Load()))
        return ast.copy_location(ast.Call(of_type, [node.value], []), node)

    def visit_While(self, node: ast.While) -> ast.AST:
        """`while x` becomes `while tick() and x`, which looks at the clock."""
        self.generic_visit(node)
        node.test = ast.copy_location(ast.BoolOp(ast.And(), [_hook(TICK), node.test]), node.test)
        return node

    def visit_Delete(self, node: ast.Delete) -> ast.AST | list[ast.stmt]:
        """A global that a cell deletes may be the student's."""
        self.generic_visit(node)
        if not self._is_top_level:
            return node
        return [ast.copy_location(_deletion(target), node) for target in node.targets]

    def _visit_scope(self, node: ast.AST) -> ast.AST:
        outer, self._is_top_level = self._is_top_level, False
        self.generic_visit(node)
        self._is_top_level = outer
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = _visit_scope

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern holds no expressions that could be wrapped."""
        pattern, node.pattern = node.pattern, ast.MatchAs()
        self.generic_visit(node)
        node.pattern = pattern
        return node


def _deletion(target: ast.expr) -> ast.stmt:
    if not isinstance(target, ast.Name):
        return ast.Delete([target])
    return ast.Expr(_hook(DELETE, ast.Constant(target.id), _hook("@globals")))
