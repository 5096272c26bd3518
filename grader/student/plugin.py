"""Makes each check a pytest test, and replaces the wall of tracebacks with a to-do list."""

import io
import sys
from collections.abc import Generator, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import pytest

from grader.checks.attempt import Attempt
from grader.checks.exercise import Check
from grader.course.model import is_course, load_course
from grader.errors import GraderFault, UserError
from grader.records import ExerciseResult
from grader.reports.terminal import failure_text, student_text
from grader.student.shrinking import shrink
from grader.student.stopwatch import Stopwatch  # Now, while stderr is still the terminal.
from grader.student.tutor import Tutor, suite_of

course_at = cache(load_course)


class Unsolved(Exception):
    """The outcome of a check, as opposed to a fault in it."""


class KataFile(pytest.File):
    def collect(self) -> Iterator["ExerciseItem"]:
        try:
            course = course_at(self.path.parents[2])
            loud = self.config.getoption("capture") == "no"
            tutor = Tutor(
                course, course.kata(self.path.parent.name), quiet=not loud, stopwatch=Stopwatch
            )
            sheets = suite_of(tutor.kata).sheets
        except (GraderFault, UserError) as error:
            raise self.CollectError(str(error)) from error
        for sheet in sheets.values():
            for check in sheet.checks:
                yield CheckItem.from_parent(self, name=check.name, tutor=tutor, check=check)
        for name, spec in tutor.kata.exercises.items() if tutor.kata.notebook else ():
            if not spec.manual:
                yield ExerciseItem.from_parent(self, name=name, tutor=tutor, exercise=name)


class ExerciseItem(pytest.Item):
    """All of a question's tests in a notebook kata. A `CheckItem` is one check of any other."""

    def __init__(self, *, tutor: Tutor, exercise: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tutor, self.exercise = tutor, exercise
        self.extra_keyword_matches.add(exercise)

    @property
    def attempt(self) -> Attempt | None:
        return None

    def runtest(self) -> None:
        result = self.tutor.result(self.exercise)
        if result.status != "passed":
            is_started = result.status != "not_started"
            self.user_properties.append(("state", "failed" if is_started else "waiting"))
            raise Unsolved(failure_text(self.exercise, result) if is_started else result.message)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, Unsolved):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CheckItem(ExerciseItem):
    def __init__(self, *, tutor: Tutor, check: Check, **kwargs: Any) -> None:
        super().__init__(tutor=tutor, exercise=check.exercise, **kwargs)
        self.check = check

    @property
    def attempt(self) -> Attempt | None:
        """None if there is nothing to run: it is not written, or calls an endless loop."""
        name = self.check.exercise
        tried = None if self.tutor.is_put_off(name) else self.tutor.first_try(name)
        return tried.attempt if tried else None

    def runtest(self) -> None:
        name = self.check.exercise
        attempt = self.attempt
        checks = attempt.sheet.checks if attempt else []
        earlier = checks[: checks.index(self.check)] if attempt else []
        blocked = attempt and any(attempt.findings.get(c) for c in earlier if not c.points)
        if attempt and not blocked and not shrink(attempt, self.check):
            return
        first = not any(attempt.findings.get(c) for c in earlier) if attempt else False
        self.tutor.find_mistake(name)
        result = self.tutor.result(name)
        is_own = attempt and not result.waiting_on and result.status != "not_started"
        self.user_properties.append(("state", "failed" if is_own and not blocked else "waiting"))
        unsolved = Unsolved(failure_text(name, result) if is_own else result.message)
        if attempt and first and self.config.getoption("usepdb"):
            self._raise_for_debugger(attempt, unsolved)
        raise unsolved

    def _raise_for_debugger(self, attempt: Attempt, unsolved: Unsolved) -> None:
        """So that it opens at the student's line, or else where the failing call can be made."""
        name, finding = self.check.exercise, attempt.findings[self.check]
        interpreter = self.tutor.interpreter(name)
        if finding and finding.accident and interpreter.error:
            raise interpreter.error
        for seen in (s for s in (finding.observations if finding else ()) if not s.holds):
            known = seen.claim.got.call.named(attempt.sheet.spec.parameters)
            known |= {"got": seen.got, "expected": seen.expected, "unsolved": unsolved}
            exec("raise unsolved", {**interpreter.scope(), **known})

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.check.body.__code__.co_firstlineno - 1, self.name


def pytest_configure() -> None:
    """A pipe on Windows has no σ, and pytest would then escape the whole report as one line."""
    if isinstance(sys.__stdout__, io.TextIOWrapper):
        sys.__stdout__.reconfigure(encoding="utf-8")


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """The modules given with a notebook kata are no tests, whatever they are called."""
    folder = collection_path.parent
    is_notebook_kata = (folder / f"recorded_{folder.name.partition('_')[2]}.json").exists()
    return True if is_notebook_kata and collection_path.suffix == ".py" else None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> KataFile | None:
    folder = module_path.parent
    is_checks = module_path.stem == f"test_{folder.name.partition('_')[2]}"
    if is_checks and (folder / "kata.toml").exists() and is_course(folder.parents[1]):
        return KataFile.from_parent(parent, path=module_path)
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> KataFile | None:
    """A kata whose source is a notebook has no test file."""
    folder, name = file_path.parent, file_path.parent.name.partition("_")[2]
    is_notebook_kata = (folder / f"recorded_{name}.json").exists()
    if file_path.name == f"{name}.ipynb" and is_notebook_kata and is_course(folder.parents[1]):
        return KataFile.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """An exercise's verdict rides on its last report, so that it also crosses from xdist."""
    report = yield
    if isinstance(item, ExerciseItem) and call.when == "call" and not _is_fault(item, call):
        name, attempt = item.exercise, item.attempt
        items = [i for i in item.session.items if isinstance(i, ExerciseItem)]
        last = next(i for i in reversed(items) if (i.tutor, i.exercise) == (item.tutor, name))
        if report.failed or item is last or not attempt:
            course, kata = item.tutor.course, item.tutor.kata
            key = next(
                k for k, s in course.exercises.items() if (s.kata, s.name) == (kata.name, name)
            )
            verdict = key, msgspec.json.encode(item.tutor.result(name)).decode()
            counts = {each.name: len(each.exercises) for each in course.katas}
            vars(report).update(verdict=verdict, order=items.index(item), counts=counts)
        if dict(item.user_properties).get("state") == "waiting":
            call.excinfo = None  # Nothing here for `--pdb` to open.
    return report


def _is_fault(item: ExerciseItem, call: pytest.CallInfo[None]) -> bool:
    return call.excinfo is not None and "state" not in dict(item.user_properties)


def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, Any] | None:
    if report.when == "call" and dict(report.user_properties).get("state") == "waiting":
        return "to do", "-", ("TO DO", {"yellow": True})
    return None


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter,
) -> Generator[None, None, None]:
    stats = terminalreporter.stats
    reports = [r for kind in ("passed", "failed", "to do") for r in stats.get(kind, [])]
    judged = sorted((r for r in reports if hasattr(r, "verdict")), key=lambda r: r.order)
    failed = stats.get("failed", [])
    if failed:  # Those with a verdict are told below, once each, without pytest's frames.
        stats["failed"] = [report for report in failed if not hasattr(report, "verdict")]
    yield
    if failed:
        stats["failed"] = failed
    if judged:
        verdicts = dict(report.verdict for report in judged)
        results = {n: msgspec.json.decode(v, type=ExerciseResult) for n, v in verdicts.items()}
        terminalreporter.section("your progress")
        terminalreporter.write_line(student_text(results, counts=judged[0].counts))
