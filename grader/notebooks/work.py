"""Reads a submission to a notebook kata: its code, and which cell of the master each part is."""

from collections import defaultdict
from collections.abc import Mapping
from enum import IntEnum

from msgspec import Struct, field

from grader.course.model import Course, Kata
from grader.errors import NeedsAttention
from grader.notebooks.document import RawCell, read_document
from grader.notebooks.masters import source_of
from grader.notebooks.matching import affinity, checked_question, gist, match
from grader.notebooks.model import Master, Role
from grader.notebooks.names import code_of, is_otters, read_by_tests
from grader.notebooks.student_version import student_notebook
from grader.notebooks.written import answer_cells, is_task, written_answer
from grader.records import Written
from grader.source.progress import Progress
from grader.source.statement import Parsed
from grader.source.work import Script, Work, read_work

LEAST_AFFINITY = 0.6


class Claim(IntEnum):
    """How strongly a file seems to be work on a kata."""

    NONE = 0
    SAME_NAMES = 1
    COPY = 2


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
    """By kata, from the newest to the oldest. A blank copy is here only if all are blank."""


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
    ranks = [(copy.is_started, claim) for claim, copy in found]
    return [copy for (_, copy), rank in zip(found, ranks, strict=True) if rank == max(ranks)]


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


def _claim(kata: Kata, course: Course, script: Script, cells: list[RawCell]) -> Claim:
    master = source_of(kata).master
    others = [other for other in course.katas if other.notebook and other.name != kata.name]
    own = affinity(master, cells)
    strongest = max([own, *(affinity(source_of(other).master, cells) for other in others)])
    if strongest >= LEAST_AFFINITY:
        return Claim.COPY if own == strongest else Claim.NONE
    tested = {name for question in master.questions for name in read_by_tests(question)}
    answers = [each for cell in master.cells if cell.role is Role.ANSWER for each in code_of(cell)]
    imported = {found.bound for statement in answers for found in statement.imports}
    asked = tested & {name for statement in answers for name in statement.binds} - imported
    defined = asked & {name for statement in script.statements for name in statement.binds}
    is_likely = script.stem.lower() == kata.name.lower() or 2 * len(defined) >= len(asked)
    return Claim.SAME_NAMES if defined and is_likely else Claim.NONE


def _copy(master: Master, file: str, cells: list[RawCell], code: list[list[Parsed]]) -> Copy:
    if any(statement.start.cell is None for statements in code for statement in statements):
        # A script has no cells, so only its `grader.check(...)` lines have places in the master.
        places = {question.name: question.place for question in master.questions if question.tests}
        origins = [places.get(checked_question(cell) or "") for cell in cells]
    else:
        origins = match(master, cells)
    parts = [_part(master, *each) for each in zip(origins, cells, code, strict=True)]
    written = {}
    for question in (each for each in master.questions if not each.tests):
        positions = answer_cells(master, question, cells, origins)
        for position in positions:
            is_only_otters = bool(code[position]) and not parts[position].statements
            if origins[position] is None and cells[position].text and not is_only_otters:
                parts[position].is_touched = True
        own = [position for position in positions if parts[position].is_touched]
        if is_task(master, question):  # It may be about the work as a whole.
            own += [p for p, part in enumerate(parts) if part.is_touched and p not in positions]
        written[question.name] = written_answer(question, [cells[position] for position in own])
        for position in positions if not written[question.name].pictures else ():
            parts[position].drawn_for = question.name
    return Copy(file, parts, written)


def _part(master: Master, origin: int | None, cell: RawCell, statements: list[Parsed]) -> Part:
    own = [statement for statement in statements if not is_otters(statement)]
    if origin is None:
        return Part(None, own, is_touched=bool(own))
    original = master.cells[origin]
    if original.role in (Role.ANSWER, Role.GIVEN):
        return Part(origin, own, is_touched=gist(cell.text) != gist(original.blank))
    # The instructor's copy runs instead. What stands beside a `grader.check` is the student's.
    own = own if "grader.check" in cell.text and not original.grade_id else []
    return Part(origin, own, is_touched=bool(own))
