"""The checks for kata 2. Run them with `pytest exercises/02_classifier`.

There are three kinds here, and each is worth having in your own work:

- An *example* compares one call with numbers worked out by hand.
- A *property* holds for any input. Hypothesis draws the inputs, and shrinks one that fails.
- A *gradient check* compares a formula for a slope with the slope that is measured.

Under `.check`, calling `sigmoid(x)` describes a call of your function, and `expect` says what must
come back. Where it names no value, the solution's result is due. Your copy of the course has those
results, and none of the solution's code. The last two tests are plain ones, with `assert` and
`@given`.
"""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from kata_support import grids, problems, table

from grader.checks import Exercise, arrays, expect, solution

sigmoid = Exercise("sigmoid")
sigmoid_grad = Exercise("sigmoid_grad")
loss = Exercise("loss")
loss_grad = Exercise("loss_grad")
accuracy = Exercise("accuracy")
train = Exercise("train")
feature_weights = Exercise("feature_weights")

# The complex step: add i·STEP to an input, and the output's imaginary part is STEP times the
# slope. Nothing is subtracted, so no digits are lost. Kata 3 explains why it works.
STEP = 1e-30

# sigmoid and sigmoid_grad

SCORES = np.array([2, 0.5, -1])  # The lesson's three.
LN3 = np.log(3)
GRIDS = grids(limit=6)
UNUSUAL_SCORES = [
    np.array([-29, -17.5, -12, -8, 8, 12, 17.5, 29]),  # Far from 0.
    np.array([-1e-3, -1e-6, 0, 1e-17, 1e-6, 1e-3]),  # Close to 0.
    np.linspace(-25, 25, 201),
    np.array([2.0]),
    np.array([[2], [0.5], [-1]]),
]
EXTREME_SCORES = [  # e^710 is too large for a float, and e^−745.2 too small.
    np.array([-1000, -745.2, -710, -400, -40, LN3, 40, 400, 710, 745.2, 1000]),
    np.array([[-800, np.log(9), 100], [-100, -np.log(4), 800]]),
]


@sigmoid.check()
def test_sigmoid_by_hand():
    """gives the values worked by hand"""
    expect(sigmoid(SCORES), [0.7615941560, 0.2449186624, -0.4621171573])


@sigmoid.check()
def test_sigmoid_of_logarithms():
    """is exact where e^(−x) is a simple fraction"""
    expect(sigmoid(np.array([0, LN3, -LN3])), [0.0, 0.5, -0.5])
    expect(sigmoid(np.log([[4.0, 1.0, 9.0]])), [[0.6, 0.0, 0.8]])


@sigmoid.check(GRIDS, examples=UNUSUAL_SCORES, cases=130)
def test_sigmoid_curve(x):
    """follows the curve σ, entry by entry"""
    expect(sigmoid(x))


@sigmoid.check(GRIDS, cases=20)
def test_sigmoid_is_odd(x):
    """is odd: σ(−x) = −σ(x)"""
    expect(sigmoid(-x), sigmoid(x).then(np.negative, "minus σ(x)", shape=x.shape))


@sigmoid.check(examples=EXTREME_SCORES, points=1, extreme=True)
def test_sigmoid_extremes(x):
    """stays right up to |x| = 1000"""
    expect(sigmoid(x))


@sigmoid_grad.check()
def test_sigmoid_grad_by_hand():
    """gives the slopes worked by hand"""
    slopes = [0.5, 0.2099871708, 0.4700074244, 0.3932238665]
    expect(sigmoid_grad(np.array([0.0, *SCORES])), slopes)


@sigmoid_grad.check()
def test_sigmoid_grad_of_logarithms():
    """is exact where e^(−x) is a simple fraction"""
    expect(sigmoid_grad(np.array([0, LN3, -LN3])), [0.5, 0.375, 0.375])


@sigmoid_grad.check(GRIDS, examples=UNUSUAL_SCORES, cases=130)
def test_sigmoid_grad_is_the_slope(x):
    """matches the slope of σ, measured numerically"""
    expect(sigmoid_grad(x), solution.sigmoid(x + STEP * 1j).imag / STEP)


@sigmoid_grad.check(examples=EXTREME_SCORES, points=1, extreme=True)
def test_sigmoid_grad_extremes(x):
    """stays right up to |x| = 1000"""
    expect(sigmoid_grad(x))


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


@loss.check()
def test_loss_by_hand():
    """gives the lesson's loss"""
    expect(loss(*LESSON), 0.1579981479)


@loss.check(PROBLEMS, examples=EDGES, cases=225)
def test_loss_value(X, w, y):
    """is a quarter of the mean squared gap between σ(Xw) and y"""
    expect(loss(X, w, y))


