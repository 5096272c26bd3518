"""Drawing cases with Hypothesis, and arrays that are quick to draw and never tame.

Hypothesis's own `arrays` favours zeros and repeats, which hide most mistakes in a formula. Here
it draws a seed and a number of decimals, so a failure still shrinks to short, readable numbers.
"""

from collections.abc import Callable
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers

from grader.checks.exercise import Check

# Hypothesis would parse every module outside site-packages, to mix its literals into the cases.
# That takes most of a second, and makes them depend on what has been imported. It has no setting.
vars(providers)["is_local_module_file"] = lambda _path: False

SEEDS = st.integers(0, 2**24)
DECIMALS = (1, 2, 15)


def arrays(
    shape: int | tuple[int, ...], low: float = -2, high: float = 2
) -> st.SearchStrategy[np.ndarray]:
    """Float arrays of `shape`, with entries spread evenly between `low` and `high`."""

    def fill(seed: int) -> np.ndarray:
        generator = np.random.default_rng([seed, *np.atleast_1d(shape)])
        return generator.uniform(low, high, shape).round(DECIMALS[seed % 3]) + 0.0

    return SEEDS.map(fill)


def explore(check: Check, seed: int, visit: Callable[[Any], None]) -> None:
    """Visit a check's drawn cases. If that raises, the last case to do so is the smallest."""
    assert check.strategy is not None
    if check.recorded:
        return  # Without the solution, no other case could be judged.

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=check.cases,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        print_blob=False,
        report_multiple_bugs=False,
    )
    @hypothesis.given(check.strategy)
    def run(case: Any) -> None:
        visit(case)

    run()
