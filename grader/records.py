"""The one result record. `results.json` is a `Results`; every report is a view of it."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct, field

Points = int | float
Status = Literal["passed", "failed", "not_started", "error", "timeout", "unmarked"]
Tier = Literal["landlock", "unprivileged user", "none"]
TIERS = get_args(Tier)  # from the strongest down


class Location(Struct, frozen=True):
    """A line of a submission. In a notebook, `line` counts from the top of cell `cell`."""

    file: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        if self.cell is None:
            return f"{self.file}:{self.line}"
        return f"{self.file}, cell {self.cell}, line {self.line}"


class Suspect(Location, frozen=True, kw_only=True):
    """Where a small change was proved to pass every check. Columns count characters from 0."""

    column: int
    end_line: int
    end_column: int


class Excerpt(Struct):
    """One of the student's own top-level statements, with its docstring's lines emptied."""

    start: Location
    text: str


class Failure(Struct, omit_defaults=True):
    """The rule that was broken and, where there was a call, what happened in it."""

    rule: str
    call: str = ""
    got: str = ""
    expected: str = ""
    detail: str = ""

    def rows(self) -> list[tuple[str, str]]:
        rows = {"call": self.call, "got": self.got, "expected": self.expected, "note": self.detail}
        return [(label, text) for label, text in rows.items() if text]

    def __str__(self) -> str:
        return "\n".join([self.rule, *(f"  {label:<10}{text}" for label, text in self.rows())])


class HiddenCheck(Struct):
    """All that a student learns of an instructor-only check."""

    title: str
    points: Points
    passed: bool


class CheckResult(Struct):
    """A check that students can see. An ordinary one has no points of its own, and gates all."""

    title: str
    points: Points
    passed: bool | None
    """None if it was not run, since an ordinary check had failed."""


class Picture(Struct):
    media_type: str
    data: bytes


class Written(Struct, omit_defaults=True):
    """An answer that a person marks: the question, and the student's cells and pictures."""

    prompt: str = ""
    text: str = ""
    """Markdown, with code cells in fences."""
    pictures: list[Picture] = []


class ExerciseResult(Struct, omit_defaults=True):
    status: Status
    score: Points
    max_score: Points
    message: str
    """`failure` as text, or a sentence on why there is none to show."""
    diagnosis: str | None
    kata: str
    failure: Failure | None = None
    location: Location | None = None
    code: list[Excerpt] = []
    output: str = ""
    waiting_on: list[str] = []
    """Earlier exercises that this one calls and that are themselves unsolved."""
    carried: list[str] = []
    """Earlier exercises whose solutions earned this score in the second try."""
    hidden: list[HiddenCheck] = []
    checks: list[CheckResult] = []
    suspects: list[Suspect] = []
    behaviour: str = ""
    """A digest of what a failing answer returned. Answers that behave alike share it."""
    written: Written | None = None
    flag: str = ""
    """Why a person should look: the sandbox, and not the answer, may have cost the points."""


Exercises = dict[str, ExerciseResult]


class Marks(Struct):
    """One submission's verdicts, as the journal keeps them."""

    tier: Tier
    exercises: Exercises


class Adjustment(Struct):
    """An instructor's decision about one student. The student sees the reason."""

    id: str
    reason: str
    points: float = 0
    due: datetime | None = None
    excuse_late: bool = False


class Policy(Struct):
    """How raw scores become final ones. It is stored with the results and outlives a regrade."""

    due: datetime | None = None
    late_penalty: float = 0
    """Percent of the raw score for each day, or part of one, that the work is late."""
    adjustments: list[Adjustment] = []


class ScoreChange(Struct):
    points: float
    reason: str


class StudentResult(Struct):
    id: str
    status: Literal["graded", "needs_attention", "unmarked"]
    score: Points | None
    """`raw_score` plus `changes`. None, and blank in every export, when not graded."""
    max_score: Points
    notes: list[str] = []
    exercises: dict[str, ExerciseResult] = {}
    raw_score: Points | None = None
    changes: list[ScoreChange] = []
    name: str = ""
    submitted: datetime | None = None
    late: bool = False
    """The platform's own flag, for downloads that carry no time."""
    files: list[str] = []
    """The names of what was handed in."""
    flags: list[str] = []
    """Why a person should look at a score that may be too low through no fault of the work."""


class Results(Struct, kw_only=True):
    format: Literal[1] = 1
    seed: int
    version: str
    course: str
    katas: list[str]
    scheme: str = ""
    """A digest of the katas, checks, solutions and limits that gave these scores."""
    layout: str = "plain"
    sandbox: Tier
    notes: list[str] = []
    """About the run as a whole, for the instructor."""
    policy: Policy = field(default_factory=Policy)
    students: list[StudentResult]
