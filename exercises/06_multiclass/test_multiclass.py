"""The checks for kata 6. Run them with `pytest exercises/06_multiclass`.

- An *example* compares one call with numbers worked out by hand.
- A *property* holds for any input. Hypothesis draws the inputs, and shrinks one that fails.
- A *gradient check* compares a formula for a slope with the slope that the complex step measures.

Under `.check`, calling `softmax_loss(X, W, Y)` describes a call of your function, and `expect` says
what must come back. Where it names no value, the solution's result is due. Your copy of the course
has those results, and none of the solution's code. The last two tests are plain ones, with `assert`
and `@given`.
"""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from kata_support import table

from grader.checks import Exercise, Formula, arrays, expect, solution

one_hot = Exercise("one_hot")
softmax = Exercise("softmax")
softmax_loss = Exercise("softmax_loss")
softmax_grad = Exercise("softmax_grad")
fit_softmax = Exercise("fit_softmax")
one_vs_rest = Exercise("one_vs_rest")
predict_labels = Exercise("predict_labels")

# The complex step of kata 3: add i·STEP to one input, and the output's imaginary part is STEP times
# the slope in that input.
STEP = 1e-30

WINE = table("wine")
REAL_W = np.random.RandomState(512).uniform(-0.2, 0.2, (14, 3))
REAL = WINE.design, REAL_W, np.eye(3)[WINE.target]

LESSON_X, LESSON_W = np.array([[-1.0, 1], [-1, 0]]), np.array([[0.0, 0, 0], [1, 2, 3]])
LESSON_Y, LESSON_CLASSES = np.array([[0.0, 0, 1], [1, 0, 0]]), np.array([7, 2, 5])
LESSON = LESSON_X, LESSON_W, LESSON_Y

# (N, d, K). Equal sizes hide a wrong axis from Python, so a few are equal and most are not.
SIZES = [(3, 2, 3), (4, 2, 3), (2, 3, 4), (5, 3, 2), (3, 3, 3), (6, 4, 3), (7, 2, 5), (4, 3, 2)]
CLASSES = {
    2: [[1, 0], [3, 8], [1, -1], [0, 1]],
    3: [[2, 0, 1], [7, 2, 5], [1, 2, 3], [0, -4, 9]],
    4: [[1, 3, 0, 2], [10, 40, 20, 30], [-2, -1, 1, 2]],
    5: [[4, 2, 0, 1, 3], [9, 3, -6, 1, 12]],
}


@st.composite
def models(draw):
    """(X, W, Y), with scores within ±2.5. Some classes may not occur."""
    n, d, k = draw(st.sampled_from(SIZES))
    numbers = draw(arrays((n + d, d + k), -1.2, 1.2))
    X, W = numbers[:n, :d].copy(), numbers[n:, d:] * 0.4
    X[:, 0] = -1
    return X, W, np.eye(k)[numbers[:n, d:].argmax(axis=1)]


MODELS = models()


@st.composite
def labelled_models(draw):
    """(X, W, y, classes), with labels that are seldom 0 to K − 1 in order."""
    X, W, Y = draw(MODELS)
    classes = np.array(draw(st.sampled_from(CLASSES[W.shape[1]])))
    return X, W, Y.astype(int) @ classes, classes


LABELLED = labelled_models()


# one_hot


@one_hot.check()
def test_one_hot_by_hand():
    """gives the table worked by hand"""
    expect(one_hot(np.array([5, 7]), LESSON_CLASSES), LESSON_Y)


@one_hot.check(
    LABELLED.map(lambda model: model[2:]), examples=[(np.array([7, 3]), np.array([3, 5, 7, 9]))]
)
def test_one_hot_marks_the_class(y, classes):
    """puts each row's 1 in the column that its label has in classes"""
    expect(one_hot(y, classes))


@one_hot.check(
    examples=[
        ([5], LESSON_CLASSES),
        ([2, -1, -3, 2], [-1, 2, -3]),
        ([200000, 200001, 200001], [200001, 200000]),
        ([0, 11, 1], np.arange(12)[::-1]),
        (WINE.target + 1, [1, 2, 3]),
    ]
)
def test_one_hot_takes_any_labels(y, classes):
    """holds for one row, for negative and large labels, and for many classes"""
    expect(one_hot(np.array(y), np.array(classes)))


# softmax

