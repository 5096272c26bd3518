"""The sandbox as a host: it keeps a worker in the state that a namespace stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.course.limits import Limits
from grader.records import Location
from grader.runtime.edits import Edit, Tried
from grader.runtime.program import Program, Statement
from grader.runtime.replies import Accident, Reply
from grader.sandbox import wire
from grader.sandbox.connection import Connection, Expected, Lost, Preloaded, Replaced
from grader.sandbox.launchers import Confined, Unconfined
from grader.sandbox.watchdog import Allowance

KILLS_SURVIVED = 2
"""How often a request is sent again after its worker was killed from outside."""
SECONDS_TO_RESTART = 0.1
"""Charged for each statement that ends its worker, so that crashes alone use up the time."""
TOP_LEVEL_TIME = 24
"""All of one student's top-level code may take this many times the limit for an exercise."""
TOO_SLOW = Accident(
    "timeout",
    "The code at the top level of the file takes too long.",
    blocked="The code at the top level of the file takes longer than the grader allows.",
)


class Stop(NamedTuple):
    """How long a statement that did not finish was given, and what stopped it."""

    seconds: float
    accident: Accident


@dataclass
class Student:
    """What has been learnt about the code of the student who has the sandbox."""

    top_level: Allowance
    stopped: dict[Location, Stop] = field(default_factory=dict)


class StatementTimer:
    """Gives each top-level statement its own time, as the worker says that it starts."""

    def __init__(self, program: Program, limit: float) -> None:
        self._statements, self._limit = program.every_statement(), limit
        self._seconds = {each.start: program.seconds_for(each, limit) for each in self._statements}
        self._latest: Location | None = None
        self.allowance = Allowance(limit)

    def seconds_at(self, place: Location) -> float:
        return self._seconds.get(place, self._limit)

    def start(self, place: Location) -> None:
        self._latest = place
        self.allowance.restart(self.seconds_at(place))

    @property
    def running(self) -> Location | None:
        """None if the worker has named no place, or has made one up."""
        place = self._latest
        return place if place and any(each.holds(place) for each in self._statements) else None


