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


def test_huber_examples(huber: Callable[[float, float], float]) -> None:
    """Test huber(r, delta) on examples that you work out by hand.

    r is any number and delta any positive number. The result must be r² / 2 if |r| ≤ delta, and
    delta · (|r| − delta / 2) otherwise.
    """
    # BEGIN SOLUTION
    assert math.isclose(huber(2, 3), 2)
    assert math.isclose(huber(5, 3), 10.5)
    assert math.isclose(huber(-5, 3), 10.5)
    # END SOLUTION


def test_softplus_properties(softplus: Callable[[float], float]) -> None:
    """Test softplus(x) = log(1 + e^(βx)) / β for x from −20 to 20, without being told β > 0.

    Whatever β is, softplus(x) is never below max(0, x), it never falls as x grows, and
    softplus(x) − softplus(−x) = x. Allow 1e-9 for rounding.
    """

    # BEGIN SOLUTION
    @REPEATABLE
    @given(st.floats(-20, 20), st.floats(0, 5))
    def holds(x: float, step: float) -> None:
        assert softplus(x) >= max(0, x) - 1e-9
        assert softplus(x + step) >= softplus(x) - 1e-9
        assert math.isclose(softplus(x) - softplus(-x), x, abs_tol=1e-9)

    holds()
    # END SOLUTION


def test_softplus_extremes(softplus: Callable[[float], float]) -> None:
    """Test softplus(x) = log(1 + e^x) far from 0, for x from −1000 to 1000.

    The result must have 12 right digits however large or small it is, except that one below 1e-300
    may be 0. The bugs to find lie far from 0.
    """
    # BEGIN SOLUTION
    assert math.isclose(softplus(1000), 1000)
    assert math.isclose(softplus(-50), math.exp(-50))
    assert math.isclose(softplus(-1000), 0, abs_tol=1e-300)
    # END SOLUTION


def test_gradient(
    loss: Callable[[np.ndarray], complex], gradient: Callable[[np.ndarray], np.ndarray]
) -> None:
    """Test that gradient(w) is the gradient of loss(w), for w of shape (3,).

    `loss` is always right and accepts a complex w, but you are not told its data. A right gradient
    is within 1e-12 of the truth. A wrong one may be off by as little as 1e-6, or only for some w.
    """
    # BEGIN SOLUTION
    w = np.array([0.3, -0.7, 0.5])
    stepped = [loss(w + nudge).imag / 1e-20 for nudge in 1e-20j * np.eye(3)]
    np.testing.assert_allclose(gradient(w), stepped, rtol=0, atol=1e-9)
    # END SOLUTION
