"""The whole class's feedback in one zip, named as Canvas, Moodle or Brightspace takes it."""

import io
import json
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from textwrap import indent
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.intake.layouts import TEAM_NAME, Platform, layout_called, moodle_feedback_name
from grader.intake.names import briefly
from grader.records import Results, StudentResult
from grader.reports.letter import letter
from grader.reports.pages import feedback_page
from grader.reports.text import label, plural

NAME = "feedback-upload.zip"
WORKSHEET_NEEDED = (
    "Moodle takes feedback by participant, so for teams give its worksheet with --gradebook"
)


class Upload(NamedTuple):
    data: bytes
    line: str
    """What it holds and lacks, to print."""


def feedback_upload(results: Results, teams: Mapping[str, list[str]] | None) -> Upload | None:
    """None for a class from no such platform.

    `teams` has each Moodle team's participant ids. It is None if no worksheet has been read.
    """
    if not layout_called(results.layout).takes_feedback:
        return None
    is_moodle = results.layout == Platform.MOODLE
    of_teams = is_moodle and (_may_be_teams(results.students) if teams is None else bool(teams))
    knows_members = any(teams.values()) if teams else False
    buffer, left_out = io.BytesIO(), []
    with ZipFile(buffer, "w") as archive:
        for student in results.students:
            names = [student.feedback_name]
            if of_teams:
                members = teams.get(student.id, []) if teams else []
                names = [moodle_feedback_name(student.name or "Participant", id) for id in members]
            content = _content(PurePosixPath(names[0]).suffix, results, student) if names else None
            if content is None:
                left_out.append(label(student))
                continue
            for name in names:
                _add(archive, name, content)
        line = f"{NAME} holds {plural(len(archive.namelist()), 'file')} for {results.layout}."
    if of_teams and not knows_members:
        line += f" {WORKSHEET_NEEDED}."
    elif is_moodle and teams is None:
        line += f" If this is group work, do not upload it yet: {WORKSHEET_NEEDED}."
    if left_out and (knows_members or not of_teams):
        line += f" Send these their pages yourself: {briefly(left_out, 20)}."
    return Upload(buffer.getvalue(), line)


def _may_be_teams(students: list[StudentResult]) -> bool:
    """A team's number may be some participant's too, who would then get the team's feedback.

    A download is all of teams or all of people, so one sign is enough. Moodle gives every person
    a number, and a first and a last name.
    """
    named = [
        student for student in students if student.layout in ("", Platform.MOODLE) and student.name
    ]
    if any(TEAM_NAME.search(student.name) or not student.id.isdigit() for student in named):
        return True
    words = [each.name for each in named if each.name.isalpha() and each.name != "Participant"]
    return 2 * len(words) > len(named)


def _content(suffix: str, results: Results, student: StudentResult) -> bytes | None:
    """Canvas hands it to the student under their own file's name, so it must be of that type."""
    match suffix.lower():
        case ".html" | ".htm":
            return feedback_page(results, student).encode()
        case ".py":
            lines = letter(results, student).splitlines()
            # Python would take a `coding:` in the first two lines for the file's encoding.
            return "".join(f"# {line}".rstrip() + "\n" for line in ["", "", *lines]).encode()
        case ".ipynb":
            return _notebook(letter(results, student))
        case ".txt":
            return letter(results, student).encode()
        case ".md":
            return indent(letter(results, student), "    ").encode()
        case ".zip":
            buffer = io.BytesIO()
            with ZipFile(buffer, "w") as archive:
                _add(archive, "feedback.html", feedback_page(results, student).encode())
            return buffer.getvalue()
    return None


def _notebook(text: str) -> bytes:
    """One Markdown cell, with a fence that nothing in the text can close."""
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    source = f"{fence}text\n{text}{fence}".splitlines(keepends=True)
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def _add(archive: ZipFile, name: str, content: bytes) -> None:
    """With no time of its own, so that the same feedback makes the same zip."""
    info = ZipInfo(name)
    info.external_attr = 0o644 << 16
    archive.writestr(info, content, ZIP_DEFLATED)
