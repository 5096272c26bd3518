"""Finds the cells in a `.py` file that Colab, nbconvert, Jupytext, VS Code or marimo wrote."""

import ast
import re
import textwrap
from collections.abc import Iterator

from grader.source.syntax import literal, parse

COLAB = "# Commented out IPython magic to ensure Python compatibility."
IS_EXPORT = re.compile(rf"^(?:{re.escape(COLAB)}|# %%(?: |$)|#.*jupytext)", re.M)
COMMENTED_CELL = re.compile(r"^# %%[a-z].*\n(?:#(?! %%(?: |$))(?: .*)?(?:\n|\Z))*", re.M)
COMMENTED_LINE = re.compile(r"^([ \t]*)# ([ \t]*%(?:time|timeit|prun|memit|run|pylab)\b)", re.M)
# Colab also takes the second line of `"%d rows"` / `% (count)` for a magic.
COMMENTED_MODULO = re.compile(r"^# ([ \t]+% ?\(?[\w(])", re.M)
CELL_BOUNDARY = re.compile(
    r"^(?P<commented>" + COMMENTED_CELL.pattern[1:] + ")"
    r"|^(?P<call>get_ipython\(\)\.run_cell_magic\(.*\)$)"
    r"|^(?P<plain>%%[a-z].*\n(?:(?!# %%|%%).*(?:\n|\Z))*)",
    re.M,
)


def exported_cells(text: str) -> list[tuple[int, str]]:
    """Each cell's first line and its text. A cell magic is given back its own cell."""
    if "marimo.App(" in text and (found := list(_marimo_cells(text))):
        return found
    if "%%" not in text and "get_ipython" not in text and not IS_EXPORT.search(text):
        return [(1, text)]
    is_export = bool(IS_EXPORT.search(text))
    parts, position, line = [], 0, 1
    for match in CELL_BOUNDARY.finditer(text):
        if (magic := _cell_magic(match, is_export)) is None:
            continue
        parts.append((line, text[position : match.start()]))
        line += text.count("\n", position, match.start())
        parts.append((line, magic))
        position, line = match.end(), line + match[0].count("\n")
    parts.append((line, text[position:]))
    if is_export:
        parts = [(line, COMMENTED_LINE.sub(r"\1\2", part)) for line, part in parts]
    if COLAB in text:
        parts = [(line, COMMENTED_MODULO.sub(r"\1", part)) for line, part in parts]
    return parts


def _cell_magic(match: re.Match[str], is_export: bool) -> str | None:
    """The cell as it was typed, or None if this only looks like one."""
    if match["commented"]:
        return re.sub(r"^# ?", "", match[0], flags=re.M) if is_export else None
    if match["plain"]:
        return match[0] if is_export else None
    match literal(match[0].partition("run_cell_magic")[2]):
        case (str(name), str(line), str(body)):
            return f"%%{name} {line}\n{body}".encode(errors="replace").decode()
    return None


def _marimo_cells(text: str) -> Iterator[tuple[int, str]]:
    """Most cells are stored as a function's body, which ends by returning what it defines."""
    if not (module := parse(text)):
        return
    lines = text.split("\n")
    for node in module.body:
        first = getattr(node, "decorator_list", [node])[:1] or [node]
        heading = lines[first[0].lineno - 1]
        if heading.startswith(("@app.function", "@app.class_definition")):
            start = first[0].end_lineno or 0
            yield start + 1, "\n".join(lines[start : node.end_lineno])
        elif heading.startswith(("@app.cell", "with app.setup")):
            body = [each for each in getattr(node, "body", []) if not isinstance(each, ast.Return)]
            if body:
                start = min(n.lineno for n in [body[0], *getattr(body[0], "decorator_list", [])])
                margin = rf"^ {{0,{body[0].col_offset}}}"
                code = "\n".join(lines[start - 1 : body[-1].end_lineno])
                yield start, re.sub(margin, "", code, flags=re.M)
        elif heading.startswith("app._unparsable_cell("):
            stored = next((n.value for n in ast.walk(node) if isinstance(n, ast.Constant)), "")
            yield node.lineno, textwrap.dedent(str(stored))
