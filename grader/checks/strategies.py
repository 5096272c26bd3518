"""Arrays that are quick to draw and never tame.

Hypothesis's own `arrays` favours zeros and repeats, which hide most mistakes in a formula. Here
it draws a seed and a number of decimals, so a failure still shrinks to short, readable numbers.
"""

import numpy as np
from hypothesis import strategies as st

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
