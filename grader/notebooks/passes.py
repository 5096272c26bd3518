"""One run of a plan in a fresh namespace: each cell, and each test at its own place."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from grader.checks.plain.environment import given_modules
from grader.checks.plain.precedent import Precedent
from grader.checks.plain.running import (
    MAY_USE_FILES,
    MAY_USE_RANDOM,
    Conditions,
    run_test,
)
from grader.checks.plain.session import Session
from grader.course.model import Course, Kata
from grader.files import write
from grader.notebooks.given import Original, Readings, seed_as_otter_does
from grader.notebooks.masters import Source
from grader.notebooks.model import Master, Question, Style, Test
from grader.notebooks.names import words_in
from grader.notebooks.plans import Code, Plan, cells_of
from grader.notebooks.runs import Run, TestRun, is_fatal, judged
from grader.notebooks.scope import Scope
from grader.notebooks.trying import run_code
from grader.records import Picture
from grader.runtime import exact, steps
from grader.runtime.namespace import Host, Namespace
from grader.runtime.program import Program
from grader.runtime.remote.cells import close_figures
from grader.runtime.values import Malformed

DRAWS = {"bar", "barh", "figure", "hist", "imshow", "plot", "plt", "scatter", "sns", "subplots"}
MOST_RESTARTS = 10
PNG = b"\x89PNG"


@dataclass
class Terms:
    """What every submission to one kata is run under."""

    kata: Kata
    course: Course
    source: Source
    seed: int
    given_files: dict[str, bytes]
    private_files: dict[str, bytes]
    precedents: dict[str, Precedent] = field(default_factory=dict)
    """By the title of the test. It is empty while the solution itself is run."""
    originals: dict[str, dict[str, Original]] = field(default_factory=dict)
    """By the title of the test, the given variables that it reads."""

    @property
    def master(self) -> Master:
        return self.source.master

    @cached_property
    def helper_code(self) -> str:
        """Of the modules and functions that a test may call, and that run in the judge."""
        files = self.given_files | self.private_files
        modules = [data.decode("latin-1") for name, data in files.items() if name.endswith(".py")]
        provided = {text for at in self.source.names.at.values() for text in at.provided.values()}
        return "\n".join([*modules, *(text for text in provided if text.startswith("def "))])


def run_plan(
    terms: Terms, host: Host, program: Program, plan: Plan, hidden: bool, skipped: set[str]
) -> Run:
    """Without `hidden`, only public code is run. A test that hangs is added to `skipped`.

    A test that earns points on given data or files which the student has changed is run again with
    the originals, and the lower score counts.
    """
    run = _run_through(terms, host, program, plan, hidden, skipped, restored={})
    restored = {
        title: changed
        for title, tried in run.tried.items()
        if tried.share and (changed := tried.changed_data)
    }
    if restored and terms.precedents:
        again = _run_through(terms, host, program, plan, hidden, set(skipped), restored)
        for title, names in restored.items():
            tried = again.tried.get(title)
            if tried and tried.share < run.tried[title].share:
                run.tried[title], tried.restored = tried, names
    return run


def _run_through(
    terms: Terms,
    host: Host,
    program: Program,
    plan: Plan,
    hidden: bool,
    skipped: set[str],
    restored: Mapping[str, list[str]],
) -> Run:
    """`restored` names, for each test, the variables and files of which it gets the originals.

    A worker that is lost takes with it what the tests have done there. So the plan starts again
    without what hung or, when that has happened too often, goes on without those effects.
    """
    run = Run()
    for restarts_left in reversed(range(MOST_RESTARTS + 1)):
        host.forget()
        with closing(_Pass(terms, host.open(program), plan, hidden, run, restored)) as attempt:
            for _ in attempt.losses(skipped):
                if restarts_left:
                    break
                attempt.connect()
            else:
                break
    return run


class _Pass:
    """One go at a plan, in one namespace. It adds what it finds to `run`."""

    def __init__(
        self,
        terms: Terms,
        namespace: Namespace,
        plan: Plan,
        hidden: bool,
        run: Run,
        restored: Mapping[str, list[str]],
    ) -> None:
        self._terms, self._namespace, self._plan = terms, namespace, plan
        self._hidden, self._run, self._restored = hidden, run, restored
        self._has_met_hidden = self._has_tested = False
        self._folders = ExitStack()
        self.close = self._folders.close
        self.connect()

    def connect(self) -> None:
        given, names = self._terms.given_files, self._terms.source.names
        self._scope = Scope(given | (self._terms.private_files if self._hidden else {}), names)
        self._session = Session(self._namespace.ask, list(given), set(given_modules(given)))
        self._session.new_globals, self._session.shares_random = self._scope.tell, names.is_seeded
        self._session.import_given = self._scope.import_given
        self._session.files.instructors |= self._terms.private_files.keys()
        self._session.files.protected = {name for each in self._restored.values() for name in each}
        self._folder: Path | None = None

    def losses(self, skipped: set[str]) -> Iterator[None]:
        """Go through the plan, and yield each time that something is lost which the rest needs."""
        is_seeded = self._terms.master.seed is not None
        for position, step in enumerate(self._plan):
            below = self._plan[position + 1 :]
            if isinstance(step, Code):
                if not self._run_code(step) and below and (self._has_tested or is_seeded):
                    yield
                continue
            self._namespace.renew()
            seed_as_otter_does(self._terms.master, self._namespace)
            for test in step.tests:
                if test.title in skipped or not (self._hidden or test.public_code.strip()):
                    continue
                tried = self._try(step, test, cells_of(below))
                self._run.tried.setdefault(test.title, tried)
                if is_fatal(tried.outcome.accident):
                    skipped.add(test.title)
                    if below or test is not step.tests[-1]:
                        yield

    def _run_code(self, code: Code) -> bool:
        """False if a statement hung or crashed that had not done so before."""
        if not code.statements:
            return True
        seed_as_otter_does(self._terms.master, self._namespace)
        run, is_intact = self._run, True
        statements = [statement.for_running() for statement in code.statements]
        for statement, accident in zip(statements, self._namespace.run(statements), strict=True):
            if accident and statement.start not in run.accidents:
                run.accidents[statement.start] = accident
                is_intact &= not is_fatal(accident)
                if self._has_met_hidden:
                    run.secret_places.add(statement.start)
        if any(DRAWS & {*each.reads, *each.attributes} for each in code.statements):
            pictures = self._close_figures(keep=bool(code.drawn_for) and code.is_touched)
            known = run.pictures.setdefault(code.drawn_for, [])
            known += [picture for picture in pictures if picture not in known]
            run.has_secret_pictures |= bool(pictures) and self._has_met_hidden
        return is_intact

    def _close_figures(self, keep: bool) -> list[Picture]:
        self._namespace.renew()
        step = steps.call(close_figures, [keep], send=steps.Send.EXACT)
        reply = self._namespace.ask(steps.encode([step]))
        try:
            files = [data for sent in reply.exact for data in exact.decode(sent)]
            return [Picture("image/png", data) for data in files if bytes.startswith(data, PNG)]
        except (Malformed, TypeError):
            return []

    def _try(self, question: Question, test: Test, below: list[Code]) -> TestRun:
        code = test.code if self._hidden else test.public_code
        is_secret, shares = code != test.public_code, test.style is Style.CELL
        self._scope.move_to(question.place, self._terms.source.names.at[question.name], shares)
        conditions = self._conditions(test, code, is_secret)
        self._has_tested = True
        originals = self._terms.originals.get(test.title, {})
        readings = self._scope.readings = Readings(originals, self._restored.get(test.title, ()))

        def run() -> object:
            if self._is_out_of_step(conditions):  # The cells above may have changed what it holds.
                self._session.request("catch_up")
            return run_code(test, code, self._scope)

        outcome = run_test(self._session, run, conditions)
        given_read = readings.changes()
        if shares and not is_fatal(outcome.accident):
            # The cells below get what it set. A hidden variable goes only if the solution reads it.
            read_below = {name for each in below for s in each.statements for name in s.reads}
            public = read_below & words_in(test.public_code)
            self._scope.watch(public.union(self._terms.source.names.read_by_cells))
            if self._is_out_of_step(conditions):
                run_test(self._session, partial(self._session.request, "catch_up"), conditions)
        tried = judged(test, outcome, self._hidden, self._has_met_hidden)
        self._has_met_hidden, tried.given_read = tried.has_met_hidden, given_read
        return tried

    def _is_out_of_step(self, conditions: Conditions) -> bool:
        """Whether the judge and the worker share anything that one of them may have changed."""
        is_ambient = conditions.folder or conditions.uses_random
        return bool(is_ambient or self._session.shares_values or self._scope.untold())

    def _conditions(self, test: Test, code: str, is_secret: bool) -> Conditions:
        terms, text = self._terms, code + self._terms.helper_code
        conditions = Conditions(
            rule=test.title,
            limits=terms.course.limits,
            seed=terms.seed + zlib.crc32(test.title.encode()),
            precedent=terms.precedents.get(test.title),
            uses_random=bool(MAY_USE_RANDOM.search(text)),
        )
        if MAY_USE_FILES.search(text) or any(name in code for name in terms.private_files):
            if self._folder is None:
                folder = self._session.files.opened(terms.given_files)
                self._folder = self._folders.enter_context(folder)
            conditions.folder = self._folder
            for name, data in terms.private_files.items():
                if is_secret and not name.endswith(".py") and not (self._folder / name).exists():
                    write(self._folder / name, data)
        return conditions
