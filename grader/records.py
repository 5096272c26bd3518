"""The one result record. `results.json` is a `Results`; every report is a view of it.

Where a field holds a path on the instructor's machine, the saved file holds only its last name.
"""

from datetime import datetime
from hashlib import sha256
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
    extreme: bool = False
    """Whether it tests a stated extreme."""


class Picture(Struct):
    media_type: str
    data: bytes


class Written(Struct, omit_defaults=True):
    """An answer that a person marks: the question, and the student's cells and pictures."""

    prompt: str = ""
    text: str = ""
    """Markdown, with code cells in fences."""
    pictures: list[Picture] = []


class Mark(Struct, omit_defaults=True):
    """What people decided about one exercise, and the automatic verdict that it stands over."""

    automatic_status: Status
    automatic_score: Points
    comments: list[str] = []
    rubric: list[tuple[str, Points]] = []
    """The text and points of each rubric item that applies."""
    decisions: list[str] = []
    by: str = ""
    at: datetime | None = None
    stale: bool = False
    """The answer has changed since it was marked. The mark still counts."""
    conflict: bool = False
    """Two marks disagree. Neither counts, and the exercise is `unmarked`."""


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
    note: str = ""
    """What else the student should know: which of several answers counted, or a leftover blank.
    It also ends `message`."""
    mark: Mark | None = None
    """Present if a person has had a say. `status` and `score` then include it."""

    def answer_digest(self) -> str:
        """Changes when the student's answer does."""
        if self.written:
            parts = [self.written.text.encode(), *(each.data for each in self.written.pictures)]
        else:
            parts = [excerpt.text.encode() for excerpt in self.code]
        return sha256(b"\0".join(parts)).hexdigest()[:16]


Exercises = dict[str, ExerciseResult]


class Verdicts(Struct):
    """One submission's verdicts, as the journal keeps them."""

    tier: Tier
    exercises: Exercises


class Adjustment(Struct):
    """A person's decision about one student: a row of an adjustments file, or a mark made at the
    desk. The student sees the reason."""

    id: str
    reason: str
    points: float = 0
    due: datetime | None = None
    excuse_late: bool = False
    score: float | None = None
    """Stands in for the automatic score. `points` and `rubric` add to it."""
    exercise: str = ""
    """Confines `score`, `points`, `rubric` and `reason` to one exercise."""
    submitted: datetime | None = None
    rubric: list[str] = []
    """The ids of the rubric items that apply."""
    answer: str = ""
    """What was marked: the exercise's `answer_digest()`, or else the student's `work`."""
    source: str = ""
    """The path of the adjustments file. Empty for the desk."""
    decision: str = ""
    """Shared by all that one click made. For a file's row, a digest of what the row says."""
    replaces: list[str] = []
    """Decisions that no longer count for this student and exercise."""
    by: str = ""
    at: datetime | None = None


class RubricItem(Struct, kw_only=True):
    """Points and a sentence that many marks can share. An edit is a new item with the same id."""

    id: str
    exercise: str
    text: str
    points: float
    decision: str = ""
    replaces: list[str] = []
    by: str = ""
    at: datetime | None = None


class Undo(Struct, kw_only=True):
    """Cancels a whole decision, which brings back whatever that one replaced."""

    undoes: str
    decision: str = ""
    by: str = ""
    at: datetime | None = None


class Decisions(Struct, kw_only=True):
    adjustments: list[Adjustment] = []
    rubric: list[RubricItem] = []
    undos: list[Undo] = []


class Policy(Decisions, kw_only=True):
    """How raw scores become final ones. It is stored with the results and outlives a regrade."""

    due: datetime | None = None
    late_penalty: float = 0
    """Percent of the raw score for each day, or part of one, that the work is late."""
    times: dict[str, datetime | None] = {}
    """When each student handed in, by Moodle's worksheet. None if it could not be read, or was
    the time of work that has been replaced."""
    extensions: dict[str, datetime] = {}
    """The extensions that Moodle's worksheet shows."""
    untimed: dict[str, str] = {}
    """The digest of each student's work that was in the class before a download with times joined
    it. That work stays on time."""


