"""The checks for kata 2. Run them with `pytest exercises/02_classifier`.

Calling `sigmoid(x)` here does not run your code. It describes a call, and `expect` says what must
come back. Hypothesis draws the inputs, and shrinks one that fails to a small one that you can read.
"""

from itertools import accumulate

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from kata_support import grids, problems, slopes, table

from grader.checks import Exercise, arrays, expect

sigmoid = Exercise("sigmoid")
sigmoid_grad = Exercise("sigmoid_grad")
loss = Exercise("loss")
loss_grad = Exercise("loss_grad")
accuracy = Exercise("accuracy")
train = Exercise("train")
feature_weights = Exercise("feature_weights")

CANCER = table("breast_cancer")
REAL = CANCER.design, np.random.RandomState(512).rand(31), CANCER.signs
PROBLEMS = problems(labels=(-1, 1))
WIDE = np.array([-29, -17.5, -12, -8, -1e-3, 1e-17, 1e-3, 8, 12, 17.5, 29])
EXTREME = np.array([-1000, -745.2, -710, -400, -40, 0.5, 40, 400, 710, 745.2, 1000])
LN3 = np.log(3)


def curve(x):
    """σ from its geometry: (1 + σ) / (1 − σ) = eˣ. It also takes complex numbers."""
    return np.sinh(x / 2) / np.cosh(x / 2)


def cost(X, W, y):
    """J for each column of W: the average of each row's squared half-distance from its label."""
    return np.average(((curve(X @ W) - y[:, None]) / 2) ** 2, axis=0)


def descent(X, y, w0, step_size, num_steps):
    """The points that steps against the complex-step gradient pass through, one in each row."""

    def step(w, _):
        return w - step_size * slopes(lambda W: cost(X, W, y), w)

    return np.array(list(accumulate(range(num_steps), step, initial=w0)))


def misses(X, W, y):
    """For each column of W, the share of rows whose score and label have opposite signs."""
    return np.count_nonzero(X @ W * y[:, None] < 0, axis=0) / len(y)


# sigmoid


@sigmoid.check()
def test_sigmoid_by_hand():
    """gives the values worked by hand"""
    yield expect(sigmoid(np.array([0, LN3, -LN3])), [0.0, 0.5, -0.5])
    yield expect(sigmoid(np.log([[4.0, 1.0, 9.0]])), [[0.6, 0.0, 0.8]])


@sigmoid.check(grids(6), examples=[WIDE], cases=120)
def test_sigmoid_curve(x):
    """follows the curve σ, entry by entry"""
    return expect(sigmoid(x), curve(x))


@sigmoid.check(grids(6), cases=20)
def test_sigmoid_is_odd(x):
    """is odd: σ(−x) = −σ(x)"""
    return expect(sigmoid(-x), sigmoid(x).then(np.negative, "minus σ(x)", shape=x.shape))


@sigmoid.check(examples=[EXTREME, EXTREME[:10].reshape(2, 5)], points=1)
def test_sigmoid_extremes(x):
    """† stays right up to |x| = 1000"""
    return expect(sigmoid(x), curve(x))


# sigmoid_grad


@sigmoid_grad.check()
def test_sigmoid_grad_by_hand():
    """gives the slopes worked by hand"""
    return expect(sigmoid_grad(np.array([0, LN3, -LN3])), [0.5, 0.375, 0.375])


@sigmoid_grad.check(grids(6), examples=[WIDE], cases=120)
def test_sigmoid_grad_is_the_slope(x):
    """matches the complex-step slope of σ"""
    return expect(sigmoid_grad(x), curve(x + 1e-30j).imag * 1e30)


@sigmoid_grad.check(examples=[EXTREME, EXTREME[:10].reshape(2, 5)], points=1)
def test_sigmoid_grad_extremes(x):
    """† stays right up to |x| = 1000"""
    return expect(sigmoid_grad(x), curve(x + 1e-30j).imag * 1e30)


# loss and loss_grad

BY_HAND = (
    np.array([[-1.0, 2.0], [-1.0, 0.0], [-1.0, 2.0]]),
    np.array([LN3, LN3]),
    np.array([1, 1, -1]),
)


