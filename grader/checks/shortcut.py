"""Passes a right reply in one NumPy comparison, without reading it value by value.

It can only say yes. If it does not, `Batch.observe` judges each claim in the usual way.
"""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from grader.checks.calls import Call
from grader.checks.claims import Claim
from grader.checks.comparing import near, parts_of
from grader.checks.results import WrongForm
from grader.runtime.packing import Packer, pack
from grader.runtime.replies import Reply
from grader.runtime.values import read_values

LONGEST_CACHED_LAYOUT = 500_000


def is_simple(claim: Claim) -> bool:
    """Whether its expected value is known, and is only numbers and strings in lists and dicts."""
    simple = np.ndarray, list, dict, str, type(None)
    parts = parts_of(claim.expected)
    return not claim.got.worked_out and all(isinstance(part, simple) for part in parts)


class Shortcut:
    """The expected values of a batch in packed form, to compare with a reply in one operation."""

    def __init__(self, claims: list[Claim], sent: list[Call]) -> None:
        self._claims, self._sent = claims, sent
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
        if odd or len(reply.layouts) > LONGEST_CACHED_LAYOUT:
            return False
        if (places := self._places(reply.layouts, count)) is None:
            return False
        got = np.frombuffer(reply.numbers)[places]
        return bool(near(got, self._numbers, self._atol, self._rtol).all())

    def _find_places(self, layouts: bytes, count: int) -> np.ndarray | None:
        """Where in a reply's block the numbers to compare lie. None if its layout is wrong.

        The layout is read with 0, 1, 2... as its numbers, so each one picked is its own place.
        """
        with suppress(ValueError, WrongForm):
            values = read_values(layouts, np.arange(count, dtype=float).tobytes())
            results = dict(zip(self._sent, values, strict=True))
            found, places = pack(claim.got.among(results) for claim in self._claims)
            may_be_cut_short = b"other" in found  # Any two values that are too large look alike.
            if found == self._layouts and not may_be_cut_short:
                return np.frombuffer(places).astype(int)
        return None
