"""Cuts source into top-level statements, so that a blank or a slip spoils only its own."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from grader.errors import NeedsAttention
from grader.records import Location
from grader.source import magics
from grader.source.repairs import COMPOUND, LITERAL, first_blank
from grader.source.statement import Parsed, describe, first_line
from grader.source.syntax import parse

TOKEN = re.compile(LITERAL.pattern + r"|[][(){}]|\\\n|\n(?=[ \t]*[^\s#])", re.S)
LITERAL_OR_SEMICOLON = re.compile(LITERAL.pattern + "|;", re.S)
INDENTED_BLOCK = re.compile(r"^([ \t]++)[^\s#].*+(?:\n(?:\1.*+|[ \t]*+(?:#.*+)?$))*+", re.M)
DEFINITION = re.compile(r"\s*(?:@|def |async def |class )")
OPENER = re.compile(r"^(?:(?:async +)?def |class |@\w|import \w|from [\w.]+ import )", re.M)
"""A line that surely starts a statement, even if a bracket above it is still open."""
MARGIN = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally|return)\b)|\Z", re.M)
"""An unindented line that does not continue the statement above it."""
UNINDENTED = re.compile(r"(?<!\n\n)(?!def |class |import |from )\w.*[\w)\]]\n[ \t]+\w")
"""A line of a function's body that has lost its indent."""
DECORATORS = re.compile(r"(?:@.*\n(?:[^\w@\n].*\n|\n)*+)*+")
REREADINGS = 20
"""How many times over a text with syntax errors may be read."""
DEEPEST_RESCUE = 3


def statements(text: str, start: Location, depth: int = 0) -> list[Parsed]:
    """The statements of a script or of one cell, whose first line is at `start`.

    `depth` counts the broken blocks that the text lies within.
    """
    for _ in range(3):  # `%%capture` may stand above `%%time`.
        if not (magic := magics.cell_magic(text)):
            break
        text, start = magic.body * magic.runs_python, _below(start, magic.lines_above_body)
    text = magics.without_magic_calls(text)
    if (found := _parsed(text, start)) is not None:
        return found
    found, position, allowance = [], 0, REREADINGS * len(text)
    while position < len(text):
        lines, leaks = _logical_lines(text, position)
        part = "".join(lines)
        allowance -= len(part)
        if allowance < 0:
            raise NeedsAttention(f"{start.file} has too many syntax errors to be read as Python.")
        if (parsed := _parsed(part, start)) is None:
            if leaks:  # Brackets and quotes are no guide, so the next unindented line ends it.
                header = DECORATORS.match(part)
                margin = MARGIN.search(part, header.end() + 1 if header else 1)
                lines, _ = _logical_lines(part[: margin.start()] if margin else part, 0)
            part = "".join(lines[: _belonging(lines, start)])
            parsed = _parsed(part, start)
        found += _broken(part.rstrip(), start, depth) if parsed is None else parsed
        position, start = position + len(part), _below(start, part.count("\n"))
    return found


def _broken(text: str, start: Location, depth: int) -> list[Parsed]:
    """A statement that does not parse, with whatever can be rescued from it."""
    if DEFINITION.match(text):
        return [describe(start, text, None)]
    found = []
    for part in [text] if COMPOUND.match(text) else _between_semicolons(text):
        if part != text and (parsed := _parsed(part, start)) is not None:
            found += parsed
            continue
        statement = describe(start, part, None)
        has_only_blanks = COMPOUND.match(statement.repaired)
        if depth < DEEPEST_RESCUE and not has_only_blanks:
            found += _rescued(part, start, depth)
        found.append(statement)
    return found


def _between_semicolons(text: str) -> list[str]:
    """The text, cut at each semicolon of its first line."""
    line = text.partition("\n")[0]
    cuts = [match.start() for match in LITERAL_OR_SEMICOLON.finditer(line) if match[0] == ";"]
    if not cuts:
        return [text]
    return [text[left + 1 : right].strip() for left, right in pairwise([-1, *cuts, len(text)])]


def _rescued(text: str, start: Location, depth: int) -> list[Parsed]:
    """The imports and definitions among the indented lines of code that does not parse."""
    found, position = [], 0
    for block in INDENTED_BLOCK.finditer(text):
        start, position = _below(start, text.count("\n", position, block.start())), block.start()
        body = re.sub(f"^{block[1]}", "", block[0], flags=re.M)
        found += statements(body, start, depth + 1)
    return [each for each in found if each.is_import or each.is_definition]


