"""What is run for one try at an exercise: some of a submission's statements, and their files."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.records import Location

BLANK = "__blank__"
"""A `???` is run as a call to this, which raises `Unfinished`."""
UNREADABLE = "__unreadable__"
"""Code that does not parse is run as `__unreadable__(text, line)`, which raises its SyntaxError."""
ANY_NAME = "*"
"""A statement that binds this, such as a star import, may bind any name."""
SECONDS_TO_IMPORT = 60
TIMES_FOR_DRAWING = 5


class Unfinished(BaseException):
    """The code has reached a `???`."""


class Statement(Struct, frozen=True):
    """One top-level statement."""

    start: Location
    text: str
    binds: tuple[str, ...] = ()
    """The global names that it sets."""
    repaired: str = ""
    """What is run instead, if the text holds a blank or a syntax error."""
    output_number: int = 0
    """If it ends a notebook's cell, the n of the `Out[n]` in which IPython keeps its value."""
    updates: tuple[str, ...] = ()
    """Those of `binds` that it reads too, as `table = table.dropna()` does."""

    @property
    def code(self) -> str:
        """What is run."""
        return self.repaired or self.text

    @property
    def is_import(self) -> bool:
        return self.text.startswith(("import ", "from "))

    def holds(self, place: Location) -> bool:
        """Whether that is one of its lines."""
        same_text = (self.start.file, self.start.cell) == (place.file, place.cell)
        return same_text and 0 <= place.line - self.start.line <= self.text.count("\n")


class Signature(Struct, frozen=True):
    """The names under which a function and each of its parameters are recognised."""

    names: tuple[str, ...]
    parameters: tuple[tuple[str, ...], ...]


class StandIn(Struct, frozen=True):
    """The solution to an earlier exercise, which takes the place of the student's own answer."""

    exercise: str
    """Such as `sigmoid`, or `Layer.forward`."""
    solution: "Program"
    is_trusted: bool = False
    """False for a right answer from another of the student's own files."""
    may_be_updated: bool = False
    """Whether a statement such as `table = table.assign(...)` works on it, or is undone."""


class Program(Struct, frozen=True, kw_only=True):
    """All that a host needs in order to run a student's code, as plain data."""

    file: str
    statements: list[Statement]
    """Those of the main file, in the order in which they run."""
    modules: dict[str, list[Statement]] = {}
    """Those of the other files, each of which runs when it is first imported."""
    links: dict[str, str] = {}
    """From the name in an `import` to one of those files, or to "" for a bare folder."""
    allowed_imports: list[str] = []
    optional_imports: list[str] = []
    """Imported under a `try`, so refused with the ImportError that the code expects."""

    files: dict[str, bytes] = {}
    """The writable copy of the submission. A name that ends in `/` is a folder."""
    folder: str = ""
    """The working folder, within that copy."""
    moved_paths: tuple[tuple[str, str], ...] = ()
    """Strings in the code that name a file outside the copy, each with what is run in its place."""

    signatures: dict[str, Signature] = {}
    chosen_names: dict[str, str] = {}
    """For an exercise that has several accepted names, the one that is being tried."""
    stand_ins: list[StandIn] = []

    whole: bool = False
    """Whether it is a file from its first statement on, rather than what one exercise needs."""
    self_contained: bool = False
    """Whether it leaves the libraries as it found them, so that its worker can be used again."""
    patient: bool = True
    """Whether a statement gets as much time as an exercise, rather than a tenth of that."""
    draws: bool = False
    """Whether the answer itself draws pictures, which earns it more time."""
    rounds: int = 1
    """How often its checks are repeated, each of which earns it the time of an exercise."""
    draws_once: bool = False
    """Whether each call to a drawing library is made only the first time that it is reached."""

    def every_statement(self) -> list[Statement]:
        """Those that are the student's, in any of their files."""
        borrowed = [s.solution.every_statement() for s in self.stand_ins if not s.is_trusted]
        parts = [self.statements, *self.modules.values(), *borrowed]
        return [statement for part in parts for statement in part]

    def extended(self, statements: Sequence[Statement]) -> "Program":
        """The same program with more statements at its end."""
        return replace(self, statements=[*self.statements, *statements], whole=True)

    def continues(self, earlier: "Program") -> bool:
        """Whether running the rest of its statements after `earlier` gives the same state."""
        same = ("file", "modules", "links", "files", "chosen_names", "stand_ins", "signatures")
        return (
            self.whole
            and earlier.whole
            and self.patient <= earlier.patient
            and self.draws_once == earlier.draws_once
            and self.statements[: len(earlier.statements)] == earlier.statements
            and all(getattr(self, field) == getattr(earlier, field) for field in same)
        )

    def seconds_to_answer(self, limit: float) -> float:
        """For all of an exercise's checks. `limit` is the course's."""
        return limit * self.rounds * (TIMES_FOR_DRAWING if self.draws else 1)

    def seconds_for(self, statement: Statement, limit: float) -> float:
        """An import gets longer, since a library that is interrupted as it loads is spoilt."""
        if statement.is_import:
            return SECONDS_TO_IMPORT
        return limit if self.patient else limit / 10
