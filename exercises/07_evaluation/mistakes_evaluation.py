"""Known mistakes in kata 7, beyond those that the grader recognises in any formula.

A diagnosis is paired with a function that gives what the mistake would return or, if it takes
`got` or `result`, says whether a wrong result shows it. The first that fits is reported. The
other functions are parts from which those are built.
"""

import math
from collections import Counter

import numpy as np
from kata_support import contents, joined, listed, near, sizes

from grader.checks import Exercise

scale_by_train = Exercise("scale_by_train")
confusion_counts = Exercise("confusion_counts")


# stratified_split


def holding_out(share=round, read=lambda order: order):
    """The split that comes of another rounding, or of reading `order` in another way."""

    def mistake(got, y, order, test_fraction):
        kinds = y.tolist()
        left = {kind: share(test_fraction * n) for kind, n in Counter(kinds).items()}
        test = set()
        for row in read(order):
            left[kinds[row]] -= 1
            test |= {row} if left[kinds[row]] >= 0 else set()
        return [set(part) for part in contents(got)] == [set(order) - test, test]

    return mistake


def is_shared_out(got, y):
    return len(got) == 2 and sorted(joined(got)) == list(range(len(y)))


def tally(y, rows):
    return Counter(y[np.asarray(rows, dtype=int)].tolist())


SPLIT = listed(
    "stratified_split",
    {
        "The right rows are on each side, but not in increasing order. Sort both arrays.": (
            lambda got, expected: [sorted(part) for part in contents(got)] == contents(expected)
        ),
        "Train and test are swapped. Return train first.": lambda got, expected: (
            [sorted(part) for part in contents(got)] == contents(expected[::-1])
        ),
        "These are masks of True and False. Return the row numbers.": lambda got, expected, y: near(
            got, [np.isin(range(len(y)), rows) for rows in expected]
        ),
        "These are the rows' labels. Return the row numbers.": lambda got, expected, y: (
            [Counter(part) for part in contents(got)] == [tally(y, rows) for rows in expected]
        ),
        "These are positions within `order`. Return the row numbers that stand there.": (
            lambda got, expected, order: (
                [sorted(order[part.astype(int)]) for part in got] == contents(expected)
            )
        ),
        "Each class's share is rounded down, as by `int`. Round to the nearest.": holding_out(int),
        "Each class's share is rounded up. Round to the nearest.": holding_out(math.ceil),
        "Each class gives one row too many.": holding_out(lambda share: round(share) + 1),
        "Each class gives one row too few.": holding_out(lambda share: round(share) - 1),
        "Each class gives its lowest row numbers, not those that come first in `order`. Does "
        "something sort them too early?": holding_out(read=np.sort),
        "The test rows come from the end of `order`. Take those that come first.": holding_out(
            read=np.flip
        ),
        "The rows are ranked by order[row]. But `order` lists row numbers: read it from the "
        "front.": holding_out(read=np.argsort),
        "The front of `order` is held out whatever its labels. Take a share of each class.": (
            lambda got, order, test_fraction: (
                set(got[1]) == set(order[: len(got[1])])
                and abs(len(got[1]) - test_fraction * len(order)) < 1
            )
        ),
        "Classes are told apart by y at positions within `order`, not at the row numbers that "
        "stand there.": lambda got, y, order, test_fraction: holding_out()(
            got, y[np.argsort(order)], order, test_fraction
        ),
        "It is right for the labels 0 and 1, but not for others. Take the classes from y.": (
            lambda y, got: (
                set(y) != {0, 1}
                and not is_shared_out(got, y)
                and set(tally(y, joined(got))) < set(y)
            )
        ),
        "Some classes give no test rows. Are the labels assumed, or is only one class kept from "
        "the loop?": lambda got, expected, y: (
            set(got[1]) < set(expected[1]) and len(tally(y, got[1])) < len(set(y))
        ),
        "Each class gives test_fraction of all N rows. Take that share of its own rows.": (
            lambda got, y, order, test_fraction: holding_out(
                lambda _: round(test_fraction * len(y))
            )(got, y, order, test_fraction)
        ),
        "The test rows are right, but train is not all of the others.": lambda got, expected: (
            set(got[1]) == set(expected[1]) and sorted(got[0]) != expected[0].tolist()
        ),
        "test_fraction of each class goes to train. It is the share for test.": (
            lambda got, expected, y: (
                tally(y, got[0]) == tally(y, expected[1])
                and is_shared_out(got, y)
                and tally(y, got[1]) != tally(y, expected[1])
            )
        ),
        "Each class gives the right number of rows, but not those that come first in `order`.": (
            lambda got, expected, y: (
                is_shared_out(got, y) and tally(y, got[1]) == tally(y, expected[1])
            )
        ),
    },
)


