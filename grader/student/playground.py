"""Runs a student's file as it stands, blanks and all, and opens a prompt beside it."""

import code
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from grader.checks.loading import course_modules, run_course_file
from grader.course.model import Course, Kata
from grader.errors import UserError
from grader.reports.text import say
from grader.runtime.imports import ANYTHING
from grader.runtime.interpreter import Interpreter
from grader.runtime.loader import Guard
from grader.runtime.replies import Accident
from grader.source.project import Project
from grader.source.runs import Run
from grader.student.host import Stopwatches
from grader.student.tutor import own_files, readable_work

FOR_PASTING = {"np": "numpy", "itertools": "itertools", "random": "random"}
"""The modules that a failing call may name."""


def lesson_data(kata: Kata) -> dict[str, Any]:
    """The values that the kata's lesson works with, by name."""
    found = run_course_file(kata, kata.support("lesson"))
    return {name: found[name] for name in found.get("__all__", [])}


def lesson_legend(kata: Kata) -> str:
    """What those values are: the docstring of `lesson_NAME.py`, less its first paragraph."""
    docstring: str = run_course_file(kata, kata.support("lesson")).get("__doc__") or ""
    return docstring.strip().partition("\n\n")[2]


def run_file(
    course: Course, kata: Kata, stopwatch: Stopwatches | None = None
) -> tuple[dict[str, Any], int]:
    """Run each statement, and say where any stopped. Gives the globals, and how many stopped.

    This is the student's own playground, so any library may be imported.
    """
    work = readable_work(own_files(course, kata), course)
    project = Project(work, course, kata)
    project.allowed_imports = [ANYTHING]
    script = next((each for each in work.scripts if each.file == kata.stub.name), None)
    if script is None:
        raise UserError(f"{kata.stub} is missing. `grader reset {kata.name}` writes it again.")
    run = Run(project, script, script.statements)
    program = run.program(range(len(run.timeline.statements)), {}, whole=True)
    seconds, stopped = course.limits.seconds, 0
    guard: Guard = (lambda _: stopwatch(seconds).timing()) if stopwatch else nullcontext
    with in_kata(kata):
        interpreter = Interpreter(program, kata.folder, None, guard)
        for statement, parsed in zip(program.statements, script.statements, strict=True):
            [accident] = interpreter.run([statement])
            if accident and accident.error == "SystemExit":
                say(f"Line {statement.start.line} asks Python to exit ({accident.text}).")
            elif accident:
                stopped += 1
                say(_stop_text(accident, statement.start.line))
            elif parsed.repaired and parsed.blank_line is None:
                stopped += 1
                say(f"{statement.start}: {', '.join(statement.binds)} is not valid Python yet.")
    return interpreter.globals, stopped


def prompt(course: Course, kata: Kata) -> None:
    scope, _ = run_file(course, kata)
    add_extras(scope, course, kata)
    with suppress(ImportError):  # Windows has none, and its console has a history of its own.
        import_module("readline")
    banner = f"Your {kata.stub.name} is loaded. Paste a failing call to try it; exit() leaves."
    if legend := lesson_legend(kata):
        banner += f" These names are set too:\n\n{legend}\n"
    with in_kata(kata):
        code.interact(banner, local=scope, exitmsg="")


def add_extras(scope: dict[str, Any], course: Course, kata: Kata) -> None:
    """Add the lesson's data and what a pasted call needs, unless the file has set those names."""
    modules = dict(FOR_PASTING)
    if "pandas" in course.allowed_imports + kata.allowed_imports:
        modules["pd"] = "pandas"
    extras = {name: import_module(module) for name, module in modules.items() if find_spec(module)}
    for name, value in (extras | lesson_data(kata)).items():
        scope.setdefault(name, value)


@contextmanager
def in_kata(kata: Kata) -> Iterator[None]:
    """The kata's folder is the working one, and its lesson's data can be imported."""
    sys.path.insert(0, str(kata.folder))
    try:
        with chdir(kata.folder), course_modules(kata):
            yield
    finally:
        sys.path.remove(str(kata.folder))


def _stop_text(accident: Accident, line: int) -> str:
    if accident.kind == "unfinished":
        return f"Line {line} stops: {accident.text[0].lower()}{accident.text[1:]}."
    place = f" at {accident.location}" if accident.location else ""
    return f"Line {line} stops{place}: {accident.text}"
