"""Known mistakes in kata 1, beyond those that the grader recognises in any formula.

A diagnosis is paired with a function that gives what the mistake would return or, if it takes
`got` or `result`, says whether a wrong result shows it. The first that fits is reported. The
other functions are parts from which those are built.
"""

from functools import partial

import kata_support
import numpy as np
from kata_support import listed

# Loose enough to see a mistake through an epsilon that guards a division.
near = partial(kata_support.near, rtol=1e-5, atol=1e-7)


def units(X, Z):
    """The raw length of one standardised unit in each column."""
    return np.ptp(X, axis=0) / np.ptp(Z, axis=0)


def offsets(X, Z):
    return Z * units(X, Z)


def origins(X, Z):
    return X - offsets(X, Z)


def rms(A, axis=None):
    return np.sqrt(np.average(A**2, axis, keepdims=True))


def about_mean(A, axis=None):
    return A - np.average(A, axis, keepdims=True)


def whole(X):
    return about_mean(X) / rms(about_mean(X))


def stretches(got, Z):
    """The factor by which each column of Z was multiplied, or NaN if that is not what happened."""
    factors = np.average(got * Z, 0)
    return factors if np.isfinite(got).all() and near(got, Z * factors) else factors * np.nan


def is_padded(factors, scales):
    """Whether each factor is below 1 by what a small epsilon beside its scale gives."""
    pads = scales * (1 / factors - 1), scales**2 * (1 / factors**2 - 1)
    return any(0 < p.max() < 0.02 and np.allclose(p, p.max(), 0.02, 1e-9) for p in pads)


def constant(X):
    return np.ptp(X, axis=0) == 0


def wrong_columns(got, expected):
    return ~np.isclose(got, expected).all(axis=0)


def only_constants_wrong(got, X, expected):
    return constant(X).any() and constant(X)[wrong_columns(got, expected)].all()