# scale_by_train


def scaled_by(words, statistics):
    """The same mistake on either table. `statistics(X_train, X_test, own)` gives μ and s."""

    def scale(X_train, X_test, own):
        centre, spread = statistics(X_train, X_test, own)
        return (own - centre) / spread

    return [
        scale_by_train.mistake(words, on="X_train")(
            lambda X_train, X_test: scale(X_train, X_test, X_train)
        ),
        scale_by_train.mistake(words, on="X_test")(
            lambda X_train, X_test: scale(X_train, X_test, X_test)
        ),
    ]


def moments(X, axis=0):
    return X.mean(axis, keepdims=True), X.std(axis, keepdims=True)


def with_spread(spread):
    return lambda a, *_: (a.mean(0), spread(a))


STATISTICS = {
    "X_test is scaled by its own statistics. Use those of X_train.": lambda a, b, own: moments(own),
    "The statistics come from both tables together, so the test rows leak in.": lambda a, b, _: (
        moments(np.vstack([a, b]))
    ),
    "The statistics come from X_test. Take them from X_train.": lambda a, b, _: moments(b),
    "X_test is centred on its own mean. Use that of X_train.": lambda a, b, own: (
        own.mean(0),
        a.std(0),
    ),
    "X_test is divided by its own deviation. Use that of X_train.": lambda a, b, own: (
        a.mean(0),
        own.std(0),
    ),
    "One mean and deviation serve the whole table. Each column needs its own.": lambda a, *_: (
        moments(a, None)
    ),
    "Each row is standardised, in place of each column.": lambda a, b, own: moments(own, 1),
    "One mean serves the whole table. Each column needs its own.": lambda a, *_: (
        a.mean(),
        a.std(0),
    ),
    "One deviation serves the whole table. Each column needs its own.": with_spread(np.std),
    "It divides by the variance. The deviation is its root.": with_spread(lambda a: a.var(0)),
    "The deviation divides by N − 1. Divide by N.": with_spread(lambda a: a.std(0, ddof=1)),
    "The deviation lacks its division by N.": with_spread(lambda a: a.std(0) * len(a) ** 0.5),
    "The columns are centred, but not divided by their deviations.": with_spread(lambda a: 1),
    "The columns are divided by their deviations, but not centred.": lambda a, *_: (0, a.std(0)),
    "Only the mean is divided by the deviation. Put the difference in brackets.": lambda a, *_: (
        a.mean(0) / a.std(0),
        1,
    ),
    "This maps each column's range to 0 to 1. Use its mean and deviation.": lambda a, *_: (
        a.min(0),
        np.ptp(a, axis=0),
    ),
}
SCALING = [mistake for entry in STATISTICS.items() for mistake in scaled_by(*entry)]


@scale_by_train.mistake(
    "X_test comes back unscaled. Are the statistics taken after X_train has been scaled?",
    on="X_test",
)
def unscaled(X_test):
    return X_test


@scale_by_train.mistake("The two tables are swapped. Return X_train first.", on="X_train")
def swapped(result, expected):
    return near(result[1], expected)


# confusion_counts and precision_recall


def reordered(*places):
    return lambda expected: tuple(expected[place] for place in places)


