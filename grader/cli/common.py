"""Options and habits that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from grader.errors import UserError

if TYPE_CHECKING:
    from grader.course.model import Course

CourseFolder = Annotated[
    Path | None,
    Option(
        "--course",
        metavar="DIR",
        help="The folder that holds exercises/ and solutions/. "
        "Default: the course that you are in, or else the bundled one.",
    ),
]
Katas = Annotated[
    list[str] | None,
    Option("--kata", metavar="NAME", help="A kata, such as classifier. Repeat it for several."),
]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Processes. Default: one per core.")]
Seed = Annotated[int | None, Option(min=0, max=2**53, metavar="N", help="Fixes the drawn cases.")]
LimitSettings = Annotated[
    list[str] | None,
    Option(
        "--limit",
        metavar="NAME=VALUE",
        help="Change a limit: seconds, memory_mb, output_kb, scratch_mb, unpacked_mb, files, "
        "archive_depth or code_kb.",
    ),
]
NoSandbox = Annotated[
    bool,
    Option("--no-sandbox", help="Run the code unconfined, with your rights. It is still timed."),
]
Trusted = Annotated[
    bool,
    Option("--trusted", help="The code is your own: confine it if possible, and run it if not."),
]


def say(text: str, *, err: bool = False) -> None:
    """Print text that may hold a student's words."""
    from grader.reports.text import log_safe

    typer.echo(log_safe(text), err=err)


def cores(jobs: int | None) -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return jobs or len(usable) or min(os.cpu_count() or 1, 60)


def confines(*, no_sandbox: bool, trusted: bool) -> bool:
    if no_sandbox or not trusted:
        return not no_sandbox
    from grader.sandbox.sandboxes import can_confine

    return can_confine()


def course_for(folder: Path | None, graded: Path, settings: list[str] | None) -> "Course":
    import msgspec

    from grader.course.limits import Limits
    from grader.course.locate import instructors_course

    course = instructors_course(folder, graded)
    changes = {name: value for name, _, value in (s.partition("=") for s in settings or [])}
    try:
        limits = msgspec.structs.asdict(course.limits) | changes
        course.limits = msgspec.convert(limits, Limits, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"--limit: {error}") from error
    return course