STANDARDIZE = {
    "The function returns several things. Return the standardised table alone.": (
        lambda got, expected: isinstance(got, list) and near(got[0], expected)
    ),
    "A constant column comes out as NaN or infinite: its deviation is 0, and you divide by it. "
    "It must become zeros.": lambda got, X, expected: (
        only_constants_wrong(got, X, expected) and not np.isfinite(got).all()
    ),
    "A constant column keeps its values. It must become zeros.": lambda got, X, expected: (
        only_constants_wrong(got, X, expected) and near(got[:, constant(X)], X[:, constant(X)])
    ),
    "The other columns are right, but a constant column does not become zeros.": (
        only_constants_wrong
    ),
    "A constant column is dropped. Keep it, as zeros.": lambda got, X, expected: (
        constant(X).any() and near(got, expected[:, ~constant(X)])
    ),
    "One constant column changes how the others are treated. Decide column by column.": (
        lambda got, X: constant(X).any() and near(got, X, 0 * X, about_mean(X, 0))
    ),
    "The columns come out a little too small, as when an epsilon is added to the deviation or "
    "the variance. One above 1e-8 is too large.": lambda got, X, expected: is_padded(
        stretches(got, expected), units(X, expected)
    ),
    "One mean and one deviation are used for the whole table. Each column needs its own: is "
    "`axis` missing?": lambda got, X: near(got, whole(X)),
    "One mean is used for the whole table. Each column needs its own: is `axis` missing?": (
        lambda got, X, expected: near(got, about_mean(X) / units(X, expected))
    ),
    "One deviation is used for the whole table. Each column needs its own: is `axis` missing?": (
        lambda got, X: any(near(got, about_mean(X, 0) / rms(about_mean(X, a))) for a in (None, 0))
    ),
    "A mean or a deviation is taken over each row. Take both over each column: check the `axis`.": (
        lambda got, X: any(
            near(got, about_mean(X, a) / rms(about_mean(X, b), b))
            for a, b in ((1, 1), (1, 0), (0, 1))
        )
    ),
    "Only the mean is divided by the deviation. Division comes before subtraction, so the "
    "difference needs brackets.": lambda got, X, expected: near(
        got, X - origins(X, expected) / units(X, expected)
    ),
    "The columns are divided first, and the old mean is subtracted afterwards. Subtract first.": (
        lambda got, X, expected: near(got, X / units(X, expected) - origins(X, expected))
    ),
    "The mean and the deviation have changed places.": lambda got, X, expected: near(
        got, (X - units(X, expected)) / origins(X, expected)
    ),
    "The columns are divided by the variance. The deviation is its square root.": (
        lambda got, X, expected: near(got, expected / units(X, expected))
    ),
    "The deviation divides by N − 1, as `ddof=1` and `statistics.stdev` do. Divide by N.": (
        lambda got, expected: near(got, expected * np.sqrt(1 - 1 / len(expected)))
    ),
    "The result is √N times too small. Is the division by N missing inside the deviation?": (
        lambda got, expected: near(got, expected / np.sqrt(len(expected)))
    ),
    "The result is √N times too large. Is the division by N outside the square root?": (
        lambda got, expected: near(got, expected * np.sqrt(len(expected)))
    ),
    "The columns are centred, but never divided by their deviations.": (
        lambda got, X, expected: near(got, offsets(X, expected))
    ),
    "The columns are multiplied by their deviations, where they should be divided.": (
        lambda got, X, expected: near(got, expected * units(X, expected) ** 2)
    ),
    "The columns are scaled, but their means are never subtracted.": (
        lambda got, X, expected: near(got, X / units(X, expected))
    ),
    "Each column is squeezed between 0 and 1 by its minimum and maximum. Standardising uses its "
    "mean and deviation.": lambda got, X: near(got, (X - X.min(0)) / np.ptp(X, axis=0)),
    "The columns are divided by their range, from least to greatest, not by their deviation.": (
        lambda got, expected: near(got, expected / np.ptp(expected, axis=0))
    ),
    "The columns are divided by the mean absolute distance. The deviation squares the distances, "
    "averages them and takes the root.": lambda got, expected: near(
        got, expected / np.average(abs(expected), 0)
    ),
    "The deviation is measured from 0, not from the column's mean. Subtract before you square.": (
        lambda got, X, expected: near(got, offsets(X, expected) / rms(X, 0))
    ),
    "The columns are centred on their medians, not on their means.": (
        lambda expected: expected - np.median(expected, 0)
    ),
    "Far-out values are cut off. Standardising only shifts and scales: clip nothing.": (
        lambda got, expected: (
            abs(got).max() > 1
            and near(got, expected.clip(got.min(), got.max()))
            and not near(got, expected)
        )
    ),
    "Some columns are right, but others come back as they were or as zeros. Does a loop skip a "
    "column or end early, or is a small deviation taken for 0?": lambda got, X, expected: (
        0 < (wrong := wrong_columns(got, expected)).sum() < len(wrong)
        and near(got[:, wrong], *(A[:, wrong] for A in (X, 0 * X, about_mean(X, 0))))
    ),
    "Each column has mean 0, but is divided by something other than its own deviation.": (
        lambda got, expected: np.ptp(stretches(got, expected)) > 1e-4
    ),
    "Each column has deviation 1, but what is subtracted from it is not its own mean.": (
        lambda got, expected: near(about_mean(got, 0), expected) and not near(got, expected)
    ),
}

