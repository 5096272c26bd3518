"""One check on many cases: the calls to send, and the judgement of what comes back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from grader.checks.claims import Call, Claim, Result, WrongForm, near
from grader.checks.exercise import Check
from grader.errors import GraderFault
from grader.runtime.arguments import encode_calls
from grader.runtime.calls import Reply
from grader.runtime.values import Packer, Value, unpack

_unpack = lru_cache(maxsize=1)(unpack)  # Checks in a row often judge parts of the same reply.


@dataclass
class Observation:
    """How one claim turned out."""

    claim: Claim
    result: Value
    got: Value
    expected: Any
    holds: bool
    wanted_form: str = ""


class Batch:
    """Expected values are worked out here, once, however many answers are then judged."""

    def __init__(self, check: Check, cases: Iterable[Any]) -> None:
        self.check = check
        try:
            claims = [claim for case in cases for claim in check.claims(case)]
        except Exception as error:
            raise self._fault(error) from error
        self.claims = sorted(claims, key=lambda c: sum(map(_size, c.got.call.args)))
        self.calls = list(dict.fromkeys(call for claim in self.claims for call in claim.calls))
        self.payload = encode_calls(call.args for call in self.calls)
        self._key = _Key(self.claims) if len(self.calls) == len(self.claims) else None

    def passes_outright(self, reply: Reply) -> bool:
        """A short cut for the usual reply. If it says no, `observe` decides."""
        with np.errstate(all="ignore"):
            return self._key is not None and self._key.fits(reply)

    def observe(self, reply: Reply) -> tuple[list[Observation], Call | None]:
        """The claims whose calls all returned, and the first call that did not."""
        results = dict(zip(self.calls, _unpack(reply.layouts, reply.numbers), strict=False))
        answered = [c for c in self.claims if all(call in results for call in c.calls)]
        try:
            with np.errstate(all="ignore"):
                observations = [_observe(claim, results) for claim in answered]
        except Exception as error:
            raise self._fault(error) from error
        return observations, next((call for call in self.calls if call not in results), None)

    def _fault(self, error: Exception) -> GraderFault:
        return GraderFault(f"The check {self.check.name} has a bug: {error!r}")


class _Key:
    """The expected values of a batch in packed form, to compare with a reply in one operation."""

    def __init__(self, claims: list[Claim]) -> None:
        self._usable = all(claim.is_direct and not claim.got.steps for claim in claims)
        packer, ends = Packer(), [0]
        for claim in claims if self._usable else ():
            packer.add(claim.expected)
            ends.append(packer.count)
        self._layouts, numbers = packer.packed()
        self._numbers = np.frombuffer(numbers)
        self._usable = self._usable and b"other" not in self._layouts
        if self._usable:
            self._atol = np.repeat([claim.atol for claim in claims], np.diff(ends))
            self._rtol = np.repeat([claim.rtol for claim in claims], np.diff(ends))

    def fits(self, reply: Reply) -> bool:
        return bool(
            self._usable
            and reply.layouts == self._layouts
            and len(reply.numbers) == self._numbers.nbytes
            and near(np.frombuffer(reply.numbers), self._numbers, self._atol, self._rtol).all()
        )


def _observe(claim: Claim, results: Mapping[Call, Value]) -> Observation:
    sides = []
    for side in (claim.got, claim.expected):
        value = results[side.call] if isinstance(side, Result) else side
        try:
            for step in side.steps if isinstance(side, Result) else ():
                value = step(value)
        except WrongForm as form:
            return Observation(claim, results[side.call], value, None, False, str(form))
        sides.append(value)
    got, expected = sides
    return Observation(claim, results[claim.got.call], got, expected, claim.accepts(got, expected))


def _size(argument: Any) -> int:
    return argument.size if isinstance(argument, np.ndarray) else 1
