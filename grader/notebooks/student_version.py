"""The notebook that students get. Its public tests run in any kernel, with nothing installed."""

import ast
import json
import re
import textwrap
from typing import Any

from grader.course.definitions import variables
from grader.notebooks.model import Cell, Master, Question, Role, Style, Test

CHECK_HEADING = "# Tests for "
SHOULD_SHOW = "# It should show:"
SHORT_VALUE = re.compile(r"False|[-\d.,() ]+")
KEPT_METADATA = ("nbgrader", "tags", "editable", "deletable", "slideshow")


def student_notebook(master: Master, solved: bool = False) -> str:
    """`solved` fills the answers in, as a student who got everything right would."""
    cells = [_cell(cell, solved) for cell in master.cells if not cell.is_withheld]
    metadata = {k: v for k, v in master.metadata.items() if k in ("kernelspec", "language_info")}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _cell(cell: Cell, solved: bool) -> dict[str, Any]:
    text = cell.solution if solved and cell.role is not Role.TEST else cell.blank
    metadata = {key: value for key, value in cell.metadata.items() if key in KEPT_METADATA}
    if cell.role in (Role.TEST, Role.LOCKED):
        metadata |= {"editable": False, "deletable": False}
    made = {"cell_type": cell.kind, "id": cell.id, "metadata": metadata}
    made["source"] = text.splitlines(keepends=True)
    if cell.is_code:
        return made | {"execution_count": None, "outputs": []}
    return made | ({"attachments": cell.attachments} if cell.attachments else {})


def check_cell_text(question: Question) -> str:
    """What stands where Otter would put `grader.check(...)`."""
    public = [test for test in question.tests if test.public_code.strip()]
    heading = CHECK_HEADING + question.name
    if not public:
        return f"{heading}\n# Your instructor keeps them all."
    parts = [_as_plain_python(test) for test in public]
    proviso = ", if each shows what it should" if any(SHOULD_SHOW in each for each in parts) else ""
    return "\n".join([heading, *parts, f'print("The public tests pass{proviso}.")'])


def _as_plain_python(test: Test) -> str:
    body = ast.parse(test.code).body
    if test.style is Style.FUNCTION:
        function = body[0]
        assert isinstance(function, ast.FunctionDef)
        arguments = ["globals()" if each.arg == "env" else each.arg for each in function.args.args]
        return f"{test.code.strip()}\n{function.name}({', '.join(arguments)})\n"
    lines = [ast.unparse(statement) for statement in body]
    if body and isinstance(last := body[-1], ast.Expr):
        lines[-1] = _showing(last.value, test)
    text = "\n".join(lines)
    if not any(name for statement in body for name in variables(statement)):
        return text
    # In a function, its variables do not displace the student's.
    return f"def _test():\n{textwrap.indent(text, '    ')}\n_test()"


def _showing(value: ast.expr, test: Test) -> str:
    """A test's last expression as an assert or, where that might mislead, as a thing to compare."""
    code, expected = ast.unparse(value), plain_numbers(test.expected or "").strip()
    message = f", {test.message!r}" if test.message else ""
    if expected == "True" or (not expected and isinstance(value, ast.Compare | ast.BoolOp)):
        return f"assert {code}{message}"
    if not code.startswith("print(") and SHORT_VALUE.fullmatch(expected):
        return f"assert str({code}) == {expected!r}{message}"
    shown = code if code.startswith("print(") else f"print(repr({code}))"
    wanted = textwrap.indent(expected or "what the question asks for", "#     ")
    return f"{shown}\n{SHOULD_SHOW}\n{wanted}"


def plain_numbers(shown: str) -> str:
    """NumPy 2 shows `np.True_` and `np.float64(0.5)` where NumPy 1 showed `True` and `0.5`."""
    shown = re.sub(r"\bnp\.(True|False)_", r"\1", shown)
    return re.sub(r"\bnp\.(?:u?int\d+|float\d+|str_)\(([^()]*)\)", r"\1", shown)
