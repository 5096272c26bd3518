"""The checks for kata 7. Run them with `pytest exercises/07_evaluation`.

- An *example* compares one call with numbers worked out by hand.
- A *property* holds for any input. Hypothesis draws the inputs, and shrinks one that fails.

Under `.check`, calling `roc_auc(y, scores)` describes a call of your function, and `expect` says
what must come back. Where it names no value, the solution's result is due. Your copy of the course
has those results, and none of the solution's code. The last two tests are plain ones, with `assert`
and `@given`.
"""

from itertools import product

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from kata_support import table

from grader.checks import Exercise, Formula, arrays, expect

stratified_split = Exercise("stratified_split")
scale_by_train = Exercise("scale_by_train")
confusion_counts = Exercise("confusion_counts")
precision_recall = Exercise("precision_recall")
roc_auc = Exercise("roc_auc")
k_folds = Exercise("k_folds")
cross_validate = Exercise("cross_validate")

CANCER = table("breast_cancer")
MALIGNANT = 1 - CANCER.target
SHUFFLED = np.random.RandomState(512).permutation(569)
SEEDS = st.integers(0, 2**16)


def shuffled(values, seed):
    return np.random.default_rng(seed).permutation(values)


# stratified_split


@st.composite
def tables_to_split(draw):
    """(y, order, test_fraction), with two or three classes that are seldom of one size."""
    labels = draw(st.sampled_from([[0, 1], [1, 0], [0, 1, 2], [1, -1], [7, 2, 5]]))
    sizes = draw(st.sampled_from([(3, 4, 7), (4, 4, 4), (7, 3, 3), (8, 4, 3), (4, 9, 7)]))
    y, seed = np.repeat(labels, sizes[: len(labels)]), draw(SEEDS)
    fraction = draw(st.sampled_from([0.3, 0.4, 0.2, 0.6, 0.25]))  # No share ends in .5.
    return shuffled(y, seed), shuffled(len(y), seed + 1), fraction


@stratified_split.check()
def test_stratified_split_by_hand():
    """gives the split worked by hand"""
    y, order = np.array([0, 1, 0, 0, 1, 0, 1, 0, 0]), np.array([5, 2, 8, 6, 0, 3, 1, 7, 4])
    expect(stratified_split(y, order, 1 / 3), ([0, 1, 3, 4, 7, 8], [2, 5, 6]))


@stratified_split.check(tables_to_split())
def test_stratified_split_takes_each_share(y, order, test_fraction):
    """holds out each class's rounded share, taken from the front of order"""
    expect(stratified_split(y, order, test_fraction))


@stratified_split.check(
    examples=[
        (np.array([1, -1, 1, -1]), np.array([3, 0, 1, 2]), 0.5),
        (np.array([30, -4, 9, 0] * 3), shuffled(12, 0), 0.45),  # Each share rounds down.
        (np.array([30, -4, 9, 0] * 3), shuffled(12, 1), 0.55),  # Each share rounds up.
        (np.repeat([0, 1], [20, 10]), shuffled(30, 0), 0.9),
        (np.repeat([0, 1], [20, 40]), shuffled(60, 0), 0.04),
        (MALIGNANT, SHUFFLED, 0.25),
    ]
)
def test_stratified_split_on_any_labels(y, order, test_fraction):
    """holds for any labels and fraction, and rounds each class by itself"""
    expect(stratified_split(y, order, test_fraction))


# scale_by_train


def expect_both_tables(X_train, X_test):
    """Each must be the solution's, but for an epsilon of 1e-8 added to s or to s²."""
    s = np.std(X_train, axis=0).min()
    tolerance = 1e-7 + max(1e-8 / s, 0.5e-8 / s**2)
    for scaled in scale_by_train(X_train, X_test).unpack("X_train", "X_test"):
        expect(scaled, rtol=tolerance)


@st.composite
def two_tables(draw):
    """(X_train, X_test), in which no column is nearly constant."""
    n, m, d = draw(st.sampled_from([(3, 2, 2), (4, 2, 3), (3, 3, 3), (2, 4, 3), (6, 3, 2)]))
    X = draw(arrays((n + m, d), -4, 16))
    assume(min(np.ptp(X[:n], axis=0).min(), np.ptp(X[n:], axis=0).min()) > 1)
    return X[:n], X[n:]


COLUMN = np.array([[0.0], [6], [8], [14]])