SCORES = st.one_of([arrays((n, k), -3, 3) for n, _, k in SIZES])


@softmax.check(SCORES, examples=[LESSON_X @ LESSON_W])
def test_softmax_value(Z):
    """turns each row into probabilities in the ratio of the powers e^Z"""
    expect(softmax(Z))


@softmax.check(examples=[[[0.1, 0.2, 0.7]], [[0.5, 0.5], [1e-6, 1 - 1e-6]], [[0.05] * 20]])
def test_softmax_undoes_the_logarithm(P):
    """gives back any probabilities from their logarithms, whatever is added to a row"""
    for shift in (0, 12, -3):
        expect(softmax(np.log(P) + shift), P)


@softmax.check(
    examples=[
        np.array([[1000.0, 999, 998]]),
        np.array([[-1000.0, -999, -998]]),
        np.array([[1000.0, 999, 0], [-1000, -999, -998]]),
        np.array([[-1000.0, 1000], [1000, -1000], [0, 1]]),
    ],
    points=1,
    extreme=True,
)
def test_softmax_extremes(Z):
    """stays right for scores up to ±1000"""
    expect(softmax(Z))


# softmax_loss

SLACK = 1e-6  # Lets an epsilon of up to 1e-9 inside the logarithm pass.


@softmax_loss.check(MODELS, examples=[LESSON, REAL])
def test_softmax_loss_value(X, W, Y):
    """is the mean of −log P over each row's true class"""
    expect(softmax_loss(X, W, Y), atol=SLACK)


@softmax_loss.check()
def test_softmax_loss_by_hand():
    """is log K at W = 0, and −log P for one row"""
    expect(softmax_loss(LESSON_X, np.zeros((2, 10)), np.eye(10)[:2]), np.log(10), atol=SLACK)
    scores = np.log([[1.0, 1, 1], [3, 396, 1]])
    expect(softmax_loss(LESSON_X[:1], scores, LESSON_Y[:1]), np.log(400), atol=SLACK)


@softmax_loss.check(
    examples=[
        np.array([[0.0, 0, 0], [50, 0, -50]]),
        np.array([[0.0, 0, 0], [1000, 0, -1000]]),
        np.array([[0.0, 0, 0], [-1000, 0, 1000]]),
        np.array([[1000.0, 999, 998], [2000, 1998, 1996]]),
    ],
    points=1,
    extreme=True,
)
def test_softmax_loss_extremes(W):
    """stays right for scores up to ±1000"""
    expect(softmax_loss(LESSON_X, W, LESSON_Y), atol=SLACK)


# softmax_grad


@softmax_grad.check(MODELS, examples=[LESSON, REAL])
def test_softmax_grad_complex_step(X, W, Y):
    """matches the complex-step gradient of L"""
    nudges = STEP * 1j * np.eye(W.size).reshape(-1, *W.shape)  # Each moves one entry of W.
    slopes = [solution.softmax_loss(X, W + nudge, Y).imag / STEP for nudge in nudges]
    expect(softmax_grad(X, W, Y), np.reshape(slopes, W.shape), atol=1e-8)


@softmax_grad.check(
    examples=[
        (LESSON_X[:1], LESSON_W, LESSON_Y[:1]),
        (LESSON_X * [1, 400], np.array([[0, 0, 0], [0.02, 0.01, -0.02]]), LESSON_Y),
    ]
)
def test_softmax_grad_on_any_table(X, W, Y):
    """holds for one row, and for large features"""
    expect(softmax_grad(X, W, Y), atol=1e-8)


# fit_softmax


def drift(step_size, num_steps):
    """How far a run may stray, if each gradient is off by as much as is allowed above."""
    return 1e-9 + 1e-8 * step_size * num_steps


@fit_softmax.check(
    st.tuples(MODELS, st.sampled_from([0.5, 0.2, 0.05, 0.75]), st.integers(2, 5)),
    examples=[(LESSON, 1.0, 1)],
    cases=40,
)
def test_fit_softmax_arrives(model, step_size, num_steps):
    """ends where num_steps steps of W ← W − step_size·∇L lead"""
    X, W0, Y = model
    expect(fit_softmax(X, Y, W0, step_size, num_steps), atol=drift(step_size, num_steps))


