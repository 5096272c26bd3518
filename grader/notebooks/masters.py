"""A kata's master: read from the instructor's notebook or, in a kit, from its public copy."""

import hashlib
import re
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.course.model import Kata
from grader.errors import NeedsAttention, UserError
from grader.notebooks.document import read_document
from grader.notebooks.model import Master, Role, Test
from grader.notebooks.names import (
    Meanings,
    Names,
    analyse,
    code_of,
    find_answers,
    read_by_tests,
    words_in,
)
from grader.notebooks.nbgrader import is_nbgrader, read_nbgrader
from grader.notebooks.student_version import student_notebook
from grader.source import magics

NOT_RUN = re.compile(r"^[ \t]*(![^=]|%(R|sql|load_ext|cd|pip|conda)\b).*", re.M)


class Source(Struct):
    master: Master
    names: Names


def read_master(file: str, data: bytes) -> Source:
    from grader.notebooks.otter import is_otter, read_otter  # It brings YAML with it.

    try:
        document = read_document(file, data)
    except NeedsAttention as problem:
        raise UserError(str(problem)) from problem
    language = document.language
    if not language.lower().startswith("python"):
        numbers = ", ".join(str(cell.number) for cell in document.cells if cell.kind == "code")
        raise UserError(
            f"{file} is written in {language}, and only Python can be graded. "
            f"None of its code can be carried over: cells {numbers}."
        )
    for cell in document.cells:
        if cell.kind not in ("code", "markdown", "raw"):
            raise UserError(f"{file}, cell {cell.number}: {cell.kind!r} is not a type of cell.")
    if not is_otter(document) and not is_nbgrader(document):
        raise UserError(
            f"{file} has no graded nbgrader cell and no Otter `# BEGIN QUESTION` block. "
            "Give the instructor's own notebook, and not the version for students."
        )
    try:
        master = read_otter(document) if is_otter(document) else read_nbgrader(document)
    except UserError as error:
        raise UserError(f"{file}, {error}") from error
    if not master.questions:
        raise UserError(f"{file} has no question with tests or points.")
    find_answers(master)
    _give_ids(master)
    _remark_on_other_languages(master)
    return Source(master, analyse(master))


def _give_ids(master: Master) -> None:
    """An id that is made here must mean the same cell after others have been added above it."""
    taken: set[str] = set()
    for cell in master.cells:
        about = f"{cell.question} {cell.grade_id} {cell.blank}"
        while not cell.id or cell.id in taken:
            about += cell.id
            cell.id = hashlib.sha256(about.encode()).hexdigest()[:12]
        taken.add(cell.id)


def _remark_on_other_languages(master: Master) -> None:
    for cell in master.cells:
        magic = magics.cell_magic(cell.solution) if cell.is_code else None
        if magic and not (magic.runs_python or magic.written_file or cell.role is Role.TEST):
            master.remark(cell.number, f"is a %%{magic.name} cell, and is not run.")
        elif cell.is_code and (line := NOT_RUN.search(cell.solution)):
            master.remark(cell.number, f"`{line[0].strip():.60}` is not run.")
    master.remarks.sort(key=lambda remark: remark.cell)


def public_copy(kata_folder: Path) -> Path:
    return kata_folder / f"recorded_{kata_folder.name.partition('_')[2]}.json"


def stub_of(kata: Kata) -> str:
    """The student version, which must be the one that the public tests were recorded with."""
    stub = kata.clean_stub.read_text("utf-8-sig") if kata.clean_stub.exists() else ""
    if kata.solutions and stub != student_notebook(source_of(kata).master):
        raise UserError(f"{kata.solution} has been edited since it was imported. {_again(kata)}")
    return stub


def _again(kata: Kata) -> str:
    course = kata.folder.parents[1]
    return f"Run: grader import {kata.solution} --course {course} --kata {kata.name}"


def source_of(kata: Kata) -> Source:
    path = kata.solution if kata.solutions else public_copy(kata.folder)
    if not path.is_file():
        raise UserError(f"{path} is missing. Import the notebook again.")
    source = _load(path, path.stat().st_mtime_ns, path.stat().st_size)
    written = {question.name: question.points for question in source.master.questions}
    if written != {name: spec.points for name, spec in kata.exercises.items()}:
        raise UserError(
            f"The questions or points of {path} are not those in {kata.folder / 'kata.toml'}. "
            + (_again(kata) if kata.solutions else "Get a fresh copy of both.")
        )
    return source


@lru_cache(maxsize=32)
def _load(path: Path, _written: int, _size: int) -> Source:
    if path.suffix == ".json":
        return msgspec.json.decode(path.read_bytes(), type=Source)
    return read_master(path.name, path.read_bytes())


def without_secrets(source: Source) -> Source:
    """What a kit holds: no solution, no hidden test, and no name that only those use."""
    master, names = source.master, source.names
    cells = [
        replace(cell, solution=cell.blank, metadata={}, attachments={}) for cell in master.cells
    ]
    questions = [replace(q, tests=list(map(_public_part, q.tests))) for q in master.questions]
    seed = None if master.seed_variable else master.seed
    public = Master(master.tool, cells, questions, seed=seed)
    known = {word for question in questions for word in read_by_tests(question)}
    known |= {name for cell in cells for s in code_of(cell) for name in (*s.binds, *s.reads)}

    def only(listed: list[str]) -> list[str]:
        return [name for name in listed if name in known]

    at = {
        name: Meanings(
            provided={name: text for name, text in meanings.provided.items() if name in known},
            to_be_imported=only(meanings.to_be_imported),
            starred=meanings.starred,
            students=only(meanings.students),
            last_set={name: index for name, index in meanings.last_set.items() if name in known},
        )
        for name, meanings in names.at.items()
    }
    public_names = Names(
        at=at,
        read_by_functions=only(names.read_by_functions),
        set_by_functions=only(names.set_by_functions),
        read_by_cells=only(names.read_by_cells),
        is_seeded=names.is_seeded,
    )
    return Source(public, public_names)


def _public_part(test: Test) -> Test:
    if not test.has_hidden_part:
        return test
    words = words_in(test.public_code)
    data = {name: parts for name, parts in test.given_data.items() if name in words}
    return replace(test, code=test.public_code, points=0, expected="", message="", given_data=data)