@scale_by_train.check(two_tables(), examples=[(COLUMN, np.array([[12.0], [17]]))], cases=50)
def test_scale_by_train_value(X_train, X_test):
    """scales both tables by the column means and deviations of X_train"""
    expect_both_tables(X_train, X_test)


@scale_by_train.check(
    examples=[
        (COLUMN * [1, -2], np.array([[12.0, 3]])),  # One new patient.
        (COLUMN * [1, 1], np.array([[5.0, 900], [5, -900]])),  # Far from any training row.
        (COLUMN * [1e4, 1] + [0, 1000], np.array([[0.0, 990], [7e4, 1020]])),
        (COLUMN * [1e-4, 1], np.array([[0.0012, 3], [0.0017, 4]])),
        (CANCER.features[SHUFFLED[:60], :4], CANCER.features[SHUFFLED[60:80], :4]),
    ]
)
def test_scale_by_train_on_any_table(X_train, X_test):
    """holds for one test row, for outliers and for columns of any scale"""
    expect_both_tables(X_train, X_test)


# confusion_counts and precision_recall


def outcomes(counts, seed=0):
    """(y, predicted) with the given numbers of rows TP, FP, FN and TN."""
    rows = shuffled(np.repeat([[1, 1], [0, 1], [1, 0], [0, 0]], counts, axis=0), seed)
    return rows[:, 0].copy(), rows[:, 1].copy()


COUNTS = st.tuples(st.permutations([1, 2, 3, 4, 6]).map(lambda p: tuple(p[:4])), SEEDS)
SMALL_COUNTS = product((0, 1), (0, 2), (0, 1), (0, 1))
ODD_COUNTS = [*(counts for counts in SMALL_COUNTS if any(counts)), (300, 7, 2, 260)]


@confusion_counts.check(COUNTS, examples=[((3, 1, 2, 4), 0)], cases=50)
def test_confusion_counts_value(counts, seed):
    """counts the rows of each kind, in the order TP, FP, FN, TN"""
    expect(confusion_counts(*outcomes(counts, seed)), counts)


@confusion_counts.check(examples=ODD_COUNTS)
def test_confusion_counts_with_kinds_missing(counts):
    """holds for few rows or many, and gives 0 for a kind that does not occur"""
    expect(confusion_counts(*outcomes(counts)), counts)


@precision_recall.check(COUNTS, examples=[((3, 1, 2, 4), 0)], cases=50)
def test_precision_recall_value(counts, seed):
    """gives the share of alarms that are real, then the share of real cases found"""
    expect(precision_recall(*outcomes(counts, seed)))


@precision_recall.check(examples=ODD_COUNTS)
def test_precision_recall_with_kinds_missing(counts):
    """holds when some kinds of row do not occur, and counts a ratio over 0 as 0"""
    expect(precision_recall(*outcomes(counts)))


# roc_auc


@st.composite
def rankings(draw):
    """Scores from a short list, so that many cases have ties and many have none."""
    ones, zeros = draw(st.sampled_from([(2, 3), (3, 2), (1, 4), (3, 3), (5, 2), (4, 7)]))
    step = draw(st.sampled_from([0.01, 1.0, 0.5]))
    scores = ((draw(arrays(ones + zeros)) / step).round() * step).round(2) + 0.0
    return shuffled([1] * ones + [0] * zeros, draw(SEEDS)), scores


@roc_auc.check()
def test_roc_auc_by_hand():
    """gives the area worked by hand"""
    expect(roc_auc(np.array([1, 1, 0, 0, 0]), np.array([0.9, 0.4, 0.6, 0.4, 0.1])), 0.75)


@roc_auc.check(rankings(), cases=80)
def test_roc_auc_value(y, scores):
    """is the share of pairs in which the 1 scores higher, with ½ for a tie"""
    expect(roc_auc(y, scores))


@roc_auc.check(
    examples=[
        (np.array([1, 0]), np.array([-1.0, 2.0])),
        (np.array([0, 1]), np.array([-1.0, 2.0])),
        (np.array([0, 1, 1, 0, 1]), np.zeros(5)),
        (np.array([1, 0, 0, 1, 0]), np.array([3.0, 3, 3, 1, 1])),
        (np.array([0, 1, 0, 1]), 0.5 + 1e-13 * np.arange(4)),  # Close is not tied.
        (np.array([0, 1, 0, 1]), np.array([-300.0, -200, 4000, 5000])),
        (MALIGNANT, CANCER.features[:, 0]),
    ]
)
def test_roc_auc_on_any_scores(y, scores):
    """depends only on the order of the scores, however close, large or tied they are"""
    expect(roc_auc(y, scores))


