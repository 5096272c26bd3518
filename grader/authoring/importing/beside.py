"""Which of the files beside a notebook come along, and which libraries it needs."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from grader.checks.plain.environment import WORKERS_OWN, given_modules
from grader.course.limits import MB
from grader.errors import UserError
from grader.notebooks.model import Master, Role
from grader.notebooks.names import parsed
from grader.source import magics

# The tools' own folders and files, which hold students' work, grades or solutions.
NEVER = {"__pycache__", "autograded", "autograder", "dist", "feedback", "release", "submitted"}
NEVER |= {"gradebook.db", "nbgrader_config.py", "submissions", "venv", "node_modules"}
TEST_LIBRARIES = {"hypothesis", "mock", "nbgrader", "nose", "otter", "pytest"}
IMPORT_LINE = re.compile(r"^[ \t]*(?:from|import|%run) .*", re.M)
STRING = re.compile(r"""['"]([^'"\n]+)['"]""")
FIELD = re.compile(r"\{.*?\}|%\d*[sd]")  # as in f"day_{n}.csv"
MOST_FILES = 20_000
MOST_MB = 500


@dataclass
class Beside:
    given: dict[str, bytes] = field(default_factory=dict)
    private: dict[str, bytes] = field(default_factory=dict)
    """What only hidden tests use. Students do not get these."""
    left: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    """What Otter is told to include, and is not there."""


def files_beside(notebook: Path, master: Master, course: Path) -> Beside:
    """Those that the notebook names. From nbgrader's `source/NAME/`, all of them, as there."""
    folder, found = notebook.parent, Beside()
    names = list(_listing(folder, course))
    public = [cell.blank for cell in master.cells] + master.files
    solved = [cell.solution for cell in master.cells if cell.is_code and cell.role is Role.ANSWER]
    withheld = _named(folder, names, master.private_files)
    given = _named(folder, names, public + solved) - withheld
    private = _named(folder, names, [test.code for test in master.tests]) - given | withheld
    if master.tool == "nbgrader" and folder.parent.name == "source":
        given = set(names) - private
    if sum((folder / name).stat().st_size for name in given | private) > MOST_MB * MB:
        raise UserError(f"The files that {notebook.name} uses are over {MOST_MB} MB, the limit.")
    found.given = {name: (folder / name).read_bytes() for name in sorted(given)}
    found.private = {name: (folder / name).read_bytes() for name in sorted(private)}
    found.left = sorted(set(names) - given - private)
    listed = master.files + master.private_files
    found.absent = [name for name in listed if not _named(folder, names, [name])]
    return found


def _listing(folder: Path, course: Path) -> Iterator[str]:
    """Other notebooks are left out, since they may hold solutions."""
    count = 0
    for parent, folders, files in os.walk(folder):
        here = Path(parent)
        own = {course, course / "exercises", course / "solutions"}
        folders[:] = sorted(name for name in folders if _is_wanted(name) and here / name not in own)
        for name in sorted(filter(_is_wanted, files)):
            if not name.endswith((".ipynb", ".pyc")) and (here / name).is_file():
                yield (here / name).relative_to(folder).as_posix()
        if (count := count + len(files) + len(folders)) > MOST_FILES:
            raise UserError(
                f"{folder} holds over {MOST_FILES} files. Give the notebook a folder of its own."
            )


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name not in NEVER


def _named(folder: Path, names: list[str], texts: list[str]) -> set[str]:
    """The files that texts name, and those that the modules among them name in turn."""
    found: set[str] = set()
    while texts:
        mentions = _Mentions(texts)
        new = [name for name in names if name not in found and mentions.include(name)]
        found.update(new)
        modules = (folder / name for name in new if name.endswith(".py"))
        texts = [module.read_bytes().decode(errors="replace") for module in modules]
    return found


class _Mentions:
    """The ways in which code or prose names a file. A short text may itself be a path."""

    def __init__(self, texts: list[str]) -> None:
        self._text = "\n".join(texts)
        self._imported = set(re.findall(r"\w+", " ".join(IMPORT_LINE.findall(self._text))))
        strings = [each for each in [*STRING.findall(self._text), *texts] if len(each) < 200]
        paths = [PurePosixPath(each.replace("\\", "/")) for each in strings]
        self._tops = {path.parts[0] for path in paths if path.parts}
        self._patterns = {FIELD.sub("*", str(path)) for path in paths if path.suffix}

    def include(self, name: str) -> bool:
        path = PurePosixPath(name)
        top = path.parts[0]
        is_importable = path.suffix == ".py" or len(path.parts) > 1
        if top in self._tops or (is_importable and top.removesuffix(".py") in self._imported):
            return True
        if (
            path.suffix
            and name in self._text
            and re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", self._text)
        ):
            return True
        return any(fnmatchcase(name, pattern) for pattern in self._patterns if "*" in pattern)


def libraries_of(master: Master, given: dict[str, bytes], private: dict[str, bytes]) -> list[str]:
    """The third-party packages that an answer may import: those that the notebook uses, and tqdm.

    One that only hidden tests import may be what they compare with, so it is left out, unless it
    has to run in the worker.
    """
    texts = [cell.solution for cell in master.cells if cell.is_code and cell.role is not Role.TEST]
    texts += [test.public_code for test in master.tests] + _sources(given)
    written = [magic for text in texts if (magic := magics.cell_magic(text)) and magic.written_file]
    texts += [magic.body for magic in written if magic.written_file.endswith(".py")]
    own = {part for name in given_modules(given | private) for part in name.split(".")}
    own |= {PurePosixPath(magic.written_file).stem for magic in written}
    hidden = _packages_in([test.code for test in master.tests] + _sources(private))
    packages = {"tqdm", *_packages_in(texts), *hidden & WORKERS_OWN}
    return sorted(packages - own - sys.stdlib_module_names - TEST_LIBRARIES - {"", "__main__"})


def _sources(files: dict[str, bytes]) -> list[str]:
    return [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]


def _packages_in(texts: list[str]) -> set[str]:
    imports = (found for text in texts for statement in parsed(text) for found in statement.imports)
    return {found.module.partition(".")[0] for found in imports}