def _logical_lines(text: str, position: int) -> tuple[list[str], bool]:
    """The lines of one statement, and whether a bracket or string seems to have been left open."""
    lines, depth, leaks = [], 0, False
    for token in TOKEN.finditer(text, position):
        end = token.end()
        if token["long"]:
            leaks |= token["open"] is not None or bool(OPENER.search(token[0]))
        elif token[0] != "\n":
            depth = max(depth + (token[0] in "([{") - (token[0] in ")]}"), 0)
        elif not depth or OPENER.match(text, end):
            lines.append(text[position:end])
            position, leaks = end, leaks or depth > 0
            if MARGIN.match(text, end) and lines[-1][0] != "@" and not UNINDENTED.match(text, end):
                return lines, leaks
    return [*lines, text[position:]], leaks or depth > 0


def _belonging(lines: list[str], start: Location) -> int:
    """How many of the lines belong to the first statement.

    The others may be a second function, whose `def` line is missing or has been indented.
    """
    if _parsed(lines[0], start) is not None:
        return 1
    if COMPOUND.match(lines[0]):
        return len(lines)
    indents = [len(line) - len(line.lstrip(" \t")) for line in lines] + [0]
    body = next((indent for indent in indents[1:] if indent), 0)
    is_class = any(line.startswith("class ") for line in lines)
    for index in range(1, len(lines)):
        outdented, before = indents[index] < body, lines[index - 1]
        is_def = indents[index] and lines[index].startswith("def ", indents[index])
        has_no_body = indents[index + 1] <= indents[index]
        if is_def and (outdented or (has_no_body and not is_class)):
            return index
        returned = indents[index - 1] == body and re.match(r"\s+return\b", before)
        if returned and (outdented or re.search(r"\n[ \t]*\n[ \t]*\n", before)):
            return index
    return len(lines)


def _parsed(text: str, start: Location) -> list[Parsed] | None:
    """None if the text does not parse, even as IPython or an editor with tabs shows it."""
    for reading in _readings(text):
        if module := parse(reading):
            if any(isinstance(node, ast.Return) for node in module.body):
                return None  # A function's last line has lost its indent.
            lines = reading.encode().split(b"\n")
            return [each for node in module.body for each in _statements_in(node, lines, start)]
    return None


def _readings(text: str) -> Iterator[str]:
    yield text
    if first_blank(text) is None:  # IPython would take a `???` for a request for help.
        plain = magics.without_magics(text)
        plain = re.sub(r"\A[ \t]+(?=import |from )", "", plain)  # It would cost every exercise.
        others = dict.fromkeys([plain, plain.expandtabs(4), plain.expandtabs(8)])
        yield from (reading for reading in others if reading != text)


def _statements_in(node: ast.stmt, lines: list[bytes], start: Location) -> list[Parsed]:
    """The statement itself or, for `if __name__ == "__main__":`, each of those under it."""
    if not (isinstance(node, ast.If) and not node.orelse and _is_main_guard(node.test)):
        return [describe(_below(start, first_line(node) - 1), _text_of(node, lines), node)]
    found = []
    for inner in node.body:
        text = _outdented(_text_of(inner, lines), inner.col_offset)
        found.append(describe(_below(start, first_line(inner) - 1), text, inner))
    return [replace(statement, only_as_main=True) for statement in found]


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def _outdented(text: str, columns: int) -> str:
    """With so much indent taken off each line but the first, other than within a string."""
    pattern = rf"{LITERAL.pattern}|(?P<indent>\n[ \t]{{0,{columns}}})"
    return re.sub(pattern, lambda match: "\n" if match["indent"] else match[0], text, flags=re.S)


def _text_of(node: ast.stmt, lines: list[bytes]) -> str:
    """The lines are bytes, since a node's columns count those."""
    own = lines[first_line(node) - 1 : node.end_lineno]
    if len(own) == 1:
        own = [own[0][node.col_offset : node.end_col_offset]]
    else:
        own = [own[0][node.col_offset :], *own[1:-1], own[-1][: node.end_col_offset]]
    return b"\n".join(own).decode()


def _below(start: Location, lines: int) -> Location:
    return Location(start.file, start.line + lines, start.cell)
