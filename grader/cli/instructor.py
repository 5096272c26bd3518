"""The instructor's commands: from a download to the gradebook."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from grader.classroom import publishing
from grader.classroom.changes import Changes
from grader.errors import GraderFault
from grader.reports.summary import show_class, show_settings
from grader.reports.text import say


def grade(**options: Any) -> None:
    from grader.classroom.assignment import Request, grade_class  # `export` does without these.

    changes = Changes(**{field.name: options.pop(field.name) for field in fields(Changes)})
    request = Request(**options)
    published = grade_class(request, changes)
    _show(published)
    say(f"The class report is {(request.out / 'index.html').resolve()}")
    if published.faults:
        raise GraderFault(f"{len(published.faults)} not graded. {published.faults[0]}")


def export(folder: Path, **options: Any) -> None:
    _show(publishing.export(folder, Changes(**options)))


def _show(published: publishing.Published) -> None:
    show_class(published.results)
    show_settings(published.results)
    for line in published.lines:
        say(line)
