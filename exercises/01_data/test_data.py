"""The checks for kata 1. Run them with `pytest exercises/01_data`.

There are two kinds here, and each is worth having in your own work:

- An *example* compares one call with numbers worked out by hand.
- A *property* holds for any input. Hypothesis draws the inputs, and shrinks one that fails.

The last two tests show each kind as you would write it, with `assert` and `@given`. The others use
`expect`, which can also say what went wrong. Under `.check`, calling `standardize(X)` describes a
call of your function, and `expect` says what must come back. Where it names no value, the
solution's result is due. Your copy of the course has those results, and none of its code.
"""

import numpy as np
from hypothesis import assume, given, settings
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


# A *strategy* tells Hypothesis how to draw an input. `assume` throws away a draw that won't do.
@st.composite
def tables(draw):
    """Small tables in which no column is nearly constant or centred, and no row is constant."""
    X = draw(arrays(draw(st.sampled_from(SHAPES)), -7, 12))
    assume(np.ptp(X, axis=0).min() > 2)
    assume(abs(X.sum(axis=0)).min() > 0.05)
    assume(np.ptp(X, axis=1).all())
    return X


TABLES = tables()
REPEATS = np.array([[2.0, -1.0], [2.0, -1.0], [5.0, -7.0], [2.0, -1.0]])
UNUSUAL_TABLES = [
    np.array([[1.0, 4.0, -2.0], [2.0, 0.0, 6.0]]),  # Two rows, and fewer rows than columns.
    BY_HAND / 10 + [1000, -1000],  # Far from 0.
    np.array([[2.0**20 - 1, 1.0], [2.0**20 + 1, 7.0]]),  # So far that it is `allclose` to constant.
    BY_HAND * [1e9, 1],  # In very different units.
    BY_HAND * [4e-5, 1],  # Nearly constant, but not quite.
    BY_HAND - [7, 20],  # Mean 0 already.
    BY_HAND_Z + 3,  # Deviation 1 already.
    REPEATS,
]


def tolerance(X):
    """The relative error of guarding a division by adding 1e-8 to s or to s², which is allowed."""
    s = min(np.std(X, axis=0)[np.ptp(X, axis=0) > 0], default=1)
    return 1e-7 + max(1e-8 / s, 0.5e-8 / s**2)


# standardize


@standardize.check()
def test_standardize_by_hand():
    """gives the table worked by hand"""
    expect(standardize(BY_HAND), BY_HAND_Z)


@standardize.check(TABLES)
def test_standardize_gives_z_scores(X):
    """says how many deviations each entry is from its column's mean"""
    expect(standardize(X), rtol=tolerance(X))


@standardize.check(examples=[*UNUSUAL_TABLES, BY_HAND[:, :1]])
def test_standardize_any_table(X):
    """works whatever the table's shape and units"""
    expect(standardize(X), rtol=tolerance(X))


@standardize.check(examples=[WINE, CANCER])
def test_standardize_real_data(real):
    """agrees with scikit-learn on the real data"""
    expect(standardize(real.features), real.design[:, 1:], rtol=tolerance(real.features))


CONSTANT_COLUMNS = [  # Each table, with what it becomes.
    (np.array([[5.0, 1.0], [5.0, 7.0]]), [[0.0, -1.0], [0.0, 1.0]]),
    (np.insert(BY_HAND, [1, 2], [0.0, -2.5], axis=1), np.insert(BY_HAND_Z, [1, 2], 0, axis=1)),
    (np.full((4, 2), 3.0), np.zeros((4, 2))),
    (np.array([[2.0, -8.0, 0.5]]), np.zeros((1, 3))),
]


@standardize.check(examples=CONSTANT_COLUMNS, points=1, extreme=True)
def test_standardize_constant_column(X, Z):
    """turns a constant column into zeros"""
    expect(standardize(X), Z, rtol=tolerance(X))


# signed_labels


@st.composite
def mixed_labels(draw, count, low):
    """`count` labels in any order, among which both `low` and 1 occur."""
    y = np.where(draw(arrays(count, 0, 1)) > 0.4, 1, low)
    assume(low in y and 1 in y)
    return y


@signed_labels.check()
def test_signed_labels_by_hand():
    """gives the labels worked by hand"""
    expect(signed_labels(np.array([1, 1, 0, 0])), [1, 1, -1, -1])


