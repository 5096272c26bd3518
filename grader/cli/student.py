"""The student's commands."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from grader.cli.common import Katas, say

app = typer.Typer()
KataName = Annotated[str, Argument(metavar="KATA", help="The kata's name, such as classifier.")]


@app.command()
def watch() -> None:
    """Check your work again each time you save."""
    from grader.course.locate import students_course
    from grader.student import loop

    with suppress(KeyboardInterrupt):
        for screen in loop.watch(students_course()):
            typer.echo("\x1b[2J\x1b[H", nl=False)  # Clears a terminal; left out of a pipe.
            say(screen)


@app.command()
def hint(
    exercise: Annotated[str | None, Argument(help="Default: the one that you are on.")] = None,
) -> None:
    """Show the next hint for an exercise."""
    from grader.course.locate import students_course
    from grader.student import loop

    say(loop.hint(students_course(), exercise))


@app.command()
def progress(kata: Katas = None) -> None:
    """List the exercises and your points."""
    from grader.course.locate import students_course
    from grader.reports.terminal import student_text
    from grader.student import loop

    course = students_course()
    say(student_text(loop.progress(course, course.select(kata or [])), every=True))


@app.command()
def plot(
    kata: KataName,
    out: Annotated[Path, Option(metavar="DIR", help="Where the PNG files go.")] = Path("plots"),
) -> None:
    """Draw a kata's pictures from your own functions."""
    from grader.course.locate import students_course
    from grader.student.pictures import pictures
    from grader.student.tutor import Tutor

    course = students_course()
    tutor = Tutor(course, course.kata(kata))
    figures = dict(pictures(tutor))
    for name, figure in figures.items():
        if isinstance(figure, str):
            say(figure)
        else:
            out.mkdir(parents=True, exist_ok=True)
            figure.savefig(path := out / f"{tutor.kata.name}_{name}.png", dpi=120)
            say(f"Drew {path}")
    if not figures:
        say(f"{kata} has no pictures.")
    raise typer.Exit(any(isinstance(figure, str) for figure in figures.values()))


@app.command()
def reset(kata: KataName) -> None:
    """Restore a kata's stub, and keep a backup of your work."""
    from grader.course.locate import students_course
    from grader.student import loop

    course = students_course()
    say(loop.reset(course, course.kata(kata)))
