"""The student's commands."""

import sys
from contextlib import suppress
from pathlib import Path

from grader.course.locate import students_course
from grader.reports.terminal import student_text
from grader.reports.text import say
from grader.student import loop, playground
from grader.student.tutor import Tutor

CLEAR = "\x1b[2J\x1b[H"


def watch() -> None:
    from grader.student.keys import pressed_keys
    from grader.student.watch import watch

    with suppress(KeyboardInterrupt), pressed_keys() as keys:
        for screen in watch(students_course(), keys):
            print(end=CLEAR * sys.stdout.isatty())
            say(screen)


def run(kata: str | None) -> int:
    course = students_course()
    chosen = loop.current_kata(course, kata)
    _, stopped = playground.run_file(course, chosen)
    if not stopped:
        say(f"{chosen.stub.name} ran to its end.", sys.stderr)
    return 1 if stopped else 0


def shell(kata: str | None) -> None:
    course = students_course()
    playground.prompt(course, loop.current_kata(course, kata))


def hint(exercise: str | None) -> None:
    say(loop.hint(students_course(), exercise))


def progress(kata: list[str]) -> None:
    course = students_course()
    say(student_text(loop.progress(course, course.select(kata)), every=True))


def plot(kata: str | None, out: Path) -> int:
    from grader.student.pictures import pictures  # Matplotlib is slow to import.

    course = students_course()
    chosen = loop.current_kata(course, kata)
    if not chosen.support("plot").exists():
        say(f"{chosen.name} has no pictures.")
    code = 0
    for name, figure in pictures(Tutor(course, chosen)):
        if isinstance(figure, str):
            say(figure)
            code = 1
        else:
            out.mkdir(parents=True, exist_ok=True)
            figure.savefig(path := out / f"{chosen.name}_{name}.png", dpi=120)
            say(f"Drew {path}")
    return code


def reset(kata: str) -> None:
    course = students_course()
    say(loop.reset(course, course.kata(kata)))
