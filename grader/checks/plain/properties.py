"""A test under `@given`. Its cases are drawn once, and every answer is then put through them."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from typing import Any

import hypothesis
from hypothesis.errors import UnsatisfiedAssumption

from grader.checks.plain.shipping import mentioned
from grader.runtime import exact

# A test that uses one of these needs Hypothesis itself while it runs.
NEED_HYPOTHESIS = {"note", "event", "target"}


class Property:
    def __init__(self, test: Any, seed: int) -> None:
        self._test, self.body = test, test.hypothesis.inner_test
        self._seed = seed
        self._drawn = set(inspect.signature(self.body).parameters)
        self._drawn -= set(inspect.signature(test).parameters)

    def draw(self) -> list[bytes]:
        """Each case's arguments, encoded, the shortest first. No cases unless all are plain."""
        if NEED_HYPOTHESIS & mentioned(self.body.__code__) or hasattr(self._test, "__wrapped__"):
            return []
        cases: list[bytes] = []
        signature, is_plain = inspect.signature(self.body), True

        @wraps(self.body)
        def record(*args: Any, **kwargs: Any) -> None:
            nonlocal is_plain
            given = signature.bind(*args, **kwargs).arguments
            case = {name: value for name, value in given.items() if name in self._drawn}
            try:
                cases.append(exact.encode(case))
            except exact.NotPlain:
                is_plain = False

        self._test.hypothesis.inner_test = record
        try:
            self.explore(dict.fromkeys(inspect.signature(self._test).parameters), shrink=False)
        finally:
            self._test.hypothesis.inner_test = self.body
        return sorted(dict.fromkeys(cases), key=len) if is_plain else []

    def explore(self, arguments: dict[str, Any], shrink: bool) -> None:
        """Run the test under Hypothesis, with nothing that depends on the clock or on a file."""
        phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate]
        self._test._hypothesis_internal_use_settings = hypothesis.settings(
            self._test._hypothesis_internal_use_settings,
            database=None,
            deadline=None,
            phases=[*phases, hypothesis.Phase.shrink] if shrink else phases,
            suppress_health_check=list(hypothesis.HealthCheck),
            print_blob=False,
            report_multiple_bugs=False,
        )
        hypothesis.seed(self._seed)(self._test)(**arguments)

    def replay(self, cases: list[bytes], arguments: dict[str, Any]) -> None:
        is_any_met = False
        for case in cases:
            drawn = partial(exact.decode, case)  # Afresh each time, since the answer may change it.
            with suppress(UnsatisfiedAssumption), noting_arguments(drawn):
                self.body(**(arguments | drawn()))
                is_any_met = True
        assert is_any_met, "No case met the test's assumptions."


@contextmanager
def noting_arguments(arguments: Callable[[], dict[str, Any]]) -> Iterator[None]:
    """Adds them to any exception, as a note."""
    try:
        yield
    except BaseException as error:
        if listed := ", ".join(f"{name}={value!r:.200}" for name, value in arguments().items()):
            error.add_note(f"with {listed}")
        raise
