"""The instructor's commands: from a download to the gradebook."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from grader.classroom import publishing
from grader.classroom.assignment import Request, grade_class
from grader.classroom.changes import Changes
from grader.errors import GraderFault
from grader.reports.summary import show_class
from grader.reports.text import say


def grade(**options: Any) -> None:
    changes = Changes(**{field.name: options.pop(field.name) for field in fields(Changes)})
    request = Request(**options)
    published, faults = grade_class(request, changes)
    _show(published)
    say(f"The class report is {(request.out / 'index.html').resolve()}")
    if faults:
        raise GraderFault(f"{len(faults)} not graded. {faults[0]}")


def export(folder: Path, **options: Any) -> None:
    _show(publishing.export(folder, Changes(**options)))


def _show(published: publishing.Published) -> None:
    show_class(published.results)
    say("\n  ".join(["Assignment", *publishing.settings_lines(published.results)]) + "\n")
    for line in published.lines:
        say(line)
