"""Model-written notebooks in nbgrader's and Otter's formats, and what students do to them."""

import copy
import io
import json
from contextlib import redirect_stdout
from textwrap import dedent

from grader.cli.importing import import_notebook

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
PNG += "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def cell(text, kind="code", shows=None, **metadata):
    made = {"cell_type": kind, "metadata": metadata, "source": dedent(text).strip("\n")}
    result = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    outputs = [result | {"data": {"text/plain": shows}}] if shows else []
    return made | ({"execution_count": None, "outputs": outputs} if kind == "code" else {})


def markdown(text):
    return cell(text, "markdown")


def raw(text):
    return cell(text, "raw")


def marked(name, text, kind="code", **marks):
    unmarked = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    return cell(text, kind, nbgrader=unmarked | {"grade_id": name, "schema_version": 3} | marks)


def answer(name, text):
    return marked(name, text, solution=True)


def asserts(name, points, text):
    return marked(name, text, grade=True, locked=True, points=points)


def question(config, solution, *tests, prompt="A question."):
    """`solution` is a cell or its code. A test is a cell, or code that should show True."""
    tested = [cell(test, shows="True") if isinstance(test, str) else test for test in tests]
    return [
        *[raw(f"# BEGIN QUESTION\n{config}"), markdown(prompt), raw("# BEGIN SOLUTION")],
        *[cell(solution) if isinstance(solution, str) else solution, raw("# END SOLUTION")],
        *([raw("# BEGIN TESTS"), *tested, raw("# END TESTS")] if tests else []),
        raw("# END QUESTION"),
    ]


def notebook(cells, language="python"):
    kernel = {"name": "python3", "display_name": language, "language": language}
    content = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4}
    return json.dumps(content | {"nbformat_minor": 4})


def import_soundly(path, course):
    """Gives the report."""
    with redirect_stdout(io.StringIO()) as report:
        code = import_notebook(path, course, None)
    assert code == 0, report.getvalue()
    return " ".join(report.getvalue().split())


class Copy:
    """A student's notebook. Each edit gives a new one, and finds its cell by name or by words."""

    def __init__(self, cells):
        self.cells = copy.deepcopy(cells)

    def index(self, words):
        named = [c["metadata"].get("nbgrader", {}).get("grade_id") for c in self.cells]
        if words in named:
            return named.index(words)
        return next(i for i, c in enumerate(self.cells) if words in "".join(c["source"]))

    def write(self, words, text, **fields):
        edited = Copy(self.cells)
        edited.cells[self.index(words)].update(source=dedent(text).strip("\n"), **fields)
        return edited

    def add_after(self, words, added):
        at = self.index(words) + 1
        return Copy([*self.cells[:at], added, *self.cells[at:]])

    def duplicate(self, words, text):
        return self.add_after(words, self.cells[self.index(words)] | {"source": text})

    def delete(self, words):
        return Copy([c for i, c in enumerate(self.cells) if i != self.index(words)])

    def move(self, words, after):
        return self.delete(words).add_after(after, self.cells[self.index(words)])

    def stripped(self):
        kept = ("cell_type", "source", "outputs")
        return Copy([{k: c[k] for k in kept if k in c} | {"metadata": {}} for c in self.cells])

    def __str__(self):
        return notebook(self.cells)
