"""What runs in the browser's Python. `static/worker.js` passes it each request of the page."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.course.model import load_course, total
from grader.errors import GraderFault
from grader.records import Points
from grader.reports.terminal import current_exercise
from grader.reports.text import is_mistake
from grader.runtime.imports import package_of
from grader.site.drawing import Settings, drawings
from grader.site.prompt import Prompt
from grader.site.stopwatch import Clock, Stopwatch, thread_time
from grader.site.verdicts import Verdict, cannot_check, verdict_on
from grader.student.tutor import Tutor, suite_of

ENCODER = msgspec.json.Encoder(enc_hook=lambda numpy_value: numpy_value.tolist())


class Request(Struct, tag_field="action", tag=str.lower):
    kata: str
    work: dict[str, str | None]
    """The student's file for each kata, or None if they have not touched it."""


class Check(Request):
    """Answered by a `Verdict` for each exercise, a `Score`, and then any fuller verdicts."""


class Run(Request):
    """Run the file afresh. Answered by lines for the console."""


class Enter(Request):
    """Run what was typed at the prompt. Answered by lines for the console."""

    code: str


class Draw(Request):
    """Answered by a `Drawing` for each picture, or `only` for one."""

    settings: dict[str, Settings]
    only: str | None


class Score(Struct, tag=True):
    score: Points
    most: Points
    current: str | None
    """The exercise to work on."""


class Browser:
    def __init__(self, root: str, clock: Clock, send: Callable[[str], None]) -> None:
        """`root` holds the students' copy of the course. `send` takes each part of an answer."""
        self._course = load_course(Path(root))
        self._stopwatch = partial(Stopwatch, clock)
        self._send = send
        self._read: tuple[str, dict[str, str | None]] | None = None
        time.thread_time = thread_time
        os._exit = sys.exit  # type: ignore[assignment]  # It would end the worker.

    def answer(self, message: str) -> None:
        request = msgspec.json.decode(message, type=Check | Run | Enter | Draw)
        if (request.kata, request.work) != self._read:
            self._read_work(request)
        for part in self._parts(request):
            self._send(ENCODER.encode(part).decode())

    def prepare(self) -> None:
        """Draw the checks' cases while the student reads, so that no answer waits for it."""
        suite_of(self._tutor.kata).prepare()

    def _read_work(self, request: Request) -> None:
        for kata in self._course.katas:
            text = request.work.get(kata.name)
            kata.stub.write_bytes(kata.clean_stub.read_bytes() if text is None else text.encode())
        kata = self._course.kata(request.kata)
        self._tutor = Tutor(self._course, kata, stopwatch=self._stopwatch)
        self._prompt: Prompt | None = None
        self._read = request.kata, request.work

    def _parts(self, request: Request) -> Iterator[Struct]:
        course, kata = self._course, self._tutor.kata
        match request:
            case Check():
                yield from self._check()
            case Draw():
                stopwatch = self._stopwatch(course.limits.seconds)
                yield from drawings(self._tutor, stopwatch, request.settings, request.only)
            case Run():
                self._prompt = Prompt(course, kata, self._stopwatch)
                yield from self._prompt.what_the_file_did()
            case Enter():
                self._prompt = self._prompt or Prompt(course, kata, self._stopwatch)
                yield from self._prompt.enter(request.code)

    def _check(self) -> Iterator[Verdict | Score]:
        tutor, kata = self._tutor, self._tutor.kata
        results, unchecked = {}, []
        for name in kata.exercises:
            try:
                results[name] = tutor.result(name)
            except GraderFault:  # The engine will not judge an answer whose library is missing.
                if not (libraries := self._lacking_libraries()):
                    raise
                unchecked.append(name)
                yield cannot_check(kata, name, libraries)
            else:
                yield verdict_on(kata, name, results[name])
        score = total(result.score for result in results.values())
        yield Score(score, kata.points, unchecked[0] if unchecked else current_exercise(results))
        for name in [name for name, result in results.items() if is_mistake(result)]:
            tutor.find_mistake(name)  # This takes longer, so the plain verdict went first.
            yield verdict_on(kata, name, tutor.result(name))

    def _lacking_libraries(self) -> list[str]:
        """Those that the course allows and the student's file names, but the browser lacks."""
        kata = self._tutor.kata
        allowed = map(package_of, [*self._course.allowed_imports, *kata.allowed_imports])
        code = kata.stub.read_text("utf-8")
        return sorted({name for name in allowed if name in code and not find_spec(name)})
