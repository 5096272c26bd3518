"""One top-level statement, and what can be told of it without running it."""

import ast
import re
from collections.abc import Iterator
from types import CodeType

from msgspec import Struct

from grader.records import Excerpt, Location
from grader.runtime.program import BLANK, UNREADABLE, Statement
from grader.source import facts
from grader.source.repairs import HEADER, first_blank, repairs
from grader.source.syntax import compiled, parse

ASSIGNED = re.compile(r"([\w, ]++)(?::[^=\n]*)?=")
IMPORTED = re.compile(r"^[ \t]*(?:from [\w.]+ )?import (.*)", re.M)
MAY_READ_ANYTHING = {BLANK, UNREADABLE, "eval", "exec", "locals", "vars"}
MOST_SHOWN = 20_000


class Import(Struct, frozen=True, array_like=True):
    """`from scipy import special as sp` is `Import("scipy", "special", "sp")`."""

    module: str
    member: str | None
    bound: str
    is_tried: bool = False
    """Whether it stands under a `try`."""
    precedes_another: bool = False
    """Whether its failure would take a later import in that `try` with it."""

    @property
    def full_name(self) -> str:
        """Such as `scipy.special`, for `from scipy import special`."""
        return f"{self.module}.{self.member}" if self.member else self.module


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
    """A statement, with the facts that its syntax tree shows."""

    reads: tuple[str, ...] = ()
    """Global names, also within its functions."""
    changes: tuple[str, ...] = ()
    """Global names that it assigns into, as in `f.calls = 0`, or declares `global`."""
    attributes: tuple[str, ...] = ()
    """The names that follow a dot."""
    attributes_set: tuple[str, ...] = ()
    """Those of them that it assigns to, other than on `self` or `cls`."""
    strings: tuple[str, ...] = ()
    imports: tuple[Import, ...] = ()
    functions: tuple[Function, ...] = ()
    handles_errors: bool = False
    """Whether it has an `except`, or a `with suppress(...)`."""
    is_definition: bool = False
    """Whether it is a `def`, a `class`, or a name for a `lambda`."""
    is_plain: bool = False
    """Whether running it calls nothing, and makes nothing that later code could fill or empty."""
    is_draft: bool = False
    """Whether it is a template, or code that Python would refuse to run."""
    only_as_main: bool = False
    """Whether it stands under `if __name__ == "__main__":`, and so is left out of an import."""
    blank_line: int | None = None
    """The line of its first `???`."""
    docstring_lines: tuple[int, int] = (0, 0)

    def for_running(self) -> Statement:
        """Without the facts, which a worker has no use for."""
        return Statement(
            self.start, self.text, self.binds, self.repaired, self.output_number, self.updates
        )

    def excerpt(self) -> Excerpt:
        """Its text for a person to read, with empty lines in place of the docstring."""
        lines, (first, end) = self.text.split("\n"), self.docstring_lines
        lines[first:end] = [""] * (end - first)
        return Excerpt(self.start, "\n".join(lines)[:MOST_SHOWN])


def describe(start: Location, text: str, node: ast.stmt | None) -> Parsed:
    """`node` is the statement's tree, or None if it does not parse."""
    if node and (code := compiled(node)):
        return _describe(start, text, node, code, "")
    for repaired in repairs(text, start.line):
        module = parse(repaired)
        if module and len(module.body) == 1 and (code := compiled(module.body[0])):
            return _describe(start, text, module.body[0], code, repaired)
    return Parsed(start, text, repaired="raise SyntaxError('this cannot be read')", is_draft=True)


