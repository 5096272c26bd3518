"""A course's files as students get them: lessons, clean stubs and the checks that they can see."""

import re

from grader.checks.recorder import recording_for_kit
from grader.course.definitions import Kind
from grader.course.model import Course, Kata
from grader.course.stubs import make_stub, require_blanks
from grader.errors import UserError
from grader.files import files_in
from grader.notebooks.masters import stub_of as notebook_stub
from grader.public import Files
from grader.public.engine import declared_requirements
from grader.public.imports import imported_by, libraries, package_name, packages_of
from grader.public.lessons import is_picture


def course_files(course: Course, katas: list[Kata]) -> Files:
    """The stubs are made afresh, since somebody may have filled in those on disk."""
    katas = with_earlier(course, katas)
    other_katas = tuple(f"{kata.folder.name}/" for kata in course.katas if kata not in katas)
    files = {
        f"exercises/{name}": content
        for name, content in files_in(course.root / "exercises").items()
        if not name.startswith(other_katas)
    }
    stubs: Files = {}
    for kata in katas:
        stub = stub_of(kata).encode()
        stubs |= {path_of(kata, path.name): stub for path in (kata.stub, kata.clean_stub)}
        files.pop(path_of(kata, f"{kata.name}.ipynb"), None)  # a kit's, which is worked in too
    _refuse_answers(course, {name: files[name] for name in files.keys() - stubs.keys()})
    recordings = {
        path_of(kata, kata.recording.name): recording_for_kit(kata)
        for kata in katas
        if kata.solutions and not kata.notebook
    }
    return files | stubs | recordings


def with_earlier(course: Course, katas: list[Kata]) -> list[Kata]:
    """The katas, and the earlier ones that they import, in course order."""
    needed = {each.name for kata in katas for each in [kata, *kata.uses]}
    return [kata for kata in course.katas if kata.name in needed]


def allowed_libraries(course: Course, katas: list[Kata], files: Files) -> set[str]:
    """The third-party modules that an answer may import."""
    allowed = [*course.allowed_imports, *(name for kata in katas for name in kata.allowed_imports)]
    return libraries(allowed, files)


def course_requirements(course: Course, katas: list[Kata], files: Files) -> dict[str, str]:
    """What the course's `files` import and what an answer may, each by its package's name."""
    allowed = allowed_libraries(course, katas, files)
    if missing := [library for library in allowed if not packages_of(library)]:
        raise UserError(
            f"allowed_imports lists {min(missing)}. Install it, so the kit can name it."
        )
    used = allowed | libraries(imported_by(files), files)
    packages = {package_name(package): package for each in used for package in packages_of(each)}
    declared = declared_requirements()
    return {name: declared.get(name, package) for name, package in packages.items()}


def without_pictures(katas: list[Kata], files: Files) -> Files:
    """For a copy that only Python reads. A picture that is given to work on stays."""
    given = {path_of(kata, name) for kata in katas for name in kata.given_files()}
    return {name: data for name, data in files.items() if name in given or not is_picture(name)}


def path_of(kata: Kata, name: str) -> str:
    """The path, from the course's root, of a file in a kata's folder."""
    return f"exercises/{kata.folder.name}/{name}"


def stub_of(kata: Kata) -> str:
    """A kit has no solutions, and keeps a clean copy of each stub instead."""
    if not kata.solutions:
        return kata.clean_stub.read_text("utf-8-sig")
    if kata.notebook:
        return notebook_stub(kata)
    require_blanks(kata)
    return make_stub(kata)


def _refuse_answers(course: Course, files: Files) -> None:
    """A copy of somebody's work, left among the exercises, must not be handed out."""
    specs = [spec for spec in course.exercises.values() if spec.kind is not Kind.QUESTION]
    answers = {name.encode() for spec in specs for name in [spec.global_name, *spec.also_called]}
    for name, content in sorted(files.items()):
        defined = re.findall(rb"(?:def|class) +([^\s(:]+) *[(:]", content)
        if b"lambda" in content:
            defined += re.findall(rb"\b(\w+) *= *lambda", content)
        if given_away := [each for each in defined if each in answers]:
            raise UserError(
                f"{name} defines {given_away[0].decode()}, and may give the answer away. "
                "Move it out of exercises/, or rename the function."
            )
