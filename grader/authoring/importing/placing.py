"""Writes an imported kata's two folders, and the course around them if there is none."""

import json
import re
import sys
from pathlib import Path

import msgspec

from grader.authoring.importing.beside import Beside
from grader.authoring.rendering import render, write_new
from grader.course.model import Kata, is_course, load_course
from grader.course.stubs import place_stub
from grader.errors import UserError
from grader.files import write
from grader.notebooks.model import Master
from grader.notebooks.student_version import student_notebook

PYTESTS_OWN = ("test_", "conftest")
MANIFEST = ".imported"
LESSON = """\
# {title}

The assignment is the notebook `{notebook}`. Work in it, and run its test cells as you go.
"""


class Manifest(msgspec.Struct):
    """What the last import brought, so that the next can tell it from what a person has added."""

    files: list[str] = []
    libraries: list[str] = []


def name_for(notebook: Path, asked: str | None, modules: set[str]) -> str:
    """A name that is none of the `modules` beside it, since a kata's own file would hide that."""
    if asked is None:
        name = re.sub(r"[^a-z0-9]+", "_", notebook.stem.lower()).strip("_")
        is_taken = name in {*modules, *sys.stdlib_module_names} or name.startswith(PYTESTS_OWN)
        return f"kata_{name}".rstrip("_") if is_taken or not name[:1].isalpha() else name
    if not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9_]*", asked) or asked.startswith(PYTESTS_OWN):
        raise UserError(f"{asked!r} cannot name a kata: use a-z, 0-9 and _, and not test_ first.")
    if asked in modules:
        raise UserError(f"The notebook uses a module called {asked}. Choose another --kata.")
    return asked


def place(
    root: Path, name: str, data: bytes, master: Master, beside: Beside | None, libraries: list[str]
) -> list[str]:
    """Gives notes for the instructor. `beside` is None if the notebook is the kata's own copy."""
    if root.is_file():
        raise UserError(f"{root} is a file. --course names a folder.")
    katas = load_course(root).katas if is_course(root) else []
    earlier = next((kata for kata in katas if kata.name == name), None)
    if earlier and not earlier.notebook:
        raise UserError(
            f"The course has a kata called {name} that was not imported. Choose another --kata."
        )
    if katas and not any(kata.solutions for kata in katas):
        raise UserError(
            f"{root} is a students' kit. Import into your own course, and run `grader handout`."
        )
    number = 1 + max((int(kata.folder.name.partition("_")[0]) for kata in katas), default=0)
    folder = earlier.folder.name if earlier else f"{number:02}_{name}"
    public, private = root / "exercises" / folder, root / "solutions" / folder
    title = earlier.title if earlier else _title(master, name)
    if not is_course(root):
        write_new(render({"exercises/conftest.py": "new/conftest.py.txt"}, name=name), root)
        write(root / "exercises" / "course.toml", f"title = {_quoted(root.name)}\n")
    write(private / f"{name}.ipynb", data)
    kept = private / MANIFEST
    last = _read_manifest(kept)
    files = _copy(beside, public, private, last.files) if beside else last.files
    write(kept, msgspec.json.encode(Manifest(files, libraries)))
    added = set(earlier.allowed_imports if earlier else []) - set(last.libraries)
    if not (public / "README.md").exists():
        write(public / "README.md", LESSON.format(title=title, notebook=f"{name}.ipynb"))
    kept_edits = place_stub(student_notebook(master), public / f"{name}.ipynb")
    write(
        public / "kata.toml", _kata_toml(name, title, master, sorted({*libraries, *added}), earlier)
    )
    return [kept_edits] if kept_edits else []


def _read_manifest(path: Path) -> Manifest:
    """Without a readable one, everything in the kata's folders counts as a person's, and stays."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (FileNotFoundError, msgspec.DecodeError):
        return Manifest()


def _copy(beside: Beside, public: Path, private: Path, before: list[str]) -> list[str]:
    """Gives the paths of the copies within the course. Those from `before` are replaced."""
    root, name = public.parents[1], public.name.partition("_")[2]
    own = {"kata.toml", f"{name}.stub", f"recorded_{name}.json"}
    files = {public / file: data for file, data in beside.given.items() if file not in own}
    files |= {private / file: data for file, data in beside.private.items()}
    for path in {root / file for file in before} - files.keys():
        path.unlink(missing_ok=True)
    for path, data in files.items():
        write(path, data)
    return [path.relative_to(root).as_posix() for path in files]


def _title(master: Master, name: str) -> str:
    texts = (cell.blank for cell in master.cells if cell.kind == "markdown")
    headings = (re.search(r"(?m)^#{1,3} +(\S.{0,100}?)[ #]*$", text) for text in texts)
    return next((heading[1] for heading in headings if heading), name)


def _kata_toml(
    name: str, title: str, master: Master, libraries: list[str], earlier: Kata | None
) -> str:
    lines = [
        "# Written by `grader import`. The next import keeps the title, hints and imports you add.",
        f"title = {_quoted(title)}",
        f"notebook = {_quoted(f'{name}.ipynb')}",
        f"allowed_imports = {_quoted(libraries)}",
    ]
    for question in master.questions:
        lines += ["", f"[exercises.{_quoted(question.name)}]", f"points = {question.points}"]
        if question.hidden_points:
            lines.append(f"hidden_points = {question.hidden_points}")
        if not question.tests:
            lines.append("manual = true")
        if earlier and (spec := earlier.exercises.get(question.name)) and spec.hints:
            lines.append(f"hints = {_quoted(spec.hints)}")
    return "\n".join(lines) + "\n"


def _quoted(value: str | list[str]) -> str:
    """JSON's strings and lists of them are also TOML's."""
    return json.dumps(value, ensure_ascii=False)


def set_limit(root: Path, name: str, value: float) -> None:
    path = root / "exercises" / "course.toml"
    text, setting = path.read_text("utf-8-sig"), f"{name} = {value:g}"
    text, count = re.subn(rf"\b{name} *= *[\d._]+", setting, text)
    if not count:
        text, count = re.subn(r"(?m)^\[limits\].*", rf"\g<0>\n{setting}", text)
    write(path, text if count else f"{text.rstrip()}\n\n[limits]\n{setting}\n")
