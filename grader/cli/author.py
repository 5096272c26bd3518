"""The commands for preparing a course and handing it out.

Each imports its own machinery, since Hypothesis and the notebook libraries are slow to import.
"""

from pathlib import Path

from grader.course.locate import instructors_course, nearest
from grader.reports.text import say


def handout(folder: Path, notebooks: bool, kata: list[str], course: Path | None) -> None:
    from grader.authoring.kit import write_kit

    chosen = instructors_course(course)
    katas = chosen.select(kata)
    write_kit(chosen, katas, folder, notebooks=notebooks)
    say(f"Wrote a kit with {', '.join(k.name for k in katas)} to {folder}. Zip it or push it.")


def bundle(platform: str, out: Path, kata: list[str], course: Path | None) -> None:
    from grader.authoring import bundles

    chosen = instructors_course(course)
    write = bundles.gradescope if platform == "gradescope" else bundles.classroom50
    write(chosen, chosen.select(kata), out)
    say(f"Wrote {out}")


def new(name: str, course: Path | None) -> None:
    from grader.authoring.scaffold import scaffold

    kata = scaffold(name, course or nearest() or Path.cwd())
    say(f"Wrote {kata.folder} and {kata.solutions}.")
    where = f" in {course}" if course else ""
    say(f"Edit them, then run `grader stubs` and `grader verify`{where}.")


def stubs(kata: list[str], course: Path | None) -> None:
    from grader.authoring.generated import write_generated

    for chosen in instructors_course(course).select(kata):
        say("\n".join(write_generated(chosen)))


def verify(kata: list[str], course: Path | None, seed: int | None, jobs: int) -> int:
    from grader.authoring.verify import verify
    from grader.sandbox.sandboxes import can_confine

    chosen, confined = instructors_course(course), can_confine()
    is_sound = True
    for each in chosen.select(kata):
        report = verify(chosen, each, seed or 0, jobs, confined=confined)
        say(f"{each.name}: {report.verdict}; {report.summary}")
        for line in [*report.problems, *(f"advice: {advice}" for advice in report.advice)]:
            say("  " + line.replace("\n", "\n    "))
        is_sound &= not report.problems
    return 0 if is_sound else 1
