"""The checks for kata 4. Run them with `pytest exercises/04_logistic`.

Calling `logistic(z)` here does not run your code. It describes a call, and `expect` says what must
come back. Hypothesis draws the inputs, and shrinks one that fails to a small one that you can read.
"""

import math
import statistics
from itertools import combinations

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from kata_support import chance, descent, facing, grids, problems, slopes, surface, table

from grader.checks import Exercise, arrays, expect

least_squares = Exercise("least_squares")
logistic = Exercise("logistic")
cross_entropy = Exercise("cross_entropy")
cross_entropy_grad = Exercise("cross_entropy_grad")
fit_logistic = Exercise("fit_logistic")
decision_threshold = Exercise("decision_threshold")


def one_feature(values):
    return np.array([[-1.0, x] for x in values])


def scored(scores, labels):
    """(X, w, y) whose rows have these scores."""
    return one_feature(scores), np.array([0.0, 1.0]), np.array(labels)


CANCER = table("breast_cancer")
MALIGNANT = 1 - CANCER.target
RADIUS = one_feature(CANCER.features[:, 0])
REAL = CANCER.design, np.random.RandomState(512).rand(31) / 7, MALIGNANT  # Scores within ±6.
PROBLEMS = problems(labels=(0, 1))
HAND_X, HAND_Y = one_feature([0, 1, 2, 3]), np.array([0, 0, 1, 1])


def price(margin):
    """One row's cost. Its margin is its score, negated if its label is 0, and may be complex."""
    return np.log(2 * np.cosh(margin / 2)) - margin / 2


# least_squares


@st.composite
def fits(draw):
    """(X, y), with more rows than columns, both labels, and no column nearly like the others."""
    rows, columns = draw(st.sampled_from([(3, 2), (4, 2), (5, 3), (4, 3), (7, 2), (7, 4), (8, 3)]))
    X = draw(arrays((rows, columns), -3, 4))
    X, y = np.where(np.arange(columns), X, -1), (X[:, 0] > 0).astype(int)
    assume(np.ptp(y) and np.linalg.cond(X) < 15)
    assume(all(abs(a @ b) > 0.01 for a, b in combinations(X.T, 2)))  # Right angles hide mistakes.
    return X, y


@least_squares.check()
def test_least_squares_by_hand():
    """gives the line worked by hand"""
    return expect(least_squares(HAND_X, HAND_Y), [0.1, 0.4])


@least_squares.check(fits())
def test_least_squares_value(X, y):
    """finds the w that brings Xw closest to y"""
    # By a theorem of Jacobi's, the best fit is an average of the exact fits to any d rows.
    picks = np.array(list(combinations(range(len(X)), X.shape[1])))
    picks = picks[abs(np.linalg.det(X[picks])) > 1e-12]
    exact = np.linalg.solve(X[picks], y[picks, None])[..., 0]
    return expect(least_squares(X, y), np.average(exact, 0, np.linalg.det(X[picks]) ** 2))


@least_squares.check(
    examples=[
        (HAND_X[1:3], HAND_Y[1:3], [1, 1]),  # As many rows as columns.
        (HAND_X[:3, :1], HAND_Y[:3], [-1 / 3]),  # The bias alone.
        (HAND_X, np.array([0, 0, 0, 0]), [0, 0]),
        (HAND_X, np.array([1, 1, 1, 1]), [-1, 0]),
        (HAND_X * [1, 0.01], HAND_Y, [0.1, 40]),
        (HAND_X * [1, 1000], HAND_Y, [0.1, 0.0004]),
    ]
)
def test_least_squares_any_table(X, y, w):
    """works whatever the table's shape, units and labels"""
    return expect(least_squares(X, y), w)


@least_squares.check()
def test_least_squares_real_data():
    """finds the lesson's line, and the bottom of the error for all 30 features"""
    slope, intercept = statistics.linear_regression(RADIUS[:, 1].tolist(), MALIGNANT.tolist())
    yield expect(least_squares(RADIUS, MALIGNANT), [-intercept, slope])

    def tilt(w):
        return slopes(lambda W: np.average((CANCER.design @ W - MALIGNANT[:, None]) ** 2, 0), w)

    w = least_squares(CANCER.design, MALIGNANT)
    yield expect(w.then(tilt, "the error's gradient", shape=(31,)), np.zeros(31), atol=1e-7)


# logistic

WIDE = np.array([-29, -17.5, -12, -8, -1e-3, 0, 1e-17, 1e-3, 8, 12, 17.5, 29])
FAR = np.array([40, 400, 710, 745.2, 1000])  # Out here, g is 0 or 1 to 17 decimals.
EXTREME, CERTAIN = np.r_[-FAR[::-1], np.log(3), FAR], np.array([0] * 5 + [0.75] + [1] * 5)


@logistic.check()
def test_logistic_by_hand():
    """turns the log of the odds into a probability: odds of 3 to 1 give ¾"""
    yield expect(logistic(np.log([1, 3, 1 / 3])), [0.5, 0.75, 0.25])
    yield expect(logistic(np.log([[4, 1 / 9, 9]])), [[0.8, 0.1, 0.9]])


@logistic.check(grids(6), examples=[WIDE, WIDE.reshape(3, 4)])
def test_logistic_curve(z):
    """follows the curve g, entry by entry"""
    chances = [chance(odds=math.exp(score)) for score in z.flat]
    return expect(logistic(z), np.reshape(chances, z.shape))


@logistic.check(
    examples=[(EXTREME, CERTAIN), (EXTREME[:10].reshape(2, 5), CERTAIN[:10].reshape(2, 5))],
    points=1,
)
def test_logistic_extremes(z, chances):
    """† stays right up to |z| = 1000"""
    return expect(logistic(z), chances)


