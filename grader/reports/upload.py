"""The whole class's feedback in one zip, named as Canvas, Moodle or Brightspace takes it."""

import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from textwrap import indent
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.intake.names import briefly
from grader.records import Results, StudentResult
from grader.reports.folder import page_names
from grader.reports.letter import letter
from grader.reports.text import label, plural

NAME = "feedback-upload.zip"


@dataclass
class Feedback:
    """One student's feedback, in each form that a platform may need."""

    results: Results
    student: StudentResult
    page: Path
    """Their page, which has been written already."""

    def as_page(self) -> bytes:
        return self.page.read_bytes()

    def as_zip(self) -> bytes:
        buffer = io.BytesIO()
        with ZipFile(buffer, "w") as archive:
            _add(archive, "feedback.html", self.as_page())
        return buffer.getvalue()

    def as_text(self) -> bytes:
        return letter(self.results, self.student).encode()

    def as_markdown(self) -> bytes:
        return indent(letter(self.results, self.student), "    ").encode()

    def as_script(self) -> bytes:
        # Python would take a `coding:` in the first two lines for the file's encoding.
        lines = ["", "", *letter(self.results, self.student).splitlines()]
        return "".join(f"# {line}".rstrip() + "\n" for line in lines).encode()

    def as_notebook(self) -> bytes:
        """One Markdown cell, with a fence that nothing in the text can close."""
        text = letter(self.results, self.student)
        fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
        source = f"{fence}text\n{text}{fence}".splitlines(keepends=True)
        cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        return json.dumps(notebook, indent=1).encode()


Form = Callable[[Feedback], bytes]
FORMS: dict[str, Form] = {
    ".html": Feedback.as_page,
    ".htm": Feedback.as_page,
    ".zip": Feedback.as_zip,
    ".txt": Feedback.as_text,
    ".md": Feedback.as_markdown,
    ".py": Feedback.as_script,
    ".ipynb": Feedback.as_notebook,
}
"""Canvas hands feedback to a student under their own file's name, so it must be of that type."""


def feedback_zip(results: Results, folder: Path) -> bytes:
    """For a class whose layout `takes_feedback`, and whose pages in `folder` are up to date."""
    pages = page_names([student.id for student in results.students])
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for student in results.students:
            if form := _form(results, student):
                feedback = Feedback(results, student, folder / "feedback" / pages[student.id])
                _add(archive, student.feedback_name, form(feedback))
    return buffer.getvalue()


def describe(results: Results) -> str:
    """A line on what the zip holds and lacks."""
    left_out = [label(student) for student in results.students if not _form(results, student)]
    count = len(results.students) - len(left_out)
    line = f"{NAME} holds {plural(count, 'file')} for {results.layout}."
    if left_out:
        line += f" Send these their pages yourself: {briefly(left_out, 20)}."
    return line


def _form(results: Results, student: StudentResult) -> Form | None:
    """None for a student whose feedback cannot go in the zip.

    A team's goes under the team's number. Older versions of Moodle take that for a participant's,
    so a team is left out if its number is known to be someone else's.
    """
    if student.id in results.assignment.clashing_teams:
        return None
    return FORMS.get(PurePosixPath(student.feedback_name).suffix.lower())


def _add(archive: ZipFile, name: str, content: bytes) -> None:
    """With no time of its own, so that the same feedback makes the same zip."""
    info = ZipInfo(name)
    info.external_attr = 0o644 << 16
    archive.writestr(info, content, ZIP_DEFLATED, compresslevel=1)
