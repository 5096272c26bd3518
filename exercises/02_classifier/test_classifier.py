"""The checks for kata 2. Run them with `pytest exercises/02_classifier`.

Calling `sigmoid(x)` here does not run your code. It describes a call, and `expect` says what must
come back. Hypothesis draws the inputs, and shrinks one that fails to a small one that you can read.
"""

import cmath
import math
from statistics import fmean

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from kata_support import descent, facing, grids, lead, problems, slopes, surface, table

from grader.checks import Exercise, arrays, expect

sigmoid = Exercise("sigmoid")
sigmoid_grad = Exercise("sigmoid_grad")
loss = Exercise("loss")
loss_grad = Exercise("loss_grad")
accuracy = Exercise("accuracy")
train = Exercise("train")
feature_weights = Exercise("feature_weights")

# sigmoid and sigmoid_grad

SCORES = np.array([2, 0.5, -1])  # The lesson's three.
LN3 = np.log(3)
GRIDS = grids(6)
RANGES = [
    np.array([-29, -17.5, -12, -8, 8, 12, 17.5, 29]),
    np.array([-1e-3, -1e-6, 0, 1e-17, 1e-6, 1e-3]),
    np.linspace(-25, 25, 201),
]
FAR = np.array([40, 400, 710, 745.2, 1000])
EXTREMES = [  # x, σ(x) and σ′(x). From |x| = 40 on, the curve is flat to 17 decimals.
    (np.r_[-FAR[::-1], LN3, FAR], [-1] * 5 + [0.5] + [1] * 5, [0] * 5 + [0.375] + [0] * 5),
    (
        np.array([[-800, np.log(9), 100], [-100, -np.log(4), 800]]),
        [[-1, 0.8, 1], [-1, -0.6, 1]],
        [[0, 0.18, 0], [0, 0.32, 0]],
    ),
]


@sigmoid.check()
def test_sigmoid_by_hand():
    """gives the values worked by hand"""
    return expect(sigmoid(SCORES), [0.7615941560, 0.2449186624, -0.4621171573])


@sigmoid.check()
def test_sigmoid_of_logarithms():
    """is exact where e^(−x) is a simple fraction"""
    yield expect(sigmoid(np.array([0, LN3, -LN3])), [0.0, 0.5, -0.5])
    yield expect(sigmoid(np.log([[4.0, 1.0, 9.0]])), [[0.6, 0.0, 0.8]])


@sigmoid.check(GRIDS, examples=[*RANGES, np.array([2.0]), np.array([[2], [0.5], [-1]])], cases=130)
def test_sigmoid_curve(x):
    """follows the curve σ, entry by entry"""
    # At one entry t, the curve is as high as the lead that odds of eᵗ to 1 give.
    heights = [lead(math.exp(t)) for t in x.flat]
    return expect(sigmoid(x), np.reshape(heights, x.shape))


@sigmoid.check(GRIDS, cases=20)
def test_sigmoid_is_odd(x):
    """is odd: σ(−x) = −σ(x)"""
    return expect(sigmoid(-x), sigmoid(x).then(np.negative, "minus σ(x)", shape=x.shape))


@sigmoid.check(examples=EXTREMES, points=1)
def test_sigmoid_extremes(x, heights, _):
    """† stays right up to |x| = 1000"""
    return expect(sigmoid(x), heights)


@sigmoid_grad.check()
def test_sigmoid_grad_by_hand():
    """gives the slopes worked by hand"""
    rises = [0.5, 0.2099871708, 0.4700074244, 0.3932238665]
    return expect(sigmoid_grad(np.array([0.0, *SCORES])), rises)


@sigmoid_grad.check()
def test_sigmoid_grad_of_logarithms():
    """is exact where e^(−x) is a simple fraction"""
    return expect(sigmoid_grad(np.array([0, LN3, -LN3])), [0.5, 0.375, 0.375])


@sigmoid_grad.check(GRIDS, examples=[*RANGES, np.array([2.0]), np.array([[2], [0.5]])], cases=130)
def test_sigmoid_grad_is_the_slope(x):
    """matches the complex-step slope of σ"""
    # A nudge of 1e-30·i to one entry moves the curve by 1e-30·i times its slope.
    rises = [lead(cmath.exp(t + 1e-30j)).imag * 1e30 for t in x.flat]
    return expect(sigmoid_grad(x), np.reshape(rises, x.shape))


@sigmoid_grad.check(examples=EXTREMES, points=1)
def test_sigmoid_grad_extremes(x, _, rises):
    """† stays right up to |x| = 1000"""
    return expect(sigmoid_grad(x), rises)


# loss, loss_grad and accuracy


def problem(feature, w, y):
    """(X, w, y) for a table with one feature."""
    return np.array([[-1.0, value] for value in feature]), np.array(w, float), np.array(y)


