"""Tries a submission's answers to one exercise, and finds the best on the public checks."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec

from msgspec.structs import replace

from grader.checks.attempt import Attempt
from grader.checks.checklist import Checklist
from grader.course.bans import excused_exercises, first_banned_use
from grader.course.definitions import Kind
from grader.errors import GraderFault
from grader.records import Location, Points
from grader.runtime import steps
from grader.runtime.imports import package_of
from grader.runtime.namespace import Host
from grader.runtime.program import Program, StandIn
from grader.runtime.replies import Accident, Reply
from grader.runtime.values import Malformed, read_values
from grader.source.answers import Answers
from grader.source.candidates import Candidate
from grader.source.statement import Parsed


class Try:
    """One candidate in a namespace, on its way through the checks."""

    def __init__(
        self, checklist: Checklist, candidate: Candidate, program: Program, host: Host
    ) -> None:
        rounds = max(check.live.rounds if check.live else 1 for check in checklist.checks)
        if rounds > 1:
            program = replace(program, rounds=rounds)
        self.candidate, self.program = candidate, program
        self.namespace = host.open(program)
        self.ban = self._banned_use(checklist)
        self.attempt = Attempt(checklist, self._ask)

    def _ask(self, request: bytes) -> Reply:
        return Reply(accident=self.ban) if self.ban else self.namespace.ask(request)

    @cached_property
    def points(self) -> Points:
        """On the public checks."""
        return self.attempt.public_score()

    @cached_property
    def passes(self) -> bool:
        """Whether it passes every public check."""
        public = (check for check in self.attempt.checklist.checks if not check.hidden)
        return not self.attempt.failed_gate and not any(map(self.attempt.settle, public))

    @property
    def accident(self) -> Accident | None:
        """What stopped the first public check to fail, unless that was a wrong value."""
        failed = (found for check, found in self.attempt.findings.items() if not check.hidden)
        first = None if self.passes else next(filter(None, failed), None)
        return first.accident if first else None

    @property
    def timed_out(self) -> bool:
        """Whether the answer itself ran out of time, and not code at the top level."""
        accident = self.accident
        return accident is not None and accident.kind == "timeout" and not accident.blocked

    @property
    def own_code(self) -> list[Parsed]:
        """The definition, then the helpers and constants that it reaches, but no other exercise."""
        specs = self.candidate.run.project.kata.exercises.values()
        return self._code_without([name for spec in specs for name in spec.names])

    def _code_without(self, exercises: Collection[str]) -> list[Parsed]:
        name, definition = self.candidate.name, self.candidate.definition
        others = set(exercises) - {name}
        files = {script.file for script in self.candidate.run.project.own_scripts}
        reached = self.candidate.reached
        versions = [each for each in reached if each.is_definition and name in each.binds]
        main = definition if definition.is_definition or not versions else versions[-1]
        # A version that has been replaced may live on, as after `old = f`.
        is_kept = any(name in each.reads and not each.is_definition for each in reached)
        replaced = set() if is_kept else set(versions)
        rest = [
            statement
            for statement in reached
            if statement is not main
            and statement.start.file in files
            and others.isdisjoint(statement.binds)
            and statement not in replaced
        ]
        return [main, *rest]

    def is_only_a_value(self) -> bool:
        """Whether a function's name was merely reused, as in `train, test = split(rows)`."""
        definition = self.candidate.definition
        if self.candidate.seems_an_answer or definition.is_draft:
            return False
        kept = steps.Kept(0)
        question = [
            steps.get(self.candidate.spec.global_name, keep=kept),
            steps.call(callable, [kept], send=steps.Send.VALUE),
        ]
        reply = self.namespace.ask(steps.encode(question))
        with suppress(Malformed, ValueError):
            [is_callable] = read_values(reply.layouts, reply.numbers)
            return not is_callable
        return not definition.imports and len(definition.binds) > 1

    def require_libraries(self) -> None:
        """That a library which the course allows is not installed is no fault of the student's."""
        allowed = set(map(package_of, self.program.allowed_imports))
        used = {package_of(each.module) for s in self.candidate.reached for each in s.imports}
        if missing := sorted(name for name in allowed & used if not find_spec(name)):
            raise GraderFault(
                f"No module named {missing[0]!r}, which the course allows. Install it."
            )

    def _banned_use(self, checklist: Checklist) -> Accident | None:
        spec = checklist.spec
        if not spec.banned:
            return None
        excused = excused_exercises(spec, self.candidate.run.project.kata)
        code = self._code_without(excused)
        texts = [each.repaired or each.text for each in code]
        use = first_banned_use(spec.banned, texts, spec.name, excused)
        if use is None:
            return None
        start = code[use.text_index].start
        place = Location(start.file, start.line + use.line - 1, start.cell)
        return Accident("not_allowed", use.message, place)


def best_try(
    checklist: Checklist, answers: Answers, host: Host, stand_ins: Sequence[StandIn] = ()
) -> Try | None:
    """Of those that do equally well, the newest. None if nothing is an answer."""
    best = None
    for moments in answers.definitions:
        tried = max(_tries(checklist, moments, host, stand_ins), key=_merit, default=None)
        if tried and (best is None or _standing(tried) > _standing(best)):
            best = tried
        if best and best.passes:
            break
    return best


def _tries(
    checklist: Checklist, moments: list[Candidate], host: Host, stand_ins: Sequence[StandIn]
) -> Iterator[Try]:
    """One definition at each of its moments, until one passes or loops for ever."""

    def attempt(candidate: Candidate, program: Program) -> Try:
        program = replace(program, stand_ins=list(stand_ins)) if stand_ins else program
        return Try(checklist, candidate, program, host)

    for candidate in moments:
        tried = attempt(candidate, candidate.program)
        if checklist.spec.kind is not Kind.VARIABLE and tried.is_only_a_value():
            return
        yield tried
        if not tried.passes and (fallback := candidate.fallback(tried.accident)):
            yield (tried := attempt(candidate, fallback))
        if tried.passes or tried.timed_out:
            return


def _merit(tried: Try) -> tuple[float, ...]:
    """Among one definition's moments, a wrong value says more than an accident does."""
    return tried.points, tried.passes, tried.accident is None


def _standing(tried: Try) -> tuple[float, ...]:
    is_unfinished = tried.accident is not None and tried.accident.kind == "unfinished"
    return tried.points, tried.passes, not is_unfinished
