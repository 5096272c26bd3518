"""The site's console: runs the student's file, and then whatever they type beside it."""

import ast
import io
import traceback
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from grader.course.model import Course, Kata
from grader.reports.text import printable
from grader.runtime.interpreter import surroundings
from grader.runtime.program import BLANK, Unfinished
from grader.runtime.replies import OutOfTime
from grader.site.verdicts import LACKS
from grader.student import playground
from grader.student.host import Stopwatches

TYPED = "<prompt>"
MOST_BYTES = 20_000
PATIENCE = 4  # times the limit for a check: an experiment may need a far longer run


class Output(Struct):
    kind: Literal["printed", "error", "remark"]
    text: str


class Prompt:
    def __init__(self, course: Course, kata: Kata, stopwatch: Stopwatches) -> None:
        """Runs the file."""
        self._course, self._kata, self._stopwatch = course, kata, stopwatch
        with surroundings(MOST_BYTES) as self._printed_by_file:
            self._scope, self._stops = playground.run_file(course, kata, stopwatch=stopwatch)
        playground.add_extras(self._scope, course, kata)

    def what_the_file_did(self) -> Iterator[Output]:
        yield from _printed(self._printed_by_file)
        ending = "has run as far as it can" if self._stops else "has run"
        data = playground.lesson_legend(self._kata)
        offer = f" These names are set too:\n{data}" if data else ""
        yield Output("remark", f"{self._kata.stub.name} {ending}. Try it below.{offer}")

    def enter(self, code: str) -> Iterator[Output]:
        """As in a notebook, the value of a last expression is shown."""
        problem = None
        stopwatch = self._stopwatch(PATIENCE * self._course.limits.seconds)
        with surroundings(MOST_BYTES) as printed, playground.in_kata(self._kata):
            try:
                with stopwatch.timing():
                    _run(code, self._scope)
            except (Exception, SystemExit, OutOfTime, Unfinished) as error:
                problem = _explained(error)
        yield from _printed(printed)
        if problem:
            yield Output("error", printable(problem))


def _run(code: str, scope: dict[str, Any]) -> None:
    statements = ast.parse(code, TYPED).body
    last = statements.pop() if statements and isinstance(statements[-1], ast.Expr) else None
    exec(compile(ast.Module(statements, []), TYPED, "exec"), scope)
    if last:
        exec(compile(ast.Interactive([last]), TYPED, "single"), scope)


def _printed(stream: io.BytesIO) -> Iterator[Output]:
    content = stream.getvalue()
    if content:
        yield Output("printed", printable(content.decode(errors="replace").rstrip("\n")))
    if len(content) >= MOST_BYTES:
        yield Output("remark", "It printed more, which is left out.")


def _explained(error: BaseException) -> str:
    """The error, after the last line of the student's file that it passed through."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if BLANK in frame.f_builtins and frame.f_code.co_filename != TYPED:
            place = f"Line {line}, in {frame.f_code.co_name}: "
    if isinstance(error, Unfinished):
        return f"{place}it reaches a ???."
    if isinstance(error, OutOfTime):
        return f"{place}{error}"
    if isinstance(error, ModuleNotFoundError):
        return f"{place}{error}. {LACKS}"
    return place + "".join(traceback.format_exception_only(error)).rstrip()[:MOST_BYTES]