CANCER = table("breast_cancer")
REAL = CANCER.design, np.random.RandomState(512).rand(31), CANCER.signs
LESSON = problem([2, 0.5, -1], [0, 1], [1, -1, -1])
ONE_ROW = problem([1.5], [0.4, -0.6], [1])
ONE_CLASS = problem([1, -2, 0.5], [-0.3, 0.8], [-1, -1, -1])
UNSCALED = problem([900, -400, 1500], [0.2, 0.001], [-1, 1, -1])
SURE = problem([1, -0.5, 1.5], [0.5, 29], [1, -1, 1])  # Every row is right, and far from the edge.
NEAR_ZERO = problem([3, 1, 4], [2e-7, 1e-7], [1, -1, 1])  # Right too, but only just.

PROBLEMS = problems(labels=(-1, 1))
EDGES = [LESSON, ONE_ROW, ONE_CLASS, UNSCALED, SURE, NEAR_ZERO, REAL]


def price(margin):
    """One row's share of J. Its margin is its score times its label: positive if it is right."""
    return (1 + np.exp(margin)) ** -2


@loss.check()
def test_loss_by_hand():
    """gives the lesson's loss"""
    return expect(loss(*LESSON), 0.1579981479)


@loss.check(PROBLEMS, examples=EDGES, cases=225)
def test_loss_value(X, w, y):
    """is a quarter of the mean squared gap between σ(Xw) and y"""
    return expect(loss(X, w, y), fmean(price(facing(X, y) @ w)))


@loss_grad.check(PROBLEMS, examples=EDGES, cases=225)
def test_loss_grad_complex_step(X, w, y):
    """matches the complex-step gradient"""
    return expect(loss_grad(X, w, y), slopes(surface(price, facing(X, y)), w))


@loss_grad.check()
def test_loss_grad_by_hand():
    """gives the lesson's gradient"""
    return expect(loss_grad(*LESSON), [-0.1244278694, -0.0031787003])


@accuracy.check(PROBLEMS, examples=EDGES, cases=225)
def test_accuracy_counts_rows(X, w, y):
    """is the fraction of rows whose score has the label's sign"""
    return expect(accuracy(X, w, y), fmean(row @ w > 0 for row in facing(X, y)))


# train


@st.composite
def short_runs(draw):
    """A call's arguments, and the points that steps against the complex-step gradient visit."""
    step_size = draw(st.sampled_from([0.5, 0.2, 0.05, 0.75]))
    (X, w0, y), num_steps = draw(PROBLEMS), draw(st.integers(2, 6))
    path = descent(surface(price, facing(X, y)), w0, step_size, num_steps)
    assume(abs(X @ path.T).min() > 1e-6)  # No score is ever a tie.
    return (X, y, w0, step_size, num_steps), path


TINY = problem([0.5, -1.5, 2, 1], [0.7, -0.4], [1, -1, 1, -1])
SEPARABLE = problem([0.5, -1.5, 2], [0.7, -0.4], [1, -1, 1])
PLANS = [
    (LESSON, 1.0, 1),
    (ONE_ROW, 2.0, 3),
    (TINY, 1e-5, 4),  # Steps so small that a test for convergence would stop them.
    (SURE, 0.5, 3),  # Nothing is left to learn, and still every step is due.
    (LESSON, 40.0, 4),  # Steps so large that the loss rises.
    (UNSCALED, 1e-6, 3),  # A steep gradient, which must not be clipped.
    (SEPARABLE, 0.25, 1501),
    (REAL, 0.1, 100),
]
RUNS = {
    "strategy": short_runs(),
    "cases": 30,
    "examples": [
        ((X, y, w0, *steps), descent(surface(price, facing(X, y)), w0, *steps))
        for (X, w0, y), *steps in PLANS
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
    return expect(histories(arguments)[1], surface(price, facing(X, y))(path.T))


@train.check(**RUNS, points=1)
def test_train_records_errors(arguments, path):
    """records the error, 1 − accuracy, of each row of weights"""
    X, y, *_ = arguments
    # A row costs 1 if its margin is negative, and otherwise nothing.
    return expect(histories(arguments)[2], surface(np.signbit, facing(X, y))(path.T))


@train.check(examples=[TINY], points=1)
def test_train_without_steps(X, w0, y):
    """records just the start when num_steps is 0"""
    start = [w0], [fmean(price(facing(X, y) @ w0))], [0.5]  # Two of the four rows are wrong.
    return expect(train(X, y, w0, 0.5, 0), start)


# feature_weights


@st.composite
def models(draw):
    """A bias, and the answer from which the call is built."""
    names = draw(st.permutations(["size", "age", "Mean Area", "x1", "depth"]))
    bias, *weights = draw(arrays(draw(st.integers(2, 6))))
    return bias, {names.pop(): weight for weight in weights}


@feature_weights.check(
    models(),
    examples=[
        (0.5, {"a": -2.0, "b": 3.0}),
        (0.3, {"only": 0.123456789}),
        (-1.5, {"c": 0.0, "A": -1.5, "b b": -1.5, "d": 1e-6}),
        (0.4, {name: np.sin(k) for k, name in enumerate(CANCER.names)}),
    ],
    cases=30,
)
def test_feature_weights_skip_the_bias(bias, answer):
    """pairs each name with the weight of its own column, after the bias"""
    return expect(feature_weights(np.array([bias, *answer.values()]), list(answer)), answer)
