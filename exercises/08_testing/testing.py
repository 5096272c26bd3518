"""Kata 8: writing the tests. This is the one file to edit, and the lesson is README.md.

Each function here is a test, and its argument is somebody's version of the function to be tested.
Call that version and `assert` what must be true. A test must end quietly for every right version,
and fail for every wrong one, judging by nothing but the values that come back.
A right version may be off by rounding, in its last two digits, so do not compare floats with `==`.
"""

import math
from collections.abc import Callable

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

# With @REPEATABLE above @given, Hypothesis draws the same inputs each time, and sets no time limit.
REPEATABLE = settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    report_multiple_bugs=False,
)


# 6 points
def test_huber_examples(huber: Callable[[float, float], float]) -> None:
    """Test huber(r, delta) on examples that you work out by hand.

    r is any number and delta any positive number. The result must be r² / 2 if |r| ≤ delta, and
    delta · (|r| − delta / 2) otherwise.
    """
    ???


# 8 points
def test_softplus_properties(softplus: Callable[[float], float]) -> None:
    """Test softplus(x) = log(1 + e^(βx)) / β for x from −20 to 20, without being told β > 0.

    Whatever β is, softplus(x) is never below max(0, x), it never falls as x grows, and
    softplus(x) − softplus(−x) = x. Allow 1e-9 for rounding.
    """

    ???


# 6 points
def test_softplus_extremes(softplus: Callable[[float], float]) -> None:
    """Test softplus(x) = log(1 + e^x) far from 0, for x from −1000 to 1000.

    The result must have 12 right digits however large or small it is, except that one below 1e-300
    may be 0. The bugs to find lie far from 0.
    """
    ???


# 8 points
def test_gradient(
    loss: Callable[[np.ndarray], complex], gradient: Callable[[np.ndarray], np.ndarray]
) -> None:
    """Test that gradient(w) is the gradient of loss(w), for w of shape (3,).

    `loss` is always right and accepts a complex w, but you are not told its data. A right gradient
    is within 1e-12 of the truth. A wrong one may be off by as little as 1e-6, or only for some w.
    """
    ???
