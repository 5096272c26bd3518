"""One check on many cases: the calls to send, and the judgement of what comes back."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pickle import PicklingError
from types import ModuleType
from typing import Any

import numpy as np

from grader.checks import consulting
from grader.checks.calls import Action, Call, as_request, with_operands
from grader.checks.claims import Claim, Expected
from grader.checks.comparing import unlabelled
from grader.checks.exercise import Check
from grader.checks.loading import describe_slip
from grader.checks.pasting import as_python
from grader.checks.results import Side, WrongForm
from grader.checks.shortcut import Shortcut, is_simple
from grader.checks.tolerance import refuse_values_lost_in_the_tolerance
from grader.errors import GraderFault
from grader.runtime.packing import ExpectedPacker, Numbers
from grader.runtime.replies import Reply
from grader.runtime.steps import Stepper
from grader.runtime.values import Table, Value, read_values

# Checks in a row often judge parts of the same reply.
_read_cached = lru_cache(maxsize=1)(read_values)


@dataclass
class Observation:
    """How one claim turned out."""

    claim: Claim
    result: Value
    got: Value
    expected: Any
    holds: bool
    wanted_form: str = ""
    wanted_parts: int = 0
    """How many things were due, if the result should have been a tuple and was not."""


class Batch:
    """Expected values are worked out here, once, however many answers are then judged."""

    def __init__(self, check: Check, cases: Iterable[Any]) -> None:
        self.check = check
        with _authors_code(check):
            self._plan(sorted((check.claims(case) for case in cases), key=_size))
            if any(claim.expected is Expected.SOLUTIONS for claim in self.claims):
                self._expect_the_solutions_results()
                refuse_values_lost_in_the_tolerance(self.claims, is_one_case=len(self._cases) == 1)

    def _plan(self, cases: list[list[Claim]]) -> None:
        """Each case's calls stay together and in order, since one may bear on the next."""
        self._cases = cases
        self.claims = [claim for claims in cases for claim in claims]
        each = (with_operands(call for claim in claims for call in claim.calls) for claims in cases)
        self.calls = list(dict.fromkeys(call for calls in each for call in calls))
        sent = {side.source for claim in self.claims for side in claim.sides}
        self._sent = [call for call in self.calls if call in sent]
        self.payload = as_request(self.calls, sent)

    def only(self, claims: Iterable[Claim]) -> "Batch":
        """A batch of some of its claims. Neither the check nor the solution is run again."""
        chosen, batch = set(claims), copy.copy(self)
        vars(batch).pop("_shortcut", None)
        cases = ([claim for claim in case if claim in chosen] for case in self._cases)
        batch._plan([case for case in cases if case])
        return batch

    def few_cases(self, count: int) -> "Batch":
        """A batch of cases spread over the smaller half, since the very smallest may be tame."""
        cases = self._cases[:: max(1, len(self._cases) // (2 * count))][:count]
        return self.only(claim for case in cases for claim in case)

    def _expect_the_solutions_results(self) -> None:
        try:
            layouts, numbers, kinds = consulting.ask(partial(_run_solution, self.payload))
        except _SolutionRaised as raised:
            call = as_python(self.leading_to(self.calls[raised.step]))
            raise GraderFault(
                f"the solution fails on {call}, with {raised}. Narrow the cases or, if that is "
                "due, write expect(..., raises=...)"
            ) from raised
        results = dict(zip(self._sent, read_values(layouts, numbers), strict=True))
        kind_of = dict(zip(self._sent, map(Numbers, kinds), strict=True))

        def filled(claim: Claim) -> Claim:
            if claim.expected is not Expected.SOLUTIONS:
                return claim
            side = claim.got
            kind = Numbers.ANY if side.worked_out else kind_of[side.source]
            return claim.expecting(side.among(results), kind)

        self._cases = [[filled(claim) for claim in case] for case in self._cases]
        self.claims = [claim for case in self._cases for claim in case]

    @cached_property
    def _shortcut(self) -> Shortcut | None:
        return Shortcut(self.claims, self._sent) if all(map(is_simple, self.claims)) else None

    def prepare(self) -> None:
        """Do now what the first answer would otherwise wait for."""
        _ = self._shortcut

    def passes_outright(self, reply: Reply) -> bool:
        with np.errstate(all="ignore"):
            return self._shortcut is not None and self._shortcut.fits(reply)

    def observe(self, reply: Reply) -> tuple[list[Observation], Call | None]:
        """The claims whose calls all returned, and the first call that did not."""
        results = dict(zip(self._sent, _read_cached(reply.layouts, reply.numbers), strict=False))
        answered = [c for c in self.claims if all(side.source in results for side in c.sides)]
        with _authors_code(self.check), np.errstate(all="ignore"):
            observations = [_observe(claim, results) for claim in answered]
        if len(results) == len(self._sent):
            return observations, None
        unanswered = self.calls.index(self._sent[len(results)])
        return observations, self.calls[max(0, min(reply.done, unanswered))]

    def leading_to(self, call: Call) -> list[Call]:
        """What someone would have to run to see that call made, up to the call itself."""
        claim = next(claim for claim in self.claims if call in claim.calls)
        earlier = (effect for effect in claim.effects if effect.order < call.order)
        return with_operands([*earlier, call])

    def names(self) -> set[str]:
        """The globals that it asks for."""
        return {call.name for call in self.calls if call.action is Action.GLOBAL}

    def attributes(self) -> set[str]:
        return {call.name for call in self.calls if call.action is Action.ATTRIBUTE}


class _SolutionRaised(Exception):
    def __init__(self, text: str, step: int) -> None:
        super().__init__(text)
        self.step = step


@lru_cache(maxsize=1)  # Checks in a row often judge parts of the same calls.
def _run_solution(payload: bytes, solution: ModuleType) -> tuple[bytes, bytes, list[int]]:
    packer, reply = ExpectedPacker(), Reply()
    try:
        Stepper(vars(solution)).take(payload, reply, packer)
    except Exception as error:
        raise _SolutionRaised(describe_slip(error), reply.done) from error
    return reply.layouts, reply.numbers, list(map(int, packer.kinds))


@contextmanager
def _authors_code(check: Check) -> Iterator[None]:
    try:
        yield
    except GraderFault as fault:
        raise GraderFault(f"The check {check.name} cannot be run: {fault}") from fault
    except PicklingError as error:
        raise GraderFault(
            f"The check {check.name} passes something that cannot be sent to the student's code "
            f"({error}). For a function, pass a Formula. Put a class in a given module."
        ) from error
    except WrongForm as wrong:
        raise GraderFault(
            f"The check {check.name} has a bug: it needs {wrong.form}, and the solution gives "
            "something else."
        ) from wrong
    except (Exception, SystemExit) as error:
        raise GraderFault(f"The check {check.name} has a bug: {describe_slip(error)}") from error


def _observe(claim: Claim, results: dict[Call, Value]) -> Observation:
    side = claim.got
    try:
        got, expected = side.among(results), claim.expected
        if isinstance(expected, Side):
            side = expected
            expected = side.among(results)
    except WrongForm as wrong:
        whole = results[side.source]
        return Observation(claim, whole, wrong.value, None, False, wrong.form, wrong.parts)
    if not isinstance(expected, Table):
        got = unlabelled(got)
    result = results[claim.got.source]
    return Observation(claim, result, got, expected, claim.accepts(got, expected))


def _size(claims: list[Claim]) -> int:
    """How much a person would have to read in a case's first call."""
    call = claims[0].got.call
    arguments = [*call.args, *call.kwargs.values()]
    return sum(value.size if isinstance(value, np.ndarray) else 1 for value in arguments)
