"""The order in which a submission's cells and the instructor's tests are run."""

from dataclasses import dataclass, replace

from msgspec.structs import replace as with_fields

from grader.notebooks.model import Master, Question, Role
from grader.notebooks.names import code_of, read_by_tests
from grader.notebooks.work import Copy, Part
from grader.records import Location
from grader.source.statement import Parsed


@dataclass(frozen=True)
class Code:
    statements: list[Parsed]
    owner: int
    """The master's cell that it is a copy of or, if it was added, that it follows."""
    is_added: bool = False
    is_touched: bool = False
    drawn_for: str = ""


Plan = list[Code | Question]


def as_handed_in(master: Master, copy: Copy) -> Plan:
    """A test or a locked cell that was deleted is put back after the work that precedes it."""
    present = {part.origin for part in copy.parts}
    questions = {question.place: question for question in master.questions if question.tests}
    needed = [
        i
        for i, c in enumerate(master.cells)
        if i in questions or (c.is_code and c.role is Role.LOCKED)
    ]
    missing = [index for index in needed if index not in present]
    first_answer = next((i for i, c in enumerate(master.cells) if c.role is Role.ANSWER), 0)
    chosen = {index: _standing_copy(copy.parts, index) for index in needed if index in present}

    def instructors(index: int) -> Code | Question:
        return questions.get(index) or Code(instructors_code(master, index, copy.file), index)

    plan = [instructors(index) for index in missing if index < first_answer]
    missing, owner = [index for index in missing if index >= first_answer], -1
    for position, part in enumerate(copy.parts):
        if part.origin is not None:
            owner = part.origin
            later = [each.origin for each in copy.parts[position:] if each.origin is not None]
            while missing and missing[0] < min(later):
                plan.append(instructors(missing.pop(0)))
        if part.statements or part.is_touched or master.cells[max(owner, 0)].role is Role.ANSWER:
            plan.append(
                Code(part.statements, owner, part.origin is None, part.is_touched, part.drawn_for)
            )
        if part.origin is not None and chosen.get(part.origin) == position:
            plan.append(instructors(part.origin))
    return plan + [instructors(index) for index in missing]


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
    return [
        step
        for step in plan
        if isinstance(step, Code)
        and (
            step.owner in question.answers
            or (
                step.is_added
                and (first <= step.owner < question.place or step.owner in (-1, first - 1))
            )
        )
    ]


def other_answers(master: Master, plan: Plan, question: Question) -> list[tuple[Plan, Code]]:
    """Plans that each test another of the student's answers, with its code, the newest first.

    An answer is a copy of the answer cell, or a definition of a function that the tests call. A
    name that the master itself defines again further down is another question's from there on.
    """
    before = until(plan, {question.name})
    code = [step for step in plan if isinstance(step, Code)]
    candidates: list[tuple[Plan, Code]] = []
    for index in question.answers:
        copies = [c for c in code if c.owner == index and not c.is_added and c.statements]
        for copy in copies if len(copies) > 1 else []:
            kept = [step for step in before if not any(step is other for other in copies)]
            at = next(
                (i for i, step in enumerate(before) if any(step is c for c in copies)),
                len(kept) - 1,
            )
            if copy.is_touched:
                candidates.append(([*kept[:at], copy, *kept[at:]], copy))
    own = {
        name
        for i in question.answers
        for s in code_of(master.cells[i])
        if s.is_definition
        for name in s.binds
    }
    for name in sorted(own & read_by_tests(question)):
        binders = [
            i for i, cell in enumerate(master.cells) if any(name in s.binds for s in code_of(cell))
        ]
        start = max((i for i in binders if i < min(question.answers)), default=-2)
        end = min((i for i in binders if i > question.place), default=len(master.cells))
        found = [
            (c, s) for c in code if start < c.owner < end for s in c.statements if name in s.binds
        ]
        in_effect = [s for c, s in found if any(c is step for step in before)][-1:]
        for cell, statement in found:
            if statement.is_definition and not statement.is_draft and statement not in in_effect:
                helpers = [
                    s
                    for s in cell.statements
                    if (s.is_definition or s.imports) and name not in s.binds
                ]
                again = replace(cell, statements=[*helpers, statement], drawn_for="")
                candidates.append(([*before[:-1], again, question], again))
    starts = [code.statements[-1].start for _, code in candidates]
    newest = sorted(range(len(starts)), key=lambda i: (starts[i].cell or 0, starts[i].line))
    return [candidates[index] for index in reversed(newest)]


def needs(master: Master, plan: Plan, question: Question) -> set[int]:
    """The earlier answer cells that the student's answer to a question uses, at any remove."""
    own, first = own_code(plan, question), min(question.answers, default=0)
    wanted = {name for code in own for s in code.statements for name in s.reads}
    earlier = [
        step for step in plan if isinstance(step, Code) and step.owner < first and step not in own
    ]
    found = set()
    for index in range(first - 1, -1, -1):
        theirs = [s for code in earlier if code.owner == index for s in code.statements]
        for statement in reversed([*code_of(master.cells[index]), *theirs]):
            if not statement.imports and wanted & {*statement.binds, *statement.changes}:
                wanted |= set(statement.reads)
                found.add(index)
    return {index for index in found if master.cells[index].role is Role.ANSWER}


def with_solutions(master: Master, plan: Plan, replaced: set[int]) -> Plan:
    """The student's helpers and imports in a replaced cell stay, for later answers to use."""
    changed: Plan = []
    pending = sorted(replaced)
    for step in plan:
        at = step.owner if isinstance(step, Code) else step.place
        while pending and pending[0] < at:
            changed.append(Code(instructors_code(master, pending[0], "solution"), pending.pop(0)))
        if isinstance(step, Code) and at in replaced:
            step = replace(
                step, statements=[s for s in step.statements if s.is_definition or s.imports]
            )
        changed.append(step)
    return changed