CONFUSION = listed(
    "confusion_counts",
    {
        "FP and FN are swapped. An FP is predicted 1 and truly 0.": reordered(0, 2, 1, 3),
        "The order is scikit-learn's, TN, FP, FN, TP. Here TP is first and TN last.": reordered(
            3, 1, 2, 0
        ),
        "The counts are in reverse order, as if 0 were the positive class.": reordered(3, 2, 1, 0),
        "These are fractions of the rows. Return the counts.": lambda expected, y: tuple(
            count / len(y) for count in expected
        ),
        "This is a 2 × 2 table. Return the four counts in a row.": lambda got: got.shape == (2, 2),
        "These are masks over the rows. Count their True entries.": lambda got, expected: (
            got.ndim == 2 and near(got.sum(axis=1), expected)
        ),
        "TP counts all the right rows, TN among them.": lambda got, expected: (
            got[0] == expected[0] + expected[3] and expected[3] > 0
        ),
        "Each count is N. `len` counts a mask's False entries too.": lambda y: (len(y),) * 4,
        "Rows that meet either condition are counted. Both must hold.": lambda expected, y: tuple(
            len(y) - count for count in expected[::-1]
        ),
        "One row is not counted. Does a loop start at 1, or stop short?": lambda got, expected: (
            sorted(np.subtract(expected, got)) == [0, 0, 0, 1]
        ),
        "Only one row is counted. Is `return` inside the loop?": lambda got, y: (
            len(y) > 1 and sorted(got) == [0, 0, 0, 1]
        ),
    },
)


def only_count_wrong(place):
    return lambda got, expected: np.flatnonzero(np.not_equal(got, expected)).tolist() == [place]


ONE_COUNT = [
    confusion_counts.mistake(f"Only {name} is wrong. It counts the rows {rule}.")(
        only_count_wrong(place)
    )
    for place, (name, rule) in enumerate(
        {
            "TP": "predicted 1 and truly 1",
            "FP": "predicted 1 and truly 0",
            "FN": "predicted 0 and truly 1",
            "TN": "predicted 0 and truly 0",
        }.items()
    )
]


def from_counts(ratios):
    def mistake(y, predicted):
        tn, fp, fn, tp = np.bincount(2 * y + predicted, minlength=4)
        return ratios(tp, fp, fn, tn)

    return mistake


def recall_as(ratio):
    return lambda expected, y, predicted: (expected[0], from_counts(ratio)(y, predicted))


def has_empty_ratio(y, predicted):
    return not (y.any() and predicted.any())


RATIOS = listed(
    "precision_recall",
    {
        "Precision and recall are swapped. Precision comes first, and divides by the rows "
        "predicted 1. Are FP and FN, or the two arguments, mixed up?": reordered(1, 0),
        "These are percentages. Return fractions from 0 to 1.": lambda expected: (
            100 * expected[0],
            100 * expected[1],
        ),
        "These are the ratios for class 0. The positive class is 1.": from_counts(
            lambda tp, fp, fn, tn: (tn / (tn + fn), tn / (tn + fp))
        ),
        "TN stands where TP belongs. Are the counts unpacked in another order?": from_counts(
            lambda tp, fp, fn, tn: (tn / (tn + fp), tn / (tn + fn))
        ),
        "The denominators are not in brackets.": from_counts(
            lambda tp, fp, fn, tn: (1 + fp, 1 + fn)
        ),
        "Both ratios are divided by N, not by the rows that each is about.": from_counts(
            lambda tp, *others: (tp / (tp + sum(others)),) * 2
        ),
        "The denominators lack TP.": from_counts(lambda tp, fp, fn, tn: (tp / fp, tp / fn)),
        "Recall is divided by TP + TN. Are the counts unpacked in another order?": recall_as(
            lambda tp, fp, fn, tn: tp / (tp + tn)
        ),
        "The second number is the specificity, the share of the 0s that are found.": recall_as(
            lambda tp, fp, fn, tn: tn / (tn + fp)
        ),
        "It is wrong only where a denominator is 0. Such a ratio counts as 0, not as 1 or NaN.": (
            lambda got, y, predicted: len(got) == 2 and has_empty_ratio(y, predicted)
        ),
        "Both ratios are slightly too small. Is an epsilon added to the denominators?": (
            lambda got, expected: np.allclose(got, expected, 2e-3, 0) and (got <= expected).all()
        ),
        "Recall is right, but precision is not. It divides by the rows predicted 1.": (
            lambda got, expected: got.shape == (2,) and np.isclose(got[1], expected[1])
        ),
        "Precision is right, but recall is not. It divides by the rows that are truly 1.": (
            lambda got, expected: got.shape == (2,) and np.isclose(got[0], expected[0])
        ),
    },
)


# roc_auc


def tied(y, scores):
    """The share of the pairs that are tied."""
    zeros = Counter(scores[y == 0])
    return sum(zeros[score] for score in scores[y == 1]) / pairs(y)


def pairs(y):
    return y.sum() * (len(y) - y.sum())


