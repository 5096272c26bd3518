"""The checks for kata 4. Run them with `pytest exercises/04_logistic`.

- An *example* compares one call with numbers worked out by hand.
- A *property* holds for any input. Hypothesis draws the inputs, and shrinks one that fails.
- A *gradient check* compares a formula for a slope with the slope that the complex step measures.

Under `.check`, calling `cross_entropy(X, w, y)` describes a call of your function, and `expect`
says what must come back. Where it names no value, the solution's result is due. Your copy of the
course has those results, and none of the solution's code. The last two tests are plain ones, with
`assert` and `@given`.
"""

from itertools import combinations

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from kata_support import grids, problems, table

from grader.checks import Exercise, arrays, expect, solution

least_squares = Exercise("least_squares")
logistic = Exercise("logistic")
cross_entropy = Exercise("cross_entropy")
cross_entropy_grad = Exercise("cross_entropy_grad")
fit_logistic = Exercise("fit_logistic")
decision_threshold = Exercise("decision_threshold")

# The complex step of kata 3: add i·STEP to one input, and the output's imaginary part is STEP times
# the slope in that input.
STEP = 1e-30


def one_feature(values):
    """X with the bias and one more column."""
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
    expect(least_squares(HAND_X, HAND_Y), [0.1, 0.4])


@least_squares.check(fits())
def test_least_squares_value(X, y):
    """finds the w that brings Xw closest to y"""
    expect(least_squares(X, y))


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
    expect(least_squares(X, y), w)


@least_squares.check()
def test_least_squares_real_data():
    """finds the lesson's line, and the bottom of the error for all 30 features"""
    expect(least_squares(RADIUS, MALIGNANT))

    # With columns this alike, quite different weights fit almost equally well. So this asks only
    # that the error be level there.
    def gradient(w):
        return 2 * (CANCER.design @ w - MALIGNANT) @ CANCER.design / len(MALIGNANT)

    w = least_squares(CANCER.design, MALIGNANT)
    expect(w.then(gradient, "the error's gradient", shape=(31,)), np.zeros(31), atol=1e-7)


# logistic

WIDE = np.array([-29, -17.5, -12, -8, -1e-3, 0, 1e-17, 1e-3, 8, 12, 17.5, 29])
EXTREME = np.array([-1000, -745.2, -710, -400, -40, np.log(3), 40, 400, 710, 745.2, 1000])


@logistic.check()
def test_logistic_by_hand():
    """turns the log of the odds into a probability: odds of 3 to 1 give ¾"""
    expect(logistic(np.log([1, 3, 1 / 3])), [0.5, 0.75, 0.25])
    expect(logistic(np.log([[4, 1 / 9, 9]])), [[0.8, 0.1, 0.9]])


@logistic.check(grids(6), examples=[WIDE, WIDE.reshape(3, 4)])
def test_logistic_curve(z):
    """follows the curve g, entry by entry"""
    expect(logistic(z))


@logistic.check(examples=[EXTREME, EXTREME[:10].reshape(2, 5)], points=1, extreme=True)
def test_logistic_extremes(z):
    """stays right up to |z| = 1000"""
    expect(logistic(z))


# cross_entropy

ROOM = 1e-6  # With scores within ±6, this lets an epsilon of up to 1e-9 guard the logarithm.


@cross_entropy.check()
def test_cross_entropy_by_hand():
    """gives the loss worked by hand"""
    rows = [0.04858735, 0.31326169, 0.31326169, 0.04858735]
    loss = cross_entropy(HAND_X, np.array([3.0, 2.0]), HAND_Y)
    expect(loss, np.mean(rows), atol=ROOM)


@cross_entropy.check(
    PROBLEMS, examples=[scored([6], [0]), scored([-6], [1]), scored([0, 2, -1], [1, 1, 1]), REAL]
)
def test_cross_entropy_value(X, w, y):
    """is the mean cost of the rows"""
    expect(cross_entropy(X, w, y), atol=ROOM)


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
    extreme=True,
)
def test_cross_entropy_extremes(X, w, y):
    """stays right for scores up to ±1000"""
    expect(cross_entropy(X, w, y), atol=ROOM)


# cross_entropy_grad

STEEP = one_feature([400, -150, 250]), np.array([0.5, 0.01]), np.array([0, 1, 1])


@cross_entropy_grad.check()
def test_cross_entropy_grad_by_hand():
    """gives the gradient worked by hand"""
    expect(cross_entropy_grad(HAND_X, np.zeros(2), HAND_Y), [0, -0.5])


@cross_entropy_grad.check(PROBLEMS, examples=[REAL])
def test_cross_entropy_grad_complex_step(X, w, y):
    """matches the complex-step gradient"""
    nudges = STEP * 1j * np.eye(len(w))  # Each row moves one weight.
    slopes = [solution.cross_entropy(X, w + nudge, y).imag / STEP for nudge in nudges]
    expect(cross_entropy_grad(X, w, y), slopes)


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
    expect(cross_entropy_grad(X, w, y))


# fit_logistic


@fit_logistic.check()
def test_fit_logistic_by_hand():
    """takes the steps worked by hand"""
    expect(fit_logistic(HAND_X, HAND_Y, np.zeros(2), 1.0, 1), [0, 0.5])
    expect(fit_logistic(HAND_X, HAND_Y, np.zeros(2), 1.0, 2))  # About [0.1678, 0.6157].


@fit_logistic.check(st.tuples(PROBLEMS, st.sampled_from([0.5, 0.2, 0.05, 0.75]), st.integers(2, 6)))
def test_fit_logistic_arrives(problem, step_size, num_steps):
    """ends where num_steps steps of w ← w − step_size·∇L lead"""
    X, w0, y = problem
    expect(fit_logistic(X, y, w0, step_size, num_steps))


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
        (*REAL, 0.02, 25),
    ]
)
def test_fit_logistic_takes_every_step(X, w0, y, step_size, num_steps):
    """takes exactly num_steps plain steps, whatever happens to the loss"""
    expect(fit_logistic(X, y, w0, step_size, num_steps))


# decision_threshold


@decision_threshold.check()
def test_decision_threshold_by_hand():
    """gives the threshold worked by hand"""
    expect(decision_threshold(np.array([3.0, 2.0])), 1.5)


@decision_threshold.check(arrays(2, -9, 9).filter(lambda pair: (abs(pair) % 1).min() > 0.1))
def test_decision_threshold_value(x, slope):
    """is the x at which the row [−1, x] has the score 0"""
    w = np.array([slope * x, slope])  # Built from the answer: these weights give x the score 0.
    expect(decision_threshold(w), x)


@decision_threshold.check(
    examples=[(0.0, 2.0), (-2.5, -4.0), (25000.0, 0.001), (1e-5, -300.0), (14.7504, 1.033589)]
)
def test_decision_threshold_anywhere(x, slope):
    """works for any threshold, and for gentle, steep and falling curves"""
    expect(decision_threshold(np.array([slope * x, slope])), x)


# An example and a property, as you would write them in a project of your own


def test_decision_threshold_example():
    """is 2.5 for the weights 5 and 2"""
    assert np.allclose(decision_threshold(np.array([5.0, 2.0])), 2.5)


@given(arrays(4, -6, 6))
@settings(max_examples=3)  # Hypothesis tries 100 unless told otherwise.
def test_logistic_gives_probabilities(z):
    """stays between 0 and 1"""
    assert all(0 < p < 1 for p in logistic(z))
