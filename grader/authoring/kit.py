"""The students' kit: lessons, stubs, checks, and as much of the engine as a student needs."""

import re
import sys
from importlib import metadata
from pathlib import Path

import grader
from grader.authoring.notebooks import as_notebook
from grader.authoring.rendering import Files, render, require_empty, write_new
from grader.course.model import Course, Kata
from grader.course.stubs import make_stub
from grader.errors import UserError
from grader.files import files_in
from grader.source.answers import Sources

INSTRUCTORS_CODE = re.compile(
    r"authoring|classroom|gradebook|cli/(author|instructor)"
    r"|reports/(folder|overview|summary|templates)"
)
# A kit installs these only if its own katas import them.
NOT_FOR_THE_ENGINE = {
    "flask",
    "ipywidgets",
    "jinja2",
    "latex2mathml",
    "markdown-it-py",
    "mdit-py-plugins",
    "openpyxl",
    "pyyaml",
    "rich",
    "scikit-learn",
    "scipy",
    "tqdm",
}
KIT = {
    "README.md": "kit/README.md",
    ".gitignore": "kit/gitignore",
    ".github/workflows/checks.yml": "kit/github.yml",
    ".gitlab-ci.yml": "kit/gitlab.yml",
}


def write_kit(course: Course, katas: list[Kata], folder: Path, *, notebooks: bool) -> None:
    require_empty(folder)
    # In a dot-folder, the engine is out of the student's way and is skipped when handed in.
    files = installable(course, katas, engine=".engine")
    allowed = course.allowed_imports
    files |= render(KIT, title=course.title, katas=katas, allowed=allowed, notebooks=notebooks)
    for kata in katas if notebooks else ():
        files[f"exercises/{kata.folder.name}/{kata.name}.ipynb"] = as_notebook(kata)
    write_new(files, folder)


def installable(course: Course, katas: list[Kata], engine: str) -> Files:
    """The students' side of a course, as a project that `pip install` accepts."""
    files = _exercises(course, katas)
    requirements = _requirements(course, files)
    for name, content in files_in(Path(grader.__file__).parent).items():
        if not INSTRUCTORS_CODE.match(name):
            files[f"{engine}/grader/{name}"] = content
    values = {"version": grader.__version__, "requirements": requirements, "engine": engine}
    return files | render({"pyproject.toml": "kit/pyproject.toml.txt"}, **values)


def _exercises(course: Course, katas: list[Kata]) -> Files:
    """Stubs are made afresh, since whoever tried the course has filled in those on disk."""
    left_out = tuple(f"{kata.folder.name}/" for kata in course.katas if kata not in katas)
    found = files_in(course.root / "exercises")
    files = {f"exercises/{n}": data for n, data in found.items() if not n.startswith(left_out)}
    stubs = {
        path.relative_to(course.root).as_posix(): _stub(course, kata)
        for kata in katas
        for path in (kata.stub, kata.clean_stub)
    }
    names = "|".join(name for spec in course.exercises.values() for name in spec.names)
    definition = re.compile(rf"(?<=def )(?:{names})(?= *\()|\b(?:{names})(?= *= *lambda)".encode())
    for name in sorted(files.keys() - stubs.keys()):
        if match := definition.search(files[name]):
            raise UserError(
                f"{name} defines {match[0].decode()}, and may give the answer away. "
                "Move it out of exercises/, or rename the function."
            )
    return files | stubs


def _stub(course: Course, kata: Kata) -> bytes:
    stub = make_stub(kata).encode()
    answers = Sources({kata.stub.name: stub}, course).answers([kata])
    for name in kata.exercises:
        if name not in answers or answers[name].program:
            raise UserError(f"{name} in {kata.solution} needs its own BEGIN and END SOLUTION.")
    return stub


def _requirements(course: Course, files: Files) -> list[str]:
    """What the engine needs, what the course's files import, and what an answer may import."""
    providers = metadata.packages_distributions()
    modules = {name.partition(".")[0] for name in course.allowed_imports}
    if missing := modules - providers.keys() - sys.stdlib_module_names:
        raise UserError(
            f"allowed_imports lists {min(missing)}. Install it, so the kit can name it."
        )
    code = b"\n".join(data for name, data in files.items() if name.endswith(".py"))
    modules.update(re.findall(r"^\s*(?:from|import) (\w+)", code.decode("latin-1"), re.M))
    used = {name for module in modules - {"grader"} for name in providers.get(module, [])}
    lines = [line for line in metadata.requires("gradient-kata") or [] if "extra ==" not in line]
    ours = {re.split(r"[^\w-]", line)[0]: line.replace('"', "'") for line in lines}
    return sorted(ours.get(name, name) for name in (ours.keys() - NOT_FOR_THE_ENGINE) | used)
