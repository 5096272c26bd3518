"""The checks for kata 1. Run them with `pytest exercises/01_data`.

Calling `standardize(X)` here does not run your code. It describes a call, and `expect` says what
must come back. Hypothesis draws the inputs, and shrinks one that fails to one that you can read.
"""

import math
import statistics
from itertools import product

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from kata_support import table

from grader.checks import Exercise, arrays, expect

standardize = Exercise("standardize")
signed_labels = Exercise("signed_labels")
add_bias = Exercise("add_bias")
class_means = Exercise("class_means")
correlation = Exercise("correlation")

CANCER, WINE = table("breast_cancer"), table("wine")
BY_HAND = np.array([[0.0, 10.0], [6.0, 30.0], [8.0, 10.0], [14.0, 30.0]])
BY_HAND_Z = np.array([[-1.4, -1.0], [-0.2, 1.0], [0.2, -1.0], [1.4, 1.0]])
SHAPES = [(3, 2), (4, 2), (4, 3), (5, 3), (3, 3), (3, 5), (6, 4), (7, 2), (9, 3)]


@st.composite
def tables(draw):
    """Small tables in which no column is nearly constant or centred, and no row is constant."""
    X = draw(arrays(draw(st.sampled_from(SHAPES)), -7, 12))
    assume(np.ptp(X, axis=0).min() > 2 and abs(sum(X)).min() > 0.05 and np.ptp(X, axis=1).all())
    return X


TABLES = tables()
REPEATS = np.array([[2.0, -1.0], [2.0, -1.0], [5.0, -7.0], [2.0, -1.0]])
UNUSUAL = [  # Each table, with what it becomes when standardised.
    # Two rows, and fewer rows than columns.
    (np.array([[1.0, 4.0, -2.0], [2.0, 0.0, 6.0]]), np.array([[-1.0, 1, -1], [1, -1, 1]])),
    (BY_HAND / 10 + [1000, -1000], BY_HAND_Z),  # Far from 0.
    # So far that it is `allclose` to constant.
    (np.array([[2.0**20 - 1, 1.0], [2.0**20 + 1, 7.0]]), np.array([[-1.0, -1], [1, 1]])),
    (BY_HAND * [1e9, 1], BY_HAND_Z),  # In very different units.
    (BY_HAND * [4e-5, 1], BY_HAND_Z),  # Nearly constant, but not quite.
    (BY_HAND - [7, 20], BY_HAND_Z),  # Mean 0 already.
    (BY_HAND_Z + 3, BY_HAND_Z),  # Deviation 1 already.
    (REPEATS, np.outer([-1, -1, 3, -1], [1, -1]) / math.sqrt(3)),
]


def bell(column):
    """One column's bell curve. Its distance from its mean, repeated N times, is √N deviations."""
    mean = statistics.fmean(column)
    return statistics.NormalDist(mean, math.dist(column, [mean] * len(column)) / len(column) ** 0.5)


def slack(X):
    """The relative error of guarding a division by adding 1e-8 to s or to s², which is allowed."""
    s = min(filter(None, (bell(column).stdev for column in X.T.tolist())), default=1)
    return 1e-7 + max(1e-8 / s, 0.5e-8 / s**2)


# standardize


@standardize.check()
def test_standardize_by_hand():
    """gives the table worked by hand"""
    return expect(standardize(BY_HAND), BY_HAND_Z)


@standardize.check(TABLES)
def test_standardize_gives_z_scores(X):
    """says how many deviations each entry is from its column's mean"""
    bells = [bell(column) for column in X.T.tolist()]
    scores = [bells[j].zscore(entry) for (_, j), entry in np.ndenumerate(X)]
    return expect(standardize(X), np.reshape(scores, X.shape), rtol=slack(X))


@standardize.check(examples=[*UNUSUAL, (BY_HAND[:, :1], BY_HAND_Z[:, :1])])
def test_standardize_any_table(X, Z):
    """works whatever the table's shape and units"""
    return expect(standardize(X), Z, rtol=slack(X))


@standardize.check(examples=[WINE, CANCER])
def test_standardize_real_data(real):
    """agrees with scikit-learn on the real data"""
    return expect(standardize(real.features), real.design[:, 1:], rtol=slack(real.features))


@standardize.check(
    examples=[
        (np.array([[5.0, 1.0], [5.0, 7.0]]), [[0.0, -1.0], [0.0, 1.0]]),
        (np.insert(BY_HAND, [1, 2], [0.0, -2.5], axis=1), np.insert(BY_HAND_Z, [1, 2], 0, axis=1)),
        (np.full((4, 2), 3.0), np.zeros((4, 2))),
        (np.array([[2.0, -8.0, 0.5]]), np.zeros((1, 3))),
    ],
    points=1,
)
def test_standardize_constant_column(X, Z):
    """† turns a constant column into zeros"""
    return expect(standardize(X), Z, rtol=slack(X))


# signed_labels


@st.composite
def mixed_signs(draw, count):
    """`count` labels in any order, among which both −1 and +1 occur."""
    y = np.where(draw(arrays(count, 0, 1)) > 0.4, 1, -1)
    assume(np.ptp(y))
    return y


def from_signs(signs):
    """Start from the answer, and hand over its labels as 0 and 1."""
    return expect(signed_labels((signs > 0).astype(int)), signs.tolist())


@signed_labels.check()
def test_signed_labels_by_hand():
    """gives the labels worked by hand"""
    return expect(signed_labels(np.array([1, 1, 0, 0])), [1, 1, -1, -1])


