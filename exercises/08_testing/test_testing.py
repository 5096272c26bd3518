"""The checks for kata 8. Run them with `pytest exercises/08_testing`.

They give each of your tests right versions, which it must pass, and wrong ones, which it must fail.
The planted bugs are listed below, so you will learn more if you read this file last.
"""

import numpy as np

from grader.checks import planted_bugs

ROUNDED = "is right but for rounding in its last digit, which `==` does not forgive."


def rounded(function):
    return lambda *args, **kwargs: function(*args, **kwargs) * (1 + 2**-50)


def where(condition, if_so, if_not):
    """Like `np.where`, but a number stays a number."""
    return np.where(condition, if_so, if_not)[()]


# test_huber_examples


def huber(
    is_near=lambda r, delta: abs(r) <= delta,
    near=lambda r, delta: r**2 / 2,
    far=lambda r, delta: delta * (abs(r) - delta / 2),
):
    return lambda r, delta: where(is_near(r, delta), near(r, delta), far(r, delta))


examples = planted_bugs(
    "test_huber_examples",
    right={
        "is the formula as the docstring gives it.": huber(),
        "is right, and has the brackets multiplied out.": huber(
            is_near=lambda r, delta: abs(r) < delta,
            far=lambda r, delta: delta * abs(r) - delta**2 / 2,
        ),
        ROUNDED: rounded(huber()),
    },
    wrong={
        "forgets to halve r² for the gaps within delta.": huber(near=lambda r, delta: r**2),
        "squares every gap, even beyond delta.": huber(far=lambda r, delta: r**2 / 2),
        "is a straight line even within delta.": huber(is_near=lambda r, delta: False),
        "forgets `abs`, and so squares a large negative gap.": huber(
            is_near=lambda r, delta: r <= delta
        ),
        "squares a large positive gap, though not a negative one.": huber(
            is_near=lambda r, delta: r >= -delta
        ),
        "does not multiply by delta, which is right if delta is 1.": huber(
            far=lambda r, delta: abs(r) - delta / 2
        ),
        "changes pieces at |r| = 1 and not at delta, so it is wrong only between the two.": huber(
            is_near=lambda r, delta: abs(r) <= 1
        ),
    },
)


# test_softplus_properties


def softplus(beta):
    """This form never overflows, and never rounds to below max(0, x)."""
    return lambda x: np.maximum(0, x) + np.log1p(np.exp(-beta * abs(x))) / beta


properties = planted_bugs(
    "test_softplus_properties",
    right={
        "is right, with a β that is not 1.": softplus(3.7),
        ROUNDED: rounded(softplus(0.6)),
    },
    wrong={
        "takes the logarithm to base 2, so softplus(x) − softplus(−x) is not x.": (
            lambda x: softplus(0.6)(x) / np.log(2)
        ),
        "is shifted down to pass through 0, so it dips below max(0, x).": (
            lambda x: softplus(1)(x) - np.log(2)
        ),
        "has a ripple added, so it keeps falling and rising again.": (
            lambda x: softplus(1)(x) + 100 * (1 + np.cos(1000 * x))
        ),
        "takes a short cut too soon, and gives x itself above x = 4. Only within ±4 is "
        "softplus(x) − softplus(−x) equal to x.": lambda x: where(x > 4, x, softplus(0.5)(x)),
    },
)


# test_softplus_extremes

extremes = planted_bugs(
    "test_softplus_extremes",
    right={
        "is right, and uses `np.logaddexp`.": lambda x: np.logaddexp(0, x),
        "is right, and uses `np.log1p`.": softplus(1),
        ROUNDED: rounded(softplus(1)),
    },
    wrong={
        "overflows to `inf` above x = 709.": lambda x: np.log1p(np.exp(x)),
        "overflows to `inf` below x = −709.": (
            lambda x: where(np.isinf(np.exp(-x)), np.inf, np.logaddexp(0, x))
        ),
        "avoids overflow by treating every x above 700 as 700.": (
            lambda x: np.log1p(np.exp(np.minimum(x, 700)))
        ),
        "gives 0 below x = −37, where 1 + e^x rounds to 1. The answer is tiny there, but not 0.": (
            lambda x: np.maximum(0, x) + np.log(1 + np.exp(-abs(x)))
        ),
    },
)


# test_gradient

PENALTIES = np.array([0, 0.1, 0.1])  # The bias has none.


def model(X, y):
    """The Huber loss with delta = 1 plus a penalty, and its gradient."""

    def huber_loss(w):
        r = X @ w - y
        return np.mean(where(abs(r) <= 1, r**2 / 2, np.sqrt(r**2) - 0.5)) + PENALTIES @ w**2

    def huber_gradient(w):
        return X.T @ np.clip(X @ w - y, -1, 1) / len(y) + 2 * PENALTIES * w

    return huber_loss, huber_gradient


right_loss, right_gradient = model(
    np.array([[-1, 0.53, 2.1], [-1, -1.7, 0.9], [-1, 1.2, -0.4]]), np.array([0.83, -0.47, 9.1])
)
other_model = model(np.array([[-1, 1.3, 0.2], [-1, 0.4, -2.6]]), np.array([-6.17, 0.29]))
WRONG_GRADIENTS = {
    "forgets the penalty, which has no slope at w = 0.": lambda w: (
        right_gradient(w) - 2 * PENALTIES * w
    ),
    "penalises the bias too, so only entry 0 is wrong, and only if w[0] is not 0.": (
        lambda w: right_gradient(w) + w * [0.2, 0, 0]
    ),
    "stops one weight early, and leaves the last entry 0.": lambda w: right_gradient(w) * [1, 1, 0],
    "drops the signs of the weights, which does no harm if none is negative.": (
        lambda w: right_gradient(abs(w))
    ),
    "is off by 1e-6, as a rough estimate would be. Your tolerance forgives that.": (
        lambda w: right_gradient(w) + 1e-6
    ),
}

gradients = planted_bugs(
    "test_gradient",
    right={
        "is right.": (right_loss, right_gradient),
        "is right, for a model with other data.": other_model,
        ROUNDED: (right_loss, rounded(right_gradient)),
    },
    wrong={bug: (right_loss, wrong) for bug, wrong in WRONG_GRADIENTS.items()},
)