@loss.check()
def test_loss_by_hand():
    """gives the loss worked by hand"""
    return expect(loss(*BY_HAND), (0.5**2 + 1.5**2 + 1.5**2) / 12)


@loss.check(PROBLEMS, examples=[REAL], cases=200)
def test_loss_value(X, w, y):
    """is a quarter of the mean squared gap between σ(Xw) and y"""
    return expect(loss(X, w, y), cost(X, w[:, None], y)[0])


@loss_grad.check(PROBLEMS, examples=[REAL], cases=200)
def test_loss_grad_complex_step(X, w, y):
    """matches the complex-step gradient"""
    return expect(loss_grad(X, w, y), slopes(lambda W: cost(X, W, y), w))


# accuracy

NEAR_ZERO = np.array([[-1.0, 3.0], [-1.0, 1.0], [-1.0, 4.0]]), np.array([2e-7, 1e-7]), BY_HAND[2]


@accuracy.check(PROBLEMS, examples=[BY_HAND, NEAR_ZERO, REAL], cases=200)
def test_accuracy_counts_rows(X, w, y):
    """is the fraction of rows whose score has the label's sign"""
    return expect(accuracy(X, w, y), 1 - misses(X, w[:, None], y)[0])


# train


def planned(X, w0, y, step_size, num_steps):
    """A call's arguments, and the path that it must take."""
    return (X, y, w0, step_size, num_steps), descent(X, y, w0, step_size, num_steps)


@st.composite
def short_runs(draw):
    step_size = draw(st.sampled_from([0.5, 0.2, 0.05, 0.75]))
    arguments, path = planned(*draw(PROBLEMS), step_size, draw(st.integers(2, 6)))
    assume(abs(arguments[0] @ path.T).min() > 1e-6)  # No score is ever a tie.
    return arguments, path


TINY = (
    np.array([[-1, 0.5], [-1, -1.5], [-1, 2], [-1, 1]]),
    np.array([0.7, -0.4]),
    np.array([1, -1, 1, -1]),
)
SEPARABLE = TINY[0][:3], TINY[1], TINY[2][:3]
RUNS = {
    "strategy": short_runs(),
    "cases": 30,
    "examples": [
        planned(*TINY, 0.5, 0),
        planned(*TINY, 0.5, 1),
        planned(*TINY, 1e-5, 4),  # Steps so small that a test for convergence would stop them.
        planned(*TINY, 12.0, 4),  # Steps so large that the loss rises.
        planned(*SEPARABLE, 0.25, 1501),
        planned(*REAL, 0.1, 100),
    ],
}


def histories(arguments):
    return train(*arguments).unpack("weights", "losses", "errors")


@train.check(**RUNS)
def test_train_arrives(arguments, path):
    """ends where num_steps steps of w ← w − step_size·∇J lead"""
    weights, _, _ = histories(arguments)
    last = weights.then(lambda rows: rows[-1], "the last weights", shape=(None, path.shape[1]))
    return expect(last, path[-1])


@train.check(**RUNS, points=2)
def test_train_records_weights(arguments, path):
    """records the start, and the weights after every step"""
    return expect(histories(arguments)[0], path)


@train.check(**RUNS, points=1)
def test_train_records_losses(arguments, path):
    """records the loss of each row of weights"""
    X, y, *_ = arguments
    return expect(histories(arguments)[1], cost(X, path.T, y))


@train.check(**RUNS, points=1)
def test_train_records_errors(arguments, path):
    """records the error, 1 − accuracy, of each row of weights"""
    X, y, *_ = arguments
    return expect(histories(arguments)[2], misses(X, path.T, y))


# feature_weights


@st.composite
def named_weights(draw):
    names = draw(st.permutations(["size", "age", "Mean Area", "x1", "depth"]))
    names = names[: draw(st.integers(1, 5))]
    return draw(arrays(len(names) + 1)), names


@feature_weights.check(
    named_weights(),
    examples=[(np.array([0.3, 0.0, -1.5, -1.5]), ["c", "a", "b"]), (REAL[1], CANCER.names)],
    cases=100,
)
def test_feature_weights_skip_the_bias(w, names):
    """pairs each name with the weight of its own column, after the bias"""
    return expect(feature_weights(w, names), {n: w[names.index(n) - len(names)] for n in names})
