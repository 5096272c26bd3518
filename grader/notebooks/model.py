"""An instructor's notebook, whichever tool it was written for."""

from enum import Enum
from typing import Any

from msgspec import Struct

from grader.course.model import total
from grader.records import Points


class Role(Enum):
    GIVEN = "given"
    """Text or code that comes with the assignment. The student's copy is the one that runs."""
    LOCKED = "locked"
    """Given code of which the instructor's copy runs."""
    ANSWER = "answer"
    TEST = "test"
    """Where a question's tests stand."""


class Style(Enum):
    CELL = "cell"
    """nbgrader's. It passes unless it raises, and a number as its last value is partial credit."""
    OUTPUT = "output"
    """Otter's doctests. It passes if it shows what the instructor's cell showed."""
    FUNCTION = "function"
    """Otter's test functions, whose parameters name the student's globals."""


class Cell(Struct, omit_defaults=True):
    number: int
    """Its place in the instructor's file, from 1."""
    kind: str
    role: Role
    solution: str
    blank: str
    """What students are given."""
    grade_id: str = ""
    id: str = ""
    question: str = ""
    """The question whose tests stand here, or that Otter has this cell in."""
    metadata: dict[str, Any] = {}
    attachments: dict[str, Any] = {}
    is_withheld: bool = False
    """Whether students get no such cell, as with Otter's written solutions."""

    @property
    def is_code(self) -> bool:
        return self.kind == "code"


class Test(Struct, omit_defaults=True):
    __test__ = False

    title: str
    cell: int
    style: Style
    points: Points
    code: str
    public_code: str
    """`code`, with an empty line for each hidden one."""
    expected: str | None = None
    """What an OUTPUT test must show. None if the solution's run is to say."""
    message: str = ""
    """The instructor's words for a student who fails it."""
    given_data: dict[str, list[str]] = {}
    """The given variables that it reads, with the parts of each that the solution leaves alone."""
    given_files: list[str] = []
    """Those that it may read, and that the solution leaves alone."""

    @property
    def has_hidden_part(self) -> bool:
        return self.code != self.public_code


class Question(Struct, omit_defaults=True):
    name: str
    points: Points
    place: int
    """The index of the cell where its tests stand or, if it is marked by hand, of its first."""
    tests: list[Test] = []
    """Empty if a person marks it."""
    all_or_nothing: bool = False
    answers: list[int] = []
    """The indices of the cells in which it is answered."""
    prompt: str = ""

    @property
    def hidden_points(self) -> Points:
        hidden = [test.points for test in self.tests if test.has_hidden_part]
        return self.points if hidden and self.all_or_nothing else total(hidden)


class Remark(Struct):
    """Something that could not be carried over as it is."""

    cell: int
    text: str


class Master(Struct, omit_defaults=True):
    tool: str
    cells: list[Cell]
    questions: list[Question]
    metadata: dict[str, Any] = {}
    remarks: list[Remark] = []
    seed: int | None = None
    """Otter's seed, which is set before each cell."""
    seed_variable: str = ""
    """The variable that takes it. Without one, the global generators do."""
    files: list[str] = []
    private_files: list[str] = []
    """Those that Otter is told to give the students, and to keep for the autograder."""

    @property
    def tests(self) -> list[Test]:
        return [test for question in self.questions for test in question.tests]

    def remark(self, cell: int, text: str) -> None:
        self.remarks.append(Remark(cell, text))
