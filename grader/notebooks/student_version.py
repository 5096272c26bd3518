"""The notebook that students get. Its public tests run in any kernel, with nothing installed."""

import ast
import json
import re
from typing import Any

from grader.notebooks.model import Cell, Master, Question, Role, Style, Test

CHECK_HEADING = "# Tests for "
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
    return "\n".join([heading, *map(_as_plain_python, public), 'print("The public tests pass.")'])


def _as_plain_python(test: Test) -> str:
    body = ast.parse(test.code).body
    if test.style is Style.FUNCTION:
        function = body[0]
        assert isinstance(function, ast.FunctionDef)
        arguments = ["globals()" if each.arg == "env" else each.arg for each in function.args.args]
        return f"{test.code.strip()}\n{function.name}({', '.join(arguments)})\n"
    last = body[-1] if body else None
    expected = plain_numbers(test.expected or "").strip()
    if isinstance(last, ast.Expr) and expected == "True":
        body[-1] = ast.Assert(last.value, ast.Constant(test.message) if test.message else None)
    elif isinstance(last, ast.Expr) and expected:
        shown = "".join(f"\n#     {line}" for line in expected.split("\n"))
        value = ast.unparse(last)
        is_silent = value.startswith("print(")
        return _alone(
            body[:-1], f"{value if is_silent else f'print(repr({value}))'}\n# should show{shown}"
        )
    return _alone(body, "")


def _alone(body: list[ast.stmt], last: str) -> str:
    """A test that sets variables goes in a function, so that they do not displace the student's."""
    text = "\n".join(filter(None, [*map(ast.unparse, body), last]))
    if not any(
        isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        for s in body
        for node in ast.walk(s)
    ):
        return text
    return "def _test():\n" + re.sub(r"(?m)^", "    ", text) + "\n_test()"


def plain_numbers(shown: str) -> str:
    """NumPy 2 shows `np.True_` and `np.float64(0.5)` where NumPy 1 showed `True` and `0.5`."""
    shown = re.sub(r"\bnp\.(True|False)_", r"\1", shown)
    return re.sub(r"\bnp\.(?:u?int\d+|float\d+|str_)\(([^()]*)\)", r"\1", shown)
