"""Known mistakes in kata 6, beyond those that the grader recognises in any formula.

A diagnosis is paired with a function that gives what the mistake would return or, if it takes
`got` or `result`, says whether a wrong result shows it. The first that fits is reported. The
other functions are parts from which those are built.
"""

import numpy as np
from kata_support import among, chance, descent, in_turn, is_history, listed, near, slopes, valley

from grader.checks import Exercise

one_hot = Exercise("one_hot")

SORTED = "The columns follow the sorted labels. They must follow the order of `classes`."
POSITIONS = "A label is used as a position. Column k belongs to classes[k], not to the label k."
TRANSPOSED = "The result is transposed: each class needs a column, not a row."
OVER_K = "It is divided by K, the number of classes, in place of N."
OVER_N_AND_K = "It is divided by K as well as N. A mean over the whole (N, K) table does that."


def portions(amounts, axis):
    return amounts / amounts.sum(axis, keepdims=True)


# What often stands in for the probabilities P of the scores Z.
OTHER_P = {
    "P is normalised down each column. Each row must add up to 1.": (
        lambda Z, P: portions(np.exp(Z), 0)
    ),
    "P is normalised over the whole table. Each row must add up to 1.": (
        lambda Z, P: portions(np.exp(Z), None)
    ),
    "The scores stand where the probabilities P belong.": lambda Z, P: Z,
    "The exponentials are never divided by their row's sum.": lambda Z, P: np.exp(Z),
    "The shifted exponentials are never divided by their row's sum.": (
        lambda Z, P: P / P.max(axis=1, keepdims=True)
    ),
    "Each score goes through the logistic function by itself, in place of softmax.": (
        lambda Z, P: chance(np.exp(Z))
    ),
    "Softmax is applied twice.": lambda Z, P: portions(np.exp(P), 1),
    "The scores are negated before softmax. Its exponent has no minus.": (
        lambda Z, P: portions(1 / P, 1)
    ),
}


# one_hot


def by_position(y, width):
    return np.eye(width)[y]


ONE_HOT = listed(
    "one_hot",
    {
        SORTED: lambda expected, classes: expected[:, np.argsort(classes)],
        "Only the labels that occur in y get a column. Take the columns from `classes`.": (
            lambda got, y: (
                got.shape[1] == len(set(y))
                and (got.sum(axis=1) == 1).all()
                and {*map(tuple, got.T)} == {tuple(y == label) for label in y}
            )
        ),
        POSITIONS: lambda got, y: (
            near(got, y[:, None] == np.arange(got.shape[1]))
            or near(got, by_position(y, got.shape[1]))
        ),
        "A label, less an offset, is used as a position. Labels need not be consecutive or in "
        "order: find each one in `classes`.": lambda got, y, classes: any(
            near(got, (y - start)[:, None] % got.shape[1] == np.arange(got.shape[1]))
            for start in (1, y.min(), classes.min())
        ),
        "The columns follow the sorted labels that occur in y, not `classes`.": lambda y, classes: (
            by_position(np.unique(y, return_inverse=True)[1], len(classes))
        ),
        TRANSPOSED: lambda expected: expected.T,
        "The other classes are marked −1. They should be 0.": lambda expected: 2 * expected - 1,
        "The label itself stands where the 1 belongs.": lambda expected, classes: (
            expected * classes
        ),
        "It returns each label's position. Spread that out into a row of 0s and a 1.": (
            lambda expected: expected.argmax(axis=1)
        ),
        "Whole columns are set to 1. Pair each row with its own column.": lambda expected: (
            expected.max(axis=0) + 0 * expected
        ),
    },
)


@one_hot.mistake("It is right only when `classes` is sorted. `np.searchsorted` assumes that it is.")
def searches_sorted(got, y, classes):
    return near(got, np.searchsorted(classes, y)[:, None] == np.arange(len(classes)))


# softmax


def standing_in(wrong):
    return lambda Z, expected: wrong(Z, expected)


def is_extreme(Z):
    return abs(Z).max() > 40


