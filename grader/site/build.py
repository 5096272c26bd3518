"""Puts a site together, and writes it."""

import ast
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from grader.course.definitions import imported
from grader.course.model import Course, Kata, load_course
from grader.errors import UserError
from grader.files import files_in, write
from grader.public import Files, zipped
from grader.public.course import (
    allowed_libraries,
    course_files,
    path_of,
    with_earlier,
    without_pictures,
)
from grader.public.engine import engine_files
from grader.public.imports import imported_by, libraries
from grader.site.pages import pages
from grader.site.vendor import vendored

CONTENTS = "site-files.json"
"""Lists what was written, so that a later build replaces these files and no others."""


def katas_for_site(course: Course, katas: list[Kata], say: Callable[[str], None]) -> list[Kata]:
    """Those that are written in a `.py` file, with any earlier ones that they import."""
    scripts = [kata for kata in katas if not kata.notebook]
    reason = "the site cannot edit a notebook. Students can use Colab, with `grader handout`."
    if not scripts:
        raise UserError(f"Each of these katas is a notebook, and {reason}")
    for kata in katas:
        if kata.notebook:
            say(f"note: {kata.name} is left out, since {reason}")
    return with_earlier(course, scripts)


def write_site(course: Course, katas: list[Kata], folder: Path, say: Callable[[str], None]) -> None:
    earlier = _earlier_site(folder)
    files = _site(course, katas, say)
    if taken := [name for name in files.keys() - earlier if (folder / name).exists()]:
        raise UserError(f"{folder / min(taken)} exists already, so nothing was written.")
    write(folder / CONTENTS, json.dumps(sorted(earlier | files.keys())))  # in case we are cut short
    for name, content in files.items():
        write(folder / name, content)
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
    write(folder / CONTENTS, json.dumps(sorted(files), indent=0))


def _earlier_site(folder: Path) -> set[str]:
    """The files in the folder that an earlier build wrote."""
    if folder.is_file():
        raise UserError(f"{folder} is a file, not a folder.")
    if not (folder / CONTENTS).exists():
        if any(not path.name.startswith(".") for path in folder.glob("*")):
            raise UserError(f"{folder} holds files that are not a site's. Name a new folder.")
        return set()
    present = {path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    try:
        return present.intersection(json.loads((folder / CONTENTS).read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{folder / CONTENTS} is damaged. Name a new folder.") from error


def _site(course: Course, katas: list[Kata], say: Callable[[str], None]) -> Files:
    public = course_files(course, katas)
    # Matplotlib draws the `plot_` pictures and pytest reads conftest.py: neither is on the site.
    unused = {path_of(kata, kata.support("plot").name) for kata in katas}
    unused.add("exercises/conftest.py")
    for_python = {name: content for name, content in public.items() if name not in unused}
    for_python = without_pictures(katas, for_python)
    wanted = allowed_libraries(course, katas, public) | libraries(imported_by(for_python), public)
    parts = vendored(wanted, engine_files(["grader.site.browser"], for_python), say)
    _refuse_if_needed(parts.lacking, for_python)
    for library in parts.lacking:
        say(_note_on_lacking(library, katas))

    with tempfile.TemporaryDirectory() as scratch:  # The pages see only what a student may see.
        for name, content in public.items():
            write(Path(scratch, name), content)
        files = pages(load_course(Path(scratch)), public, parts.lacking)
    static = files_in(Path(__file__).with_name("static"))
    files |= {f"static/{name}": content for name, content in static.items()}
    files |= {f"vendor/{name}": content for name, content in parts.files.items()}
    return files | {"course.zip": zipped(for_python), ".nojekyll": b""}


def _refuse_if_needed(lacking: list[str], files: Files) -> None:
    """A site whose checks or stubs cannot be loaded would be of no use."""
    for name, content in files.items():
        if needed := libraries(imported_by({name: content}, at_once=True), files) & set(lacking):
            raise UserError(
                f"{name} imports {min(needed)}, which has no build for the browser, so nothing "
                "was written. Leave that kata out with --kata. Students can do it on Colab, with "
                "the notebook from `grader handout DIR --notebooks`."
            )


def _note_on_lacking(library: str, katas: list[Kata]) -> str:
    note = f"note: {library} has no build for the browser, so answers cannot use it on the site."
    for kata in katas:
        if kata.solutions and library in imported(ast.parse(kata.solution.read_bytes())):
            note += f" The solution to {kata.name} does: see that it can be solved without."
    return note