@signed_labels.check(
    st.integers(3, 9).flatmap(mixed_signs),
    examples=[np.array([-1, 1]), np.array([1, -1, 1]), CANCER.signs],
)
def test_signed_labels_each(signs):
    """has −1 for every 0 and +1 for every 1"""
    return from_signs(signs)


@signed_labels.check(examples=[np.full(count, sign) for count in (3, 1) for sign in (-1, 1)])
def test_signed_labels_one_class(signs):
    """works when all the labels are the same"""
    return from_signs(signs)


# add_bias


def from_answer(rows):
    """Start from the answer, and hand over all but its first column."""
    answer = np.array(rows, float)
    answer[:, 0] = -1
    return expect(add_bias(answer[:, 1:]), answer)


@add_bias.check()
def test_add_bias_by_hand():
    """gives the table worked by hand"""
    return from_answer([[-1, 0, 10], [-1, 6, 30], [-1, 8, 10], [-1, 14, 30]])


@add_bias.check(TABLES, examples=[CANCER.design])
def test_add_bias_comes_first(rows):
    """puts a column of −1 before the columns of X"""
    return from_answer(rows)


@add_bias.check(
    examples=[
        [[-1, 2.5]],
        [[-1, 6, 30]],
        [[-1, 1e9], [-1, -1e-5], [-1, 1000.001]],
        [[-1, -1, 2], [-1, -1, 0.5]],  # A feature that only looks like a bias.
        [[-1, 1, 0], [-1, 1, 0]],
    ]
)
def test_add_bias_any_table(rows):
    """adds one column, whatever the table's shape and entries"""
    return from_answer(rows)


# class_means


def around(means, scatter, y):
    """(X, y, means), built from the answer: each class's rows lie about its row of `means`.

    A row's offset is its scatter less that of the one before it in its class, so offsets cancel.
    """
    X = np.empty(scatter.shape)
    for mean, rows in zip(means, (y < 0, y > 0), strict=True):
        X[rows] = mean + scatter[rows] - np.roll(scatter[rows], 1, axis=0)
    return X, y, means


@st.composite
def labelled_tables(draw):
    rows, columns = draw(st.sampled_from(SHAPES))
    numbers = draw(arrays((2 + rows, columns), -7, 12))
    return around(numbers[:2], numbers[2:], draw(mixed_signs(rows)))


@class_means.check()
def test_class_means_by_hand():
    """gives the means worked by hand"""
    return expect(class_means(BY_HAND, np.array([1, 1, -1, -1])), [[11, 20], [3, 20]])


@class_means.check(labelled_tables())
def test_class_means_each(X, y, means):
    """averages each column over the rows labelled −1, then over those labelled +1"""
    return expect(class_means(X, y), means)


@class_means.check(
    examples=[
        (BY_HAND[:2], np.array([1, -1]), [[6, 30], [0, 10]]),
        (BY_HAND[:, :1], np.array([-1, 1, -1, -1]), [[22 / 3], [6]]),
        (REPEATS, np.array([1, -1, 1, 1]), [[2, -1], [3, -3]]),
        around(CANCER.features[:2], CANCER.features, CANCER.signs),
    ]
)
def test_class_means_any_table(X, y, means):
    """works for one column, for a class of one row and for a table as large as the real one"""
    return expect(class_means(X, y), means)


@class_means.check()
def test_class_means_of_the_lesson():
    """gives the lesson's figures for mean radius and worst concave points"""
    columns = [1 + CANCER.names.index(name) for name in ("mean radius", "worst concave points")]
    means = class_means(CANCER.design[:, columns], CANCER.signs)
    return expect(means, [[0.947340, 1.029791], [-0.562566, -0.611529]], atol=1e-6)


# correlation


def pearson(a, b):
    """From the lesson: for one pair of standardised columns, the mean of (a − b)² is 2 − 2r."""
    return 1 - math.dist(a, b) ** 2 / (2 * len(a))


@correlation.check()
def test_correlation_by_hand():
    """gives the correlations worked by hand"""
    return expect(correlation(BY_HAND), [[1, 0.6], [0.6, 1]])


@correlation.check(TABLES)
def test_correlation_of_each_pair(X):
    """holds the Pearson correlation of every pair of columns"""
    pairs = product(X.T.tolist(), repeat=2)
    entries = [statistics.correlation(a, b) for a, b in pairs]
    return expect(correlation(X), np.reshape(entries, (X.shape[1], -1)), rtol=2 * slack(X))


UNRELATED = np.array([[-1.0, 1.0], [0.0, 0.0], [1.0, 1.0]])
UNRELATED_Z = np.array([[-1, 1], [0, -2], [1, 1]]) * np.sqrt([1.5, 0.5])


def from_standardised(X, Z):
    """Z is known to be X standardised, so each pair of its columns gives one entry."""
    entries = [pearson(a, b) for a, b in product(Z.T.tolist(), repeat=2)]
    return expect(correlation(X), np.reshape(entries, (X.shape[1], -1)), rtol=2 * slack(X))


@correlation.check(examples=[*UNUSUAL, (UNRELATED, UNRELATED_Z)])
def test_correlation_any_table(X, Z):
    """works whatever the table's shape and units"""
    return from_standardised(X, Z)


@correlation.check(examples=[WINE, CANCER])
def test_correlation_real_data(real):
    """works on the real data"""
    return from_standardised(real.features, real.design[:, 1:])