SOFTMAX = listed(
    "softmax",
    {
        **{words: standing_in(wrong) for words, wrong in OTHER_P.items()},
        "The row sums divide the columns. They have lost their axis: see `keepdims`.": (
            lambda got, expected: (
                near(np.diag(got), np.diag(expected))
                and len(got) == len(got.T)
                and np.allclose(np.diff(np.diff(np.log(got / expected)), axis=0), 0)
            )
        ),
        "A different number is taken from each column, which changes the ratios within a row. "
        "Take each row's own maximum, and keep its axis: see `keepdims`.": lambda got, Z: any(
            len(shift) == Z.shape[1] and near(got, portions(np.exp(Z - shift), 1), nan=False)
            for shift in (Z.max(axis=0), Z.max(axis=1))
        ),
        "Each column adds up to 1. It is each row that should.": lambda got: (
            got.ndim == 2 and np.allclose(got.sum(axis=0), 1)
        ),
        "The whole table adds up to 1. Each row should.": lambda got: (
            len(got) > 1 and np.isclose(got.sum(), 1)
        ),
        "The scores are divided by their sum without the exponential.": lambda Z: (
            (Z.T / Z.sum(axis=1)).T
        ),
        "These are the logarithms of the probabilities.": lambda expected: np.log(expected),
        "The maximum is subtracted after the exponential. It must come off the scores.": (
            lambda got, Z: any(
                near((got.T / got.sum(axis=1)).T, (rest.T / rest.sum(axis=1)).T)
                for top in (Z, np.exp(Z))
                for rest in (np.exp(Z) - top.max(), np.exp(Z) - top.max(axis=1)[:, None])
            )
        ),
        "The ratios within each row are right, but the rows do not add up to 1. Divide by the sum "
        "of the very same exponentials.": lambda got, expected: (
            near((got.T / got.sum(axis=1)).T, expected) and abs(got.sum(axis=1) - 1).max() > 0.01
        ),
        "The rows add up to a little less than 1. Is an epsilon added to the sum? It needs none.": (
            lambda got, expected, Z: (
                not is_extreme(Z)
                and near((got.T / got.sum(axis=1)).T, expected)
                and (got.sum(axis=1) < 1).all()
                and (got.sum(axis=1) > 0.9).all()
            )
        ),
        "It is right until a row lies far below the table's highest score, and all its powers "
        "round to 0. Subtract each row's own maximum, not one for the whole table.": (
            lambda got, expected, Z: (
                is_extreme(Z)
                and len(Z) > 1
                and near(got[0], expected[0])
                and not (got[Z.max(axis=1) < Z.max() - 800] > 0).any()
            )
        ),
        "It is right for ordinary scores, but at ±1000 the exponentials overflow or all round to "
        "0. Subtract each row's maximum from the scores first.": lambda got, Z: (
            is_extreme(Z) and not (got.sum(axis=1) > 0).all()
        ),
        "Large scores are clipped, so different scores get the same probability. Subtracting "
        "each row's maximum is safe and changes nothing.": lambda got, Z: (
            is_extreme(Z) and 0 < got[0, 0] == got[0, 1] and Z[0, 0] != Z[0, 1]
        ),
    },
)


# softmax_loss


def loss_with(cost):
    """The mean over the rows of a table of costs, which is made from the scores, P and Y."""
    return lambda X, W, Y: np.sum(cost(X @ W, portions(np.exp(X @ W), 1), Y)) / len(X)


def loss_from(wrong):
    return loss_with(lambda Z, P, Y: -Y * np.log(wrong(Z, P)))


LOSS = listed(
    "softmax_loss",
    {
        OVER_N_AND_K: lambda expected, Y: expected / Y.shape[1],
        OVER_K: lambda expected, Y: expected * len(Y) / Y.shape[1],
        **{words: loss_from(wrong) for words, wrong in OTHER_P.items()},
        "The logarithm is missing.": loss_with(lambda Z, P, Y: -Y * P),
        "Every class's −log P is counted. Y should pick out the true class.": loss_with(
            lambda Z, P, Y: -np.log(P)
        ),
        "It scores the most probable class, not the true one.": loss_with(
            lambda Z, P, Y: -np.log(P).max(axis=1)
        ),
        "It adds kata 4's term for (1 − Y) as well. Here only the true class counts.": loss_with(
            lambda Z, P, Y: -np.log(abs(1 - Y - P))
        ),
        "This is the squared error, not the cross-entropy.": loss_with(
            lambda Z, P, Y: (P - Y) ** 2
        ),
        "The logarithm is taken after the mean. Take it of each row's probability.": (
            lambda X, W, Y: -np.log(loss_with(lambda Z, P, Y: Y * P)(X, W, Y))
        ),
        "Each row of Y meets every row of log P, as with `@`. Multiply entry by entry.": (
            loss_with(lambda Z, P, Y: -Y.sum(axis=0) * np.log(P))
        ),
        "The row's maximum is taken off inside the sum of exponentials, but not off the score.": (
            lambda expected, X, W: expected - (X @ W).max(axis=1).mean()
        ),
        "The row's maximum is taken off the score, but not inside the sum of exponentials.": (
            lambda expected, X, W: expected + (X @ W).max(axis=1).mean()
        ),
        "It is right for ordinary scores, but NaN or infinite at large ones, where an exponential "
        "overflows or P rounds to 0. Work out log P from each row's shifted scores, not from P.": (
            lambda got, X, W: is_extreme(X @ W) and not np.isfinite(got)
        ),
        "It is right for ordinary scores, but off at large ones. Does a clip or an epsilon cap "
        "what a confident mistake costs? Work out log P from each row's shifted scores.": (
            lambda got, expected, X, W: is_extreme(X @ W) and not got > expected + 1
        ),
        "The loss is slightly too small. Is an epsilon above 1e-9 added inside the logarithm?": (
            lambda got, expected: 0 < expected - got < 0.02 * expected
        ),
    },
)