# k_folds


@st.composite
def fold_sizes(draw):
    """(N, k), for folds of one to four rows, often with some left over."""
    shortest, k = draw(st.integers(1, 3)), draw(st.integers(2, 5))
    return shortest * k + draw(st.integers(0, k - 1)), k


@k_folds.check()
def test_k_folds_by_hand():
    """gives the folds worked by hand"""
    expect(k_folds(np.array([4, 0, 6, 2, 5, 1, 3]), 3), ([4, 0, 6], [2, 5], [1, 3]))


@k_folds.check(
    st.tuples(fold_sizes(), SEEDS),
    examples=[((2, 2), 3), ((5, 5), 0), ((6, 2), 0), ((8, 5), 0), ((569, 10), 0)],
)
def test_k_folds_cuts_in_order(sizes, seed):
    """cuts order into k consecutive pieces, the longer ones first"""
    rows, k = sizes
    expect(k_folds(shuffled(rows, seed), k))


# cross_validate

# A `Formula` is a function that a failure message can show.
FIT = Formula("lambda X, y: np.dot(np.add(y, 2), X) / 4")
SCORE = Formula("lambda X, w, y: np.mean(np.abs(np.dot(X, w) - y))")


def as_folds(fold_of_row, seed=0):
    """Each fold's row numbers, shuffled, from the number of each row's fold."""
    order = shuffled(len(fold_of_row), seed)
    return [order[fold_of_row[order] == fold] for fold in np.unique(fold_of_row)]


@st.composite
def tables_in_folds(draw):
    """(X, y, folds), with folds that are seldom of one length."""
    lengths = draw(st.sampled_from([(2, 1), (2, 2, 1), (1, 3, 2), (2, 2), (2, 1, 2, 2)]))
    n, seed = sum(lengths), draw(SEEDS)
    X = draw(arrays((n, draw(st.integers(2, 3)))))
    y = shuffled(np.resize(draw(st.sampled_from([[0, 1, 1], [1, -1], [3, 0, 7]])), n), seed + 1)
    fold_of_row = shuffled(np.repeat(range(len(lengths)), lengths), seed + 2)
    return X, y, as_folds(fold_of_row, seed)


@cross_validate.check(tables_in_folds(), cases=50)
def test_cross_validate_holds_out_each_fold(X, y, folds):
    """scores each fold with a model fitted to all the other rows"""
    expect(cross_validate(X, y, folds, FIT, SCORE))


@cross_validate.check()
def test_cross_validate_by_hand():
    """gives the scores worked by hand"""
    fit = Formula("lambda X, y: np.array([np.mean(y)])")
    score = Formula("lambda X, w, y: np.mean(np.abs(y - w))")
    folds = [np.array([0, 1]), np.array([2, 3]), np.array([4])]
    call = cross_validate(np.ones((5, 1)), np.array([0, 1, 1, 1, 0]), folds, fit, score)
    expect(call, [1 / 2, 2 / 3, 3 / 4])


@cross_validate.check(
    examples=[
        (COLUMN[1:3], np.array([0, 1]), np.array([1, 0])),
        (COLUMN, np.array([0, 1, 1, 0]), np.array([2, 0, 3, 1])),  # Leave one out.
        (COLUMN[[1, 2, 1, 1]], np.array([1, 0, 1, 1]), np.array([0, 0, 1, 1])),  # Equal rows.
        (CANCER.features, MALIGNANT, SHUFFLED % 10),
    ]
)
def test_cross_validate_on_any_folds(X, y, fold_of_row):
    """holds for folds of one row, for repeated rows and for the real data"""
    expect(cross_validate(X, y, as_folds(fold_of_row), FIT, SCORE))


# An example and a property, as you would write them in a project of your own


def test_roc_auc_example():
    """is 1 when every 1 scores above every 0"""
    assert np.allclose(roc_auc(np.array([0, 1, 1]), np.array([0.2, 0.9, 0.6])), 1)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1, max_size=9))
@settings(max_examples=3)  # Hypothesis tries 100 unless told otherwise.
def test_confusion_counts_add_up(pairs):
    """counts each row exactly once"""
    y, predicted = np.transpose(pairs)
    assert np.allclose(sum(confusion_counts(y, predicted)), len(pairs))
