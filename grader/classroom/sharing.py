"""Keeps a large class small in memory: what many students' verdicts repeat is held once."""

import sys
from functools import lru_cache

import msgspec

from grader.records import CheckResult, Exercises


def share_repeats(exercises: Exercises) -> Exercises:
    """The lists of checks become common property, so nothing may change them afterwards."""
    for result in exercises.values():
        result.checks = _checks(msgspec.msgpack.encode(result.checks))
        result.kata = sys.intern(result.kata)
        result.diagnosis = result.diagnosis and sys.intern(result.diagnosis)
    return {sys.intern(name): result for name, result in exercises.items()}


@lru_cache(maxsize=4096)
def _checks(encoded: bytes) -> list[CheckResult]:
    return msgspec.msgpack.decode(encoded, type=list[CheckResult])
