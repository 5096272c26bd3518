"""Makes each check a pytest test, and replaces the wall of tracebacks with a to-do list."""

import io
import sys
from collections.abc import Generator, Iterator
from functools import cache
from pathlib import Path
from types import FunctionType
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
    """An exercise does not pass. Any other exception from an item is a fault in the check."""


class KataFile(pytest.File):
    def collect(self) -> Iterator["ExerciseItem"]:
        try:
            course = course_at(self.path.parents[2])
            loud = self.config.getoption("capture") == "no"
            tutor = Tutor(
                course, course.kata(self.path.parent.name), quiet=not loud, stopwatch=Stopwatch
            )
            checklists = suite_of(tutor.kata).checklists
        except (GraderFault, UserError) as error:
            raise self.CollectError(str(error)) from error
        for checklist in checklists.values():
            for check in checklist.checks:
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
        self.is_unsolved = False
        self.is_to_do = False
        """Whether it is unsolved through no mistake of its own: not written, or waiting."""

    @property
    def attempt(self) -> Attempt | None:
        return None

    def runtest(self) -> None:
        result = self.tutor.result(self.exercise)
        if result.status != "passed":
            self.is_unsolved, self.is_to_do = True, result.status == "not_started"
            raise Unsolved(result.message if self.is_to_do else failure_text(self.exercise, result))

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
        name, attempt = self.exercise, self.attempt
        failed_before = self._failed_before(attempt) if attempt else []
        is_behind_a_gate = any(not check.points for check in failed_before)
        if attempt and not is_behind_a_gate and not shrink(attempt, self.check):
            return
        self.tutor.find_mistake(name)
        result = self.tutor.result(name)
        is_own_mistake = attempt and not result.waiting_on and result.status != "not_started"
        self.is_unsolved, self.is_to_do = True, is_behind_a_gate or not is_own_mistake
        unsolved = Unsolved(failure_text(name, result) if is_own_mistake else result.message)
        if attempt and not failed_before and self.config.getoption("usepdb"):
            self._raise_for_debugger(attempt, unsolved)
        raise unsolved

    def _failed_before(self, attempt: Attempt) -> list[Check]:
        """The exercise's earlier checks that have failed."""
        checks = attempt.checklist.checks
        earlier = checks[: checks.index(self.check)]
        return [check for check in earlier if attempt.findings.get(check)]

    def _raise_for_debugger(self, attempt: Attempt, unsolved: Unsolved) -> None:
        """So that it opens at the student's line, or else where the failing call can be made."""
        name, finding = self.check.exercise, attempt.findings[self.check]
        interpreter = self.tutor.interpreter(name)
        if finding and finding.accident and interpreter.error:
            raise interpreter.error
        wrong = [seen for seen in finding.observations if not seen.holds] if finding else []
        for seen in wrong[:1]:
            known = seen.claim.got.call.named(attempt.checklist.spec.parameters)
            known |= {"got": seen.got, "expected": seen.expected, "unsolved": unsolved}
            exec("raise unsolved", {**interpreter.scope(), **known})

    def reportinfo(self) -> tuple[Path, int, str]:
        body = self.check.body
        line = body.__code__.co_firstlineno if isinstance(body, FunctionType) else 1
        return self.path, line - 1, self.name


def pytest_configure() -> None:
    """A pipe on Windows has no σ, and pytest would then escape the whole report as one line."""
    if isinstance(sys.__stdout__, io.TextIOWrapper):
        sys.__stdout__.reconfigure(encoding="utf-8")


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """The modules given with a notebook kata are no tests, whatever they are called."""
    is_given = collection_path.suffix == ".py" and _is_notebook_kata(collection_path.parent)
    return True if is_given else None


def _kata_name(folder: Path) -> str:
    return folder.name.partition("_")[2]


def _is_notebook_kata(folder: Path) -> bool:
    return (folder / f"recorded_{_kata_name(folder)}.json").exists()


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> KataFile | None:
    folder = module_path.parent
    is_checks = module_path.stem == f"test_{_kata_name(folder)}"
    if is_checks and (folder / "kata.toml").exists() and is_course(folder.parents[1]):
        return KataFile.from_parent(parent, path=module_path)
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> KataFile | None:
    """A kata whose source is a notebook has no test file."""
    folder = file_path.parent
    is_notebook = file_path.name == f"{_kata_name(folder)}.ipynb"
    if is_notebook and _is_notebook_kata(folder) and is_course(folder.parents[1]):
        return KataFile.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    is_fault = call.excinfo is not None and not getattr(item, "is_unsolved", False)
    if isinstance(item, ExerciseItem) and call.when == "call" and not is_fault:
        _add_verdict(report, item)
        vars(report)["is_to_do"] = item.is_to_do
        if item.is_to_do:
            call.excinfo = None  # Nothing here for `--pdb` to open.
    return report


def _add_verdict(report: pytest.TestReport, item: ExerciseItem) -> None:
    """Put the exercise's result on the report of a check that failed, or else of its last check.

    It goes on the report as plain data, so that it also reaches the summary under xdist.
    """
    tutor, name = item.tutor, item.exercise
    items = [each for each in item.session.items if isinstance(each, ExerciseItem)]
    of_exercise = [each for each in items if (each.tutor, each.exercise) == (tutor, name)]
    if report.failed or item is of_exercise[-1] or not item.attempt:
        is_shared = name not in tutor.course.exercises
        key = f"{tutor.kata.name}/{name}" if is_shared else name
        vars(report).update(
            verdict=(key, msgspec.json.encode(tutor.result(name)).decode()),
            order=items.index(item),
            counts={kata.name: len(kata.exercises) for kata in tutor.course.katas},
        )


def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, Any] | None:
    if getattr(report, "is_to_do", False):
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
