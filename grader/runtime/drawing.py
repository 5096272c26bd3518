"""For an answer that draws a picture at each of its thousands of calls, and runs out of time.

It is tried again with each `f(x)` in its code turned into `__watched__(f)(x)`. A call to a drawing
library is then made the first time that its place is reached, and later gives the same result.
"""

import ast
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

from grader.runtime.imports import DRAWING, package_of

WATCHED = "__watched__"


def with_calls_watched(tree: ast.AST) -> Any:
    for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
        call.func = ast.Call(ast.Name(WATCHED, ast.Load()), [call.func], [])
    return ast.fix_missing_locations(tree)


class DrawOnce:
    """What `__watched__` is."""

    def __init__(self) -> None:
        self._results: dict[tuple[CodeType, int], Any] = {}

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if package_of(str(getattr(function, "__module__", ""))) not in DRAWING:
            return function
        caller = sys._getframe(1)
        place = caller.f_code, caller.f_lasti

        def once(*args: Any, **kwargs: Any) -> Any:
            if place not in self._results:
                self._results[place] = function(*args, **kwargs)
            return self._results[place]

        return once
