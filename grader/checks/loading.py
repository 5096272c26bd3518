"""Runs a course's own files: its checks, known mistakes and pictures."""

import ast
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.checks.exercise import Check, Mistake, declaring
from grader.course.definitions import imported
from grader.course.limits import Limits
from grader.course.model import Kata
from grader.errors import GraderFault

if TYPE_CHECKING:
    from grader.checks.reference import Reference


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
    with _blaming(path), course_modules(kata):
        return runpy.run_path(str(path)) if path.exists() else {}


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except GraderFault:
        raise
    except (Exception, SystemExit) as error:
        raise GraderFault(f"{path} does not load: {describe_slip(error)}") from error


def checks_in(
    kata: Kata,
    path: Path,
    seed: int = 0,
    cases: dict[str, list[Any]] | None = None,
    reference: "Reference | None" = None,
    limits: Limits | None = None,
) -> list[Check]:
    """A file's checks in the order in which it declares them, and then its plain tests.

    Those draw their cases with `seed`, keep them in `cases`, try `reference` first, and run
    within `limits`.
    """
    prefix = "test" if path == kata.support("test") else f"{path.stem}_hidden"
    with declaring(kata, prefix) as one_liners, _blaming(path):
        if _may_hold_plain_tests(kata, path):
            from grader.checks.plain.checks import load  # It brings pytest with it.

            members, plain = load(
                kata, path, seed, {} if cases is None else cases, reference, limits
            )
        else:
            members, plain = run_course_file(kata, path), []
    found = [value for value in members.values() if type(value) is Check]
    return sorted([*found, *one_liners, *plain], key=lambda check: check.order)


def _may_hold_plain_tests(kata: Kata, path: Path) -> bool:
    """Whether it imports the student's module, or has a test that is not declared as a check."""
    tree = ast.parse(path.read_bytes() if path.exists() else b"", path)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            is_declared = any(".check(" in ast.unparse(each) for each in node.decorator_list)
            if node.name.lower().startswith("test") and not is_declared:
                return True
    return kata.name in imported(tree)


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
