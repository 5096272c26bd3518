"""One top-level statement, and what can be told of it without running it.

Each fact errs on the side of more: a name that is merely mentioned counts as read.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from types import CodeType

from msgspec import Struct

from grader.records import Excerpt, Location
from grader.runtime.program import BLANK, Statement
from grader.source.repairs import HEADER, first_blank, parse, repairs

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FIXED = (ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Compare)
TARGETS = re.compile(r"\A([\w, ]++)(?::[^=\n]*)?=|^[ \t]*(?:from [\w.]+ )?import (.*)", re.M)
MOST_SHOWN = 20_000


class Import(Struct, frozen=True, array_like=True):
    module: str
    member: str | None
    bound: str
    is_tried: bool = False
    """Whether it stands under a `try`."""
    precedes_another: bool = False
    """Whether its failure would take a later import in that `try` with it."""


class Function(Struct, frozen=True, omit_defaults=True):
    """A function or a method that a statement defines."""

    name: str
    """Such as `loss`, or `Layer.forward`."""
    line: int
    is_template: bool = False
    """Whether its body is only a `???`, `pass`, `return None` or the like."""
    has_blank: bool = False
    unread_parameters: tuple[tuple[int, str], ...] = ()
    """Each with its position, not counting a method's `self`."""


class Parsed(Statement, frozen=True, omit_defaults=True):
    reads: tuple[str, ...] = ()
    """Global names, also within its functions."""
    changes: tuple[str, ...] = ()
    """Global names that it assigns into, as in `f.calls = 0`, or declares `global`."""
    attributes: tuple[str, ...] = ()
    strings: tuple[str, ...] = ()
    imports: tuple[Import, ...] = ()
    functions: tuple[Function, ...] = ()
    is_definition: bool = False
    """Whether it is a `def`, a `class`, or a name for a `lambda`."""
    is_plain: bool = False
    """Whether running it calls nothing, and makes nothing that later code could fill or empty."""
    is_draft: bool = False
    """Whether it is a template, or code that Python would refuse to run."""
    blank_line: int | None = None
    docstring_lines: tuple[int, int] = (0, 0)

    def excerpt(self) -> Excerpt:
        lines, (first, end) = self.text.split("\n"), self.docstring_lines
        lines[first:end] = [""] * (end - first)
        return Excerpt(self.start, "\n".join(lines)[:MOST_SHOWN])


def describe(start: Location, text: str, node: ast.stmt | None) -> Parsed:
    """`node` is the statement's tree, or None if it does not parse."""
    if node and (code := _compiled(node)):
        return _describe(start, text, node, code, "")
    for repaired in repairs(text, start.line):
        module = parse(repaired)
        if module and len(module.body) == 1 and (code := _compiled(module.body[0])):
            return _describe(start, text, module.body[0], code, repaired)
    return Parsed(start, text, repaired="raise SyntaxError('this cannot be read')", is_draft=True)


def _compiled(node: ast.stmt) -> CodeType | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(ast.Module([node], []), "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _describe(start: Location, text: str, node: ast.stmt, code: CodeType, repaired: str) -> Parsed:
    nodes = list(ast.walk(node))
    # The compiler lists globals and attributes together, and the tree lists globals and locals.
    reads = {n.id for n in nodes if isinstance(n, ast.Name)} & set(_names_in(code))
    binds = set(_bound_by(node))
    if repaired and not binds:
        binds = _meant_to_bind(text)
    top = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    functions = tuple(_functions(node, start.line - (1 if repaired else top)))
    is_template = isinstance(node, FUNCTIONS) and functions[0].is_template
    above_blank = first_blank(text) if repaired else None
    remarks = {n.value for n in nodes if isinstance(n, ast.Expr)}
    constants = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in remarks]
    return Parsed(
        start,
        text,
        binds=tuple(sorted(binds)),
        repaired=repaired,
        reads=tuple(sorted(reads)),
        changes=tuple(sorted({name for n in nodes for name in _changed_by(n, reads)})),
        attributes=tuple(sorted({n.attr for n in nodes if isinstance(n, ast.Attribute)})),
        strings=tuple(sorted({c for c in constants if isinstance(c, str) and c.isprintable()})),
        imports=tuple(_imports(nodes)),
        functions=functions,
        is_definition=isinstance(node, DEFINITIONS) or _names_a_lambda(node, text, repaired),
        is_plain=_is_plain(node),
        is_draft=bool(repaired) or is_template,
        blank_line=None if above_blank is None else start.line + above_blank,
        docstring_lines=_docstring_lines(node, top) if not repaired else (0, 0),
    )


