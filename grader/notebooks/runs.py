"""What came of running a notebook's cells and tests, and how much of that a student may see."""

import traceback
from dataclasses import dataclass, field

from grader.checks.plain.running import Outcome
from grader.notebooks.model import Style, Test
from grader.notebooks.trying import WrongOutput, is_file_of
from grader.records import Failure, Location, Picture
from grader.runtime.replies import Accident


@dataclass
class TestRun:
    """What came of one test."""

    share: float
    """Of its points."""
    outcome: Outcome
    public_part_passed: bool | None
    """None if it failed where that cannot be told."""
    may_be_shown: bool
    """False once the answer has met hidden tests, which it could echo."""
    has_met_hidden: bool
    """Whether it has by the end of this test."""
    given_read: dict[str, set[str]] = field(default_factory=dict)
    """The given variables that it read, with the parts of each that had been changed."""
    restored: list[str] = field(default_factory=list)
    """The given data that the student changed, if the test did worse on the originals."""

    @property
    def changed_data(self) -> list[str]:
        """The given variables and files that it found changed."""
        variables = {name for name, parts in self.given_read.items() if parts}
        return sorted(variables | self.outcome.overwritten)


@dataclass
class Run:
    tried: dict[str, TestRun] = field(default_factory=dict)
    """By the title of the test."""
    accidents: dict[Location, Accident] = field(default_factory=dict)
    """Of the statements that failed."""
    secret_places: set[Location] = field(default_factory=set)
    """Those of them that ran after hidden tests, which their errors could echo."""
    pictures: dict[str, list[Picture]] = field(default_factory=dict)
    """By question, those that its cells drew."""
    has_secret_pictures: bool = False


def is_fatal(accident: Accident | None) -> bool:
    """Whether the worker was lost, and with it whatever the tests had done there."""
    return accident is not None and accident.kind in ("timeout", "crashed")


def judged(test: Test, outcome: Outcome, is_whole: bool, had_met_hidden: bool) -> TestRun:
    """Unless `is_whole`, only the test's public part was run."""
    share = _share(test, outcome, is_whole or not test.has_hidden_part)
    if not is_whole or not test.has_hidden_part:
        return TestRun(share, outcome, share == 1, not had_met_hidden, had_met_hidden)
    public_lines = test.public_code.split("\n")
    pairs = enumerate(zip(test.code.split("\n"), public_lines, strict=False), 1)
    first_hidden = next((number for number, (line, public) in pairs if line != public), 1)
    if 0 < _failed_line(test, outcome) < first_hidden:
        return TestRun(share, outcome, False, not had_met_hidden, had_met_hidden)
    has_public_end = bool("".join(public_lines[first_hidden:]).strip())
    public_part_passed = None if outcome.failure and has_public_end else True
    return TestRun(share, outcome, public_part_passed, may_be_shown=False, has_met_hidden=True)


def _failed_line(test: Test, outcome: Outcome) -> int:
    """The line of the test's top level at which it failed, or 0."""
    frames = traceback.walk_tb(outcome.error.__traceback__ if outcome.error else None)
    return next((line for frame, line in frames if is_file_of(test, frame.f_code.co_filename)), 0)


def _share(test: Test, outcome: Outcome, is_whole: bool) -> float:
    """Also words the failure of a test that gave partial credit, or showed the wrong thing."""
    if isinstance(error := outcome.error, WrongOutput) and not outcome.accident:
        outcome.failure = Failure(test.title, error.line, error.got, error.expected, str(error))
    if outcome.failure:
        return 0
    if test.style is not Style.CELL or outcome.value is None or not is_whole or not test.points:
        return 1
    if outcome.value < test.points:
        text = f"The test gives {outcome.value:g} of {test.points:g} points."
        outcome.failure = Failure(test.title, detail=text)
    return float(outcome.value / test.points)
