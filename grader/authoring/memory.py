"""What an earlier `verify` proved, so that an edit to one exercise's checks reruns only those."""

import sys
from contextlib import suppress

import hypothesis
import numpy as np

from grader.authoring.stored import Stored
from grader.authoring.trials import Demand, Trial
from grader.checks.recorder import digests_by_exercise
from grader.checks.suite import Suite
from grader.course.inputs import digest_of_inputs
from grader.files import digest, engine_digest, write


class Memory:
    """The demands that have been met, each kept as a digest of all that its outcome depends on."""

    def __init__(self, suite: Suite, stored: Stored, confined: bool) -> None:
        kata = suite.kata
        self._path = kata.solution.parent / "__pycache__" / "verified.txt"
        self._met_before: set[str] = set()
        with suppress(OSError, ValueError):
            self._met_before = set(self._path.read_text("ascii").split())
        self._met: set[str] = set()

        versions = sys.version, np.__version__, hypothesis.__version__, engine_digest()
        rules = kata.support("mistakes")
        self._everything_but_checks = _digest(
            versions,
            suite.seed,
            confined,
            digest_of_inputs(kata),
            rules.read_bytes() if rules.exists() else None,
        )
        self._checks = {}
        for name, checks in digests_by_exercise(suite, hidden=True).items():
            # A new known mistake may take another one's diagnosis, so these count as checks.
            self._checks[name] = _digest(checks, stored.known_mistakes(name))

    def recalls(self, trial: Trial, demand: Demand) -> bool:
        is_met = self._key(trial, demand) in self._met_before
        if is_met:
            self.add(trial, demand)
        return is_met

    def add(self, trial: Trial, demand: Demand) -> None:
        self._met.add(self._key(trial, demand))

    def save(self) -> None:
        """Only what this run met or recalled is kept, so the file does not grow."""
        with suppress(OSError):  # An installed course may be read-only.
            write(self._path, "\n".join(sorted(self._met)))

    def _key(self, trial: Trial, demand: Demand) -> str:
        checks = self._checks[demand.exercise] if demand.depends_on_checks else None
        return _digest(self._everything_but_checks, trial.identity, demand.exercise, checks)


def _digest(*parts: object) -> str:
    return digest(repr(part).encode() for part in parts).hex()[:24]