# softmax_grad


def gradient_with(gaps):
    """How the gradient changes with other gaps, which are made from the scores, P and Y."""

    def mistake(expected, X, W, Y):
        P = portions(np.exp(X @ W), 1)
        return expected + np.tensordot(X, gaps(X @ W, P, Y) + Y - P, (0, 0)) / len(X)

    return mistake


def gradient_from(wrong):
    return gradient_with(lambda Z, P, Y: wrong(Z, P) - Y)


GRADIENT = listed(
    "softmax_grad",
    {
        OVER_N_AND_K: lambda expected, Y: expected / Y.shape[1],
        OVER_K: lambda expected, Y: expected * len(Y) / Y.shape[1],
        "It is divided by d, the number of columns of X, in place of N.": lambda expected, X: (
            expected * len(X) / X.shape[1]
        ),
        "The bias's row is zero. It has a slope like any other.": lambda expected: np.vstack(
            [0 * expected[0], expected[1:]]
        ),
        **{words: gradient_from(wrong) for words, wrong in OTHER_P.items()},
        "log P stands where P belongs.": gradient_from(lambda Z, P: np.log(P)),
        "The predictions are rounded to 0 and 1. Use the probabilities themselves.": gradient_from(
            lambda Z, P: (Z.max(axis=1) == Z.T).T
        ),
        "Y is subtracted from the scores, inside softmax. Subtract it from P.": gradient_with(
            lambda Z, P, Y: portions(np.exp(Z - Y), 1)
        ),
        "The gaps have a factor P·(1 − P) too many. Softmax's derivative cancels.": gradient_with(
            lambda Z, P, Y: (P - Y) * P * (1 - P)
        ),
        "Only each row's true class contributes. Every class has a gap.": gradient_with(
            lambda Z, P, Y: Y * (P - 1)
        ),
        "Y is added to P. Subtract it.": gradient_with(lambda Z, P, Y: P + Y),
        "Only Y is divided by N. Put the difference in brackets.": gradient_with(
            lambda Z, P, Y: len(Y) * P - Y
        ),
        "The first row of X is left out. Does a loop start at 1?": gradient_with(
            lambda Z, P, Y: (P - Y) * (np.arange(len(Y)) > 0)[:, None]
        ),
    },
)


# fit_softmax


def running(change):
    """The end of a run whose start, step size and number of steps went through `change`."""
    return lambda X, Y, W0, step_size, num_steps: descent(
        valley(X, Y), *change(Y, W0, step_size, num_steps)
    )[-1]


def with_size(factor):
    return running(lambda Y, W0, size, count: (W0, size * factor(Y), count))


def with_count(other):
    return running(lambda Y, W0, size, count: (W0, size, other(count)))


def column_by_column(X, Y, W0, step_size, num_steps):
    L, columns = valley(X, Y), np.tile(np.eye(Y.shape[1]), (num_steps, 1))
    return in_turn(lambda W: -step_size * slopes(L, W), W0, columns)


FIT = listed(
    "fit_softmax",
    {
        "Each step is added, so it climbs. Subtract it.": with_size(lambda Y: -1),
        "The steps are N times too long. Is the gradient a sum, not a mean?": with_size(len),
        "The steps are N times too short. ∇L is already a mean.": with_size(lambda Y: 1 / len(Y)),
        "The steps are K times too short.": with_size(lambda Y: 1 / Y.shape[1]),
        "The steps are 2 times too long.": with_size(lambda Y: 2),
        "The steps are 2 times too short.": with_size(lambda Y: 0.5),
        "It takes one step too few.": with_count(lambda n: n - 1),
        "It takes one step too many.": with_count(lambda n: n + 1),
        "Only one step counts. Is `return` inside the loop, or does each step start from W0?": (
            with_count(lambda n: min(n, 1))
        ),
        "The columns are updated in turn. All must move at once, from one gradient.": (
            column_by_column
        ),
        "It returns W0 unchanged. Are the new weights thrown away?": lambda W0: W0,
        "It starts from zeros, not from W0.": running(lambda Y, W0, *steps: (0 * W0, *steps)),
        "Every step uses the gradient at W0. Work it out afresh at each W.": (
            lambda X, Y, W0, step_size, num_steps: (
                W0 - num_steps * step_size * slopes(valley(X, Y), W0)
            )
        ),
        "It returns the weights of every step. Return the last W only.": is_history,
        "It returns other things along with the weights. Return the last W only.": among,
        "It takes a step even when num_steps is 0.": lambda got, X, Y, W0, step_size, num_steps: (
            num_steps == 0 and near(got, W0 - step_size * slopes(valley(X, Y), W0))
        ),
        "It stops before num_steps steps are taken. Leave out any test for convergence, and any "
        "limit of your own.": lambda got, X, Y, W0, step_size, num_steps: any(
            near(got, W) for W in descent(valley(X, Y), W0, step_size, num_steps - 1)
        ),
    },
)


