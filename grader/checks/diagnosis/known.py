"""Known mistakes, recognised by what they return.

An author writes a wrong implementation and a sentence, beside the solution. `grader stubs` runs it
on the recorded cases, and keeps only a fingerprint of its results. So the kit holds no code for it,
and grading runs none.
"""

import hashlib
import math
import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from grader.checks.attempt import Attempt
from grader.checks.batch import Observation
from grader.checks.comparing import parts_of
from grader.checks.exercise import Check
from grader.checks.recording import Recording
from grader.checks.suite import Suite
from grader.course.model import Kata
from grader.errors import GraderFault
from grader.runtime.edits import Note, checksum
from grader.runtime.values import Other, Raised

SAMPLED = 8


class Fingerprint(Struct, array_like=True):
    """How an answer fails one check on the recorded cases."""

    pattern: int
    """A digest of which cases fail, and of a few wrong results but for their numbers."""
    checksums: list[float]
    """Of the numbers in each of those results."""

    def matches(self, other: "Fingerprint") -> bool:
        pairs = zip(self.checksums, other.checksums, strict=True)
        return self.pattern == other.pattern and all(is_same_checksum(*pair) for pair in pairs)


class Known(Struct, array_like=True):
    sentence: str
    fingerprints: dict[str, Fingerprint]
    """For each check that it fails, by name."""
    checksum: float | None = None
    """Of what it returns for the exercise's `Steps` claim, if that is wrong."""


class Steps(Struct, array_like=True):
    """The values that right answers work out on the way, for one claim of one check."""

    check: str
    claim: int
    values: list[Note]


class Catalogue(Struct):
    """What was recorded from a kata's stored answers. Each dict is by exercise."""

    cases: str = ""
    """A digest of the recorded cases on which they ran."""
    sources: str = ""
    """A digest of the answers and the solution."""
    mistakes: dict[str, list[Known]] = {}
    steps: dict[str, Steps] = {}
    bases: dict[str, str] = {}
    """A digest of all that went into each exercise's entries, so that they can be kept."""

    def as_bytes(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 9)


def catalogue_path(kata: Kata) -> Path:
    return kata.folder / f"mistakes_{kata.name}.bin"


def digest_of_cases(recording: Recording) -> str:
    cases = [recording.at(entry.cases) for entry in recording.checks.values()]
    return hashlib.sha256(msgspec.msgpack.encode([recording.digest, cases])).hexdigest()[:16]


def read_catalogue(kata: Kata) -> Catalogue:
    path = catalogue_path(kata)
    try:
        return _decode(path.read_bytes()) if path.exists() else Catalogue()
    except (zlib.error, msgspec.DecodeError) as error:
        raise GraderFault(
            f"{path} is damaged. Fetch it again or, if you wrote the course, delete it and run "
            "`grader stubs`."
        ) from error


@lru_cache(maxsize=16)
def _decode(content: bytes) -> Catalogue:
    return msgspec.msgpack.decode(zlib.decompress(content), type=Catalogue)


def catalogue_of(suite: Suite) -> Catalogue:
    """Empty if the checks' cases have changed since it was recorded."""
    catalogue = read_catalogue(suite.kata)
    recording = suite.recording if catalogue.cases else None
    is_current = recording and catalogue.cases == digest_of_cases(recording)
    return catalogue if is_current and not suite.is_stale else Catalogue()


def known_mistake(attempt: Attempt, failed: Check) -> str | None:
    """The sentence of the known mistake that fails most nearly as this answer does."""
    checklist = attempt.checklist
    mistakes = catalogue_of(checklist.suite).mistakes.get(checklist.spec.name, [])
    batch_of = checklist.suite.recorded_batch

    @cache
    def own(check: Check) -> Fingerprint | None:
        return fingerprint(attempt.observe(batch)) if (batch := batch_of(check)) else None

    def agrees(known: Known, check: Check) -> bool:
        theirs, ours = known.fingerprints.get(check.name), own(check)
        return theirs.matches(ours) if theirs and ours else theirs is ours

    # A few worked examples fit too many mistakes, so a check with many cases must agree too.
    recorded = checklist.suite.recording.checks if mistakes and checklist.suite.recording else {}
    gates = [check for check in checklist.checks if not check.points and check.name in recorded]
    gates.sort(key=lambda check: not check.is_drawn)
    confirming = gates[:1] if failed.name in recorded else gates
    decisive = [failed] if failed.points else [failed, *confirming]
    candidates = [
        known
        for known in mistakes
        if any(check.name in known.fingerprints for check in decisive)
        and all(agrees(known, check) for check in decisive)
    ]
    # Formulas that are the same on paper part ways at an extreme.
    others = [check for check in checklist.checks if not check.is_extreme and not check.hidden]
    if failed.points:  # Its sentence may speak of every part that it gets wrong.
        candidates = [
            known
            for known in candidates
            if all(agrees(known, check) for check in others if check.name in known.fingerprints)
        ]
    if len({known.sentence for known in candidates}) > 1:
        candidates.sort(key=lambda known: sum(not agrees(known, check) for check in others))
    return candidates[0].sentence if candidates else None


def fingerprint(observations: list[Observation]) -> Fingerprint | None:
    """None if nothing is wrong."""
    wrong = [seen.got for seen in observations if not seen.holds]
    if not wrong:
        return None
    wrong = wrong[:: max(len(wrong) // SAMPLED, 1)][:SAMPLED]
    pattern = [[seen.holds for seen in observations], [_form(value) for value in wrong]]
    return Fingerprint(zlib.crc32(repr(pattern).encode()), [checksum_of(value) for value in wrong])


def is_same_checksum(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-10)


def _in_order(value: Any) -> Any:
    if isinstance(value, dict):
        return [list(item) for item in sorted(value.items(), key=lambda item: repr(item[0]))]
    return sorted(value, key=repr) if isinstance(value, frozenset) else value


def _form(value: Any) -> list[Any]:
    """Everything about a value but its finite numbers."""
    form: list[Any] = []
    for part in parts_of(_in_order(value)):
        if isinstance(part, np.ndarray):
            form.append((part.shape, np.flatnonzero(~np.isfinite(part)).tolist()))
        elif isinstance(part, Raised):
            form.append(part.types[0])
        else:
            form.append(part if isinstance(part, str | float | Other) else type(part).__name__)
    return form


def checksum_of(value: Any) -> float:
    arrays = [part.ravel() for part in parts_of(_in_order(value)) if isinstance(part, np.ndarray)]
    numbers = np.concatenate([np.zeros(0), *arrays])
    return float(f"{checksum(np.where(np.isfinite(numbers), numbers, 0)):.7g}")
