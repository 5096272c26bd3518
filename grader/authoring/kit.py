"""The students' kit: lessons, stubs, checks, and as much of the engine as a student needs."""

import codecs
import json
from pathlib import Path

import grader
from grader.authoring.rendering import render, require_empty, write_new
from grader.checks.diagnosis.known import catalogue_path
from grader.course.model import Course, Kata
from grader.public import Files
from grader.public.course import course_files, course_requirements, path_of, with_earlier
from grader.public.engine import COMMAND_LINE, SITE_BUILDER, engine_files, engine_requirements

KIT = {
    "README.md": "kit/README.md",
    ".gitignore": "kit/gitignore",
    ".github/workflows/checks.yml": "kit/github.yml",
    ".github/workflows/site.yml": "kit/pages.yml",
    ".gitlab-ci.yml": "kit/gitlab.yml",
}


def write_kit(course: Course, katas: list[Kata], folder: Path, *, notebooks: bool) -> None:
    require_empty(folder)
    katas = with_earlier(course, katas)
    # In a dot-folder, the engine is out of the student's way and is skipped when handed in.
    files = installable(course, katas, engine=".engine", with_site=True)
    if notebooks:
        files |= _notebooks(course, katas, files)
    for kata in katas:
        lesson = path_of(kata, kata.lesson.name)
        which_file = render({lesson: "kit/folder.md"}, kata=kata, notebooks=notebooks)[lesson]
        files[lesson] = which_file + files.get(lesson, b"").removeprefix(codecs.BOM_UTF8)
    files[".vscode/settings.json"] = _editor_settings(katas)
    files |= render(
        KIT,
        course=course,
        katas=katas,
        notebooks=notebooks,
        has_notebook=notebooks or any(kata.notebook for kata in katas),
        has_script=any(not kata.notebook for kata in katas),
        hidden_points=any(spec.hidden_points for k in katas for spec in k.exercises.values()),
    )
    write_new(files, folder)


def installable(course: Course, katas: list[Kata], engine: str, with_site: bool = False) -> Files:
    """The students' side of a course, as a project that `pip install` accepts.

    What only the site's builder needs is installed only on request, as the extra `site`.
    """
    # A course that was written by hand may lack the file that has pytest run its checks.
    files = render({"exercises/conftest.py": "new/conftest.py.txt"}) | course_files(course, katas)
    code = engine_files(COMMAND_LINE, files)
    required = course_requirements(course, katas, files) | engine_requirements(code)
    if with_site:
        code = engine_files([*COMMAND_LINE, *SITE_BUILDER], files)
    for_site = [line for name, line in engine_requirements(code).items() if name not in required]
    files |= {f"{engine}/{name}": content for name, content in code.items()}
    return files | render(
        {"pyproject.toml": "kit/pyproject.toml.txt"},
        version=grader.__version__,
        requirements=sorted(required.values()),
        for_site=sorted(for_site),
        engine=engine,
    )


def _notebooks(course: Course, katas: list[Kata], kit: Files) -> Files:
    from grader.authoring.notebooks import as_notebook  # nbformat is slow to import.

    public = {name: content for name, content in kit.items() if name.startswith("exercises/")}
    return {
        path_of(kata, f"{kata.name}.ipynb"): as_notebook(course, kata, public)
        for kata in katas
        if not kata.notebook
    }


def _editor_settings(katas: list[Kata]) -> bytes:
    """VS Code then lists only the lesson, the file to edit, and what is given to use."""
    machinery = [
        path_of(kata, path.name)
        for kata in katas
        for path in (
            *(kata.settings, kata.clean_stub, kata.recording),
            catalogue_path(kata),
            *map(kata.support, ("mistakes", "plot", "live")),
        )
    ]
    hidden = dict.fromkeys([".engine", "**/__pycache__", *machinery], True)
    return json.dumps({"files.exclude": hidden}, indent=2).encode()