def divided_by(count):
    return lambda expected, y: expected * pairs(y) / count(len(y))


def after_threshold(level):
    return lambda y, scores: np.mean([np.mean((scores[y == c] > level) == c) for c in (0, 1)])


AUC = listed(
    "roc_auc",
    {
        "A tied pair counts as 0. It should count as ½.": lambda expected, y, scores: (
            expected - tied(y, scores) / 2
        ),
        "A tied pair counts as 1. It should count as ½.": lambda expected, y, scores: (
            expected + tied(y, scores) / 2
        ),
        "A tied pair counts as 1½: as a win, and again as a tie.": lambda expected, y, scores: (
            expected + tied(y, scores)
        ),
        "Tied pairs are left out. Each counts as ½.": lambda expected, y, scores: (
            (expected - tied(y, scores) / 2) / (1 - tied(y, scores))
        ),
        "It counts the pairs in which the 0 scores higher: 1 minus the area.": lambda expected: (
            1 - expected
        ),
        "It counts the pairs that the 0 wins, and ignores ties.": lambda expected, y, scores: (
            1 - expected - tied(y, scores) / 2
        ),
        "An area below ½ is flipped. Return it as it is.": lambda expected: max(
            expected, 1 - expected
        ),
        "The count is never divided by the number of pairs.": divided_by(lambda n: 1),
        "The count is divided by N. The number of pairs is n₁·n₀.": divided_by(lambda n: n),
        "The count is divided by N². The number of pairs is n₁·n₀.": divided_by(lambda n: n * n),
        "The count is divided by the number of all pairs of rows, not n₁·n₀.": divided_by(
            lambda n: n * (n - 1) / 2
        ),
        "The count is multiplied by n₀. Put n₁·n₀ in brackets.": lambda expected, y: (
            expected * (len(y) - y.sum()) ** 2
        ),
        "The area is 1 / n₀ too small. Do the ranks start at 0?": lambda expected, y: (
            expected - 1 / (len(y) - y.sum())
        ),
        "The scores are cut at 0.5 into predictions. Compare the scores.": after_threshold(0.5),
        "The scores are cut at 0 into predictions. Compare the scores.": after_threshold(0),
        "This is the accuracy at the threshold 0.5. The AUC has no threshold.": lambda y, scores: (
            np.mean((scores > 0.5) == y)
        ),
        "It is wrong only when scores are tied. Each tied pair must count as ½. Does a sort put "
        "tied rows in an arbitrary order?": lambda got, expected, y, scores: (
            abs(got - expected) <= tied(y, scores) / 2 + 1e-9 and tied(y, scores) > 0
        ),
        "Scores that are close but different count as tied. Compare them exactly.": (
            lambda got, scores: got == 0.5 and 0 < np.ptp(scores) < 1e-9
        ),
    },
)


# k_folds


def cut_whole(got, order):
    return joined(got) == order.tolist()


