"""The checks for kata 6. Run them with `pytest exercises/06_multiclass`.

Calling `softmax(Z)` here does not run your code. It describes a call, and `expect` says what must
come back. Many cases are built backwards, from an answer that is known.
"""

import math
from statistics import fmean

import numpy as np
from hypothesis import strategies as st
from kata_support import descent, slopes, table, valley

from grader.checks import Exercise, Formula, arrays, expect

one_hot = Exercise("one_hot")
softmax = Exercise("softmax")
softmax_loss = Exercise("softmax_loss")
softmax_grad = Exercise("softmax_grad")
fit_softmax = Exercise("fit_softmax")
one_vs_rest = Exercise("one_vs_rest")
predict_labels = Exercise("predict_labels")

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
    X, W, Y = draw(MODELS)
    return X, W, Y, np.array(draw(st.sampled_from(CLASSES[W.shape[1]])))


LABELLED = labelled_models()


def labels(Y, classes):
    """The labels that a one-hot table stands for."""
    return Y.astype(int) @ classes


# one_hot


@one_hot.check()
def test_one_hot_by_hand():
    """gives the table worked by hand"""
    return expect(one_hot(np.array([5, 7]), LESSON_CLASSES), LESSON_Y)


@one_hot.check(LABELLED, examples=[(None, None, np.eye(4)[[2, 0]], np.array([3, 5, 7, 9]))])
def test_one_hot_marks_the_class(X, W, Y, classes):
    """puts each row's 1 in the column that its label has in classes"""
    return expect(one_hot(labels(Y, classes), classes), Y)


@one_hot.check(
    examples=[
        (LESSON_Y[:1], LESSON_CLASSES),
        (np.eye(3)[[1, 0, 2, 1]], np.array([-1, 2, -3])),
        (np.eye(2)[[1, 0, 0]], np.array([200001, 200000])),
        (np.eye(12)[[11, 0, 10]], np.arange(12)[::-1]),
        (REAL[2], np.array([1, 2, 3])),
    ]
)
def test_one_hot_takes_any_labels(Y, classes):
    """holds for one row, for negative and large labels, and for many classes"""
    return expect(one_hot(labels(Y, classes), classes), Y)


# softmax


def share(z, row):
    """One entry's share is 1 over the sum of its row's odds against it."""
    return 1 / math.fsum(math.exp(other - z) for other in row)


SCORES = st.one_of([arrays((n, k), -3, 3) for n, _, k in SIZES])


@softmax.check(SCORES, examples=[LESSON_X @ LESSON_W])
def test_softmax_value(Z):
    """turns each row into probabilities in the ratio of the powers e^Z"""
    return expect(softmax(Z), [[share(z, row) for z in row] for row in Z.tolist()])


@softmax.check(examples=[[[0.1, 0.2, 0.7]], [[0.5, 0.5], [1e-6, 1 - 1e-6]], [[0.05] * 20]])
def test_softmax_undoes_the_logarithm(P):
    """gives back any probabilities from their logarithms, whatever is added to a row"""
    for shift in (0, 12, -3):
        yield expect(softmax(np.log(P) + shift), P)


# Only the differences within a row matter, so large scores have the shares of small ones.
FALLING = [share(z, [2, 1, 0]) for z in (2, 1, 0)]
HIGH, LOW = share(1, [1, 0]), share(0, [1, 0])


@softmax.check(
    examples=[
        (np.array([[1000.0, 999, 998]]), [FALLING]),
        (np.array([[-1000.0, -999, -998]]), [FALLING[::-1]]),
        (np.array([[1000.0, 999, 0], [-1000, -999, -998]]), [[HIGH, LOW, 0], FALLING[::-1]]),
        (np.array([[-1000.0, 1000], [1000, -1000], [0, 1]]), [[0, 1], [1, 0], [LOW, HIGH]]),
    ],
    points=1,
)
def test_softmax_extremes(Z, P):
    """† stays right for scores up to ±1000"""
    return expect(softmax(Z), P)


# softmax_loss

SLACK = 1e-6  # Lets an epsilon of up to 1e-9 inside the logarithm pass.


@softmax_loss.check(MODELS, examples=[LESSON, REAL])
def test_softmax_loss_value(X, W, Y):
    """is the mean of −log P over each row's true class"""
    surprises = [-math.log(share(z @ y, z.tolist())) for z, y in zip(X @ W, Y, strict=True)]
    return expect(softmax_loss(X, W, Y), fmean(surprises), atol=SLACK)


@softmax_loss.check()
def test_softmax_loss_by_hand():
    """is log K at W = 0, and −log P for one row"""
    yield expect(softmax_loss(LESSON_X, np.zeros((2, 10)), np.eye(10)[:2]), np.log(10), atol=SLACK)
    scores = np.log([[1.0, 1, 1], [3, 396, 1]])
    yield expect(softmax_loss(LESSON_X[:1], scores, LESSON_Y[:1]), np.log(400), atol=SLACK)