class ScoreChange(Struct, omit_defaults=True):
    points: float
    reason: str
    detail: str = ""
    """What was decided, where the points don't say it: "Extension to 2027-03-04 23:59"."""
    decision: str = ""


class Question(Struct, omit_defaults=True):
    """What the instructor has to settle before a student can have a score."""

    kind: Literal["conflict", "lateness"]
    note: str
    """For the student, who finds it in `notes`."""
    advice: str
    """For the instructor: the facts, and how to settle it."""
    exercise: str = ""
    decisions: list[str] = []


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
    attachment: int = 0
    """Canvas's number for the newest file. A later attempt has a higher one."""
    files: list[str] = []
    """The names of what was handed in."""
    flags: list[str] = []
    """Why a person should look at a score that may be too low through no fault of the work."""
    texts: dict[str, str] = {}
    """For work that could not be graded, the text of its files."""
    feedback_name: str = ""
    """What the platform needs this student's entry in feedback-upload.zip to be called."""
    gradable: bool = True
    """False if the work could not be graded, even once a person has given it a score."""
    questions: list[Question] = []
    stale: bool = False
    """The work has changed since a person set its score. That score still counts."""
    outdated: bool = False
    """The katas, checks or limits have changed, and the work was not there to be graded again."""
    due: datetime | None = None
    """This student's own deadline, with any extension."""
    handed_in: datetime | None = None
    """The time that counts: an adjustment's, or else the worksheet's, or else `submitted`."""
    days_late: int = 0
    download: str = ""
    """The path of the folder or zip that the work came in."""
    layout: str = ""
    work: str = ""
    """A digest of the files that were handed in."""
    superseded: list[str] = []
    """Digests of this student's other work, which a rerun of its download must not bring back."""
    chosen: bool = False
    """This work was picked with --use, over all that is in `superseded`."""
    started: list[str] = []
    """The katas that the work has begun, assigned or not."""

    def notes_from_grading(self) -> list[str]:
        """`notes` opens with the note of each of `questions`. These are the rest."""
        return self.notes[len(self.questions) :]


class Absentee(Struct):
    """Someone in the gradebook who handed in nothing."""

    id: str
    name: str = ""


class Gradebook(Struct):
    """Where the instructor's gradebook is, and the columns that they named."""

    path: str = ""
    id_column: str | None = None
    grade_column: str | None = None
    max_points: float | None = None
    """As given for this file. It overrides what the file says."""
    earlier_max_points: float | None = None
    """As given for an earlier file. It counts only where this file says nothing."""
    filled_column: str = ""
    """The column that was last filled in, whether or not it was named."""
    former_scores: dict[str, list[Points]] = {}
    """Scores that have moved since they were filled in. A cell that holds one is our own."""


class Assignment(Struct):
    """Settings that stay from run to run, beside `Results.katas` and the policy."""

    course_folder: str = ""
    """Empty for the bundled course."""
    limits: dict[str, str] = {}
    platform_name: str = ""
    """What the first download called the assignment, if its layout tells."""
    gradebook: Gradebook = field(default_factory=Gradebook)
    clashing_teams: list[str] = []
    """The ids of Moodle teams whose number is also that of a participant outside the team."""
    download_notes: dict[str, list[str]] = {}
    """For the path of each download that someone's work came in, what was left out of it."""
    removed: dict[str, list[str]] = {}
    """For each student who was taken out with --remove, the digests of their work."""
    written: list[str] = []
    """The filled gradebooks and the like that the grader has put in the folder."""


class Results(Struct, kw_only=True):
    format: Literal[1] = 1
    seed: int
    version: str
    course: str
    katas: list[str]
    conditions: str = ""
    """A digest of the katas, checks, solutions and limits that gave these scores."""
    layout: str = "plain"
    sandbox: Tier
    notes: list[str] = []
    """About the run as a whole, for the instructor."""
    policy: Policy = field(default_factory=Policy)
    assignment: Assignment = field(default_factory=Assignment)
    absent: list[Absentee] = []
    students: list[StudentResult]