def _describe(start: Location, text: str, node: ast.stmt, code: CodeType, repaired: str) -> Parsed:
    """If the text had to be `repaired`, then `node` and `code` are the repair's."""
    nodes = facts.Nodes(node)
    reads = facts.globals_read(nodes, code)
    attributes = {each.attr for each in nodes.of(ast.Attribute)}
    binds = set(facts.names_bound_by(node))
    if repaired and not binds:
        binds = _meant_to_bind(text)
    top = 1 if repaired else first_line(node)
    functions = tuple(_functions(node, nodes, lines_above=start.line - top))
    is_template = isinstance(node, facts.FUNCTIONS) and functions[0].is_template
    lines_above_blank = first_blank(text) if repaired else None
    return Parsed(
        start,
        text,
        binds=tuple(sorted(binds)),
        repaired=repaired,
        updates=() if functions else tuple(sorted(binds & facts.values_used(nodes))),
        reads=tuple(sorted(reads)),
        changes=tuple(sorted(set(facts.globals_changed(nodes, reads)))),
        attributes=tuple(sorted(attributes)),
        attributes_set=tuple(sorted(facts.attributes_set(nodes))),
        strings=tuple(sorted(facts.strings_in(nodes))),
        imports=tuple(_imports(nodes)),
        functions=functions,
        handles_errors=bool(nodes.of(ast.ExceptHandler)) or "suppress" in reads.union(attributes),
        is_definition=isinstance(node, facts.DEFINITIONS) or _names_a_lambda(node, text, repaired),
        is_plain=facts.is_plain(node),
        is_draft=bool(repaired) or is_template,
        blank_line=None if lines_above_blank is None else start.line + lines_above_blank,
        docstring_lines=(0, 0) if repaired else _docstring_lines(node, top),
    )


def first_line(node: ast.stmt) -> int:
    """That of its first decorator, if it has one."""
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def _names_a_lambda(node: ast.stmt, text: str, repaired: str) -> bool:
    if repaired:
        return bool(re.match(r"\w+ *= *lambda\b", text))
    return isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Lambda)


def _meant_to_bind(text: str) -> set[str]:
    """The names that code which does not parse seems to set, so that its error can be passed on."""
    if header := HEADER.search(text):
        return {header["name"]}
    targets = IMPORTED.findall(text)
    if assigned := ASSIGNED.match(text):
        targets.append(assigned[1])
    return set(re.findall(r"\w+", " ".join(targets)))


def _imports(nodes: facts.Nodes) -> Iterator[Import]:
    tried, followed = set[ast.stmt](), set[ast.stmt]()
    for block in nodes.of(ast.Try):
        in_block = [each for each in block.body if isinstance(each, ast.Import | ast.ImportFrom)]
        tried.update(in_block)
        followed.update(in_block[:-1])
    found: list[ast.Import | ast.ImportFrom] = [*nodes.of(ast.Import), *nodes.of(ast.ImportFrom)]
    for node in found:
        for alias in node.names:
            yield Import(
                module=alias.name if isinstance(node, ast.Import) else node.module or "",
                member=None if isinstance(node, ast.Import) else alias.name,
                bound=facts.name_bound_by_import(alias),
                is_tried=node in tried,
                precedes_another=node in followed,
            )


def _functions(statement: ast.stmt, nodes: facts.Nodes, lines_above: int) -> Iterator[Function]:
    """The function that the statement is, or the methods of the class that it is."""
    if isinstance(statement, facts.FUNCTIONS):
        yield _function(statement, nodes.names(), lines_above)
    elif isinstance(statement, ast.ClassDef):
        for node in statement.body:
            if isinstance(node, facts.FUNCTIONS):
                yield _function(node, facts.Nodes(node).names(), lines_above, owner=statement.name)


def _function(
    node: ast.FunctionDef | ast.AsyncFunctionDef, names: set[str], lines_above: int, owner: str = ""
) -> Function:
    """`names` are all that it mentions."""
    parameters = [each.arg for each in node.args.posonlyargs + node.args.args]
    passed = parameters[1:] if owner else parameters
    unread = [(position, name) for position, name in enumerate(passed) if name not in names]
    return Function(
        name=f"{owner}.{node.name}" if owner else node.name,
        line=lines_above + node.lineno,
        is_template=all(map(facts.is_filler, node.body)),
        has_blank=BLANK in names,
        unread_parameters=() if names & MAY_READ_ANYTHING else tuple(unread),
    )


def _docstring_lines(node: ast.stmt, top: int) -> tuple[int, int]:
    """Where a function's docstring lies within its text, if it has those lines to itself."""
    if isinstance(node, ast.FunctionDef) and len(node.body) > 1 and ast.get_docstring(node, False):
        first, last = node.body[0].lineno, node.body[0].end_lineno or 0
        if node.lineno < first and last < node.body[1].lineno:
            return first - top, last - top + 1
    return 0, 0
