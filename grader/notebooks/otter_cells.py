"""What Otter's markers mean within one cell: its blanks, and its test."""

import ast
import re
from typing import Any

import yaml

from grader.errors import UserError
from grader.notebooks.document import RawCell
from grader.notebooks.model import Style, Test

BEGIN_SOLUTION = re.compile(r"(\s*)# BEGIN SOLUTION( NO PROMPT)?")
SOLUTION_LINE = re.compile(r"(\s*).*# ?SOLUTION")
TARGET = r"[\w.]+(?:\[[^=]*?\])*"
ASSIGNMENT = re.compile(rf"\s*{TARGET}(?:\s*,\s*{TARGET})*,?\s*=(?!=)")
LEFT_OUT = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")
NEAR_MARKER = re.compile(r"^\s*#+\s*(begin|end)[ _]+solution\W*$", re.I | re.M)
IGNORED_REGION = re.compile(r"^\s*#\s*BEGIN\s*IGNORE.*?# END IGNORE[ \t]*$\n?", re.I | re.S | re.M)
TEST_CONFIG = re.compile(
    r"\A\s*(?:\w\s*=\s*)?[\"']+\s*#\s*BEGIN\s*TEST\s*CONFIG.*?\n(.*?)^[\"']+;?\s*#\s*END\s*TEST\s*CONFIG[^\n]*\n?",
    re.I | re.S | re.M,
)
HIDDEN = re.compile(r"^#+ *HIDDEN *$", re.M)  # Otter looks only at the first line.
# Otter's first format marks a test by its first line, and configures it without a comment.
OLD_TEST = re.compile(r"\A\s*(##?\s*(hidden\s*)?test\s*(##)?\s*$|.*BEGIN TEST CONFIG)", re.I | re.M)


def settings(raw: RawCell, text: str) -> dict[str, Any]:
    try:
        found = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError) as error:  # The second is for an impossible date.
        raise UserError(f"cell {raw.number} is not valid YAML: {error}") from error
    if not isinstance(found, dict):
        raise UserError(f"cell {raw.number} should hold lines such as `name: q1`.")
    return found


def without_ignored_lines(text: str) -> str:
    lines = IGNORED_REGION.sub("", text).split("\n")
    return "\n".join(line for line in lines if not line.rstrip().endswith("# IGNORE"))


def blank_of(raw: RawCell, text: str) -> str:
    """A code cell as students get it."""
    lines, in_solution = [], False
    for line in text.split("\n"):
        begin, is_end = BEGIN_SOLUTION.match(line), line.rstrip().endswith("# END SOLUTION")
        if (begin and in_solution) or (is_end and not in_solution):
            raise UserError(f"cell {raw.number}: `{line.strip()}` is unpaired.")
        if begin or is_end:
            in_solution = not is_end
            lines += [f"{begin[1]}..."] if begin and not begin[2] else []
        elif in_solution or line.rstrip().endswith(LEFT_OUT):
            continue
        elif marked := SOLUTION_LINE.match(line):
            assignment = ASSIGNMENT.match(line)
            lines.append(f"{assignment[0]} ..." if assignment else f"{marked[1]}...")
        else:
            lines.append(line)
    if in_solution:
        raise UserError(f"cell {raw.number}: BEGIN SOLUTION has no END SOLUTION.")
    if slip := NEAR_MARKER.search(blank := "\n".join(lines)):
        raise UserError(
            f"cell {raw.number}: `{slip[0].strip()}` is not spelt as Otter's marker is, "
            "so what it encloses would go to students."
        )
    return blank


def read_test(raw: RawCell, title: str, are_functions: bool) -> tuple[Test, Any]:
    """The test, and the points that it gives itself, if any."""
    code, config = raw.text.lstrip("\n"), {}
    first = code.partition("\n")[0]
    is_hidden = first.lstrip().startswith("#") and bool(re.search(r"\bhidden\b", first, re.I))
    if found := TEST_CONFIG.match(code):
        code, config = code[found.end() :], settings(raw, found[1])
    elif is_hidden or OLD_TEST.match(code):
        code = code.partition("\n")[2]
    try:
        body = ast.parse(code).body
    except SyntaxError as error:
        raise UserError(f"cell {raw.number}: the test is not valid Python: {error.msg}") from error
    style, expected = Style.OUTPUT, raw.shown_text() or None
    if body and isinstance(function := body[0], ast.FunctionDef):
        is_only_called = all(ast.unparse(node).startswith("test") for node in body[1:])
        if are_functions or (function.name.startswith("test") and is_only_called and not expected):
            style, expected = Style.FUNCTION, None
            code = "\n".join(code.split("\n")[: function.end_lineno])
    public_code = "" if config.get("hidden", is_hidden or HIDDEN.search(code)) else code
    message = str(config.get("failure_message") or "")
    test = Test(title, raw.number, style, 0, code, public_code, expected, message)
    return test, config.get("points")
