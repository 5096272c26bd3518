"""The instructor's view of a class in the terminal."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from grader.records import Results
from grader.reports.overview import Overview, lost_points
from grader.reports.text import UNCONFINED, label, log_safe, number, one_line

MOST_ROWS = 40
BAR = 30


def show_class(results: Results, console: Console) -> None:
    """No line is wrapped or cut, so each can be found in a log."""
    for title, style, rows in _sections(results):
        if rows:
            body = "".join(log_safe(f"\n  {one_line(row)}".rstrip()) for row in rows)
            console.print(Text.assemble((title, style), body, "\n"), soft_wrap=True)


def _sections(results: Results) -> Iterator[tuple[str, str, list[str]]]:
    view = Overview(results)
    causes = [f"{label(student)}: {' '.join(student.notes)}" for student in view.attention]
    yield f"Needs attention: {len(causes)} not graded", "bold yellow", causes
    title = f"Grades: {len(view.graded)} graded, median {view.median:.0f}%, mean {view.mean:.0f}%"
    yield title, "bold", _grades(view) if len(view.graded) <= MOST_ROWS else _distribution(view)
    width = max(map(len, view.statuses), default=0)
    rates = [
        f"{name:<{width}}  {_bar(counts['passed'], counts.total())}"
        for name, counts in view.statuses.items()
    ]
    yield "Pass rate", "bold", rates
    mistakes = [f"{len(who):>4} x {name}: {cause}" for (name, cause), who in view.mistakes[:5]]
    yield "Commonest mistakes", "bold", mistakes
    yield "Warning", "bold yellow", [UNCONFINED] if results.sandbox == "none" else []


def _grades(view: Overview) -> list[str]:
    width = min(max((len(label(student)) for student in view.graded), default=0), 40)
    return [
        f"{label(student):<{width}}  {number(student.score):>5}/{student.max_score}  "
        + (f"lost points: {lost}" if (lost := lost_points(student)) else "")
        for student in view.graded
    ]


def _distribution(view: Overview) -> list[str]:
    return [f"{band:>6}%  {_bar(count, len(view.graded))}" for band, count in view.bands.items()]


def _bar(count: int, total: int) -> str:
    return f"{'#' * (BAR * count // total):.<{BAR}} {100 * count // total:>3}%  {count} of {total}"
