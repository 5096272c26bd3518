"""One run of a plan in a fresh namespace: each cell, and each test at its own place."""

import traceback
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from grader.checks.plain.environment import given_modules
from grader.checks.plain.running import (
    MAY_USE_FILES,
    MAY_USE_RANDOM,
    Conditions,
    Outcome,
    run_test,
    working_folder,
)
from grader.checks.plain.session import Session
from grader.course.limits import Limits
from grader.files import write
from grader.notebooks.masters import Source
from grader.notebooks.model import Question, Style, Test
from grader.notebooks.plans import Code, Plan
from grader.notebooks.scope import Scope
from grader.notebooks.trying import WrongOutput, runner
from grader.records import Failure, Location, Picture
from grader.runtime import exact, steps
from grader.runtime.namespace import Host
from grader.runtime.program import Program, Statement
from grader.runtime.remote import cells
from grader.runtime.replies import Accident
from grader.runtime.values import Malformed

DRAWS = {
    "plt",
    "plot",
    "hist",
    "sns",
    "pyplot",
    "subplots",
    "scatter",
    "bar",
    "barh",
    "imshow",
    "figure",
}
PNG = b"\x89PNG"


@dataclass
class Tried:
    """What came of one test."""

    share: float
    """Of its points."""
    outcome: Outcome
    public_part_passed: bool | None
    """None if it failed where that cannot be told."""
    may_be_shown: bool
    """False once the answer has met hidden tests, which it could echo."""


@dataclass
class Terms:
    """What every submission to one kata is run under."""

    source: Source
    limits: Limits
    seed: int
    given_files: dict[str, bytes]
    private_files: dict[str, bytes]
    plain_due: dict[str, frozenset[str]] = field(default_factory=dict)
    """By the title of the test."""


@dataclass
class Run:
    tried: dict[str, Tried] = field(default_factory=dict)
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


def run_plan(
    terms: Terms, host: Host, program: Program, plan: Plan, hidden: bool, skipped: set[str]
) -> Run:
    """Without `hidden`, only public code is run. A test that hangs is added to `skipped`."""
    run = Run()
    while True:
        host.forget()
        with ExitStack() as stack:
            if _Pass(terms, host, program, plan, hidden, stack).complete(run, skipped):
                return run