SIGNED_LABELS = {
    "The signs are swapped: 0 must become −1, and 1 must become +1.": lambda expected: -expected,
    "The labels are still 0 and 1. Every 0 must become −1; note that the sign of 0 is 0.": (
        lambda y: y
    ),
    "Every label comes out as +1. Does your test hold for 0 as well, or does a second "
    "replacement undo the first?": lambda expected: abs(expected),
    "Every label comes out as −1. Does your test fail for 1 as well, or does a second "
    "replacement undo the first?": lambda expected: -abs(expected),
    "The labels become −1 and 0: they are shifted, but not stretched.": lambda y: y - 1,
    "The labels become −½ and +½: they are shifted, but not stretched.": lambda y: y - 0.5,
    "The labels become 0 and 2: they are stretched, but not shifted.": lambda expected: (
        expected + 1
    ),
    "The labels become −2 and 0. Is the shift inside brackets, and so stretched too?": (
        lambda expected: expected - 1
    ),
    "The labels become 1 and 3: the shift goes the wrong way.": lambda expected: expected + 2,
    "The labels become 0 and −1. It is the 0s that must become −1, and the 1s stay.": lambda y: -y,
    "Where −1 should be, there is 255. An unsigned integer type cannot hold a negative number.": (
        lambda expected: expected % 256
    ),
    "The result is wrong only when all the labels are the same. A label's sign must not depend "
    "on the others, as it does through a mean, a maximum or `np.unique`.": lambda got, y: (
        np.ptp(y) == 0 and got.shape == y.shape
    ),
}


def with_first(expected, value):
    return np.where(np.arange(expected.shape[1]), expected, value)


ADD_BIAS = {
    "The new column is +1. In this course the bias column is −1.": (
        lambda expected: with_first(expected, 1)
    ),
    "The new column is 0. It must be −1: minus zero, or zero times −1, is still zero.": (
        lambda expected: with_first(expected, 0)
    ),
    "The column of −1 comes last. It must come first.": lambda expected: np.roll(expected, -1, 1),
    "The new column is +1 and comes last. It must be −1 and come first.": (
        lambda expected: np.roll(with_first(expected, 1), -1, 1)
    ),
    "The column of −1 comes second. Positions count from 0.": (
        lambda expected: expected[:, [1, 0, *range(2, expected.shape[1])]]
    ),
    "A row is added, where a column is asked for. Check the axis.": lambda got, X: (
        np.shape(got) == (len(X) + 1, X.shape[1]) and near(X, got[1:], got[:-1])
    ),
    "The table is flattened. Without an `axis`, `np.insert` and `np.append` do that.": (
        lambda got, X: got.ndim == 1 and near(X.ravel(), got[-X.size :], got[: X.size])
    ),
    "No column is added. NumPy's joining functions return a new array: is it thrown away?": (
        lambda X: X
    ),
    "The first feature is overwritten with −1. The bias is an extra column.": (
        lambda X: with_first(X, -1)
    ),
    "The features have their signs flipped. Only the new column is negative.": (
        lambda got, X: near(got[:, 1:], -X)
    ),
    "The bias is right, but the features are never copied in beside it.": lambda got, expected: (
        got.shape == expected.shape and near(got[:, 0], expected[:, 0]) and not np.ptp(got[:, 1:])
    ),
    "The features are standardised as well. Leave them as they are.": lambda got, X: near(
        got[:, 1:], np.transpose([whole(column) for column in X.T])
    ),
    "Several columns are added. The bias is just one, of shape (N, 1).": lambda got, X: (
        got.shape[1] > X.shape[1] + 1 and near(got[:, -X.shape[1] :], X)
    ),
    "No column is added if the first one looks like a bias. Always add one.": (
        lambda got, X: constant(X)[0] and near(got, X)
    ),
    "The features are in place, but the first column is not all −1.": lambda got, X, expected: (
        near(got[:, 1:], X) and not near(got, expected)
    ),
}


def counts(y):
    return np.unique(y, return_counts=True)[1][:, None]


def with_row(expected, index, value):
    return np.where(np.arange(2)[:, None] == index, value, expected)


def is_by_position(got, X):
    parts = (np.split(X, [n]) for n in range(1, len(X)))
    means = ([np.average(part, 0) for part in pair] for pair in parts)
    return any(near(got, pair, pair[::-1]) for pair in means)


