"""Autograders for hosted platforms. Each installs the engine, and runs `grader check`."""

import sysconfig
import zipfile
from pathlib import Path

from grader.authoring.kit import installable
from grader.authoring.rendering import render, require_empty, write_new
from grader.course.model import Course, Kata
from grader.errors import UserError
from grader.files import files_in, replacing

SCRIPTS = {"setup.sh": "setup.sh", "run_autograder": "run_autograder"}


def gradescope(course: Course, katas: list[Kata], out: Path) -> None:
    if out.exists():
        raise UserError(f"{out} exists already, so nothing was written.")
    files = installable(course, katas, engine="engine")
    files |= render(SCRIPTS, katas=katas, python=sysconfig.get_python_version())
    for kata in katas:
        for name, content in files_in(kata.solution.parent).items():
            if not name.startswith("answers/"):
                files[f"solutions/{kata.folder.name}/{name}"] = content
    with replacing(out) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode below is honoured
            entry.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def classroom50(course: Course, katas: list[Kata], out: Path) -> None:
    require_empty(out)
    files = installable(course, katas, engine="engine")
    write_new(files | render({"autograder.py": "autograder.py.txt"}, katas=katas), out)
