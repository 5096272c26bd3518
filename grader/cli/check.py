"""`grader check`: one submission, reported for a terminal or a platform."""

import os
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from grader.cli import common
from grader.cli.common import say
from grader.errors import UserError

if TYPE_CHECKING:
    from grader.records import Results

app = typer.Typer()


class Format(StrEnum):
    terminal = "terminal"
    github = "github"
    junit = "junit"
    gradescope = "gradescope"
    classroom50 = "classroom50"
    json = "json"


FILES = {"junit": "junit.xml", "classroom50": "result.json"}


@app.command()
def check(
    submission: Annotated[Path, Argument(help="A .py file, a notebook, a folder or a zip.")],
    format: Annotated[Format, Option(help="What to write besides the terminal's report.")] = (
        Format.terminal
    ),
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Where to write it. Default: junit.xml, results.json or the platform's own.",
        ),
    ] = None,
    kata: common.Katas = None,
    course: common.CourseFolder = None,
    seed: common.Seed = None,
    limit: common.LimitSettings = None,
    no_sandbox: common.NoSandbox = False,
    trusted: common.Trusted = False,
) -> None:
    """Grade one submission, for a terminal or an autograding platform.

    Exits 0 for full marks and 1 for less. For gradescope and classroom50 it exits 0 whatever
    the score, as those platforms require.
    """
    from grader.grading.single import grade_one
    from grader.reports.terminal import student_text

    if out and format is Format.terminal:
        raise UserError("--out needs a --format to write, such as json.")
    confined = common.confines(no_sandbox=no_sandbox, trusted=trusted)
    chosen = common.course_for(course, submission, limit)
    results = grade_one(submission, chosen, kata or [], seed, confined=confined)
    student = results.students[0]
    say("\n".join([student_text(student.exercises), *student.notes, *results.notes]))
    if format is not Format.terminal:
        _report(results, format, out, submission)
    if format not in (Format.gradescope, Format.classroom50):
        raise typer.Exit(student.score != student.max_score)


def _report(results: "Results", format: Format, out: Path | None, submission: Path) -> None:
    import msgspec

    from grader.files import write
    from grader.reports import platforms

    if format is Format.github:
        folder = os.path.relpath(submission if submission.is_dir() else submission.parent)
        typer.echo(platforms.github_annotations(results, folder), nl=False)
        if summary := out or os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(summary).open("a", encoding="utf-8") as file:
                file.write(platforms.github_summary(results))
        return
    renderers: dict[Format, Callable[[Results], str]] = {
        Format.junit: platforms.junit,
        Format.gradescope: platforms.gradescope,
        Format.classroom50: lambda results: platforms.classroom50(results, os.environ),
        Format.json: lambda results: msgspec.json.encode(results).decode(),
    }
    path = out or Path(FILES.get(format, "results.json"))
    path.parent.mkdir(parents=True, exist_ok=True)
    write(path, renderers[format](results))
