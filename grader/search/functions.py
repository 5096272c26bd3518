"""The student's functions as text that can be changed, and the way back to their own lines."""

import ast
import copy
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from grader.records import Location, Suspect
from grader.runtime.edits import NOTE

SLIGHT = 8  # characters
BARE_EXCEPT = re.compile(r"\bexcept\s*(BaseException\s*)?:")


class Written(Protocol):
    """A top-level statement, and where the student wrote it."""

    @property
    def start(self) -> Location: ...
    @property
    def text(self) -> str: ...


class Span(NamedTuple):
    """A stretch of text, counted in characters."""

    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def overlaps(self, other: "Span") -> bool:
        return self.start == other.start or (self.start < other.end and other.start < self.end)


@dataclass(frozen=True)
class Change:
    """New text for some stretches of a function, and the places to show the student."""

    splices: tuple[tuple[Span, str], ...]
    places: tuple[Span, ...]
    rank: int
    """How far-fetched it is, from 0. The likeliest changes are tried first."""

    @property
    def size(self) -> int:
        return sum(place.size for place in self.places)

    @property
    def is_slight(self) -> bool:
        """Whether it throws little away, and so cannot hide a mistake in what it replaces."""
        return all(span.size - len(text) < SLIGHT and text != "pass" for span, text in self.splices)

    def cuts_into(self, place: Span) -> bool:
        """Whether a place in the changed function begins or ends inside the text that was added."""
        shift = 0
        for span, text in sorted(self.splices):
            start, end = span.start + shift, span.start + shift + len(text)
            if start < place.start < end or start < place.end < end:
                return True
            shift += len(text) - span.size
        return False

    def overlaps(self, other: "Change") -> bool:
        return any(a.overlaps(b) for a, _ in self.splices for b, _ in other.splices)

    def together_with(self, other: "Change") -> "Change":
        rank = max(self.rank, other.rank)
        return Change(self.splices + other.splices, self.places + other.places, rank)


class Text:
    """Source code, which knows where each node of its syntax tree lies."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._spans: dict[ast.AST, Span] = {}
        self._lines = source.split("\n")
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(source)

    def span(self, node: Any) -> Span:
        if node not in self._spans:
            start = self._offset(node.lineno, node.col_offset)
            self._spans[node] = Span(start, self._offset(node.end_lineno, node.end_col_offset))
        return self._spans[node]

    def of(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.source[start:end]

    def indent(self, node: ast.stmt) -> str | None:
        """The white space before a statement, or None if it does not begin its line."""
        before = self.source[self._line_starts[node.lineno - 1] : self.span(node).start]
        return None if before.strip() else before

    def _offset(self, line: int, byte: int) -> int:
        return self._line_starts[line - 1] + len(self._lines[line - 1].encode()[:byte].decode())


class Function(Text):
    """One function or method, without its decorators, annotations and docstring."""

    def __init__(self, name: str, source: str, written: Written, origin: Callable[[int], int]):
        """`origin` turns a position in `source` into one in the statement as it was written."""
        super().__init__(source)
        self.name, self.written, self._origin = name, written, origin
        self.is_variable = False
        """Whether it stands for the expression that a variable is set to."""
        self.node = next(n for n in ast.walk(self.tree) if isinstance(n, ast.FunctionDef))
        self.parameters = [argument.arg for argument in self.node.args.args]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Everything in its body. A node's number in a `Note` is its position here."""
        return _body_nodes(self.node)

    def source_with(self, change: Change | None) -> str:
        source = self.source
        for (start, end), text in sorted(change.splices if change else (), reverse=True):
            source = source[:start] + text + source[end:]
        return BARE_EXCEPT.sub("except Exception:", source)  # It would catch `OutOfWork`.

    def changed(self, change: Change) -> "Function":
        def origin(position: int) -> int:
            for span, text in sorted(change.splices):
                if position >= span.start + len(text):
                    position -= len(text) - span.size
                elif position > span.start:
                    position = min(position, span.end)
            return self._origin(position)

        changed = Function(self.name, self.source_with(change), self.written, origin)
        changed.is_variable = self.is_variable
        return changed

    def source_with_notes(self) -> str:
        """The function, made to report each statement that it reaches and each value."""
        tree = Text(self.source).tree
        function = next(n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef))
        _Noting(_body_nodes(function)).generic_visit(function)
        return BARE_EXCEPT.sub("except Exception:", ast.unparse(tree))

    def locate(self, place: Span) -> Suspect:
        """Where a stretch of this function is in the student's file."""
        start = self.written.start
        before, through = (self.written.text[: self._origin(end)].split("\n") for end in place)
        return Suspect(
            start.file,
            start.line + len(before) - 1,
            start.cell,
            column=len(before[-1]),
            end_line=start.line + len(through) - 1,
            end_column=len(through[-1]),
        )

    def quote(self, place: Span) -> str:
        """The student's own words for a stretch of this function, on one short line."""
        words = " ".join(self.written.text[self._origin(place[0]) : self._origin(place[1])].split())
        return words if len(words) <= 60 else f"{words[:56]} ..."


