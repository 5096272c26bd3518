"""Reads a submission to a notebook kata: its code, and which cell of the master each part is."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct, field

from grader.course.model import Course, Kata
from grader.errors import NeedsAttention
from grader.notebooks.document import RawCell, read_document
from grader.notebooks.masters import source_of
from grader.notebooks.matching import CHECK, affinity, gist, match
from grader.notebooks.model import Master, Role
from grader.notebooks.names import code_of, is_otters, read_by_tests
from grader.notebooks.student_version import student_notebook
from grader.notebooks.written import answer_cells, written_answer
from grader.records import Written
from grader.source.progress import Progress
from grader.source.statement import Parsed
from grader.source.work import Script, Work, read_work

LEAST_AFFINITY = 0.25


class Part(Struct):
    """One of the student's cells or, in a script, one statement."""

    origin: int | None
    """The index of the master's cell that it is a copy of."""
    statements: list[Parsed]
    is_touched: bool
    drawn_for: str = ""
    """The question that needs the picture which this cell draws, since none was saved with it."""


class Copy(Struct):
    """One file in which the assignment was done."""

    file: str
    parts: list[Part]
    written: dict[str, Written]

    @property
    def is_started(self) -> bool:
        return any(part.is_touched for part in self.parts)


class Submitted(Work):
    """A submission's work, with the copies of each notebook kata that it holds."""

    copies: dict[str, list[Copy]] = field(default_factory=dict)
    """By kata, the started ones first and otherwise from the newest to the oldest."""


def with_copies(
    work: Work, files: Mapping[str, bytes], course: Course, katas: list[Kata]
) -> Submitted:
    """`work` is what `read_work` made of the files."""
    found = {kata.name: _copies(work, files, course, kata) for kata in katas if kata.notebook}
    copies = {name: each for name, each in found.items() if each}
    return Submitted(work.scripts, work.data, work.strays, work.unreadable, copies)


def progress_in(copies: list[Copy]) -> Progress:
    if not copies:
        return Progress.ABSENT
    return Progress.WRITTEN if copies[0].is_started else Progress.STUB


def own_work(kata: Kata, course: Course, solved: bool) -> Submitted:
    """The student version as a submission: blank, or with the instructor's answers filled in."""
    files = {kata.stub.name: student_notebook(source_of(kata).master, solved).encode()}
    return with_copies(read_work(files, course), files, course, [kata])


def _copies(work: Work, files: Mapping[str, bytes], course: Course, kata: Kata) -> list[Copy]:
    master, found = source_of(kata).master, []
    given = {path.stem for path in kata.folder.glob("*.py")}
    for script in work.scripts:
        if script.file in files and not (script.file.endswith(".py") and script.stem in given):
            cells, code = _cells_of(script, files[script.file])
            if claim := _claim(kata, course, script, cells):
                found.append((claim, _copy(master, script.file, cells, code)))
    # A module that the notebook imports may define the very names that the tests use.
    found.sort(key=lambda pair: (not pair[1].is_started, -pair[0]))
    return [
        copy
        for claim, copy in found
        if (claim, copy.is_started) == (found[0][0], found[0][1].is_started)
    ]


def _cells_of(script: Script, data: bytes) -> tuple[list[RawCell], list[list[Parsed]]]:
    """A file's cells, and the statements of each."""
    try:
        cells = read_document(script.file, data).cells
    except NeedsAttention:
        numbered = enumerate(script.statements, 1)
        return [RawCell(n, "code", s.text) for n, s in numbered], [[s] for s in script.statements]
    by_cell = defaultdict(list)
    for statement in script.statements:
        by_cell[statement.start.cell].append(statement)
    return cells, [by_cell[cell.number] for cell in cells]


def _claim(kata: Kata, course: Course, script: Script, cells: list[RawCell]) -> int:
    """2 for a copy of this kata's notebook, 1 for a file that only defines what it asks for."""
    affinities = {k.name: affinity(source_of(k).master, cells) for k in course.katas if k.notebook}
    affinities[kata.name] = own = affinity(source_of(kata).master, cells)
    if max(affinities.values()) >= LEAST_AFFINITY:
        return 2 if own == max(affinities.values()) else 0
    master = source_of(kata).master
    tested = {name for question in master.questions for name in read_by_tests(question)}
    answers = [s for cell in master.cells if cell.role is Role.ANSWER for s in code_of(cell)]
    asked = tested & {name for s in answers if not s.imports for name in s.binds}
    defined = asked & {name for statement in script.statements for name in statement.binds}
    is_named_so = script.stem.lower() == kata.name.lower() or len(course.katas) == 1
    return int(bool(defined) and (is_named_so or 2 * len(defined) >= len(asked)))


def _copy(master: Master, file: str, cells: list[RawCell], code: list[list[Parsed]]) -> Copy:
    is_script = any(s.start.cell is None for statements in code for s in statements)
    origins = _checks_only(master, cells) if is_script else match(master, cells)
    parts = []
    for cell, statements, origin in zip(cells, code, origins, strict=True):
        original = None if origin is None else master.cells[origin]
        own = [statement for statement in statements if not is_otters(statement)]
        is_otters_check = "grader.check" in cell.text and original and not original.grade_id
        if original and original.role in (Role.TEST, Role.LOCKED) and not is_otters_check:
            own = []
        is_touched = (
            bool(own)
            if original is None
            else original.role in (Role.ANSWER, Role.GIVEN)
            and gist(cell.text) != gist(original.blank)
        )
        parts.append(Part(origin, own, is_touched))
    written = {}
    for question in master.questions:
        if not question.tests:
            written[question.name] = answer = written_answer(master, question, cells, origins)
            for position in answer_cells(master, question, cells, origins):
                parts[position].is_touched |= bool(answer.text) and origins[position] is None
                parts[position].drawn_for = "" if answer.pictures else question.name
    return Copy(file, parts, written)


def _checks_only(master: Master, statements: list[RawCell]) -> list[int | None]:
    """A script has no cells, so only its `grader.check(...)` lines have places in the master."""
    places = {question.name: question.place for question in master.questions if question.tests}
    checks = (CHECK.search(statement.text) for statement in statements)
    return [places.get(check[1]) if check else None for check in checks]
