"""A student's code as HTML, with its true line numbers and the places to look at."""

from html import escape

from markupsafe import Markup

from grader.records import ExerciseResult, Location, Suspect
from grader.reports.text import automatic_status, printable


def graded_code(result: ExerciseResult) -> Markup:
    """The code of one exercise. The line that failed is pointed to, and suspects are underlined."""
    failed_at = None if automatic_status(result) == "passed" else result.location
    html = []
    previous = None
    for excerpt in result.code:
        start = excerpt.start
        if not (previous and _in_same_text(start, previous)):
            cell = "" if start.cell is None else f", cell {start.cell}"
            html.append(f'<p class="quiet file"><bdi>{_inert(start.file)}</bdi>{cell}</p>\n')
        previous = start
        failed_line = failed_at.line if failed_at and _in_same_text(failed_at, start) else None
        suspects = [suspect for suspect in result.suspects if _in_same_text(suspect, start)]
        html.append(_listing(excerpt.text, start.line, failed_line, suspects))
    return Markup("".join(html))


def whole_file(content: str) -> Markup:
    return Markup(_listing(content, first_line=1, failed_line=None, suspects=[]))


def _listing(code: str, first_line: int, failed_line: int | None, suspects: list[Suspect]) -> str:
    """Blank lines are left out."""
    code = code.replace("\r\n", "\n").replace("\r", "\n")
    if suspects:
        numbered = enumerate(code.split("\n"), first_line)
        lines = [_underlined(line, number, suspects) for number, line in numbered]
    else:
        lines = _inert(code).split("\n")
    rows = []
    for number, line in enumerate(lines, first_line):
        if number == failed_line:
            rows.append(f'<mark data-line="▶ {number}">{line}</mark>')
        elif line.strip():
            rows.append(f'<span data-line="{number}">{line}</span>')
    return f'<pre class="code">{"".join(rows)}</pre>\n'


def _in_same_text(one: Location, other: Location) -> bool:
    return (one.file, one.cell) == (other.file, other.cell)


def _underlined(line: str, number: int, suspects: list[Suspect]) -> str:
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
