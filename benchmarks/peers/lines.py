"""Counts a package's Python, leaving out any `tests` folder."""

import ast
import io
import tokenize
from pathlib import Path


def count_lines(package: Path) -> tuple[int, int]:
    """Physical lines, and lines of code: those that are not blank, comment or docstring."""
    paths = [p for p in package.rglob("*.py") if "tests" not in p.relative_to(package).parts]
    texts = [path.read_text("utf-8") for path in paths]
    return sum(len(text.splitlines()) for text in texts), sum(map(_lines_of_code, texts))


def _lines_of_code(text: str) -> int:
    lines: set[int] = set()
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type != tokenize.COMMENT and token.string.strip():
            lines.update(range(token.start[0], token.end[0] + 1))
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Expr(value=ast.Constant(value=str()), lineno=first, end_lineno=int(last)):
                lines.difference_update(range(first, last + 1))
    return len(lines)
