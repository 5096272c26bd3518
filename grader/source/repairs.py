"""Makes half-written code runnable, so that it fails only when it is reached, and at its own line.

A `???` becomes a call that raises. So does the body of a function or method that does not parse.
"""

import ast
import re
import warnings
from collections.abc import Iterator

from grader.runtime.program import BLANK, UNREADABLE

# A comment or a string. One that is never closed runs to the end of its line or of the text.
LITERAL = re.compile(
    r"#[^\n]*"
    r"""|(?P<long>"{3}|'{3})(?:\\.|[^\\])*?(?:(?P=long)|(?P<open>\\?\Z))"""
    r"""|"(?:\\.|[^\\"\n])*"?|'(?:\\.|[^\\'\n])*'?""",
    re.S,
)
LITERAL_OR_BLANK = re.compile(LITERAL.pattern + r"|(?P<blank>\?{3,})", re.S)
HEADER = re.compile(r"^[ \t]*(def|class) +([^\W\d]\w*) *(?:\(([^)]*))?", re.M)
DOTTED = re.compile(r"(?:\.[\s\\]*+\w++[\s\\]*+){9,}+")
REACHED = f"{BLANK}()"


def parse(text: str) -> ast.Module | None:
    if any(name.count(".") > 200 for name in DOTTED.findall(text)):
        return None  # Python's parser takes quadratic memory over `import a.b.c...`.
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def first_blank(text: str) -> int | None:
    """How many lines lie above the first `???` that is in no string or comment."""
    blanks = (match for match in LITERAL_OR_BLANK.finditer(text) if match["blank"])
    blank = next(blanks, None) if "???" in text else None
    return text.count("\n", 0, blank.start()) if blank else None


def repairs(text: str, line: int) -> Iterator[str]:
    """Ways to run a statement that starts at `line`, from the most faithful to the least."""
    if first_blank(text) is not None:
        filled = LITERAL_OR_BLANK.sub(lambda m: REACHED if m["blank"] else m[0], text)
        yield filled
        yield _without_lines_of_blanks(filled)
    header = HEADER.search(text)
    if header and header[1] == "class":
        yield _member_by_member(text, line)
    elif header:
        yield _failing_function(header, text, line)
    yield _failure(text, line, indent="")


def _without_lines_of_blanks(text: str) -> str:
    """For a blank where no value can stand, as in `for ???:` or `a ??? 2`."""
    lines = text.split("\n")
    indents = [len(line) - len(line.lstrip()) for line in lines] + [0]
    for index, line in enumerate(lines):
        if REACHED in line and index:
            opens_block = indents[index + 1] > indents[index]
            lines[index] = line[: indents[index]] + (f"if {REACHED}:" if opens_block else REACHED)
    return "\n".join(lines)


def _member_by_member(text: str, line: int) -> str:
    """A class in which only the methods that do not parse are replaced."""
    if not (first := re.search(r"^([ \t]+)(?:def |@)", text, re.M)):
        return text
    indent = first[1]
    members = re.finditer(rf"(?:^{indent}@.*\n)*+^{indent}def ", text, re.M)
    starts = [member.start() for member in members]
    parts = [text[: starts[0]]] if starts else [text]
    line += parts[0].count("\n")
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        member = text[start:end]
        filled = LITERAL_OR_BLANK.sub(lambda m: REACHED if m["blank"] else m[0], member)
        if not parse(f"if 1:\n{filled}") and (header := HEADER.search(member)):
            failing = _failing_function(header, f"if 1:\n{member}", line - 1, below=1)
            filled = indent + failing.replace("\n ", f"\n{indent} ")
            filled += "\n" * max(member.count("\n") - filled.count("\n"), 1)
        parts.append(filled)
        line += member.count("\n")
    return "".join(parts)


def _failing_function(header: re.Match[str], text: str, line: int, below: int = 0) -> str:
    """It keeps its parameters' names, since they say in which order it is called."""
    names = dict.fromkeys(re.findall(r"(?:^|,)\s*([^\W\d]\w*)", header[3] or ""))
    parameters = "".join(f"{name}=None, " for name in names)
    failure = _failure(text, line, indent=" ", below=below)
    return f"def {header[2]}({parameters}*_args, **_kwargs): {failure}"


def _failure(text: str, line: int, indent: str, below: int = 0) -> str:
    """Code that fails as `text` would, on the line of its blank if it has one."""
    if (above := first_blank(text)) is not None:
        return "\n" * (above - below) + indent + REACHED
    return f"{UNREADABLE}({text!r}, {line})"
