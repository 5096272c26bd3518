"""Python's parser and compiler, for text that may be anything. Each gives None if it is refused."""

import ast
import re
import warnings
from collections.abc import Callable
from types import CodeType
from typing import TypeVar

Result = TypeVar("Result")
DOTTED = re.compile(r"(?:\.[\s\\]*+\w++[\s\\]*+){9,}+")


def parse(text: str) -> ast.Module | None:
    if any(name.count(".") > 200 for name in DOTTED.findall(text)):
        return None  # Python's parser takes quadratic memory over `import a.b.c...`.
    return _unless_refused(lambda: ast.parse(text))


def compiled(node: ast.stmt) -> CodeType | None:
    """The compiler refuses more than the parser does, such as a `break` outside a loop."""
    module, flags = ast.Module([node], []), ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return _unless_refused(lambda: compile(module, "", "exec", flags, dont_inherit=True))


def literal(text: str) -> object:
    """The value of a literal, such as `("time", "f()")`."""
    return _unless_refused(lambda: ast.literal_eval(text))


def _unless_refused(read: Callable[[], Result]) -> Result | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return read()
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
