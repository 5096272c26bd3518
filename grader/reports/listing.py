"""A student's code as HTML, with its true line numbers and the places to look at."""

import re
from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from grader.records import Excerpt, Location, Suspect
from grader.reports.text import printable

LINE_END = re.compile(r"\r\n?|\n")


def listing(
    excerpt: Excerpt, failed_at: Location | None = None, suspects: Sequence[Suspect] = ()
) -> Markup:
    """Blank lines are left out. The line `failed_at` is pointed to, and suspects are underlined."""
    start = excerpt.start
    pointed = failed_at.line if failed_at and _in_same_text(failed_at, start) else None
    suspects = [suspect for suspect in suspects if _in_same_text(suspect, start)]
    rows = []
    for number, line in enumerate(LINE_END.split(excerpt.text), start.line):
        if number == pointed:
            rows.append(f'<mark data-line="▶ {number}">{_line(line, number, suspects)}</mark>')
        elif line.strip():
            rows.append(f'<span data-line="{number}">{_line(line, number, suspects)}</span>')
    return Markup(f'<pre class="code">{"".join(rows)}</pre>')


def _in_same_text(one: Location, other: Location) -> bool:
    return (one.file, one.cell) == (other.file, other.cell)


def _line(line: str, number: int, suspects: list[Suspect]) -> str:
    html, done = "", 0
    for first, last in sorted(_spans(line, number, suspects)):
        first = max(first, done)
        if first < last:
            html += f"{_inert(line[done:first])}<u>{_inert(line[first:last])}</u>"
            done = last
    return html + _inert(line[done:])


def _spans(line: str, number: int, suspects: list[Suspect]) -> list[tuple[int, int]]:
    """The columns of this line that each suspect covers."""
    indent = len(line) - len(line.lstrip())
    return [
        (
            suspect.column if number == suspect.line else indent,
            suspect.end_column if number == suspect.end_line else len(line),
        )
        for suspect in suspects
        if suspect.line <= number <= suspect.end_line
    ]


def _inert(code: str) -> str:
    return escape(printable(code))