def _names_a_lambda(node: ast.stmt, text: str, repaired: str) -> bool:
    if repaired:
        return bool(re.match(r"\w+ *= *lambda\b", text))
    return isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Lambda)


def _names_in(code: CodeType) -> Iterator[str]:
    pending = [code]
    for each in pending:
        yield from each.co_names
        pending += [inner for inner in each.co_consts if isinstance(inner, CodeType)]


def _bound_by(statement: ast.stmt) -> Iterator[str]:
    pending: list[ast.AST] = [statement]
    for node in pending:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store() | ast.Del()) | ast.MatchAs(name=str(name)):
                yield name
            case ast.alias(name, asname):
                yield asname or name.partition(".")[0]
        if not isinstance(node, SCOPES):
            pending += ast.iter_child_nodes(node)


def _meant_to_bind(text: str) -> set[str]:
    """The names that code which does not parse seems to set, so that its error can be passed on."""
    if header := HEADER.search(text):
        return {header[2]}
    targets = " ".join(part for match in TARGETS.findall(text) for part in match)
    return set(re.findall(r"\w+", targets))


def _changed_by(node: ast.AST, global_names: set[str]) -> list[str]:
    match node:
        case ast.Global(names):
            return names
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            return [node.id] if isinstance(node, ast.Name) and node.id in global_names else []
    return []


def _imports(nodes: list[ast.AST]) -> Iterator[Import]:
    tried: dict[ast.AST, bool] = {}
    for block in (node.body for node in nodes if isinstance(node, ast.Try)):
        found = [each for each in block if isinstance(each, ast.Import | ast.ImportFrom)]
        tried |= {each: each is not found[-1] for each in found}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            bound = alias.asname or alias.name.partition(".")[0]
            module: str = alias.name
            member = None
            if isinstance(node, ast.ImportFrom):
                module, member = node.module or "", alias.name
            yield Import(module, member, bound, node in tried, tried.get(node, False))


def _is_plain(node: ast.stmt) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass():
            return True
        case ast.FunctionDef(args=args, decorator_list=decorators):
            are_builtin = all(
                getattr(d, "id", "") in ("property", "staticmethod") for d in decorators
            )
            return are_builtin and all(map(_is_fixed, [*args.defaults, *args.kw_defaults]))
        case ast.ClassDef(bases=bases, keywords=[], body=body, decorator_list=[]):
            return all(map(_is_fixed, bases)) and all(map(_is_plain, body))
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


def _functions(statement: ast.stmt, lines_above: int) -> Iterator[Function]:
    is_class = isinstance(statement, ast.ClassDef)
    prefix = f"{statement.name}." if isinstance(statement, ast.ClassDef) else ""
    for node in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
        if isinstance(node, FUNCTIONS):
            names = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}
            parameters = [each.arg for each in node.args.posonlyargs + node.args.args][is_class:]
            is_hidden = names & {BLANK, "eval", "exec", "locals", "vars", "__unreadable__"}
            unread = [] if is_hidden else [p for p in enumerate(parameters) if p[1] not in names]
            is_template = all(map(_is_filler, node.body))
            line = lines_above + node.lineno
            yield Function(prefix + node.name, line, is_template, BLANK in names, tuple(unread))


def _is_filler(node: ast.stmt) -> bool:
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


def _docstring_lines(node: ast.stmt, top: int) -> tuple[int, int]:
    """Where a function's docstring lies within its text, if it has those lines to itself."""
    if isinstance(node, ast.FunctionDef) and len(node.body) > 1 and ast.get_docstring(node, False):
        first, last = node.body[0].lineno, node.body[0].end_lineno or 0
        if node.lineno < first and last < node.body[1].lineno:
            return first - top, last - top + 1
    return 0, 0
