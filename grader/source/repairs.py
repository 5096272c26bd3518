"""Makes half-written code runnable, so that it fails only when it is reached, and at its own line.

A `???` becomes a call that raises. So does the body of a function or method that does not parse.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from grader.runtime.program import BLANK, UNREADABLE
from grader.source.syntax import parse

# A comment or a string. One that is never closed runs to the end of its line or of the text.
LITERAL = re.compile(
    r"#[^\n]*"
    r"""|(?P<long>"{3}|'{3})(?:\\.|[^\\])*?(?:(?P=long)|(?P<open>\\?\Z))"""
    r"""|"(?:\\.|[^\\"\n])*"?|'(?:\\.|[^\\'\n])*'?""",
    re.S,
)
LITERAL_OR_BLANK = re.compile(LITERAL.pattern + r"|(?P<blank>\?{3,})", re.S)
HEADER = re.compile(
    r"^[ \t]*(?P<keyword>def|class) +(?P<name>[^\W\d]\w*) *(?:\((?P<parameters>[^)]*))?", re.M
)
COMPOUND = re.compile(r"(?:if|try|with|for|while)\b")
REACHED = f"{BLANK}()"
"""What a `???` becomes."""
BLOCK = "if 1:\n"
"""Below this line, indented code can be parsed by itself."""


def first_blank(text: str) -> int | None:
    """How many lines lie above the first `???` that is in no string or comment."""
    blanks = (match for match in LITERAL_OR_BLANK.finditer(text) if match["blank"])
    blank = next(blanks, None) if "???" in text else None
    return text.count("\n", 0, blank.start()) if blank else None


def repairs(text: str, line: int) -> Iterator[str]:
    """Ways to run a statement that starts at `line`, from the most faithful to the least."""
    if first_blank(text) is not None:
        yield _with_blanks_as_calls(text)
        yield _without_lines_of_blanks(_with_blanks_as_calls(text))
    header = None if COMPOUND.match(text) else HEADER.search(text)
    if header and header["keyword"] == "class":
        yield _method_by_method(text, line)
    elif header:
        yield f"{_lenient_header(header)} {_failure(text, line, indent=' ')}"
    yield _failure(text, line, indent="")


def _with_blanks_as_calls(text: str) -> str:
    return LITERAL_OR_BLANK.sub(lambda match: REACHED if match["blank"] else match[0], text)


def _without_lines_of_blanks(text: str) -> str:
    """For a blank where no value can stand, as in `for ???:` or `a ??? 2`."""
    lines = text.split("\n")
    indents = [len(line) - len(line.lstrip()) for line in lines] + [0]
    for index, line in enumerate(lines):
        if REACHED in line and index:
            opens_block = indents[index + 1] > indents[index]
            lines[index] = line[: indents[index]] + (f"if {REACHED}:" if opens_block else REACHED)
    return "\n".join(lines)


def _method_by_method(text: str, line: int) -> str:
    """A class in which only the methods that do not parse are replaced."""
    if not (first := re.search(r"^([ \t]+)(?:def |@)", text, re.M)):
        return text
    indent = first[1]
    headers = re.finditer(rf"(?:^{indent}@.*\n)*+^{indent}def ", text, re.M)
    starts = [header.start() for header in headers]
    above, *methods = [text[a:b] for a, b in pairwise([0, *starts, len(text)])]
    parts = [above]
    line += above.count("\n")
    for method in methods:
        parts.append(_runnable_method(method, line, indent))
        line += method.count("\n")
    return "".join(parts)


def _runnable_method(text: str, line: int, indent: str) -> str:
    """The method as it is, or else one on the same lines that fails when it is called."""
    filled = _with_blanks_as_calls(text)
    header = HEADER.search(text)
    if not header or parse(BLOCK + filled):
        return filled
    decorators, method = text[: header.start()], text[header.start() :]
    lines_above = decorators.count("\n")
    if not parse(f"{BLOCK}{decorators}{indent}def f(): pass"):
        decorators = "\n" * lines_above
    if first_blank(method) is None:
        body = _failure(BLOCK + text, line - 1, indent="")
    else:
        body = _failure(method, line + lines_above, indent=f"{indent} ")
    failing = f"{decorators}{indent}{_lenient_header(header)} {body}"
    return failing + "\n" * max(text.count("\n") - failing.count("\n"), 1)


def _lenient_header(header: re.Match[str]) -> str:
    """A `def` line that takes any call. It keeps the parameters' names, which give their order."""
    names = dict.fromkeys(re.findall(r"(?:^|,)\s*([^\W\d]\w*)", header["parameters"] or ""))
    parameters = "".join(f"{name}=None, " for name in names)
    return f"def {header['name']}({parameters}*_args, **_kwargs):"


def _failure(text: str, line: int, indent: str) -> str:
    """Code that fails as `text` would: at its blank if it has one, or else with its SyntaxError."""
    if (lines_above := first_blank(text)) is not None:
        return "\n" * lines_above + indent + REACHED
    return f"{UNREADABLE}({text!r}, {line})"
