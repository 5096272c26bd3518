"""The commands for preparing a course and handing it out."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from grader.cli import common
from grader.cli.common import say

app = typer.Typer()


class Platform(StrEnum):
    gradescope = "gradescope"
    classroom50 = "classroom50"


@app.command()
def handout(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    kata: common.Katas = None,
    notebooks: Annotated[bool, Option("--notebooks", help="Add each kata as a notebook.")] = False,
    course: common.CourseFolder = None,
) -> None:
    """Write the students' kit, which holds no solutions."""
    from grader.authoring.kit import write_kit
    from grader.course.locate import instructors_course

    chosen = instructors_course(course)
    katas = chosen.select(kata or [])
    write_kit(chosen, katas, folder, notebooks=notebooks)
    say(f"Wrote a kit with {', '.join(k.name for k in katas)} to {folder}. Zip it or push it.")


@app.command()
def bundle(
    platform: Annotated[Platform, Argument(help="Where it will run.")],
    out: Annotated[Path, Argument(help="A new zip for Gradescope; a new folder for Classroom 50.")],
    kata: common.Katas = None,
    course: common.CourseFolder = None,
) -> None:
    """Build an autograder for Gradescope or Classroom 50.

    Gradescope's zip holds the solutions, to carry credit. Classroom 50's folder is public, and
    holds none: commit it as CLASSROOM/autograders/ASSIGNMENT in your classroom50 repository.
    """
    from grader.authoring import bundles
    from grader.course.locate import instructors_course

    chosen = instructors_course(course)
    build = bundles.gradescope if platform is Platform.gradescope else bundles.classroom50
    build(chosen, chosen.select(kata or []), out)
    say(f"Wrote {out}")


@app.command()
def new(
    name: Annotated[str, Argument(help="The kata's name, such as vectors.")],
    course: Annotated[
        Path | None,
        Option(metavar="DIR", help="Default: the course that you are in, or else a new one here."),
    ] = None,
) -> None:
    """Start a kata of your own, which passes `grader verify` as it is."""
    from grader.authoring.scaffold import scaffold
    from grader.course.locate import nearest

    kata = scaffold(name, course or nearest() or Path.cwd())
    say(f"Wrote {kata.folder} and {kata.solutions}.")
    say("Edit them, then run `grader stubs` and `grader verify`.")


@app.command()
def stubs(kata: common.Katas = None, course: common.CourseFolder = None) -> None:
    """Write the stubs again from the solutions."""
    from grader.course.locate import instructors_course
    from grader.course.stubs import write_stubs

    for chosen in instructors_course(course).select(kata or []):
        say(write_stubs(chosen))


@app.command()
def verify(
    kata: common.Katas = None,
    course: common.CourseFolder = None,
    seed: common.Seed = None,
    jobs: common.Jobs = None,
) -> None:
    """Prove that a course is sound.

    Stubs must match and score 0, solutions and stored right answers must pass, stored wrong
    answers must be caught and named, and every mutant of a solution must fail.
    """
    from grader.authoring.verify import verify
    from grader.course.locate import instructors_course

    chosen, problems = instructors_course(course), 0
    confined = common.confines(no_sandbox=False, trusted=True)
    for each in chosen.select(kata or []):
        proof = verify(chosen, each, seed or 0, common.cores(jobs), confined=confined)
        say(f"{each.name}: {'NOT SOUND' if proof.problems else 'sound'}; {proof.summary}")
        for problem in proof.problems:
            say("  " + problem.replace("\n", "\n    "))
        problems += len(proof.problems)
    raise typer.Exit(bool(problems))
