"""The whole class's feedback in one zip, named as Canvas, Moodle or Brightspace takes it."""

import io
import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from textwrap import indent
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.intake.names import briefly
from grader.records import Results, StudentResult
from grader.reports.letter import letter
from grader.reports.pages import feedback_page
from grader.reports.text import label, plural

NAME = "feedback-upload.zip"
Maker = Callable[[Results, StudentResult], bytes]


def feedback_zip(results: Results) -> bytes:
    """For a class whose layout `takes_feedback`."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for student in results.students:
            if make := _maker(results, student):
                _add(archive, student.feedback_name, make(results, student))
    return buffer.getvalue()


def describe(results: Results) -> str:
    """A line on what the zip holds and lacks."""
    left_out = [label(student) for student in results.students if not _maker(results, student)]
    count = len(results.students) - len(left_out)
    line = f"{NAME} holds {plural(count, 'file')} for {results.layout}."
    if left_out:
        line += f" Send these their pages yourself: {briefly(left_out, 20)}."
    return line


def _maker(results: Results, student: StudentResult) -> Maker | None:
    """None for a student whose feedback cannot go in the zip.

    A team's goes under the team's number. Older versions of Moodle take that for a participant's,
    so a team is left out if its number is known to be someone else's.
    """
    if student.id in results.assignment.clashing_teams:
        return None
    return MAKERS.get(PurePosixPath(student.feedback_name).suffix.lower())


def _page(results: Results, student: StudentResult) -> bytes:
    return feedback_page(results, student).encode()


def _zipped_page(results: Results, student: StudentResult) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        _add(archive, "feedback.html", _page(results, student))
    return buffer.getvalue()


def _script(results: Results, student: StudentResult) -> bytes:
    # Python would take a `coding:` in the first two lines for the file's encoding.
    lines = ["", "", *letter(results, student).splitlines()]
    return "".join(f"# {line}".rstrip() + "\n" for line in lines).encode()


def _notebook(results: Results, student: StudentResult) -> bytes:
    """One Markdown cell, with a fence that nothing in the text can close."""
    text = letter(results, student)
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    source = f"{fence}text\n{text}{fence}".splitlines(keepends=True)
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


MAKERS: dict[str, Maker] = {
    ".html": _page,
    ".htm": _page,
    ".zip": _zipped_page,
    ".py": _script,
    ".ipynb": _notebook,
    ".txt": lambda results, student: letter(results, student).encode(),
    ".md": lambda results, student: indent(letter(results, student), "    ").encode(),
}
"""Canvas hands feedback to a student under their own file's name, so it must be of that type."""


def _add(archive: ZipFile, name: str, content: bytes) -> None:
    """With no time of its own, so that the same feedback makes the same zip."""
    info = ZipInfo(name)
    info.external_attr = 0o644 << 16
    archive.writestr(info, content, ZIP_DEFLATED, compresslevel=1)
