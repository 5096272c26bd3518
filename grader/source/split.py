"""Cuts source into top-level statements, so that a blank or a slip spoils only its own."""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import pairwise

from grader.records import Location
from grader.source.statement import Statement

# A comment or a string. One that is never closed runs to the end of its line or of the text.
LITERAL = re.compile(
    r"#[^\n]*"
    r"""|(?P<long>"{3}|'{3})(?:\\.|[^\\])*?(?:(?P=long)|(?P<open>\\?\Z))"""
    r"""|"(?:\\.|[^\\"\n])*"?|'(?:\\.|[^\\'\n])*'?""",
    re.S,
)
OPENER = re.compile(r"(async +)?def |class |@\w|import \w|from [\w.]+ import ")
STRAY_DEF = re.compile(r" {1,3}def ")
CONTINUATION = re.compile(r"\s|$|[)\]}]|(else|elif|except|finally|return)\b")
MAGIC = re.compile(r"^([ \t]*)(?:%time(?:it)? +(?=\w+ *=)|(%[a-z]{2}.*|![^=\n].*))", re.M)
LONGEST_STRING = 40  # in sections, for one that holds commented-out functions


def statements(text: str, start: Location) -> list[Statement]:
    if (whole := _parsed(text, start)) is not None:
        return whole
    return [
        statement
        for line, section in _sections(text)
        for statement in _rescue(section, _below(start, line), nested=True)
    ]


def _parsed(text: str, start: Location) -> list[Statement] | None:
    """Parse the text as it is or, failing that, as IPython or an editor with tabs shows it."""
    plain = MAGIC.sub(lambda match: match[1] + ("pass" if match[2] else ""), text)
    for reading in dict.fromkeys([text, plain, plain.expandtabs(4), plain.expandtabs(8)]):
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = ast.parse(reading).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        if any(isinstance(node, ast.Return) for node in nodes):
            return None  # A function's last line has lost its indent.
        lines = reading.encode().split(b"\n")
        return [_statement(node, lines, start) for node in nodes]
    return None


def _statement(node: ast.stmt, lines: list[bytes], start: Location) -> Statement:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    own = lines[first - 1 : node.end_lineno]
    if len(own) == 1:
        own = [own[0][node.col_offset : node.end_col_offset]]
    else:
        own = [own[0][node.col_offset :], *own[1:-1], own[-1][: node.end_col_offset]]
    return Statement(_below(start, first - 1), b"\n".join(own).decode(), node)


def _below(start: Location, lines: int) -> Location:
    return Location(start.file, start.line + lines, start.cell)


def has_blank(text: str) -> bool:
    return "???" in _masked(text)


def _masked(text: str) -> str:
    """The text with its strings and comments turned to spaces."""
    return LITERAL.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def _sections(text: str) -> Iterator[tuple[int, str]]:
    """Cut before each `def`, `class` and `import`, even after an unclosed bracket or string."""
    lines = text.split("\n")
    cuts, decorated = [0], False
    for number, line in enumerate(lines):
        if OPENER.match(line):
            cuts += [number] if number and not decorated else []
            decorated = line.startswith("@")
    cuts.append(len(lines))
    index = 0
    while index < len(cuts) - 1:
        ends = range(index + 1, min(index + LONGEST_STRING, len(cuts)))
        spans = ((end, "\n".join(lines[cuts[index] : cuts[end]])) for end in ends)
        end = next((end for end, span in spans if not _string_left_open(span)), index + 1)
        yield cuts[index], "\n".join(lines[cuts[index] : cuts[end]])
        index = end


def _string_left_open(text: str) -> bool:
    return any(match["open"] is not None for match in LITERAL.finditer(text))


def _rescue(text: str, start: Location, *, nested: bool) -> list[Statement]:
    """Cut at each unindented line: first outside brackets and then, if need be, inside them."""
    if (whole := _parsed(text, start)) is not None:
        return whole
    lines, masked = text.split("\n"), _masked(text).split("\n")
    cuts, depth, joined = [0], 0, False
    for number, line in enumerate(masked):
        begins = not CONTINUATION.match(line) or STRAY_DEF.match(line)
        if number and begins and not joined and (depth <= 0 or not nested):
            cuts.append(number)
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        joined = line.startswith("@") or line.endswith("\\") or (joined and not line.strip())
    found: list[Statement] = []
    for first, last in pairwise([*cuts, len(lines)]):
        part, place = "\n".join(lines[first:last]).rstrip(), _below(start, first)
        if nested:
            found += _rescue(part, place, nested=False)
        else:
            found += _parsed(part, place) or [Statement(place, part, None, has_blank(part))]
    return found