@loss.check(PROBLEMS, cases=5)
def test_loss_ignores_the_order_of_rows(X, w, y):
    """is the same when the rows are reversed"""
    expect(loss(X[::-1], w, y[::-1]), loss(X, w, y))


@loss_grad.check(PROBLEMS, examples=EDGES, cases=225)
def test_loss_grad_complex_step(X, w, y):
    """matches the slope of the loss in each weight"""
    nudges = STEP * 1j * np.eye(len(w))  # Each row moves one weight.
    slopes = [solution.loss(X, w + nudge, y).imag / STEP for nudge in nudges]
    expect(loss_grad(X, w, y), slopes)


@loss_grad.check()
def test_loss_grad_by_hand():
    """gives the lesson's gradient"""
    expect(loss_grad(*LESSON), [-0.1244278694, -0.0031787003])


@accuracy.check(PROBLEMS, examples=EDGES, cases=225)
def test_accuracy_counts_rows(X, w, y):
    """is the fraction of rows whose score has the label's sign"""
    expect(accuracy(X, w, y))


# train

TINY = problem([0.5, -1.5, 2, 1], [0.7, -0.4], [1, -1, 1, -1])
SEPARABLE = problem([0.5, -1.5, 2], [0.7, -0.4], [1, -1, 1])

# A run is a problem, a step size and a number of steps.
RUNS = st.tuples(PROBLEMS, st.sampled_from([0.5, 0.2, 0.05, 0.75]), st.integers(2, 6))
UNUSUAL_RUNS = [
    (LESSON, 1.0, 1),
    (ONE_ROW, 2.0, 3),
    (TINY, 1e-5, 4),  # Steps so small that a test for convergence would stop them.
    (SURE, 0.5, 3),  # Nothing is left to learn, and still every step is due.
    (LESSON, 40.0, 4),  # Steps so large that the loss rises.
    (UNSCALED, 1e-6, 3),  # A steep gradient, which must not be clipped.
    (SEPARABLE, 0.25, 1501),
    (REAL, 0.1, 100),
]


def histories(run):
    (X, w0, y), step_size, num_steps = run
    return train(X, y, w0, step_size, num_steps).unpack("weights", "losses", "errors")


@train.check(RUNS, examples=UNUSUAL_RUNS, cases=30)
def test_train_arrives(run):
    """ends where num_steps steps of w ← w − step_size·∇J lead"""
    (_, w0, _), _, _ = run
    weights, _, _ = histories(run)
    expect(weights.then(lambda rows: rows[-1], "the last weights", shape=(None, len(w0))))


@train.check(RUNS, examples=UNUSUAL_RUNS, cases=30, points=2)
def test_train_records_weights(run):
    """records the start, and the weights after every step"""
    weights, _, _ = histories(run)
    expect(weights)


@train.check(RUNS, examples=UNUSUAL_RUNS, cases=30, points=1)
def test_train_records_losses(run):
    """records the loss of each row of weights"""
    _, losses, _ = histories(run)
    expect(losses)


@train.check(RUNS, examples=UNUSUAL_RUNS, cases=30, points=1)
def test_train_records_errors(run):
    """records the error, 1 − accuracy, of each row of weights"""
    _, _, errors = histories(run)
    expect(errors)


@train.check(examples=[TINY], points=1)
def test_train_without_steps(X, w0, y):
    """records just the start when num_steps is 0"""
    expect(train(X, y, w0, 0.5, 0))


# feature_weights


@st.composite
def models(draw):
    """Weights, and a name for each but the bias."""
    names = draw(st.permutations(["size", "age", "Mean Area", "x1", "depth"]))
    count = draw(st.integers(1, 5))
    return draw(arrays(count + 1)), names[:count]


UNUSUAL_MODELS = [
    (np.array([0.5, -2.0, 3.0]), ["a", "b"]),
    (np.array([0.3, 0.123456789]), ["only"]),
    (np.array([-1.5, 0.0, -1.5, -1.5, 1e-6]), ["c", "A", "b b", "d"]),  # Weights that repeat.
    (np.array([0.4, *np.sin(range(30))]), CANCER.names),
]


@feature_weights.check(models(), examples=UNUSUAL_MODELS, cases=30)
def test_feature_weights_skip_the_bias(w, names):
    """pairs each name with the weight of its own column, after the bias"""
    expect(feature_weights(w, names))


# An example and a property, as you would write them in a project of your own


def test_accuracy_example():
    """is ½ when one of two rows is right"""
    X = np.array([[-1.0, 3.0], [-1.0, 5.0]])
    assert np.allclose(accuracy(X, np.array([1.0, 1.0]), np.array([1, -1])), 0.5)


@given(arrays(4, -6, 6))
@settings(max_examples=3)  # Hypothesis tries 100 unless told otherwise.
def test_sigmoid_is_bounded(x):
    """stays between −1 and 1"""
    assert all(-1 < value < 1 for value in sigmoid(x))
