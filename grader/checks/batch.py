"""One check on many cases: the calls to send, and the judgement of what comes back."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from grader.checks.claims import Call, Claim, Result, WrongForm, near
from grader.checks.exercise import Check
from grader.errors import GraderFault
from grader.runtime.replies import Reply
from grader.runtime.steps import encode_calls
from grader.runtime.values import MAX_LAYOUT, Packer, Value, pack, unpack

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
        self.payload = encode_calls(check.exercise, (call.args for call in self.calls))
        is_plain = all(claim.is_direct and not claim.got.worked_out for claim in self.claims)
        self._key = _Key(self.claims, self.calls) if is_plain else None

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

    def __init__(self, claims: list[Claim], calls: list[Call]) -> None:
        self._claims, self._calls = claims, calls
        packer, ends = Packer(), [0]
        for claim in claims:
            packer.add(claim.expected)
            ends.append(packer.count)
        self._layouts, numbers = packer.packed()
        self._numbers = np.frombuffer(numbers)
        self._atol = np.repeat([claim.atol for claim in claims], np.diff(ends))
        self._rtol = np.repeat([claim.rtol for claim in claims], np.diff(ends))
        self._places = lru_cache(maxsize=4)(self._find_places)

    def fits(self, reply: Reply) -> bool:
        count, odd = divmod(len(reply.numbers), 8)
        if odd or len(reply.layouts) > MAX_LAYOUT:  # A forged layout must not be kept in the cache.
            return False
        if (places := self._places(reply.layouts, count)) is None:
            return False
        got = np.frombuffer(reply.numbers)[places]
        return bool(near(got, self._numbers, self._atol, self._rtol).all())

    def _find_places(self, layouts: bytes, count: int) -> np.ndarray | None:
        """Where the numbers to compare lie in a reply: found by unpacking 0, 1, 2... as one."""
        with suppress(ValueError, WrongForm):
            values = unpack(layouts, np.arange(count, dtype=float).tobytes())
            results = dict(zip(self._calls, values, strict=True))
            found, places = pack(claim.got.among(results) for claim in self._claims)
            if found == self._layouts and b"other" not in found:
                return np.frombuffer(places).astype(int)
        return None


def _observe(claim: Claim, results: Mapping[Call, Value]) -> Observation:
    side = claim.got
    try:
        got, expected = side.among(results), claim.expected
        if isinstance(expected, Result):
            expected = (side := expected).among(results)
    except WrongForm as wrong:
        form, value = wrong.args
        return Observation(claim, results[side.call], value, None, False, form)
    return Observation(claim, results[claim.got.call], got, expected, claim.accepts(got, expected))


def _size(argument: Any) -> int:
    return argument.size if isinstance(argument, np.ndarray) else 1
