"""Reads a submission's files into scripts of statements, and keeps the data that they may open."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from grader.course.limits import MB
from grader.course.model import Course
from grader.errors import NeedsAttention
from grader.records import Location
from grader.source import magics
from grader.source.cells import Cell, cells
from grader.source.data import CODE, data_for
from grader.source.split import statements
from grader.source.statement import Parsed

TEST = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test|tests/[^/]*)\.py", re.I)
IMPORTED = re.compile(rb"\b(?:from|import) +(\w+)")
DEFINITION = re.compile(r"^[ \t>]*(?:def|class) +(\w+) *[(:]", re.M)
OUTPUT = re.compile(r"_{1,3}|_\d+|Out")
"""IPython's names for the values of earlier cells."""


class Script(Struct):
    """A file of code: a script, a notebook, or what a notebook's `%%writefile` makes."""

    file: str
    statements: list[Parsed]
    order_run: list[int] = []
    """If a notebook's cells were run out of order, or not all, the positions of what was run."""

    @property
    def stem(self) -> str:
        return original_stem(self.file)


class Stray(Struct):
    """A definition in a place where nothing is run."""

    name: str
    place: str

    def __str__(self) -> str:
        return f"{self.name} is defined in {self.place}, and that is never run."


class Work(Struct):
    scripts: list[Script]
    """From the newest to the oldest."""
    data: dict[str, bytes] = {}
    """The files that the code may open. A name that ends in `/` is a folder."""
    strays: list[Stray] = []
    unreadable: list[str] = []
    """Why each file that may hold more work could not be read."""


def read_work(
    files: Mapping[str, bytes], course: Course, times: Mapping[str, float] | None = None
) -> Work:
    """`times` says when each file was last changed, as far as that is known."""
    work, limit = Work([]), course.limits.code_kb
    room, own = limit * 1000, _own_code(files, course)
    for file in sorted(own, key=lambda file: _age(file, course, times or {})):
        try:
            found = cells(file, files[file])
            room -= sum(_weight(cell.text) for cell in found if cell.is_code)
            if room >= 0:
                _add(work, file, found)
        except NeedsAttention as problem:
            work.unreadable.append(str(problem))
        if room < 0:
            raise NeedsAttention(
                f"Over the limit of {limit} kB, or {limit * 100:,} lines, of code."
            )
    for file in sorted(files.keys() - set(own)):
        if TEST.fullmatch(file) or file.lower().endswith((".txt", ".md")):
            names = DEFINITION.findall(files[file].decode("latin-1"))
            work.strays += [Stray(name, file) for name in names]
    wanted = {
        name for kata in course.katas for spec in kata.exercises.values() for name in spec.names
    }
    work.strays = [stray for stray in work.strays if stray.name in wanted]
    largest = course.limits.scratch_mb * MB
    fitting = {name: data for name, data in files.items() if len(data) <= largest}
    every = [statement for script in work.scripts for statement in script.statements]
    work.data = data_for(every, work.data | fitting)
    return work


def original_stem(file: str) -> str:
    """A file's stem without the `-1` or ` (2)` that a download adds."""
    return re.sub(r"(-\d+| ?\(\d+\)){1,3}$", "", PurePosixPath(file).stem)


def _add(work: Work, file: str, found: list[Cell]) -> None:
    script, written = Script(file, []), dict[str, Script]()
    for cell in found:
        if not cell.is_code:
            place = f"{file}, cell {cell.start.cell}, which is a Markdown or raw cell"
            work.strays += [Stray(name, place) for name in DEFINITION.findall(cell.text)]
        elif (magic := magics.cell_magic(cell.text)) and magic.written_file:
            path = _beside(file, magic.written_file)
            earlier = work.data.get(path, b"") if magic.appends else b""
            work.data[path] = earlier + magic.body.encode()
            if path.endswith(".py"):
                start = Location(file, cell.start.line + magic.lines_above_body, cell.start.cell)
                module = written.setdefault(path, Script(path, []))
                module.statements += statements(magic.body, start)
        else:
            script.statements += statements(cell.text, cell.start)
    counts = {cell.start.cell: cell.execution_count for cell in found}
    if any(OUTPUT.fullmatch(name) for each in script.statements for name in each.reads):
        _number_outputs(script, counts)
    script.order_run = _order_run(script, counts)
    work.scripts += [script, *written.values()]


def _order_run(notebook: Script, counts: Mapping[int | None, int | None]) -> list[int]:
    """Empty if that comes to the same as running every cell from the top."""
    counted, set_when_run, set_if_run = [], set[str](), set[str]()
    for position, statement in enumerate(notebook.statements):
        if (count := counts[statement.start.cell]) is None:
            set_if_run.update(statement.binds, statement.changes)
        else:
            counted.append((count, position))
            set_when_run.update(statement.binds)
    is_alike = counted == sorted(counted) and set_when_run.isdisjoint(set_if_run)
    return [] if is_alike else [position for _, position in sorted(counted)]


def _number_outputs(notebook: Script, counts: Mapping[int | None, int | None]) -> None:
    """Mark the last statement of each cell, so that its value is kept."""
    last_of = {each.start.cell: index for index, each in enumerate(notebook.statements)}
    for cell, index in last_of.items():
        if cell:
            number = counts[cell] or cell
            notebook.statements[index] = replace(notebook.statements[index], output_number=number)


def _beside(file: str, name: str) -> str:
    """Where a notebook writes a file, kept within the submission."""
    parts = [part for part in PurePosixPath(name).parts if part not in ("..", "/", "//")]
    return str(PurePosixPath(file).parent.joinpath(*parts))


def _weight(code: str) -> int:
    """A statement takes memory however short it is, so each counts as ten bytes at least."""
    return max(len(code), 10 * (code.count("\n") + code.count(";")))


def _own_code(files: Mapping[str, bytes], course: Course) -> list[str]:
    """The code files, less tests, libraries' namesakes and copies of the course's own files."""
    support = {"conftest", *(path.stem for path in course.root.glob("exercises/*.py"))}
    for role in ("mistakes", "plot", "live", "lesson"):
        support |= {f"{role}_{kata.name}" for kata in course.katas}
    support |= {library.partition(".")[0] for library in course.allowed_imports}
    kits = [f.removesuffix("exercises/course.toml") for f in files if f.endswith("course.toml")]
    folders = ["grader", "examples", *(f"solutions/{kata.folder.name}" for kata in course.katas)]
    copied = tuple(f"{kit}{folder}/" for kit in kits for folder in folders)
    code = [
        file
        for file in files
        if file.lower().endswith(CODE)
        and not file.startswith(copied)
        and not (file.endswith(".py") and original_stem(file) in support)
    ]
    tests = set(filter(TEST.fullmatch, code))
    # One that the work imports, such as `train_test.py`, is a helper after all.
    others = [files[file] for file in code if file not in tests] if tests else []
    imported = {name.decode() for data in others for name in IMPORTED.findall(data)}
    return [file for file in code if file not in tests or original_stem(file) in imported]


def _age(file: str, course: Course, times: Mapping[str, float]) -> tuple[float, bool, int, str]:
    """Sorts the newest first. Without times, that is a kata's own file, and its highest copy."""
    is_katas_own = any(original_stem(file).lower() == kata.name for kata in course.katas)
    copy = re.search(r"[-(](\d{1,6})\)?$", PurePosixPath(file).stem)
    return -times.get(file, 0), not is_katas_own, -int(copy[1]) if copy else 0, file