class _Pass:
    def __init__(
        self, terms: Terms, host: Host, program: Program, plan: Plan, hidden: bool, stack: ExitStack
    ) -> None:
        self._terms, self._plan, self._hidden, self._stack = terms, plan, hidden, stack
        self._namespace = host.open(program)
        files = terms.given_files | (terms.private_files if hidden else {})
        self._scope = Scope(files, terms.source.names)
        self._session = Session(
            self._namespace.ask, list(terms.given_files), set(given_modules(terms.given_files))
        )
        self._session.variables = self._scope.tell
        self._session.shares_random = terms.source.names.is_seeded
        self._folder: Path | None = None
        self._has_met_hidden = False
        self._has_tested = False
        modules = [
            data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")
        ]
        provided = {
            text
            for at in terms.source.names.at.values()
            for text in at.provided.values()
            if text.startswith("def ")
        }
        self._helpers = "\n".join([*modules, *provided])

    def complete(self, run: Run, skipped: set[str]) -> bool:
        """False if it must start again, since the worker was lost."""
        for position, step in enumerate(self._plan):
            is_last = position == len(self._plan) - 1
            if isinstance(step, Code):
                if not self._run_code(step, run) and not is_last:
                    return False
                continue
            self._namespace.renew()
            self._before_a_cell()
            for test in self._tests_of(step, skipped):
                tried = self._try(step, test, position)
                run.tried.setdefault(test.title, tried)
                if is_fatal(tried.outcome.accident):
                    skipped.add(test.title)
                    if not is_last or test is not step.tests[-1]:
                        return False
        return True

    def _tests_of(self, question: Question, skipped: set[str]) -> Iterator[Test]:
        for test in question.tests:
            if test.title not in skipped and (self._hidden or test.public_code.strip()):
                yield test

    def _run_code(self, code: Code, run: Run) -> bool:
        if not code.statements:
            return True
        self._before_a_cell()
        plain = [Statement(s.start, s.text, s.binds, s.repaired) for s in code.statements]
        is_intact = True
        for statement, accident in zip(plain, self._namespace.run(plain), strict=True):
            if accident and statement.start not in run.accidents:
                run.accidents[statement.start] = accident
                is_intact &= not is_fatal(accident)
                if self._has_met_hidden:
                    run.secret_places.add(statement.start)
        if any(DRAWS & {*s.reads, *s.attributes} for s in code.statements):
            pictures = self._close_figures(keep=bool(code.drawn_for) and code.is_touched)
            known = run.pictures.setdefault(code.drawn_for, [])
            known += [picture for picture in pictures if picture not in known]
            run.has_secret_pictures |= bool(pictures) and self._has_met_hidden
        return is_intact or not (self._has_tested or self._terms.source.master.seed is not None)

    def _before_a_cell(self) -> None:
        master = self._terms.source.master
        if master.seed is not None:
            seeding = steps.call(cells.seed_generators, [master.seed])
            step = (
                steps.assign(master.seed_variable, master.seed) if master.seed_variable else seeding
            )
            self._namespace.ask(steps.encode([step]))

    def _close_figures(self, keep: bool) -> list[Picture]:
        self._namespace.renew()
        step = steps.call(cells.close_figures, [keep], send=steps.Send.EXACT)
        try:
            found = [
                data
                for sent in self._namespace.ask(steps.encode([step])).exact
                for data in exact.decode(sent)
            ]
        except (Malformed, TypeError):
            return []
        return [
            Picture("image/png", data)
            for data in found
            if type(data) is bytes and data.startswith(PNG)
        ]

    def _try(self, question: Question, test: Test, position: int) -> Tried:
        terms, scope = self._terms, self._scope
        code = test.code if self._hidden else test.public_code
        is_secret, shares = code != test.public_code, test.style is Style.CELL
        scope.move_to(question.place, terms.source.names.at[question.name], shares)
        conditions = Conditions(
            test.title, terms.limits, terms.seed + zlib.crc32(test.title.encode())
        )
        conditions.plain_due = terms.plain_due.get(test.title, frozenset())
        conditions.uses_random = bool(MAY_USE_RANDOM.search(code + self._helpers))
        if MAY_USE_FILES.search(code + self._helpers) or any(
            name in code for name in terms.private_files
        ):
            conditions.folder = self._working_folder(is_secret)
        self._has_tested = True
        outcome = run_test(
            self._session, partial(self._caught_up, runner(test, code, scope)), conditions
        )
        if shares and not is_fatal(outcome.accident):
            self._hand_over(position, is_secret, conditions)
        failed_at = _top_line(outcome.error, test)
        lines = zip(code.split("\n"), test.public_code.split("\n"), strict=False)
        first_hidden = next((n for n, (a, b) in enumerate(lines, 1) if a != b), 0)
        failed_in_public = not is_secret or (
            test.style is Style.CELL and 0 < failed_at < first_hidden
        )
        is_public_first = not "".join(test.public_code.split("\n")[first_hidden:]).strip()
        public: bool | None = not outcome.failure
        if outcome.failure and not failed_in_public:
            public = True if is_public_first else None
        may_be_shown = not self._has_met_hidden and failed_in_public
        self._has_met_hidden |= is_secret and not (outcome.failure and failed_in_public)
        share = _share(test, outcome, is_whole=code == test.code)
        return Tried(share, outcome, public and (is_secret or share == 1), may_be_shown)

    def _caught_up(self, run: Callable[[], object]) -> object:
        """The student's cells may have changed values that earlier tests still hold."""
        if self._session.shares_values or self._session.folder or self._session.shares_random:
            self._session.request("nothing")
        return run()

    def _hand_over(self, position: int, is_secret: bool, conditions: Conditions) -> None:
        """Give the cells below the variables that the test has set for them."""
        wanted = set(self._terms.source.names.read_by_cells)
        if not is_secret:
            below = [step for step in self._plan[position:] if isinstance(step, Code)]
            wanted |= {name for code in below for s in code.statements for name in s.reads}
        self._scope.watch(wanted)
        is_ambient = conditions.folder or conditions.uses_random
        if is_ambient or self._session.shares_values or self._scope.untold():
            run_test(self._session, partial(self._session.request, "nothing"), conditions)

    def _working_folder(self, is_secret: bool) -> Path:
        if self._folder is None:
            self._folder = self._stack.enter_context(
                working_folder(self._session, self._terms.given_files)
            )
        for name, data in self._terms.private_files.items() if is_secret else ():
            if not name.endswith(".py"):
                write(self._folder / name, data)
        return self._folder


def _top_line(error: BaseException | None, test: Test) -> int:
    """The line of the test's top level at which it failed, or 0."""
    frames = traceback.walk_tb(error.__traceback__ if error else None)
    return next(
        (n for frame, n in frames if frame.f_code.co_filename.startswith(f"<{test.title}, ")), 0
    )


def _share(test: Test, outcome: Outcome, is_whole: bool) -> float:
    """Also words the failure of a test that gave partial credit, or showed the wrong thing."""
    if isinstance(error := outcome.error, WrongOutput) and not outcome.accident:
        outcome.failure = Failure(test.title, error.line, error.got, error.expected, str(error))
    if outcome.failure:
        return 0
    if test.style is not Style.CELL or outcome.value is None or not is_whole or not test.points:
        return 1
    if outcome.value < test.points:
        outcome.failure = Failure(
            test.title, detail=f"The test gives {outcome.value:g} of {test.points:g} points."
        )
    return float(outcome.value / test.points)