@fit_softmax.check(
    examples=[
        (LESSON, 0.5, 0),
        ((LESSON_X, 0 * LESSON_W, LESSON_Y), 1e-7, 4),  # Steps that look like convergence.
        ((LESSON_X[[0, 0, 1]], LESSON_W, np.eye(3)), 12.0, 3),  # Steps so large that L rises.
        ((LESSON_X * [1, 50], LESSON_W / 50, LESSON_Y[::-1]), 1e-3, 2),  # Steep gradients.
        ((LESSON_X[:1], np.array([[0.0, 0, 0], [0, 0, 16]]), LESSON_Y[:1]), 1e3, 3),  # A flat L.
        (LESSON, 0.25, 1501),
        (REAL, 0.5, 30),
    ]
)
def test_fit_softmax_takes_every_step(model, step_size, num_steps):
    """takes exactly num_steps full steps, however many and however long or short"""
    X, W0, Y = model
    expect(fit_softmax(X, Y, W0, step_size, num_steps), atol=drift(step_size, num_steps))


# one_vs_rest

# A `Formula` is a function that a failure message can show.
MARKED_SUM = Formula("lambda X, t: np.dot(t, X)")
FITS = [
    Formula("lambda X, t: np.dot(np.subtract(t, 0.25), X)"),
    Formula("lambda X, t: np.dot(np.add(t, 1), X) / (1 + np.sum(t))"),
]
LEAST_SQUARES = Formula("lambda X, t: np.dot(np.linalg.pinv(X), t)")


@one_vs_rest.check(st.tuples(LABELLED, st.sampled_from(range(len(FITS)))))
def test_one_vs_rest_fits_each_class(model, which):
    """has fit(X, t) for classes[k] in column k"""
    X, _, y, classes = model
    y = np.append(y, classes[~np.isin(classes, y)])  # Each class that has no row is given one.
    X = np.resize(X, (len(y), X.shape[1]))
    expect(one_vs_rest(X, y, classes, FITS[which]))


@one_vs_rest.check()
def test_one_vs_rest_by_hand():
    """gives each class the sum of its rows, if that is what fit does"""
    call = one_vs_rest(LESSON_X, np.array([5, 7]), np.array([7, 5]), MARKED_SUM)
    expect(call, [[-1, -1], [0, 1]])


@one_vs_rest.check()
def test_one_vs_rest_on_the_wines():
    """with least squares as fit, solves for all three cultivars"""
    expect(one_vs_rest(WINE.design, WINE.target + 1, np.array([1, 2, 3]), LEAST_SQUARES))


# predict_labels


def has_no_ties(model):
    X, W, _, _ = model
    return np.diff(np.sort(X @ W)).min() > 1e-6


@predict_labels.check(LABELLED.filter(has_no_ties))
def test_predict_labels_names_the_winner(X, W, _, classes):
    """gives the label, not the position, of each row's highest score"""
    expect(predict_labels(X, W, classes))


@predict_labels.check(
    examples=[
        (LESSON_X, np.array([[-0.29, 0.29, 0], [0.96, 1.88, 3.17]]), LESSON_CLASSES),
        (LESSON_X[:1], LESSON_W, LESSON_CLASSES),  # One row.
        (LESSON_X, np.array([[9.0, 5, 7], [0, 0, 4]]), LESSON_CLASSES),  # All scores negative.
        (LESSON_X, np.array([[2e-7, 1e-7, 3e-7], [0, 0, 4e-7]]), LESSON_CLASSES),  # Close scores.
        (LESSON_X, np.array([[1.0, 2, 3], [0, 5, 0]]), np.array([-3, 70000, 300])),
        (WINE.design, REAL_W, np.array([1, 2, 3])),
    ]
)
def test_predict_labels_on_any_scores(X, W, classes):
    """holds for one row, for negative and close scores, and for any labels"""
    expect(predict_labels(X, W, classes))


# An example and a property, as you would write them in a project of your own


def test_one_hot_example():
    """marks the second of the classes 3 and 8 for the label 8"""
    assert np.allclose(one_hot(np.array([8]), np.array([3, 8])), [[0, 1]])


@given(SCORES)
@settings(max_examples=3)  # Hypothesis tries 100 unless told otherwise.
def test_softmax_rows_add_up_to_one(Z):
    """gives rows that add up to 1"""
    assert np.allclose(np.sum(softmax(Z), axis=1), 1)
