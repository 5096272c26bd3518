"""What the names in a notebook's tests mean, and which answers each test is about.

A student can bind `np`, `len` or `assert_close` to anything. So a name that the instructor's own
cells provide is taken from the instructor's copy, and only the rest from the student's globals.
"""

import ast
import re
from functools import cache

from msgspec import Struct

from grader.notebooks.model import Cell, Master, Question, Role
from grader.records import Location
from grader.source.split import statements
from grader.source.statement import Parsed

# A given value that is made with one of these may not come out the same a second time.
MAY_VARY = re.compile(r"rand|rng|time|now|sample|shuffle|choice|input|open|read|load|fetch")


class Meanings(Struct, omit_defaults=True):
    """The names at one question's tests."""

    provided: dict[str, str] = {}
    """For each name that is the instructor's, the statement that makes it."""
    to_be_imported: list[str] = []
    """Those of them that exist only if the student has imported them too."""
    starred: list[str] = []
    """The modules of each `from module import *` so far."""
    students: list[str] = []
    """The names that cells have set, other than the provided ones."""
    last_set: dict[str, int] = {}
    """The index of the last cell above that sets each name, which ends an earlier test's value."""


class Names(Struct, omit_defaults=True):
    at: dict[str, Meanings]
    """By question."""
    read_by_functions: list[str] = []
    """The globals that the solution's functions read. A test that sets one is heard at once."""
    set_by_functions: list[str] = []
    read_by_cells: list[str] = []
    is_seeded: bool = False


@cache
def parsed(text: str, cell: int = 0) -> list[Parsed]:
    return [s for s in statements(text, Location("notebook", 1, cell)) if not is_otters(s)]


def is_otters(statement: Parsed) -> bool:
    """Whether it sets Otter up, or asks it to check or export. That is the grader's job here."""
    modules = {found.module.partition(".")[0] for found in statement.imports}
    asks = {"check", "check_all", "export", "to_pdf", "submit", "run_plugin"} & {
        *statement.attributes
    }
    if statement.is_definition:
        return False
    return (
        modules == {"otter"}
        or "otter" in statement.reads
        or bool(asks and "grader" in statement.reads)
    )


def code_of(cell: Cell) -> list[Parsed]:
    return parsed(cell.solution, cell.number) if cell.is_code and cell.role is not Role.TEST else []


def read_by_tests(question: Question, public: bool = False) -> set[str]:
    """Every word of them, so that `"x" in dir()` and a test function's parameters count."""
    codes = (test.public_code if public else test.code for test in question.tests)
    return {
        word
        for code in codes
        for word in re.findall(r"[^\W\d]\w*", re.sub(r"(?m)^\s*#.*", "", code))
    }


def analyse(master: Master) -> Names:
    code = [(cell, statement) for cell in master.cells for statement in code_of(cell)]
    functions = [statement for _, statement in code if statement.is_definition]
    names = Names(
        at={},
        read_by_functions=sorted({name for s in functions for name in s.reads}),
        set_by_functions=sorted({name for s in functions for name in s.changes}),
        read_by_cells=sorted({name for _, s in code for name in s.reads}),
        is_seeded=master.seed is not None or any("seed" in s.attributes for _, s in code),
    )
    used = {
        name
        for cell, s in code
        if cell.role is Role.ANSWER or not s.is_definition
        for name in {*s.changes, *s.reads} - (set() if cell.role is Role.ANSWER else set(s.binds))
    }
    now, asked_at = Meanings({}, [], [], [], {}), {q.place: q for q in master.questions if q.tests}
    for index, cell in enumerate(master.cells):
        if question := asked_at.get(index):
            students = sorted(now.last_set.keys() - now.provided.keys())
            names.at[question.name] = Meanings(
                dict(now.provided),
                [*now.to_be_imported],
                [*now.starred],
                students,
                dict(now.last_set),
            )
        for statement in code_of(cell):
            _take_in(now, index, cell, statement, used)
    return names


def _take_in(now: Meanings, index: int, cell: Cell, statement: Parsed, used: set[str]) -> None:
    for name in statement.binds:
        now.last_set[name] = index
        now.provided.pop(name, None)
    if statement.repaired:
        return
    node = ast.parse(statement.text).body[0]
    if isinstance(node, ast.Import | ast.ImportFrom):
        is_given = statement.text in cell.blank
        for alias, found in zip(node.names, statement.imports, strict=True):
            alone = (
                ast.Import([alias])
                if isinstance(node, ast.Import)
                else ast.ImportFrom(node.module, [alias], 0)
            )
            if found.member == "*":
                now.starred.append(found.module)
                continue
            now.provided[found.bound] = ast.unparse(alone)
            now.to_be_imported = [name for name in now.to_be_imported if name != found.bound]
            now.to_be_imported += [] if is_given else [found.bound]
    elif cell.role is not Role.ANSWER and _is_provided(node, statement, cell, now, used):
        now.provided |= dict.fromkeys(statement.binds, statement.text)


def _is_provided(
    node: ast.stmt, statement: Parsed, cell: Cell, now: Meanings, used: set[str]
) -> bool:
    """Whether running a given statement in the judge is sure to make what the kernel would have."""
    if isinstance(node, ast.FunctionDef):
        return statement.is_plain and not statement.changes
    if not isinstance(node, ast.Assign) or statement.changes or MAY_VARY.search(statement.text):
        return False
    sources = {name for name in statement.reads if name not in statement.binds}
    are_libraries = all(
        now.provided.get(name, "").startswith(("import ", "from "))
        for name in sources & now.last_set.keys()
    )
    reads_itself = any(
        isinstance(n, ast.Name) and n.id in statement.binds for n in ast.walk(node.value)
    )
    if not are_libraries or reads_itself:
        return False
    return used.isdisjoint(statement.binds) or (cell.role is Role.LOCKED and statement.is_plain)


def find_answers(master: Master) -> None:
    """nbgrader does not say which answer a test is about. It is the last that the test reads."""
    for question in master.questions:
        if question.tests and not question.answers:
            above = range(question.place - 1, -1, -1)
            answers = [
                i for i in above if master.cells[i].role is Role.ANSWER and master.cells[i].is_code
            ]
            wanted = read_by_tests(question)
            for index in above:
                setting = [
                    s
                    for s in code_of(master.cells[index])
                    if wanted & {*s.binds, *s.changes} and not s.imports
                ]
                if setting and index in answers:
                    question.answers = [index]
                    break
                wanted |= {name for statement in setting for name in statement.reads}
            question.answers = question.answers or answers[:1]