@signed_labels.check(
    st.integers(3, 9).flatmap(lambda count: mixed_labels(count, low=0)),
    examples=[np.array([0, 1]), np.array([1, 0, 1]), CANCER.target],
)
def test_signed_labels_each(y):
    """has −1 for every 0 and +1 for every 1"""
    expect(signed_labels(y))


@signed_labels.check(examples=[[0, 0, 0], [1, 1, 1], [0], [1]])
def test_signed_labels_one_class(labels):
    """works when all the labels are the same"""
    expect(signed_labels(np.array(labels)))


# add_bias


@add_bias.check()
def test_add_bias_by_hand():
    """gives the table worked by hand"""
    expect(add_bias(BY_HAND), [[-1.0, 0, 10], [-1, 6, 30], [-1, 8, 10], [-1, 14, 30]])


@add_bias.check(TABLES.map(lambda X: X[:, 1:]))  # Without a column, so that some have just one.
def test_add_bias_comes_first(X):
    """puts a column of −1 before the columns of X"""
    expect(add_bias(X))


@add_bias.check(
    examples=[
        [[2.5]],
        [[6.0, 30.0]],
        [[1e9], [-1e-5], [1000.001]],
        [[-1.0, 2.0], [-1.0, 0.5]],  # A feature that only looks like a bias.
        [[1.0, 0.0], [1.0, 0.0]],
    ]
)
def test_add_bias_any_table(rows):
    """adds one column, whatever the table's shape and entries"""
    expect(add_bias(np.array(rows)))


@add_bias.check()
def test_add_bias_real_data():
    """works on the real data"""
    expect(add_bias(CANCER.design[:, 1:]), CANCER.design)


# class_means


@st.composite
def labelled_tables(draw):
    """(X, y), with both −1 and +1 among the labels."""
    rows, columns = draw(st.sampled_from(SHAPES))
    return draw(arrays((rows, columns), -7, 12)), draw(mixed_labels(rows, low=-1))


@class_means.check()
def test_class_means_by_hand():
    """gives the means worked by hand"""
    expect(class_means(BY_HAND, np.array([1, 1, -1, -1])), [[11, 20], [3, 20]])


@class_means.check(labelled_tables())
def test_class_means_each(X, y):
    """averages each column over the rows labelled −1, then over those labelled +1"""
    expect(class_means(X, y))


@class_means.check(
    examples=[
        (BY_HAND[:2], np.array([1, -1])),
        (BY_HAND[:, :1], np.array([-1, 1, -1, -1])),
        (REPEATS, np.array([1, -1, 1, 1])),
        (CANCER.features, CANCER.signs),
    ]
)
def test_class_means_any_table(X, y):
    """works for one column, for a class of one row and for the real data"""
    expect(class_means(X, y))


@class_means.check()
def test_class_means_of_the_lesson():
    """gives the lesson's figures for mean radius and worst concave points"""
    columns = [1 + CANCER.names.index(name) for name in ("mean radius", "worst concave points")]
    means = class_means(CANCER.design[:, columns], CANCER.signs)
    expect(means, [[0.947340, 1.029791], [-0.562566, -0.611529]], atol=1e-6)


# correlation

UNRELATED = np.array([[-1.0, 1.0], [0.0, 0.0], [1.0, 1.0]])


@correlation.check()
def test_correlation_by_hand():
    """gives the correlations worked by hand"""
    expect(correlation(BY_HAND), [[1, 0.6], [0.6, 1]])


@correlation.check(TABLES)
def test_correlation_of_each_pair(X):
    """holds the Pearson correlation of every pair of columns"""
    expect(correlation(X), rtol=2 * tolerance(X))


@correlation.check(examples=[*UNUSUAL_TABLES, UNRELATED])
def test_correlation_any_table(X):
    """works whatever the table's shape and units"""
    expect(correlation(X), rtol=2 * tolerance(X))


@correlation.check(examples=[WINE.features, CANCER.features])
def test_correlation_real_data(X):
    """works on the real data"""
    expect(correlation(X), rtol=2 * tolerance(X))


# An example and a property, as you would write them in a project of your own


def test_signed_labels_example():
    """turns 0, 1, 1 into −1, 1, 1"""
    assert np.allclose(signed_labels(np.array([0, 1, 1])), [-1, 1, 1])


@given(TABLES)
@settings(max_examples=3)  # Hypothesis tries 100 unless told otherwise.
def test_standardize_centres_each_column(X):
    """gives each column the mean 0"""
    assert np.allclose(np.mean(standardize(X), axis=0), 0, atol=1e-6)