def _body_nodes(function: ast.FunctionDef) -> list[ast.AST]:
    """Annotations, patterns and the insides of f-strings are left out."""
    nodes: list[ast.AST] = list(function.body)
    for node in nodes:
        if not isinstance(node, ast.JoinedStr):
            annotation = getattr(node, "annotation", None)
            children = (child for child in ast.iter_child_nodes(node) if child is not annotation)
            nodes += [child for child in children if not isinstance(child, ast.pattern)]
    return nodes


class _Noting(ast.NodeTransformer):
    def __init__(self, nodes: list[ast.AST]) -> None:
        self._numbers = {node: number for number, node in enumerate(nodes)}

    def visit(self, node: ast.AST) -> Any:
        if node not in self._numbers:
            return node
        self.generic_visit(node)
        if isinstance(node, ast.stmt):
            return [ast.Expr(self._noted(node, ast.Constant(None))), node]
        return self._noted(node, node) if isinstance(node, ast.expr) and is_value(node) else node

    def _noted(self, node: ast.AST, value: ast.expr) -> ast.expr:
        return ast.Call(ast.Name(NOTE), [ast.Constant(self._numbers[node]), value], [])


def is_value(node: ast.expr) -> bool:
    """Whether an expression could stand by itself, unlike `*rest`, `1:` or an assigned name."""
    if isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts):
        return False
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and not isinstance(node, ast.Starred | ast.Slice)


def functions_in(statements: Iterable[Written]) -> Iterator[Function]:
    for written in statements:
        if not (text := _parsed(written)):
            continue
        for node in text.tree.body:
            match node:
                case ast.FunctionDef():
                    yield _function(written, text, node, "")
                case ast.ClassDef():
                    methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
                    yield from (_function(written, text, method, node.name) for method in methods)
                case ast.Assign([ast.Name(name)], ast.Lambda(arguments, body)):
                    header = f"def {name}({_bare(arguments)}):\n  return ("
                    yield _cut_out(name, header, written, text.span(body), ")")


def as_function(written: Written, variable: str, others: Iterable[str]) -> Function | None:
    """`total = rows.sum()` as `def total(rows): return rows.sum()`, so that it can be searched.

    `others` are the globals that it uses, or may have been meant to.
    """
    if not (text := _parsed(written)):
        return None
    match text.tree.body:
        case [ast.Assign([ast.Name(name)], value)] if name == variable:
            header = f"def {name}({', '.join(others)}):\n  return ("
            function = _cut_out(name, header, written, text.span(value), ")")
            function.is_variable = True
            return function
    return None


def _parsed(written: Written) -> Text | None:
    try:
        return Text(written.text)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _function(written: Written, text: Text, node: ast.FunctionDef, owner: str) -> Function:
    has_docstring = ast.get_docstring(node) is not None and len(node.body) > 1
    first = node.body[1 if has_docstring else 0]
    start = text.span(first).start
    if decorators := getattr(first, "decorator_list", None):
        start = text.source.rindex("@", 0, text.span(decorators[0]).start)
    header = f"def {node.name}({_bare(node.args)}):\n{text.indent(first) or '  '}"
    body = Span(start, text.span(node).end)
    if owner:
        return _cut_out(f"{owner}.{node.name}", f"class {owner}:\n {header}", written, body)
    return _cut_out(node.name, header, written, body)


def _cut_out(name: str, header: str, written: Written, body: Span, footer: str = "") -> Function:
    def origin(position: int) -> int:
        return min(max(position - len(header), 0) + body.start, body.end)

    return Function(name, header + written.text[body.start : body.end] + footer, written, origin)


def _bare(arguments: ast.arguments) -> str:
    """Parameters without annotations and defaults, which are no part of a function's code."""
    bare = copy.deepcopy(arguments)
    bare.defaults, bare.kw_defaults = [], [None] * len(bare.kwonlyargs)
    for node in ast.walk(bare):
        if isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(bare)