CLASS_MEANS = {
    "The two rows are swapped. The class labelled −1 comes first.": lambda expected: expected[::-1],
    "The classes come in the order in which they appear in y. The one labelled −1 must be first.": (
        lambda y, expected: expected[:: -y[0]]
    ),
    "The row for label −1 is NaN or 0, as if that class had no rows. Are you looking for the "
    "label 0, or using the label −1 as a position, which means the last row?": lambda got, X: (
        got.shape == (2, X.shape[1]) and not np.nan_to_num(got[0]).any() and got[1].any()
    ),
    "These are each class's sums. Divide each by its own number of rows.": (
        lambda y, expected: expected * counts(y)
    ),
    "Each class's sum is divided by N, the number of all rows. Divide by the class's own count.": (
        lambda y, expected: expected * counts(y) / len(y)
    ),
    "Each class's sum is divided by N / 2, but the classes need not be equally large.": (
        lambda y, expected: expected * counts(y) * 2 / len(y)
    ),
    "Each class's sum is divided by the number of columns, not by its number of rows.": (
        lambda X, y, expected: expected * counts(y) / X.shape[1]
    ),
    "A class's sum is divided by the other class's count.": lambda got, y, expected: near(
        got, *(expected * counts(y) / n for n in (counts(y)[::-1], *counts(y)))
    ),
    "Each class's sum is divided by one less than its count. A mean divides by the count.": (
        lambda y, expected: expected * counts(y) / (counts(y) - 1)
    ),
    "These are medians, where means are asked for.": (
        lambda X, y: np.array([np.median(X[y * sign > 0], 0) for sign in np.unique(y)])
    ),
    "Each class is represented by one of its rows. Is `=` used for `+=`, or the mean left out?": [
        lambda X, y, *, n=n, power=power: (
            np.array([X[y == c][n] for c in np.unique(y)]) / counts(y) ** power
        )
        for n in (0, -1)
        for power in (0, 1)
    ],
    "Each class gets one mean over all its entries. Each column needs its own: is `axis` "
    "missing?": lambda got, expected: (
        expected.shape[1] > 1
        and got.ndim
        and np.allclose(got.reshape(2, -1), np.average(expected, 1)[:, None])
    ),
    "Both rows are the mean of the whole table. Pick out each class's rows first; as True or "
    "False, both −1 and +1 count as True.": lambda X: np.tile(np.average(X, 0), (2, 1)),
    "Both rows hold the same class. Is one label written twice?": (
        lambda got, expected: near(got, expected[[0, 0]], expected[[1, 1]])
    ),
    "The row for label −1 has the wrong sign. Are the rows multiplied by their labels?": (
        lambda expected: with_row(expected, 0, -expected[0])
    ),
    "These are the means of the standardised table. Average X as it is given.": (
        lambda X, expected: (expected - np.average(X, 0)) / rms(about_mean(X, 0), 0)
    ),
    "The first column is missing. This X has no bias column: average every column.": (
        lambda expected: expected[:, 1:]
    ),
    "The rows are split by position, as if they were sorted by label. They come in any order.": (
        is_by_position
    ),
    "The function returns a dict. Return an array with one row for each class.": (
        lambda got: isinstance(got, dict)
    ),
    "The row for label +1 is right, but the one for −1 is not. Check which rows you pick for it.": (
        lambda got, expected: near(got[1], expected[1]) and not near(got[0], expected[0])
    ),
    "The row for label −1 is right, but the one for +1 is not. Check which rows you pick for it, "
    "and that its sum starts from 0.": lambda got, expected: (
        near(got[0], expected[0]) and not near(got[1], expected[1])
    ),
}


def scales(X):
    """For each pair of columns, the product of their deviations."""
    return rms(about_mean(X, 0), 0) * rms(about_mean(X, 0), 0).T


def raw_products(X):
    return np.average(X[:, :, None] * X[:, None, :], 0)


def cosines(A):
    return raw_products(A) / (rms(A, 0) * rms(A, 0).T)