# one_vs_rest


def fitted(target):
    """The weights had `fit` been given `target(y, label, position)` for each class."""
    return lambda X, y, classes, fit: np.transpose(
        [fit(X, 1.0 * target(y, label, k)) for k, label in enumerate(classes)]
    )


ONE_VS_REST = listed(
    "one_vs_rest",
    {
        TRANSPOSED: lambda expected: expected.T,
        SORTED: lambda expected, classes: expected[:, np.argsort(classes)],
        "The models are stacked as rows and then reshaped, which scrambles them. Transpose.": (
            lambda expected: expected.T.reshape(expected.shape)
        ),
        "The models are joined end to end. Each needs a column.": lambda expected: (
            expected.T.ravel()
        ),
        POSITIONS: fitted(lambda y, label, k: y == k),
        "`fit` is given the labels ±1. It needs 1 and 0.": fitted(
            lambda y, label, k: np.where(y == label, 1, -1)
        ),
        "`fit` is given 0 for the class and 1 for the rest: the reverse.": fitted(
            lambda y, label, k: y != label
        ),
        "`fit` is given y itself, not a column of 1s and 0s.": fitted(lambda y, label, k: y),
        "`fit` is given the label itself where a 1 belongs.": fitted(
            lambda y, label, k: label * (y == label)
        ),
        "`fit` sees only the rows of one class. It needs all of X.": lambda X, y, classes, fit: (
            np.transpose([fit(X[y == c], np.ones(sum(y == c))) for c in classes])
        ),
        "The 1s of earlier classes stay in t. Make a new t for each class.": (
            lambda X, y, classes, fit: fitted(lambda y, _, k: np.isin(y, classes[: k + 1]))(
                X, y, classes, fit
            )
        ),
        "Only the first class's model is returned. Is `return` inside the loop?": (
            lambda got, expected: (
                np.allclose(np.ravel(got.T)[: len(expected)], expected[:, 0])
                and not np.ravel(got.T)[len(expected) :].any()
            )
        ),
        "The last class gets no model. Each class needs one, even when K is 2.": (
            lambda got, expected: (
                near(got, expected[:, :-1])
                or (near(got[:, :-1], expected[:, :-1]) and not got[:, -1].any())
            )
        ),
        "Every column holds the last class's model.": lambda expected: (
            expected[:, -1:] + 0 * expected
        ),
    },
)


# predict_labels


def places(expected, classes):
    return np.array([list(classes).index(label) for label in expected])


PREDICT = listed(
    "predict_labels",
    {
        "It returns the winner's position. Look that up in `classes` to get its label.": places,
        "It returns the winner's position plus 1. Labels can be any integers: look them up.": (
            lambda expected, classes: places(expected, classes) + 1
        ),
        "It adds the winner's position to the smallest label. Look it up in `classes`.": (
            lambda expected, classes: places(expected, classes) + classes.min()
        ),
        "The winner is looked up in the sorted labels. Keep the order of `classes`.": (
            lambda expected, classes: np.sort(classes)[places(expected, classes)]
        ),
        "It picks the lowest score, not the highest.": lambda X, W, classes: classes.take(
            (X @ W).argmin(axis=1)
        ),
        "It picks the score of greatest size, ignoring its sign.": lambda X, W, classes: (
            classes.take(abs(X @ W).argmax(axis=1))
        ),
        "It returns the highest score itself, not the label that has it.": lambda X, W: (X @ W).max(
            axis=1
        ),
        "It finds the best row for each class. Find the best class for each row: axis 1.": (
            lambda got, X, W, classes: (
                near(got, (X @ W).argmax(axis=0)) or near(got, classes.take((X @ W).argmax(axis=0)))
            )
        ),
        "It is wrong only for rows whose scores are all negative. Does a search start from 0?": (
            lambda got, expected, X, W: (
                got.shape == expected.shape and ((X @ W)[got != expected] <= 0).all()
            )
        ),
        "The bias, the first row of W, is left out of the scores.": lambda X, W, classes: (
            classes.take((X[:, 1:] @ W[1:]).argmax(axis=1))
        ),
    },
)