@softmax_loss.check(
    examples=[
        # W, and what each of the two rows costs. A class far behind costs its distance.
        (np.array([[0.0, 0, 0], [50, 0, -50]]), [100, np.log(3)]),
        (np.array([[0.0, 0, 0], [1000, 0, -1000]]), [2000, np.log(3)]),
        (np.array([[0.0, 0, 0], [-1000, 0, 1000]]), [0, np.log(3)]),
        (np.array([[1000.0, 999, 998], [2000, 1998, 1996]]), [-np.log(FALLING[2])] * 2),
    ],
    points=1,
)
def test_softmax_loss_extremes(W, surprises):
    """† stays right for scores up to ±1000"""
    return expect(softmax_loss(LESSON_X, W, LESSON_Y), fmean(surprises), atol=SLACK)


# softmax_grad


@softmax_grad.check(MODELS, examples=[LESSON, REAL])
def test_softmax_grad_complex_step(X, W, Y):
    """matches the complex-step gradient of L"""
    return expect(softmax_grad(X, W, Y), slopes(valley(X, Y), W), atol=1e-8)


@softmax_grad.check(
    examples=[
        (LESSON_X[:1], LESSON_W, LESSON_Y[:1]),
        (LESSON_X * [1, 400], np.array([[0, 0, 0], [0.02, 0.01, -0.02]]), LESSON_Y),
    ]
)
def test_softmax_grad_on_any_table(X, W, Y):
    """holds for one row, and for large features"""
    return expect(softmax_grad(X, W, Y), slopes(valley(X, Y), W), atol=1e-8)


# fit_softmax


def arrival(X, Y, W0, step_size, num_steps):
    """Claims that a run ends where steps against the complex-step gradient do."""
    end = descent(valley(X, Y), W0, step_size, num_steps)[-1]
    slack = 1e-9 + 1e-8 * step_size * num_steps  # What is allowed in ∇L, over the whole run.
    return expect(fit_softmax(X, Y, W0, step_size, num_steps), end, atol=slack)


@fit_softmax.check(
    st.tuples(MODELS, st.sampled_from([0.5, 0.2, 0.05, 0.75]), st.integers(2, 5)),
    examples=[(LESSON, 1.0, 1)],
    cases=40,
)
def test_fit_softmax_arrives(model, step_size, num_steps):
    """ends where num_steps steps of W ← W − step_size·∇L lead"""
    X, W0, Y = model
    return arrival(X, Y, W0, step_size, num_steps)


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
    return arrival(X, Y, W0, step_size, num_steps)


# one_vs_rest

MARKED_SUM = Formula("lambda X, t: np.dot(t, X)")
FITS = [
    Formula("lambda X, t: np.dot(np.subtract(t, 0.25), X)"),
    Formula("lambda X, t: np.dot(np.add(t, 1), X) / (1 + np.sum(t))"),
]
LEAST_SQUARES = Formula("lambda X, t: np.dot(np.linalg.pinv(X), t)")


@one_vs_rest.check(st.tuples(LABELLED, st.sampled_from(FITS)))
def test_one_vs_rest_fits_each_class(model, fit):
    """has fit(X, t) for classes[k] in column k"""
    X, _, Y, classes = model
    missing = np.eye(len(classes))[~Y.any(axis=0)]  # Each class that has no row is given one.
    X, Y = np.resize(X, (len(X) + len(missing), X.shape[1])), np.vstack([Y, missing])
    W = np.apply_along_axis(lambda t: fit(X, t), 0, Y)
    return expect(one_vs_rest(X, labels(Y, classes), classes, fit), W)


@one_vs_rest.check()
def test_one_vs_rest_by_hand():
    """gives each class the sum of its rows, if that is what fit does"""
    call = one_vs_rest(LESSON_X, np.array([5, 7]), np.array([7, 5]), MARKED_SUM)
    return expect(call, [[-1, -1], [0, 1]])


@one_vs_rest.check()
def test_one_vs_rest_on_the_wines():
    """with least squares as fit, solves for all three cultivars"""
    X, _, Y = REAL
    call = one_vs_rest(X, WINE.target + 1, np.array([1, 2, 3]), LEAST_SQUARES)
    return expect(call, np.linalg.lstsq(X, Y)[0])


# predict_labels


def winner(scores, classes):
    """For one row, the label that no other beats."""
    return next(label for label, z in zip(classes, scores, strict=True) if not any(scores > z))


def has_no_ties(model):
    return np.diff(np.sort(model[0] @ model[1])).min() > 1e-6


@predict_labels.check(LABELLED.filter(has_no_ties))
def test_predict_labels_names_the_winner(X, W, _, classes):
    """gives the label, not the position, of each row's highest score"""
    return expect(predict_labels(X, W, classes), np.array([winner(z, classes) for z in X @ W]))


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
    return expect(predict_labels(X, W, classes), np.array([winner(z, classes) for z in X @ W]))
