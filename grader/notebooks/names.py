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
COMPUTES = re.compile(r"(import|from) (numpy|pandas|math|fractions|decimal|datetime|collections)\b")
OTTERS_METHODS = {"check", "check_all", "export", "run_plugin", "submit", "to_pdf"}
DELETION = re.compile(r"^[ \t]*del ([\w, ]+)", re.M)
COMMENT = re.compile(r"^[ \t]*#.*", re.M)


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
    if statement.is_definition:
        return False
    packages = {found.module.partition(".")[0] for found in statement.imports}
    asks_otter = "grader" in statement.reads and not OTTERS_METHODS.isdisjoint(statement.attributes)
    return packages == {"otter"} or "otter" in statement.reads or asks_otter


def code_of(cell: Cell) -> list[Parsed]:
    return parsed(cell.solution, cell.number) if cell.is_code and cell.role is not Role.TEST else []


def set_by(statement: Parsed) -> set[str]:
    """The globals that it sets or assigns into, other than by importing them."""
    imported = set() if statement.is_definition else {found.bound for found in statement.imports}
    return {*statement.binds, *statement.changes} - imported


def read_by_tests(question: Question) -> set[str]:
    """Every word of them, so that `"x" in dir()` and a test function's parameters count."""
    return words_in("\n".join(test.code for test in question.tests))


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\w+", COMMENT.sub("", code)))


def analyse(master: Master) -> Names:
    code = [statement for cell in master.cells for statement in code_of(cell)]
    functions = [statement for statement in code if statement.is_definition]
    names = Names(
        at={},
        read_by_functions=sorted({name for each in functions for name in each.reads}),
        set_by_functions=sorted({name for each in functions for name in each.changes}),
        read_by_cells=sorted({name for each in code for name in each.reads}),
        is_seeded=master.seed is not None or any("seed" in each.attributes for each in code),
    )
    reader = _MeaningsReader(master)
    asked_at = {question.place: question for question in master.questions if question.tests}
    for index, cell in enumerate(master.cells):
        if index in asked_at:
            names.at[asked_at[index].name] = reader.so_far()
        for statement in code_of(cell):
            reader.take_in(index, cell, statement)
    return names


class _MeaningsReader:
    """Goes down the master, and notes whose each name is."""

    def __init__(self, master: Master) -> None:
        self._provided: dict[str, str] = {}
        self._to_be_imported: set[str] = set()
        self._starred: list[str] = []
        self._last_set: dict[str, int] = {}
        self._used_by_answers: set[str] = set()
        self._used_by_the_rest: set[str] = set()
        tests = "\n".join(test.code for test in master.tests)
        self._deleted = set(re.findall(r"\w+", " ".join(DELETION.findall(tests))))
        """A test deletes a name to see that an answer uses it, so that one is the worker's."""
        for cell in master.cells:
            for statement in code_of(cell):
                if cell.role is Role.ANSWER:
                    self._used_by_answers |= {*statement.reads}
                else:
                    self._used_by_the_rest |= {*statement.reads} - {*statement.binds}

    def so_far(self) -> Meanings:
        return Meanings(
            provided=dict(self._provided),
            to_be_imported=sorted(self._to_be_imported),
            starred=list(self._starred),
            students=sorted(self._last_set.keys() - self._provided.keys()),
            last_set=dict(self._last_set),
        )

    def take_in(self, index: int, cell: Cell, statement: Parsed) -> None:
        for name in statement.binds:
            self._last_set[name] = index
            self._provided.pop(name, None)
            self._to_be_imported.discard(name)
        if statement.repaired or self._deleted.intersection(statement.binds):
            return
        node = ast.parse(statement.text).body[0]
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._take_in_import(node, statement)
            if statement.text not in cell.blank:
                self._to_be_imported |= {*statement.binds}
        elif cell.role is not Role.ANSWER and self._can_be_provided(node, statement, cell):
            self._provided |= dict.fromkeys(statement.binds, statement.text)

    def _take_in_import(self, node: ast.Import | ast.ImportFrom, statement: Parsed) -> None:
        """Each name gets an import of its own, so that a test loads only what it uses."""
        for alias, found in zip(list(node.names), statement.imports, strict=True):
            if found.member == "*":
                self._starred.append(found.module)
            else:
                node.names = [alias]
                self._provided[found.bound] = ast.unparse(node)

    def _can_be_provided(self, node: ast.stmt, statement: Parsed, cell: Cell) -> bool:
        """Whether running a given statement in the judge makes what the kernel would hold."""
        if statement.changes:
            return False
        if isinstance(node, ast.FunctionDef):
            return statement.is_plain
        if not isinstance(node, ast.Assign) or MAY_VARY.search(statement.text):
            return False
        read = {each.id for each in ast.walk(node.value) if isinstance(each, ast.Name)}
        imports = (self._provided.get(name, "") for name in read & self._last_set.keys())
        if not all(COMPUTES.match(text) for text in imports):
            return False
        if statement.is_plain:  # Nothing can change such a value in place.
            return cell.role is Role.LOCKED or self._used_by_answers.isdisjoint(statement.binds)
        return (self._used_by_answers | self._used_by_the_rest).isdisjoint(statement.binds)


def find_answers(master: Master) -> None:
    """nbgrader does not say which answer a test is about. It is the last that the test reads."""
    for question in master.questions:
        if question.tests and not question.answers:
            question.answers = _answer_read_by(master, question)


def _answer_read_by(master: Master, question: Question) -> list[int]:
    """If the test reads no answer, even through given cells, it is the nearest one above."""
    wanted, nearest = read_by_tests(question), list[int]()
    for index in reversed(range(question.place)):
        cell = master.cells[index]
        setting = [statement for statement in code_of(cell) if wanted & set_by(statement)]
        if cell.role is Role.ANSWER and cell.is_code:
            if setting:
                return [index]
            nearest = nearest or [index]
        wanted |= {name for statement in setting for name in statement.reads}
    return nearest