def over_any_count(got, X, value):
    """Whether `got` is `value`, a mean over the rows, or the same sum divided by N − 1 or by 1."""
    return near(got, *(value * len(X) / count for count in (len(X), len(X) - 1, 1)))


def ranks(X):
    return (X[:, None] > X).sum(1) + (X[:, None] == X).sum(1) / 2


CORRELATION = {
    "The result has an entry for each pair of rows, (N, N), where pairs of columns are asked for. "
    "Is the wrong factor transposed? `np.corrcoef` also takes rows unless told otherwise.": (
        lambda got, X: got.shape == (len(X), len(X))
    ),
    "This is the covariance: the columns are centred, but not divided by their deviations.": (
        lambda got, X, expected: over_any_count(got, X, expected * scales(X))
    ),
    "These are products of the raw columns. Standardise the columns first.": (
        lambda got, X: over_any_count(got, X, raw_products(X))
    ),
    "The columns are scaled, but their means are never subtracted.": lambda got, X: (
        near(got, cosines(X)) or over_any_count(got, X, raw_products(X) / scales(X))
    ),
    "Every entry is N / (N − 1) times too large. The products are averaged with N − 1, as by "
    "`np.cov`, and the deviations with N. Use N in both.": lambda got, X, expected: near(
        got, expected / (1 - 1 / len(X))
    ),
    "Every entry is (N − 1) / N of the right one. The deviations are worked out with N − 1, and "
    "the products averaged with N. Use N in both.": lambda got, X, expected: near(
        got, expected * (1 - 1 / len(X))
    ),
    "The sums are divided by the number of columns, not by the number of rows.": (
        lambda X, expected: expected * len(X) / X.shape[1]
    ),
    "The covariance is divided by variances, not by deviations. Is a square root missing?": (
        lambda got, X, expected: over_any_count(got, X, expected / scales(X))
    ),
    "Entry (j, k) is scaled by one column's deviation only, or by the same one twice. It needs "
    "that of column j and that of column k.": lambda got, X, expected: any(
        over_any_count(side, X, expected * scales(X) / np.diag(scales(X)) ** power)
        for side in (got, got.T)
        for power in (1, 0.5)
    ),
    "The table is standardised as a whole. Each column needs its own mean and deviation.": (
        lambda got, X: over_any_count(got, X, raw_products(whole(X)))
    ),
    "One mean is subtracted from the whole table. Each column needs its own.": lambda got, X: near(
        got, cosines(about_mean(X)), raw_products(about_mean(X)) / scales(X)
    ),
    "Only one triangle of the table is filled in. Entry (k, j) must equal entry (j, k).": (
        lambda got, expected: any(
            near(side, *(np.triu(expected, 1) + d * np.eye(len(got)) for d in (0, 1)))
            for side in (got, got.T)
        )
    ),
    "Only the diagonal is wrong. A column's correlation with itself is 1.": lambda got, expected: (
        near(got - np.diag(np.diag(got) - 1), expected) and abs(np.diag(got) - 1).min() > 0.5
    ),
    "The result is one pair's correlation. Return the whole (d, d) table.": (
        lambda got, expected: near(got, expected[0, 1])
    ),
    "This is the correlation of the columns' ranks, Spearman's. Pearson's uses their values.": (
        lambda X: cosines(about_mean(ranks(X), 0))
    ),
    "The entries come out a little too small, as when an epsilon is added to the deviations or "
    "the variances. One above 1e-8 is too large.": lambda got, X: is_padded(
        np.sqrt(np.diag(got)), np.sqrt(np.diag(scales(X)))
    ),
}

MISTAKES = [
    *listed("standardize", STANDARDIZE),
    *listed("signed_labels", SIGNED_LABELS),
    *listed("add_bias", ADD_BIAS),
    *listed("class_means", CLASS_MEANS),
    *listed("correlation", CORRELATION),
]
