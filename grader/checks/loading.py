"""Runs a course's own files: its checks, known mistakes and pictures."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.checks.exercise import Check, Mistake, declaring
from grader.course.model import Kata
from grader.errors import GraderFault


@contextmanager
def course_modules(kata: Kata) -> Iterator[None]:
    """Let a kata's files import the modules in `exercises/`, and those given with the kata."""
    folders = [kata.folder.parent, kata.folder, *(used.folder for used in kata.uses)]
    stubs = {each.name for each in [kata, *kata.uses]}
    modules = {path.stem: path for folder in reversed(folders) for path in folder.glob("*.py")}
    for name, path in modules.items():
        loaded = getattr(sys.modules.get(name), "__file__", None)
        if loaded and Path(loaded) != path and name not in {"conftest", *stubs}:
            del sys.modules[name]  # Another course's or kata's module of the same name.
    sys.path[:0] = map(str, folders)
    try:
        yield
    finally:
        for folder in folders:
            sys.path.remove(str(folder))


def run_course_file(kata: Kata, path: Path) -> dict[str, Any]:
    try:
        with course_modules(kata):
            return runpy.run_path(str(path)) if path.exists() else {}
    except GraderFault:
        raise
    except (Exception, SystemExit) as error:
        raise GraderFault(f"{path} does not load: {describe_slip(error)}") from error


def checks_in(kata: Kata, path: Path) -> list[Check]:
    """A file's checks, in the order in which it declares them."""
    prefix = "test" if path == kata.support("test") else f"{path.stem}_hidden"
    with declaring(kata, prefix) as one_liners:
        found = [value for value in run_course_file(kata, path).values() if type(value) is Check]
    return sorted([*found, *one_liners], key=lambda check: check.order)


def mistakes_of(kata: Kata) -> list[Mistake]:
    known = run_course_file(kata, kata.support("mistakes")).values()
    listed = (item for value in known for item in (value if type(value) is list else [value]))
    return [item for item in listed if isinstance(item, Mistake)]


def describe_slip(error: BaseException) -> str:
    """An error in a course's own code, with the last line of the course that it came through."""
    text = f"{type(error).__name__}: {error}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        if {"exercises", "solutions"} & {path.parent.name, path.parent.parent.name}:
            return f"{text} ({path.name}, line {frame.lineno})"
    return text