# cross_entropy

ROOM = 1e-6  # With scores within ±6, this lets an epsilon of up to 1e-9 guard the logarithm.


@cross_entropy.check()
def test_cross_entropy_by_hand():
    """gives the loss worked by hand"""
    rows = [0.04858735, 0.31326169, 0.31326169, 0.04858735]
    loss = cross_entropy(HAND_X, np.array([3.0, 2.0]), HAND_Y)
    return expect(loss, statistics.fmean(rows), atol=ROOM)


@cross_entropy.check(
    PROBLEMS, examples=[scored([6], [0]), scored([-6], [1]), scored([0, 2, -1], [1, 1, 1]), REAL]
)
def test_cross_entropy_value(X, w, y):
    """is the mean cost of the rows"""
    return expect(cross_entropy(X, w, y), statistics.fmean(price(facing(X, y) @ w)), atol=ROOM)


@cross_entropy.check(
    examples=[
        scored([40], [0]),
        scored([-40], [1]),
        scored([1000], [0]),
        scored([-1000], [1]),
        scored([1000, -1000, 0.5, 50], [1, 0, 1, 0]),
        scored([710, -746, -2, 400, -400], [0, 1, 0, 0, 1]),
    ],
    points=1,
)
def test_cross_entropy_extremes(X, w, y):
    """† stays right for scores up to ±1000"""
    return expect(cross_entropy(X, w, y), statistics.fmean(price(facing(X, y) @ w)), atol=ROOM)


# cross_entropy_grad

STEEP = one_feature([400, -150, 250]), np.array([0.5, 0.01]), np.array([0, 1, 1])


@cross_entropy_grad.check()
def test_cross_entropy_grad_by_hand():
    """gives the gradient worked by hand"""
    return expect(cross_entropy_grad(HAND_X, np.zeros(2), HAND_Y), [0, -0.5])


@cross_entropy_grad.check(PROBLEMS, examples=[REAL])
def test_cross_entropy_grad_complex_step(X, w, y):
    """matches the complex-step gradient"""
    return expect(cross_entropy_grad(X, w, y), slopes(surface(price, facing(X, y)), w))


@cross_entropy_grad.check(
    examples=[
        STEEP,
        scored([12, -12, 1], [0, 1, 1]),
        scored([2], [0]),
        (HAND_X[:3, :1], np.array([0.5]), HAND_Y[:3]),
    ]
)
def test_cross_entropy_grad_any_table(X, w, y):
    """works for large features, rows that are sure and wrong, one row and one column"""
    return expect(cross_entropy_grad(X, w, y), slopes(surface(price, facing(X, y)), w))


# fit_logistic


def arrives(X, w0, y, step_size, num_steps):
    """The claim that the result is where steps against the complex-step gradient lead."""
    path = descent(surface(price, facing(X, y)), w0, step_size, num_steps)
    return expect(fit_logistic(X, y, w0, step_size, num_steps), path[-1])


@fit_logistic.check()
def test_fit_logistic_by_hand():
    """takes the steps worked by hand"""
    yield arrives(HAND_X, np.zeros(2), HAND_Y, 1.0, 1)  # [0, 0.5]
    yield arrives(HAND_X, np.zeros(2), HAND_Y, 1.0, 2)  # [0.1678, 0.6157]


@fit_logistic.check(st.tuples(PROBLEMS, st.sampled_from([0.5, 0.2, 0.05, 0.75]), st.integers(2, 6)))
def test_fit_logistic_arrives(problem, step_size, num_steps):
    """ends where num_steps steps of w ← w − step_size·∇L lead"""
    return arrives(*problem, step_size, num_steps)


MIXED = one_feature([0.5, -1.5, 2, 1]), np.array([0.7, -0.4]), np.array([1, 0, 1, 0])


@fit_logistic.check(
    examples=[
        (*MIXED, 0.5, 0),
        (*MIXED, 1e-5, 4),  # Steps so small that a test for convergence would stop them.
        (HAND_X * [1, 1e-10], np.zeros(2), HAND_Y, 2.0, 100),  # And a slope so slight.
        (*MIXED, 9.0, 4),  # Steps so large that the loss rises.
        (*STEEP, 1e-5, 3),
        (HAND_X * [1, 0.01], np.array([3.0, 200.0]), HAND_Y, 0.5, 3),
        (HAND_X, np.array([0.5, 0.25]), HAND_Y, 0.05, 2001),  # The weights never stop growing.
        (*REAL, 0.02, 50),
    ]
)
def test_fit_logistic_takes_every_step(X, w0, y, step_size, num_steps):
    """takes exactly num_steps plain steps, whatever happens to the loss"""
    return arrives(X, w0, y, step_size, num_steps)


# decision_threshold


def flips_at(x, slope):
    """The score slope·(x′ − x) is 0 at x′ = x, so these weights have the threshold x."""
    return expect(decision_threshold(np.array([slope * x, slope])), x)


@decision_threshold.check()
def test_decision_threshold_by_hand():
    """gives the threshold worked by hand"""
    return expect(decision_threshold(np.array([3.0, 2.0])), 1.5)


@decision_threshold.check(arrays(2, -9, 9).filter(lambda pair: (abs(pair) % 1).min() > 0.1))
def test_decision_threshold_value(x, slope):
    """is the x at which the row [−1, x] has the score 0"""
    return flips_at(x, slope)


@decision_threshold.check(
    examples=[(0.0, 2.0), (-2.5, -4.0), (25000.0, 0.001), (1e-5, -300.0), (14.7504, 1.033589)]
)
def test_decision_threshold_anywhere(x, slope):
    """works for any threshold, and for gentle, steep and falling curves"""
    return flips_at(x, slope)
