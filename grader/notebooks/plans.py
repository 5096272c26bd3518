"""The order in which a submission's cells and the instructor's tests are run."""

from dataclasses import dataclass, replace
from itertools import accumulate

from msgspec.structs import replace as with_fields

from grader.notebooks.model import Master, Question, Role
from grader.notebooks.names import code_of, set_by
from grader.notebooks.work import Copy, Part
from grader.records import Location
from grader.source.statement import Parsed


@dataclass(frozen=True, eq=False)
class Code:
    """One cell to run."""

    statements: list[Parsed]
    owner: int
    """The master's cell that it is a copy of or, if it was added, that it follows."""
    is_added: bool = False
    is_touched: bool = False
    drawn_for: str = ""


Plan = list[Code | Question]


def as_handed_in(master: Master, copy: Copy) -> Plan:
    """A test or a locked cell that was deleted is put back after the work that precedes it."""
    instructors: dict[int, Code | Question] = {
        index: Code(instructors_code(master, index, copy.file), index)
        for index, cell in enumerate(master.cells)
        if cell.is_code and cell.role is Role.LOCKED
    }
    instructors |= {question.place: question for question in master.questions if question.tests}
    present = {part.origin for part in copy.parts}
    standing = {_standing_copy(copy.parts, i): i for i in instructors if i in present}
    missing = sorted(instructors.keys() - present)
    origins = [len(master.cells) if part.origin is None else part.origin for part in copy.parts]
    earliest_from = list(accumulate(reversed(origins), min))[::-1]
    plan: Plan = []

    def put_back_those_before(index: int) -> None:
        while missing and missing[0] < index:
            plan.append(instructors[missing.pop(0)])

    put_back_those_before(next((i for i, c in enumerate(master.cells) if c.role is Role.ANSWER), 0))
    owner = -1
    for position, part in enumerate(copy.parts):
        if part.origin is not None:
            owner = part.origin
            put_back_those_before(earliest_from[position])
        if part.statements or part.is_touched:
            is_added = part.origin is None
            plan.append(Code(part.statements, owner, is_added, part.is_touched, part.drawn_for))
        if position in standing:
            plan.append(instructors[standing[position]])
    put_back_those_before(len(master.cells))
    return plan


def _standing_copy(parts: list[Part], index: int) -> int:
    """Of several copies of a test, the last before the next of the master's cells."""
    positions = [position for position, part in enumerate(parts) if part.origin == index]
    beyond = (p for p, part in enumerate(parts) if p > positions[0] and (part.origin or 0) > index)
    end = next(beyond, len(parts))
    return max(position for position in positions if position < end)


def instructors_code(master: Master, index: int, file: str) -> list[Parsed]:
    cell = master.cells[index]
    source = f"{file} (the instructor's copy)"
    return [
        with_fields(s, start=Location(source, s.start.line, cell.number)) for s in code_of(cell)
    ]


def in_the_masters_order(plan: Plan) -> Plan:
    """Each added cell moves with the cell that it follows."""
    return sorted(plan, key=lambda step: step.owner if isinstance(step, Code) else step.place)


def trimmed(plan: Plan) -> Plan:
    """Without the last cells, if they come after every test and draw nothing that is wanted."""
    is_wanted = [isinstance(s, Question) or bool(s.drawn_for and s.is_touched) for s in plan]
    return plan[: max((index + 1 for index, wanted in enumerate(is_wanted) if wanted), default=0)]


def until(plan: Plan, names: set[str]) -> Plan:
    """As much of a plan as these questions need."""
    last = max(
        i for i, step in enumerate(plan) if isinstance(step, Question) and step.name in names
    )
    return plan[: last + 1]


def own_code(plan: Plan, question: Question) -> list[Code]:
    """The student's cells for a question: its answer cells, and those added among them."""
    first = min(question.answers, default=question.place)
    beside = {-1, *range(first - 1, question.place)}  # What follows no known cell may be anywhere.
    return [
        code
        for code in cells_of(plan)
        if code.owner in question.answers or (code.is_added and code.owner in beside)
    ]


def cells_of(plan: Plan) -> list[Code]:
    return [step for step in plan if isinstance(step, Code)]


def needs(master: Master, plan: Plan, question: Question) -> set[int]:
    """The earlier answer cells that the student's answer to a question uses, at any remove."""
    own, found = own_code(plan, question), set()
    wanted = {name for code in own for statement in code.statements for name in statement.reads}
    for index in reversed(range(min(question.answers, default=0))):
        theirs = [s for code in cells_of(plan) if code.owner == index for s in code.statements]
        for statement in reversed([*code_of(master.cells[index]), *theirs]):
            if wanted & set_by(statement):
                wanted |= set(statement.reads)
                found.add(index)
    return {index for index in found if master.cells[index].role is Role.ANSWER}


def helpers_in(code: Code) -> list[Parsed]:
    return [each for each in code.statements if each.is_definition or each.imports]


def with_solutions(master: Master, plan: Plan, replaced: set[int]) -> Plan:
    """The student's helpers and imports in a replaced cell stay, for later answers to use."""
    changed: Plan = []
    pending = sorted(replaced)
    for step in plan:
        at = step.owner if isinstance(step, Code) else step.place
        while pending and pending[0] < at:
            changed.append(Code(instructors_code(master, pending[0], "solution"), pending.pop(0)))
        if isinstance(step, Code) and at in replaced:
            step = replace(step, statements=helpers_in(step))
        changed.append(step)
    return changed