class Sandbox:
    """Holds one worker at a time. `next_student` is the wall between two students.

    A worker that has been given solutions runs nothing more that is not given them too.
    """

    def __init__(self, limits: Limits, launcher: Confined | Unconfined) -> None:
        self.limits, self.tier = limits, launcher.tier
        self.connection = Connection(limits, launcher)
        self.next_student()

    def open(self, program: Program) -> "SandboxedNamespace":
        return SandboxedNamespace(self, program)

    def forget(self) -> None:
        self.connection.stop()
        self._loaded: Program | None = None
        self._history: list[tuple[wire.Request, type[Any]]] = []
        """What the worker has been asked since its program was opened."""
        self._asking: wire.Request | None = None
        """The request that the worker is in the middle of, if it has asked the judge a question."""

    def next_student(self) -> None:
        self.forget()
        self._student = Student(Allowance(TOP_LEVEL_TIME * self.limits.seconds))

    def close(self) -> None:
        self.connection.close()

    def load(self, program: Program) -> list[Accident | None]:
        """Run what the worker has yet to run of a program, and say what became of each statement.

        A statement that hangs or crashes takes its worker with it. The next one skips it.
        """
        if program.self_contained and program == self._loaded:
            self._loaded = program  # Several exercises share it.
        while program is not self._loaded:
            if not (self._loaded and program.continues(self._loaded)):
                self._open(program)
            assert self._loaded is not None
            rest = program.statements[len(self._loaded.statements) :]
            if (accidents := self._run(program, rest)) is not None:
                self._loaded = program
                return accidents
        return []

    def ask(
        self, program: Program, request: wire.Request, expected: type[Expected], time: Allowance
    ) -> Expected:
        """Send a request to a worker that has run the program."""
        self.load(program)
        return self._request(request, expected, [time])

    def _request(
        self,
        request: wire.Request,
        expected: type[Expected],
        allowances: list[Allowance],
        on_statement: Callable[[Location], None] | None = None,
    ) -> Expected:
        """If the worker has to be replaced on the way, the new one is first brought up to date."""
        kills = 0
        while True:
            try:
                if self.connection.watch is None:
                    self._catch_up()
                    request, self._asking = self._for_a_new_worker(self._asking or request), None
                answer = self.connection.exchange(request, expected, allowances, on_statement)
            except Replaced as reason:
                kills += not isinstance(reason, Preloaded)
                if kills <= KILLS_SURVIVED:
                    continue
                self.forget()
                raise Lost(Accident("crashed", "It was killed from outside.")) from None
            except Lost:
                self.forget()
                raise
            self._remember(request, answer)
            return answer

    def _remember(self, request: wire.Request, answer: wire.Answer) -> None:
        """A request that asks the judge questions is not replayed, since they may come out anew."""
        has_question = isinstance(answer, wire.Answered) and answer.reply.question
        if not has_question and not self._asking:
            self._history.append((request, type(answer)))
        self._asking = (self._asking or request) if has_question else None

    def _catch_up(self) -> None:
        """Start a worker, and replay to it what the last one was asked."""
        self.connection.start(self._opening)
        patience = [Allowance(TOP_LEVEL_TIME * self.limits.seconds)]
        for request, expected in self._history:
            self.connection.exchange(self._for_a_new_worker(request), expected, patience)

    def _for_a_new_worker(self, request: wire.Request) -> wire.Request:
        """A new worker needs the program's files, which one that stays is not sent again."""
        return wire.Open(self._opening) if isinstance(request, wire.Open) else request

    def _open(self, program: Program) -> None:
        """Start on a program: in the same worker if that is safe, or else in a new one."""
        empty = replace(program, statements=[])
        allowances = [Allowance(TOP_LEVEL_TIME * self.limits.seconds)]
        can_stay = self._loaded and _can_follow(program, self._loaded) and not self._asking
        self._history, self._opening = [], empty
        if can_stay:
            request = wire.Open(replace(empty, files={}))
            can_stay = self._request(request, wire.Opened, allowances).tidy
        if not can_stay:
            self.forget()
            self._request(wire.Open(empty), wire.Opened, allowances)
        self._loaded = empty

    def _run(self, program: Program, statements: list[Statement]) -> list[Accident | None] | None:
        """None if a statement had to be stopped, so that the program must start again."""
        student, limit = self._student, self.limits.seconds
        timer = StatementTimer(program, limit)
        skipped = {
            place: stop.accident
            for place, stop in student.stopped.items()
            if stop.seconds >= timer.seconds_at(place)
        }
        # Once the student's time is used up, what is quick may still run.
        overall = Allowance(limit) if student.top_level.is_used_up else student.top_level
        request, allowances = wire.Run(statements, list(skipped)), [timer.allowance, overall]
        try:
            accidents = self._request(request, wire.Ran, allowances, timer.start).accidents
        except Lost as lost:
            if overall.is_used_up:
                raise Lost(TOO_SLOW) from None
            place = timer.running
            if place is None or place in skipped:
                raise
            overall.cpu += SECONDS_TO_RESTART
            student.stopped[place] = Stop(
                timer.seconds_at(place), replace(lost.accident, location=place)
            )
            return None
        accidents += [None] * (len(statements) - len(accidents))  # A worker may send too few.
        return [skipped.get(s.start, a) for s, a in zip(statements, accidents, strict=False)]


def _can_follow(program: Program, earlier: Program) -> bool:
    """Whether a program may run in the worker that ran another."""
    return (
        earlier.self_contained
        and all(stand_in in program.stand_ins for stand_in in earlier.stand_ins)
        and (program.files, program.allowed_imports) == (earlier.files, earlier.allowed_imports)
    )


class SandboxedNamespace:
    """A program's globals. The worker that holds them may change from one request to the next."""

    def __init__(self, sandbox: Sandbox, program: Program) -> None:
        self._sandbox, self._program = sandbox, program
        self.renew()

    def renew(self) -> None:
        self._allowance = Allowance(self._program.seconds_to_answer(self._sandbox.limits.seconds))

    def run(self, statements: Sequence[Statement]) -> list[Accident | None]:
        self._program = self._program.extended(statements)
        try:
            accidents = self._sandbox.load(self._program)
        except Lost as lost:
            return [lost.accident] * len(statements)
        return [_trimmed(accident) for accident in accidents[len(accidents) - len(statements) :]]

    def ask(self, steps: bytes) -> Reply:
        try:
            reply = self._request(wire.Ask(steps), wire.Answered).reply
        except Lost as lost:
            return Reply(accident=lost.accident)
        reply.output = reply.output[: self._sandbox.limits.output_bytes]
        reply.accident = _trimmed(reply.accident)
        return reply

    def try_edit(self, edit: Edit) -> list[Tried]:
        try:
            return self._request(wire.TryEdit(edit), wire.Edited).tried
        except Lost as lost:
            return [Tried(Reply(accident=lost.accident)) for _ in edit.sources]

    def _request(self, request: wire.Request, expected: type[Expected]) -> Expected:
        return self._sandbox.ask(self._program, request, expected, self._allowance)


def _trimmed(accident: Accident | None) -> Accident | None:
    """The worker keeps to these bounds itself, unless it has been taken over."""
    return accident and replace(accident, text=accident.text[:1000], blocked=accident.blocked[:300])
