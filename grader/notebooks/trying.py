"""Runs one of a notebook's tests, in its own style, and says what share of its points it earns."""

import ast
import inspect
import io
import numbers
import re
import sys
import zlib
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any

from grader.checks.plain.calls import AllGlobals
from grader.checks.plain.held import is_handle
from grader.checks.plain.rewriting import compile_test
from grader.checks.plain.session import TestsOwnErrors
from grader.notebooks.model import Style, Test
from grader.notebooks.scope import Scope
from grader.notebooks.student_version import plain_numbers
from grader.source import magics

VALUE, LEFT, RIGHT = "@value", "@left", "@right"
LONGEST_SHOWN = 600


class WrongOutput(AssertionError):
    """A test showed something other than what the instructor's cell showed."""

    def __init__(self, line: str, got: str, expected: str, detail: str) -> None:
        super().__init__(detail)
        self.line, self.got, self.expected = line, got[:LONGEST_SHOWN], expected[:LONGEST_SHOWN]


@dataclass
class Compiled:
    code: CodeType
    last_line: str
    operator: str
    """Of a comparison that ends the test, whose two sides are then kept."""


def _as_python(code: str) -> str:
    """A cell as plain Python, on the same lines."""
    if magic := magics.cell_magic(code):
        code = "\n" * magic.lines_above_body + magic.body
    try:
        ast.parse(code)
    except SyntaxError:
        return magics.without_magics(code)
    return magics.without_magic_calls(code)


@cache
def _compiled(code: str, filename: str) -> Compiled:
    """The value of a last expression is kept, as a notebook would show it."""
    source = _as_python(code)
    tree, last_line, operator = ast.parse(source, filename), "", ""
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr) and not re.search(r";\s*(#.*\s*)*\Z", source):
        value, last_line = last.value, ast.unparse(last)
        kept = []
        if isinstance(value, ast.Compare) and len(value.ops) == 1:
            kept = [(LEFT, value.left), (RIGHT, value.comparators[0])]
            value.left, value.comparators = (
                ast.Name(LEFT, ast.Load()),
                [ast.Name(RIGHT, ast.Load())],
            )
            operator = ast.unparse(value).removeprefix(LEFT).removesuffix(RIGHT)
        tree.body[-1:] = [
            ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], each), last)
            for name, each in [*kept, (VALUE, value)]
        ]
    return Compiled(
        compile_test(source, filename, ast.fix_missing_locations(tree)), last_line, operator
    )


def run_code(test: Test, code: str, scope: Scope) -> Any:
    """`code` is the test's whole code or its public part. It raises if the test fails."""
    run = {Style.CELL: _run_cell, Style.OUTPUT: _run_for_output, Style.FUNCTION: _run_function}
    filename = f"<{test.title}, cell {test.cell}, {zlib.crc32(code.encode()):x}>"
    return run[test.style](test, _compiled(code, filename), scope)


def is_file_of(test: Test, filename: str) -> bool:
    return filename.startswith(f"<{test.title}, cell ")


def _run_cell(test: Test, test_code: Compiled, scope: Scope) -> float | None:
    """Gives the partial credit, if the cell ends in a number."""
    complaints = sys.stderr = TestsOwnErrors()  # nbgrader fails a cell that writes to stderr.
    exec(test_code.code, scope.globals)
    if complaint := complaints.getvalue().strip():
        raise AssertionError(complaint)
    value = scope.globals.pop(VALUE, None)
    if is_handle(value) or isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    return min(float(value), test.points) if float(value) >= 0 else 0


def _run_for_output(test: Test, test_code: Compiled, scope: Scope) -> str:
    """Gives what was shown."""
    with redirect_stdout(io.StringIO()) as printed:
        exec(test_code.code, scope.globals)
    value = scope.globals.pop(VALUE, None)
    shown = printed.getvalue() + ("" if value is None else repr(value))
    expected = test.expected
    if expected is None:  # This is the solution, and the notebook was saved without outputs.
        expected = "True" if _tidy(shown) == "False" else shown
    # Jupyter wraps a long value over several lines, and doctest takes 1 for True.
    accepted = {_tidy(expected), re.sub(r",\n +", ", ", _tidy(expected))}
    accepted |= {"True"} if accepted == {"1"} else {"False"} if accepted == {"0"} else set()
    if _tidy(shown) not in accepted:
        sides = [f"{scope.globals[side]!r:.240}" for side in (LEFT, RIGHT) if test_code.operator]
        detail = f"that is, {test_code.operator.join(sides)}" if sides else ""
        raise WrongOutput(
            test_code.last_line, _tidy(shown) or "nothing", _tidy(expected) or "nothing", detail
        )
    return shown


def _tidy(shown: str) -> str:
    return "\n".join(line.rstrip() for line in plain_numbers(shown).strip("\n").split("\n"))


def _run_function(_test: Test, test_code: Compiled, scope: Scope) -> None:
    defined: dict[str, Any] = {}
    exec(test_code.code, scope.globals, defined)
    (function,) = defined.values()
    function(**{name: _argument(name, scope) for name in inspect.signature(function).parameters})


def _argument(name: str, scope: Scope) -> Any:
    """Otter passes None for a name that is not defined. A missing answer is named instead."""
    if name == "env":
        return AllGlobals(scope.globals, scope)
    try:
        return scope[name]
    except NameError:
        if name in scope.student_names():
            raise
        return None
