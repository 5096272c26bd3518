"""What is known of a function when changes to it are proposed: its names, and its values' kinds."""

import ast
from collections.abc import Mapping

from grader.runtime.edits import Kind, Note
from grader.search.functions import Change, Function, Span

LIKELIEST, LIKELY, POSSIBLE, UNLIKELY = range(4)
"""The ranks of a change."""
MOST_AXES = 8
SCALARS: set[Kind | None] = {"integer", "number"}
NUMERIC: set[Kind | None] = {"integer", "number", "array"}


class Context:
    def __init__(
        self, function: Function, notes: dict[int, Note], helpers: Mapping[str, int]
    ) -> None:
        """`notes` come from a failing call.

        `helpers` are the other functions that it may call, each with its number of parameters.
        """
        self.function, self.helpers = function, helpers
        noted = ((node, notes[n]) for n, node in enumerate(function.nodes) if n in notes)
        self.notes: dict[ast.AST, Note] = {
            node: note
            for node, note in noted  # They come from the student's process, which may lie.
            if isinstance(node, ast.expr | ast.stmt) and len(note.shape) <= MOST_AXES
        }
        self.parents = {
            child: node
            for node in [function.node, *function.nodes]
            for child in ast.iter_child_nodes(node)
        }
        self.variables: dict[str, Note | None] = dict.fromkeys(function.parameters)
        """Parameters, local variables and attributes of `self`, each with a value that it had."""
        self._first_set = dict.fromkeys(function.parameters, 0)
        for node in function.nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.variables.setdefault(node.id, None)
                self._first_set[node.id] = min(
                    node.lineno, self._first_set.get(node.id, node.lineno)
                )
        for node in function.nodes:
            if (name := variable_name(node)) and (name in self.variables or "." in name):
                self.variables[name] = self.variables.get(name) or self._note_on_variable(node)
        read = (n for n in function.nodes if isinstance(getattr(n, "ctx", None), ast.Load))
        self.read_variables = {variable_name(node) for node in read}
        self.variables.pop("self", None)
        self.variables.pop("_", None)

    def _note_on_variable(self, node: ast.AST) -> Note | None:
        parent = self.parents[node]
        is_assigned = isinstance(parent, ast.Assign) and node in parent.targets
        return self.notes.get(
            parent.value if isinstance(parent, ast.Assign) and is_assigned else node
        )

    def kind(self, node: ast.AST) -> Kind | None:
        """None if the failing call never gave it a value."""
        return note.kind if (note := self.notes.get(node)) else None

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def is_reached(self, node: ast.AST) -> bool:
        return self.statement_of(node) in self.notes

    def variables_at(self, node: ast.expr | ast.stmt) -> dict[str, Note | None]:
        """The variables that may have a value by the time that `node` runs."""
        last = self.statement_of(node).end_lineno or node.lineno
        return {n: note for n, note in self.variables.items() if self._first_set.get(n, 0) <= last}

    def text(self, node: ast.AST) -> str:
        """A node's source, in brackets if it might need them."""
        is_whole = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript)
        return self.function.of(node) if is_whole else f"({self.function.of(node)})"

    def replace(self, node: ast.AST, text: str, rank: int, place: ast.AST | None = None) -> Change:
        span = self.function.span
        return Change(((span(node), text),), (span(place or node),), rank)

    def swap(self, first: ast.AST, second: ast.AST, rank: int) -> Change:
        """Two nodes in each other's places."""
        a, b = self.function.span(first), self.function.span(second)
        source = self.function.of if isinstance(first, ast.stmt | ast.Slice) else self._movable
        return Change(((a, source(second)), (b, source(first))), (Span(a.start, b.end),), rank)

    def _movable(self, node: ast.AST) -> str:
        return self.function.of(node) if isinstance(node, ast.Slice) else self.text(node)


def splice(span: Span, text: str, rank: int, place: Span | None = None) -> Change:
    return Change(((span, text),), (place or span,), rank)


def variable_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name("self"), name):
            return f"self.{name}"
    return None
