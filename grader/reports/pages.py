"""The feedback pages and the class report. Each is one file that loads nothing."""

import html
import re
from base64 import b64encode
from collections import defaultdict
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from msgspec.structs import replace

from grader.records import Absentee, ExerciseResult, Picture, Results, StudentResult, Written
from grader.reports import columns, text
from grader.reports.listing import graded_code, whole_file
from grader.reports.overview import NEAR_ZERO_PERCENT, Overview

TEMPLATES = Path(__file__).with_name("templates")
IN_BACKTICKS = re.compile(r"`([^`\n]+)`")
# A browser runs no script and fetches nothing for an SVG that is shown through <img>.
PICTURE_TYPES = {"image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"}
ANSWER_GOES_HERE = Markup("\0")
"""No text on a page can hold this, since control characters are spelled out."""


def feedback_page(results: Results, student: StudentResult) -> str:
    """A page that says nothing of anyone else, and so is fit to send."""
    summary_lines = []
    katas: dict[str, list[str]] = defaultdict(list)
    for place, (name, result) in enumerate(columns.shown_exercises(student).items(), 1):
        answer = answer_html(result)
        frame = _frame(place, name, _verdict_alone(result), has_answer=bool(answer))
        summary_lines.append(frame.summary_line)
        katas[result.kata] += [frame.before, answer, frame.after]
    template = _templates().get_template("feedback.html")
    return template.render(
        student=student,
        course=results.course,
        summary_lines=summary_lines,
        katas=katas,
        parts=_parts(),  # Importing them in the template would cost a tenth of a page's time.
    )


def answer_html(result: ExerciseResult) -> Markup:
    """The student's own code, or their written answer."""
    return Markup(_parts().written(result.written)) if result.written else graded_code(result)


class _Frame(NamedTuple):
    """All that a feedback page says of one exercise, but for the student's answer."""

    summary_line: str
    before: str
    after: str


def _verdict_alone(result: ExerciseResult) -> bytes:
    """The result without the student's answer, and without what a page does not show."""
    verdict = replace(result, code=[], location=result.failure and result.location, behaviour="")
    if result.written:
        verdict.written = Written(result.written.prompt)
    return msgspec.msgpack.encode(verdict)


@lru_cache(maxsize=2048)
def _frame(place: int, name: str, verdict: bytes, has_answer: bool) -> _Frame:
    """Templates are slow, and a class has few distinct verdicts, so each is rendered once."""
    result = msgspec.msgpack.decode(verdict, type=ExerciseResult)
    section = _parts().section(place, name, result, ANSWER_GOES_HERE if has_answer else "")
    before, _, after = section.partition(ANSWER_GOES_HERE)
    return _Frame(_parts().summary_line(place, name, result), before, after)


def student_name(student: StudentResult | Absentee) -> Markup:
    """Isolated, so that a right-to-left name does not reorder what stands around it."""
    id, name = (html.escape(text.one_line(each)) for each in (student.id, student.name))
    if name in ("", id):
        return Markup(f"<bdi>{id}</bdi>")
    return Markup(f'<bdi>{name}</bdi> <span class="id">(<bdi>{id}</bdi>)</span>')


def class_page(results: Results, pages: dict[str, str]) -> str:
    """`pages` gives, for each student's id, the name of their page in `feedback/`."""

    @cache  # A student is listed under each of their mistakes.
    def link_to(id: str) -> Markup:
        return Markup(f'<a href="feedback/{quote(pages[id])}">{student_name(students[id])}</a>')

    students = {student.id: student for student in results.students}
    template = _templates().get_template("index.html")
    return template.render(
        results=results, view=Overview(results), link=lambda student: link_to(student.id)
    )


def make_templates(*more_folders: Path) -> Environment:
    """Templates in which every string is escaped, and its control characters are spelled out."""
    loader = FileSystemLoader([*more_folders, TEMPLATES])
    templates = Environment(
        loader=loader,
        autoescape=True,
        finalize=lambda value: text.printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )

    @cache
    def asset(*names: str) -> Markup:
        """Styles or scripts, to be put inside a page."""
        return Markup("".join(loader.get_source(templates, name)[0] for name in names))

    templates.globals.update(
        NEAR_ZERO_PERCENT=NEAR_ZERO_PERCENT,
        answer_html=answer_html,
        asset=asset,
        digest=_digest,
        doubts=columns.doubts,
        exercise_names=columns.exercise_names,
        handed_in=columns.handed_in,
        lost_points=columns.lost_points,
        obstacle=columns.obstacle,
        page_columns=columns.page_columns,
        student_name=student_name,
        text=text,
        whole_file=whole_file,
    )
    templates.filters.update(sentence=_sentence, markdown=_markdown, address=_address)
    templates.filters.update(number=text.number, time=text.show_time, plural=text.plural)
    templates.filters.update(concatenated=_concatenated)
    return templates


@cache
def _templates() -> Environment:
    return make_templates()


@cache
def _parts() -> Any:
    """The macros of `parts.html`, as functions."""
    return _templates().get_template("parts.html").module


def _concatenated(pieces: list[str]) -> Markup:
    """Pieces that are HTML already."""
    return Markup("".join(pieces))


@cache
def _digest(source: str) -> str:
    """How a page's content security policy names the one style or script that it allows."""
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()


@lru_cache(maxsize=1024)
def _sentence(words: str) -> Markup:
    """Plain text in which `this` is code."""
    return Markup(IN_BACKTICKS.sub(r"<code>\1</code>", str(escape(text.printable(words)))))


def _markdown(source: str) -> Markup:
    from grader.reports.markdown import to_html  # Most assignments have no written answers.

    return Markup(to_html(text.printable(source)))


def _address(picture: Picture) -> str:
    """The picture as a data address, or nothing if it is of no type that is safe to show."""
    if picture.media_type not in PICTURE_TYPES:
        return ""
    return f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}"