FOLDS = listed(
    "k_folds",
    {
        "The rows left over are dropped. The first N % k folds each take one of them.": (
            lambda got, order, k: (
                sizes(got) == [len(order) // k] * k
                and joined(got) == order[: len(order) // k * k].tolist()
            )
        ),
        "The last fold takes all the rows left over. The first N % k folds each take one.": (
            lambda got, order, k: (
                cut_whole(got, order) and sizes(got[:-1]) == [len(order) // k] * (k - 1)
            )
        ),
        "The first fold takes all the rows left over. The first N % k folds each take one.": (
            lambda got, order, k: (
                cut_whole(got, order) and sizes(got[1:]) == [len(order) // k] * (k - 1)
            )
        ),
        "The folds have the right lengths, but the longer ones must come first.": (
            lambda got, expected, order: (
                cut_whole(got, order) and sorted(sizes(got)) == sorted(sizes(expected))
            )
        ),
        "Each piece has k entries. Here k is the number of pieces.": lambda got, order, k: (
            cut_whole(got, order) and set(sizes(got[:-1])) <= {k} and len(got[-1]) <= k
        ),
        "All folds get the longer length until the rows run out. Only N % k of them should.": (
            lambda got, order, k: (
                cut_whole(got, order)
                and contents(got)
                == contents(order[i * len(got[0]) :][: len(got[0])] for i in range(len(got)))
                and len(got[0]) > len(order) / k
            )
        ),
        "The rows left over make extra folds. There must be exactly k.": lambda got, order, k: (
            cut_whole(got, order) and len(got) > k and len(got[0]) == len(order) // k
        ),
        "The rows are dealt out in turn, like cards. Each fold must be consecutive.": (
            lambda order, k: tuple(order[i::k] for i in range(k))
        ),
        "The folds hold 0, 1, 2, …: positions, or the order sorted. Keep the entries of `order` "
        "as they come.": lambda got, order: joined(got) == list(range(len(order))),
        "Each fold is sorted. Keep the entries as they come.": lambda expected: tuple(
            np.sort(fold) for fold in expected
        ),
        "The folds have the right lengths, but are not consecutive pieces. Do not shuffle, and "
        "put no rows aside to add later.": lambda got, expected, order: (
            sizes(got) == sizes(expected) and sorted(joined(got)) == sorted(order)
        ),
        "The folds have the right lengths, but some rows are repeated and others lost. Each fold "
        "must start where the one before it ended.": lambda got, expected, order: (
            sizes(got) == sizes(expected) and set(joined(got)) < set(order)
        ),
        "It returns (train, test) pairs. Return the folds alone.": lambda got, expected: (
            contents(test for _, test in got) == contents(expected)
        ),
    },
)


# cross_validate


def inside(fold, rest, i):
    return fold[i]


def outside(fold, rest, i):
    return rest[i]


def everything(fold, rest, i):
    return np.concatenate(fold)


def validating(trained, scored=inside):
    """The scores had fold i's model been fitted and scored on those rows."""

    def mistake(X, y, folds, fit, score):
        rest = [np.setdiff1d(range(len(y)), rows) for rows in folds]
        uses = [(trained(folds, rest, i), scored(folds, rest, i)) for i in range(len(folds))]
        return [score(X[b], fit(X[a], y[a]), y[b]) for a, b in uses]

    return mistake


def standardised(X, y, folds, fit, score):
    return validating(outside)((X - X.mean(0)) / X.std(0), y, folds, fit, score)


VALIDATION = listed(
    "cross_validate",
    {
        "The model is fitted to all the rows, so it has seen the fold.": validating(everything),
        "The model is fitted to the fold itself. Fit it to the other rows.": validating(inside),
        "The model is fitted to the fold and scored on the rest: the reverse.": validating(
            inside, outside
        ),
        "The model is scored on its training rows, not on the fold.": validating(outside, outside),
        "The model is scored on all the rows, not on the fold alone.": validating(
            outside, everything
        ),
        "The first fold's model is used for every fold. Fit a fresh one.": validating(
            lambda fold, rest, i: rest[0]
        ),
        "The model is fitted to the next fold only, not to all the others.": validating(
            lambda fold, rest, i: fold[(i + 1) % len(fold)]
        ),
        "Row i is left out of training in place of fold i's rows.": validating(
            lambda fold, rest, i: np.delete(np.arange(len(fold[0]) + len(rest[0])), i)
        ),
        "`~` is applied to row numbers, which gives −n − 1. It inverts only a mask.": validating(
            lambda fold, rest, i: ~fold[i]
        ),
        "A minus sign on row numbers counts from the end. It does not leave them out.": validating(
            lambda fold, rest, i: -fold[i]
        ),
        "The rows of earlier folds stay out of training. Start each fold afresh.": validating(
            lambda fold, rest, i: np.setdiff1d(rest[i], np.concatenate(fold[: i + 1]))
        ),
        "Each fold is taken as a range of rows. Its row numbers can be any.": validating(
            lambda fold, rest, i: rest[i][(rest[i] < fold[i][0]) | (rest[i] > fold[i][-1])]
        ),
        "X is standardised first. Pass the rows on unscaled.": standardised,
        "It returns the mean of the scores. Return all k of them.": lambda expected: (
            expected.mean()
        ),
        "It returns only the first fold's score. Is `return` inside the loop?": (
            lambda got, expected: got.size == 1 and near(got.item(), expected[0])
        ),
        "It returns only the last fold's score. Is it stored outside the loop?": (
            lambda got, expected: got.size == 1 and near(got.item(), expected[-1])
        ),
        "The scores are sorted. Keep the order of the folds.": lambda expected: np.sort(expected),
    },
)
