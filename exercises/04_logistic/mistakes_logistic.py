"""Known mistakes in kata 4, beyond those that the grader recognises in any formula.

A diagnosis is paired with a function that gives what the mistake would return or, if it takes
`got` or `result`, says whether a wrong result shows it. The first that fits is reported. The
other functions are parts from which those are built.
"""

from functools import reduce
from itertools import accumulate

import numpy as np
from kata_support import among, chance, in_turn, is_history, lead, listed, near


def is_multiple(got, value):
    """Whether `got` is `value` times a positive number. That says little with just one entry."""
    factor = np.vdot(got, value) / np.vdot(value, value)
    return np.size(value) > 1 and factor > 0 and near(got, factor * value)


def overlaps(X):
    return np.inner(X.T, X.T)


def bias_times(factor, w):
    return np.where(np.arange(len(w)), w, factor * w)


def is_ridge(got, X, expected):
    force = overlaps(X) @ (expected - got)
    strength = force @ got / (got @ got)
    return strength > 0 and near(force, strength * got, rtol=1e-3, atol=1e-12)


LEAST_SQUARES = {
    "The weights come with other things. `np.linalg.lstsq` returns four: return the weights "
    "alone.": among,
    "These are the predictions Xw. Return the weights.": lambda X, expected: X @ expected,
    "This is the error that is left. Return the weights that give it.": (
        lambda got, X, y, expected: any(
            near(got * count, np.linalg.norm(X @ expected - y) ** power)
            for count, power in ((1, 1), (1, 2), (len(y), 2))
        )
    ),
    "This is the right side of the normal equations. They still have to be solved.": (
        lambda got, X, y: near(got, y @ X, y @ X / len(y))
    ),
    "You multiply by the matrix of the normal equations, where you should solve with it. Is an "
    "inverse missing?": lambda X, y: y @ X @ overlaps(X),
    "You divide by the matrix entry by entry. `1 / A` and `A ** -1` are not its inverse: solve "
    "the equations.": lambda got, X, y: near(
        got, y @ X @ (1 / overlaps(X)), y @ X / overlaps(X), (y @ X / overlaps(X)).T
    ),
    "The result is a matrix whose rows add up to the weights. Is `*` used where `@` is meant?": (
        lambda got, expected: got.shape == 2 * expected.shape and near(got.sum(1), expected)
    ),
    "Each weight is fitted as if its column were the only one. The columns overlap, so the "
    "equations must be solved together.": lambda X, y: y @ X / np.diag(overlaps(X)),
    "The bias has the wrong sign. Its column is −1, so w[0] is minus the intercept.": (
        lambda expected: bias_times(-1, expected)
    ),
    "There is one weight too few. The bias column needs its weight as well.": (
        lambda got, expected: got.shape == (len(expected) - 1,)
    ),
    "There is one weight too many. X already has its bias column: add none.": (
        lambda got, expected: got.shape == (len(expected) + 1,)
    ),
    "The labels are turned into −1 and +1. In this kata they stay 0 and 1.": (
        lambda expected: 2 * expected + bias_times(1, np.eye(len(expected))[0])
    ),
    "The other weights are right, but the bias is not. Were X or y centred? Fit them as given.": (
        lambda got, expected: near(got[1:], expected[1:]) and abs(got - expected)[0] > 1e-3
    ),
    "The weights are shrunk as by a penalty. Is something added to the diagonal of the matrix? "
    "With full column rank, it needs nothing.": is_ridge,
}


def is_right_for(got, expected, where):
    return near(got[where], expected[where])


def is_flattened(got, z, expected):
    """Whether the result is right in the middle, and held at a floor and a ceiling outside it."""
    held = near(got, expected.clip(got.min(), got.max()))
    return held and abs(z).max() > 3 and 0 < got.min() < 0.1 and got.min() > expected.min()


LOGISTIC = {
    "The curve falls where it should rise: you get g(−z). Check the sign in the exponent.": (
        lambda expected: 1 - expected
    ),
    "Your values run from −1 to 1: that is kata 2's σ. The logistic function runs from 0 to 1.": (
        lambda expected: 2 * expected - 1
    ),
    "This is tanh, which runs from −1 to 1. The logistic function runs from 0 to 1.": (
        lambda z: np.tanh(z)
    ),
    "The result is the denominator itself. Without brackets round it, only its 1 divides.": (
        lambda got, z: near(got, 1 + np.exp(-z), 1 + np.exp(z))
    ),
    "The denominator subtracts the exponential, where it should add it.": (
        lambda got, z: near(1 / got, 1 - np.exp(-z)) or near(1 / got, 1 - np.exp(z))
    ),
    "The result is a bare exponential. Is the 1 missing from the denominator?": (
        lambda got, z: near(got, np.exp(z), np.exp(-z))
    ),
    "The 1 has slipped into the exponent. Check the brackets.": (
        lambda got, z: near(got, np.exp(z - 1), np.exp(-z - 1))
    ),
    "The exponents above and below the line have opposite signs. Two forms of g are mixed.": (
        lambda got, z, expected: near(got, expected * np.exp(z), (1 - expected) * np.exp(-z))
    ),
    "The curve is twice as steep as it should be: you get g(2z). With tanh, z must be halved.": (
        lambda z: chance(np.exp(2 * z))
    ),
    "The curve is half as steep as it should be: you get g(z / 2).": lambda z: chance(
        np.exp(z / 2)
    ),
    "The base of the power is not quite e. Use `np.exp`, and type no digits.": (
        lambda got, z: any(
            near(got, chance(base**z)) for base in (2.7, 2.71, 2.72, 2.718, 2.7182, 2.7183, 2.71828)
        )
    ),
    "The base of the power is 2 or 10. It must be e.": (
        lambda got, z: near(got, chance(2.0**z), chance(10.0**z))
    ),
    "This is the slope of g, not g itself.": lambda expected: expected * (1 - expected),
    "This is the logarithm of g, not g itself.": lambda expected: np.log(expected),
    "The result is a decision, 0 or 1. Return the probability.": (
        lambda got, z: near(got, z > 0, z >= 0)
    ),
    "The entries are scaled to add up to 1, as by a softmax. g treats each entry by itself.": (
        lambda got, z: any(
            near(got, np.exp(z) / np.exp(z).sum(axis, keepdims=True)) for axis in (None, 0, -1)
        )
    ),
    "The largest score is subtracted first. That is harmless in a softmax, but it changes g.": (
        lambda z: chance(np.exp(z - z.max()))
    ),
    "The result is NaN for very large scores, where the formula divides inf by inf. Choose a form "
    "with no exponential in the numerator.": lambda got, z, expected: (
        np.isnan(got).any() and is_right_for(got, expected, ~np.isnan(got) | (abs(z) < 700))
    ),
    "The result is right for ordinary scores, but not for very large ones. Is an overflow "
    "patched with the wrong value?": lambda got, z, expected: is_right_for(
        got, expected, abs(z) < 30
    ),
    "Only z = 0 is wrong. Do your branches for positive and negative scores both leave it out?": (
        lambda got, z, expected: is_right_for(got, expected, z != 0)
    ),
    "The curve stops short of 0 and 1, as when z or g is clipped too tightly.": is_flattened,
    "Positive scores are right, but negative ones are not. Check that branch, and any `abs`.": (
        lambda got, z, expected: is_right_for(got, expected, z > 0)
    ),
    "Negative scores are right, but positive ones are not. Check that branch, and any `abs`.": (
        lambda got, z, expected: (
            is_right_for(got, expected, z < 0) and not near(got, expected, atol=1e-2)
        )
    ),
}


def switched(y, one, zero):
    """The loss if a row scores `one` where its label is 1, and `zero` where it is 0."""
    return -np.average(zero + y * (one - zero))


def with_terms(terms):
    """A mistake in the two terms that y switches between, given the chances p and q = 1 − p."""
    return [
        lambda X, w, y, *, power=power: (
            len(y) ** power * switched(y, *terms(chance(np.exp(X @ w)), chance(np.exp(-X @ w))))
        )
        for power in (0, 1)  # Whether the rows are then averaged or summed.
    ]


def with_chances(chances):
    """A mistake in p, with or without a guard on the logarithm."""

    def shows(got, X, w, y):
        p = chances(X, w)
        guarded = [p, *(p.clip(10.0**-n, 1 - 10.0**-n) for n in range(7, 17))]
        return near(got, *(switched(y, np.log(g), np.log1p(-g)) for g in guarded), atol=1e-5)

    return shows


def truths(X, w, y):
    """The probability that each row gives to its own label."""
    return abs(y - chance(np.exp(-X @ w)))


def is_padded(got, X, w, y):
    pads = [digit * 10.0**-n for n in range(1, 9) for digit in (1, 2, 5)]
    p, q = chance(np.exp(X @ w)), chance(np.exp(-X @ w))
    added = (switched(y, np.log(p + pad), np.log(q + pad)) for pad in pads)
    clipped = (-np.average(np.log(truths(X, w, y).clip(pad, 1 - pad))) for pad in pads)
    return near(got, *added, *clipped)


def saturates(X, w):
    return abs(X @ w).max() > 36


CROSS_ENTROPY = {
    "The loss is NaN, infinite or huge at large scores: p rounds to 0 or 1 and its logarithm is "
    "−inf, or an exponential overflows. Work from the scores, as the lesson shows.": (
        lambda got, X, w: saturates(X, w) and not abs(got) < 1e100
    ),
    "The loss is too small for a row that is very sure and wrong. Clipping or padding keeps the "
    "logarithm finite, but caps a cost that has no limit. Work from the scores, as the lesson "
    "shows.": lambda got, X, w, expected: saturates(X, w) and not expected < got < 1e100,
    "The sum is divided by the number of columns, where N is the number of rows.": (
        lambda X, expected: expected * len(X) / X.shape[1]
    ),
    "Only the rows labelled 1 are counted. The term for y = 0 is missing.": (
        with_terms(lambda p, q: (np.log(p), 0))
    ),
    "Only the rows labelled 0 are counted. The term for y = 1 is missing.": (
        with_terms(lambda p, q: (0, np.log(q)))
    ),
    "The term for y = 0 has the wrong sign. The minus in front must cover both terms.": (
        with_terms(lambda p, q: (np.log(p), -np.log(q)))
    ),
    "The term for y = 1 has the wrong sign. The minus in front must cover both terms.": (
        with_terms(lambda p, q: (-np.log(p), np.log(q)))
    ),
    "The loss is that of the opposite labels. Are p and 1 − p swapped, or is a score's sign "
    "wrong?": with_terms(lambda p, q: (np.log(q), np.log(p))),
    "The term for y = 0 has 1 − log p, where it needs the logarithm of 1 − p.": (
        with_terms(lambda p, q: (np.log(p), 1 - np.log(p)))
    ),
    "Both terms take the logarithm of the same probability. One needs p, and the other 1 − p.": (
        lambda got, X, w: any(
            near(got, -np.average(np.log(chance(np.exp(z)))), atol=1e-6) for z in (X @ w, -X @ w)
        )
    ),
    "The factor 1 − y lacks its brackets.": with_terms(lambda p, q: (np.log(p / q) + 1, 1)),
    "The logarithms are missing.": with_terms(lambda p, q: (p, q)),
    "Every row labelled 0 costs log 2, whatever its score. That formula is for labels −1 and +1, "
    "and these are 0 and 1.": with_terms(lambda p, q: (np.log(p), np.log(0.5))),
    "The labels are turned into −1 and +1, but the formula needs 0 and 1.": (
        with_terms(lambda p, q: (np.log(p), np.log(q * q / p)))
    ),
    "The term y·z is added, where it should be subtracted.": (
        with_terms(lambda p, q: (np.log(q * q / p), np.log(q)))
    ),
    "The exponent and the term y·z do not match: the score's sign is flipped in one of them.": (
        lambda got, X, w, y, expected: any(
            near(got, expected + np.average(shift * (X @ w)), atol=1e-6) for shift in (-1, 2 * y)
        )
    ),
    "The term max(z, 0) is missing. With |z| in the exponent, it is needed for positive scores.": (
        lambda X, w, expected: expected - np.average((X @ w).clip(0))
    ),
    "`np.logaddexp` takes exponents, and you give it a 1. The number 1 is e⁰.": (
        lambda X, w, expected: expected + np.average(np.log1p((np.e - 1) * chance(np.exp(-X @ w))))
    ),
    "The scores are used as if they were probabilities. They must go through g first.": (
        with_chances(lambda X, w: X @ w)
    ),
    "The probabilities come from kata 2's σ, which can be negative. Use g.": (
        with_chances(lambda X, w: lead(np.exp(X @ w)))
    ),
    "g is applied twice.": with_chances(lambda X, w: chance(np.exp(chance(np.exp(X @ w))))),
    "The bias is left out of the scores, or has the wrong sign. X already has its column of −1.": (
        lambda got, X, w, y: any(
            near(got, -np.average(np.log(truths(X, bias_times(f, w), y))), atol=1e-6)
            for f in (0, -1, 2)
        )
    ),
    "This is a squared error. The cross-entropy takes logarithms.": lambda got, X, w, y: any(
        near(got * divisor, np.average((1 - truths(X, w, y)) ** 2)) for divisor in (1, 2, 4)
    ),
    "The logarithm is taken after the mean. Take it row by row, then average.": (
        lambda X, w, y: -np.log(np.average(truths(X, w, y)))
    ),
    "Every probability is paired with every label. A column and a flat array broadcast to (N, N): "
    "keep both flat.": lambda got, X, w, y: any(
        near(got / count, -np.average(np.log(truths(X, w, y[:, None]))), atol=1e-6)
        for count in (1, len(y))
    ),
    "The first or the last row is left out. Does a loop start at 1, or stop one short?": (
        lambda got, X, w, y, expected: near(
            got, *(expected + np.log(truths(X, w, y))[[0, -1]] / len(y)), atol=1e-6
        )
    ),
    "Only one row is counted. Is `=` used for `+=`, or `return` inside the loop?": (
        lambda got, X, w, y: len(y) > 1 and is_one_row(got, -np.log(truths(X, w, y)), atol=1e-6)
    ),
    "The epsilon that guards the logarithm is large enough to change the loss. Keep it to 1e-9 or "
    "less, or work from the scores and do without.": is_padded,
}


def is_one_row(got, terms, atol):
    return near(got, *terms[[0, -1]], *terms[[0, -1]] / len(terms), atol=atol)


def shares(X, gaps):
    """What each row adds to a gradient, before the mean is taken."""
    return X * gaps[:, None]


def misses(X, w, y):
    return 1 - y - chance(np.exp(-X @ w))


def pull(X, gaps):
    return np.average(shares(X, gaps), 0)


def pulled_by(gaps, X, w, y):
    """What comes of wrong gaps, which are made from the scores z, their chances p and y."""
    return pull(X, gaps(X @ w, chance(np.exp(X @ w)), y))


def with_gaps(gaps):
    """A mistake in each row's gap, even if the result is also summed, negated or doubled."""
    return [
        lambda X, w, y, *, c=c, power=power: c * len(y) ** power * pulled_by(gaps, X, w, y)
        for c in (1, -1, 2)
        for power in (0, 1)
    ]


def damped(z, p, y):
    return (p - y) * p * (1 - p)


CROSS_ENTROPY_GRAD = {
    "The gradient comes with other things. Return it alone.": among,
    "The sum is divided by the number of columns, where N is the number of rows.": (
        lambda X, expected: expected * len(X) / X.shape[1]
    ),
    "The scores are used as if they were probabilities. They must go through g first.": (
        with_gaps(lambda z, p, y: z - y)
    ),
    "The labels are subtracted inside g. Subtract them from its result.": (
        with_gaps(lambda z, p, y: chance(np.exp(z - y)))
    ),
    "The labels are added, where they should be subtracted.": with_gaps(lambda z, p, y: p + y),
    "The probabilities come from kata 2's σ, which runs from −1 to 1. Use g.": (
        with_gaps(lambda z, p, y: 2 * p - 1 - y)
    ),
    "The probabilities are 1 − p. Check the sign in the exponent.": (
        with_gaps(lambda z, p, y: 1 - p - y)
    ),
    "The labels are turned into −1 and +1. In this kata they stay 0 and 1.": (
        with_gaps(lambda z, p, y: p + 1 - 2 * y)
    ),
    "The rows labelled 0 add nothing. Is their term missing, or is this the formula for labels "
    "−1 and +1?": with_gaps(lambda z, p, y: y * (p - 1)),
    "The probabilities are rounded to 0 or 1. Use them as they are.": lambda got, X, w, y: any(
        near(got, pull(X, decided * 1.0 - y)) for decided in (X @ w > 0, X @ w >= 0)
    ),
    "Each gap is also multiplied by the slope of g, as in kata 2. Here that factor cancels.": (
        with_gaps(damped)
    ),
    "Each gap is divided by p·(1 − p). The chain rule's factor g′ is missing, which cancels it.": (
        with_gaps(lambda z, p, y: (p - y) / p / (1 - p))
    ),
    "The gaps lose their signs. Is there an `abs` or a square too many?": lambda got, X, w, y: any(
        near(got, pull(X, abs(misses(X, w, y)) ** power)) for power in (1, 2)
    ),
    "Only the labels, or only the probabilities, are divided by N. The gap needs brackets.": (
        lambda got, X, w, y: any(
            near(got, len(y) * pull(X, chance(np.exp(X @ w)) / a - y / b))
            for a, b in ((1, len(y)), (len(y), 1))
        )
    ),
    "The gaps are never multiplied by the features, which is the chain rule's last factor.": (
        lambda got, X, w, y: near(
            got, gaps := misses(X, w, y), gaps / len(y), gaps.mean(), gaps.mean() + 0 * w
        )
    ),
    "Every probability is paired with every label. A column and a flat array broadcast to (N, N): "
    "keep both flat.": with_gaps(lambda z, p, y: p - np.average(y)),
    "The sum is divided by N − 1. A mean divides by N.": (
        lambda y, expected: expected * len(y) / (len(y) - 1)
    ),
    "The gaps are averaged before they meet the features. Multiply row by row, then average.": (
        with_gaps(lambda z, p, y: 0 * z + np.average(p - y))
    ),
    "The first or the last row is left out. Does a loop start at 1, or stop one short?": (
        lambda got, X, w, y, expected: near(
            got, *(expected - shares(X, misses(X, w, y))[[0, -1]] / len(y))
        )
    ),
    "Only one row is counted. Is `=` used for `+=`, or `return` inside the loop?": (
        lambda got, X, w, y: len(y) > 1 and is_one_row(got, shares(X, misses(X, w, y)), atol=1e-9)
    ),
    "The bias entry has the wrong sign. Its column is −1, and needs no formula of its own.": (
        lambda expected: bias_times(-1, expected)
    ),
    "The bias entry is 0. It is worked out like every other entry.": (
        lambda expected: bias_times(0, expected)
    ),
    "A multiple of w is added, as by a penalty. This loss has none.": lambda got, w, expected: (
        any(is_multiple(got - expected, v) for v in (w, bias_times(0, w)))
        and not near(got, expected, atol=1e-6)
    ),
    "The gradient is scaled to length 1. Return it as it is.": (
        lambda expected: expected / np.linalg.norm(expected)
    ),
    "Large entries are cut off. Return the gradient as it is, unclipped.": lambda got, expected: (
        1 <= (top := abs(got).max()) < abs(expected).max() - 0.01
        and near(got, expected.clip(-top, top))
    ),
    "The gradient is right for small scores, but not for large ones. Are z or p clipped?": (
        lambda got, X, w, expected: abs(X @ w).max() > 6 and near(got, expected, atol=0.1)
    ),
}


def with_move(move):
    """A mistake in one step: `move` gets X, y, w, the step size and the step's number."""
    return lambda X, y, w0, step_size, num_steps: reduce(
        lambda w, t: w + move(X, y, w, step_size, t), range(num_steps), w0
    )


def with_turn(turn):
    """A mistake in one step: `turn` gets the way downhill, w and the step size."""
    return with_move(lambda X, y, w, size, t: turn(-pull(X, misses(X, w, y)), w, size))


def with_rate(rate):
    """A mistake in the step's size: `rate` gets the right size, N and the step's number."""
    return with_move(lambda X, y, w, size, t: -rate(size, len(y), t) * pull(X, misses(X, w, y)))


def with_cut(cut, limit):
    """A symptom, as a cut shows only where the gradient is steep."""

    def shows(got, X, y, w0, step_size, num_steps):
        run = with_turn(lambda down, w, size: size * cut(down, limit))
        return near(got, run(X, y, w0, step_size, num_steps))

    return shows


def with_count(count):
    return lambda X, y, w0, step_size, num_steps: with_rate(lambda size, n, t: size)(
        X, y, w0, step_size, count(num_steps)
    )


def with_start(change):
    return lambda X, y, w0, step_size, num_steps: with_count(int)(
        *change(X, y, w0), step_size, num_steps
    )


def weight_by_weight(X, y, w, size, _):
    return in_turn(lambda v: -size * pull(X, misses(X, v, y)), w, np.eye(len(w))) - w


def row_by_row(X, y, w, size, _):
    return reduce(lambda v, n: v - size * X[n] * misses(X[n], v, y[n]), range(len(y)), w) - w


def is_on_the_way(got, X, y, w0, step_size, num_steps):
    way = accumulate(
        range(num_steps - 1), lambda w, _: w - step_size * pull(X, misses(X, w, y)), initial=w0
    )
    return got.shape == w0.shape and np.isclose(got, list(way), 1e-7, 1e-9).all(axis=1).any()


FIT_LOGISTIC = {
    "The weights come with other things. Return the last weights alone.": among,
    "The result is the whole history. Return the last weights only.": is_history,
    "Only num_steps = 0 is wrong. With no steps to take, the result is the start.": (
        lambda got, num_steps: num_steps == 0
    ),
    "The result is still w0. Are the new weights stored under another name, and never returned?": (
        lambda w0: w0
    ),
    "The result is one step short. Does the loop start at 1, or return the weights from before "
    "its last update?": with_count(lambda n: max(n - 1, 0)),
    "The result is one step too far. Take exactly num_steps.": with_count(lambda n: n + 1),
    "The result is just one step from w0. Is `return` inside the loop, or does every step start "
    "from w0 again?": with_count(lambda n: min(n, 1)),
    "Every step uses the gradient at w0. Work it out afresh from the newest weights.": (
        lambda X, y, w0, step_size, num_steps: (
            w0 - num_steps * step_size * pull(X, misses(X, w0, y))
        )
    ),
    "The steps climb. The gradient points uphill, so subtract it.": [
        with_rate(lambda size, n, t: -size),
        with_rate(lambda size, n, t: -size * n),
    ],
    "The gradient is divided by step_size, where it should be multiplied.": (
        with_rate(lambda size, n, t: 1 / size)
    ),
    "Each step is N times too large. Does the gradient sum where it should average?": (
        with_rate(lambda size, n, t: size * n)
    ),
    "Each step is N times too small. The gradient is already a mean: do not divide again.": (
        with_rate(lambda size, n, t: size / n)
    ),
    "Each step is 2 or 4 times too large or too small. This gradient has no such factor.": [
        with_rate(lambda size, n, t, c=c: size * c) for c in (2, 0.5, 4, 0.25)
    ],
    "The steps have a fixed size of their own. Use step_size.": [
        with_rate(lambda size, n, t, c=c: c) for c in (1, 0.5, 0.1, 0.05, 0.01, 0.001)
    ],
    "The steps shrink as the run goes on. Every one must use the same step_size.": [
        with_rate(lambda size, n, t: size / (t + 1)),
        with_rate(lambda size, n, t: size / np.sqrt(t + 1)),
        *(with_rate(lambda size, n, t, c=c: size * c**t) for c in (0.5, 0.9, 0.95, 0.99, 0.999)),
        *(with_rate(lambda size, n, t, c=c: size / (1 + c * t)) for c in (0.1, 0.01, 0.001)),
    ],
    "The descent starts from zeros, or from ones. It must start from w0.": [
        with_start(lambda X, y, w0, c=c: (X, y, 0 * w0 + c)) for c in (0, 1)
    ],
    "The labels are turned into −1 and +1. In this kata they stay 0 and 1.": (
        with_start(lambda X, y, w0: (X, 2 * y - 1, w0))
    ),
    "The loss is subtracted from the weights, where its gradient should be.": (
        with_move(lambda X, y, w, size, t: size * np.average(np.log(truths(X, w, y))))
    ),
    "The weights are replaced by the step, where the step should be taken away from them.": [
        with_turn(lambda down, w, size, c=c: c * size * down - w) for c in (1, -1)
    ],
    "step_size multiplies the weights as well. It must multiply the gradient alone.": (
        with_turn(lambda down, w, size: size * (w + down) - w)
    ),
    "The weights are updated one at a time, each with a new gradient. One step moves them all "
    "together.": with_move(weight_by_weight),
    "A step is taken for each row. One step uses the gradient of all the rows.": with_move(
        row_by_row
    ),
    "The bias never moves. It is learnt like every other weight.": (
        with_turn(lambda down, w, size: size * bias_times(0, down))
    ),
    "The gradient is scaled to length 1, or replaced by its signs. Use it as it is.": [
        with_turn(lambda down, w, size: size * down / np.linalg.norm(down)),
        with_turn(lambda down, w, size: size * np.sign(down)),
    ],
    "The steps follow the gradient of a squared error, not that of the cross-entropy.": [
        with_move(lambda X, y, w, size, t: size * pull(X, y - X @ w)),
        with_move(lambda X, y, w, size, t: -size * pulled_by(damped, X, w, y)),
        with_move(lambda X, y, w, size, t: -2 * size * pulled_by(damped, X, w, y)),
    ],
    "The steps use kata 2's σ, which runs from −1 to 1. Use g.": (
        with_move(lambda X, y, w, size, t: size * pull(X, y - lead(np.exp(X @ w))))
    ),
    "The weights also shrink at each step, as under a penalty. This loss has none.": [
        with_turn(lambda down, w, size, c=c: size * (down - c * w))
        for c in (1, 0.1, 0.01, 0.001, 0.0001)
    ],
    "A steep gradient is cut down to size. Use it as it is, unclipped.": [
        with_cut(cut, c)
        for c in (1, 5, 10)
        for cut in (lambda d, c: d.clip(-c, c), lambda d, c: d / max(1, np.linalg.norm(d) / c))
    ],
    "The result lies on the right path, but before its end. Does the loop stop early, or keep the "
    "best weights? Take all num_steps steps, and return the last.": is_on_the_way,
}

DECISION_THRESHOLD = {
    "The threshold has the wrong sign. The bias column is −1, not +1.": lambda expected: -expected,
    "The fraction is upside down. w[0] is the bias, and w[1] the slope.": (
        lambda expected: 1 / expected
    ),
    "The fraction is upside down and has the wrong sign. w[0] is the bias, whose column is −1.": (
        lambda expected: -1 / expected
    ),
    "This is where the score is ½ or −½. It is p that must be ½, and then the score is 0.": (
        lambda got, w, expected: near(abs(got * w[1]), *abs(w[1] * expected + [0.5, -0.5]))
    ),
    "The weights are multiplied. Solving for x takes a division.": (
        lambda got, w: near(abs(got), abs(w.prod()))
    ),
    "The weights are added or subtracted. Solving for x takes a division.": (
        lambda got, w: near(abs(got), abs(w.sum()), np.ptp(w))
    ),
    "This is the bias alone. The threshold depends on the slope as well.": (
        lambda got, w: near(abs(got), abs(w[0]))
    ),
    "The sign is wrong when the slope is negative. Is there an `abs` too many?": (
        lambda w, expected: expected * np.sign(w[1])
    ),
    "The result is off by what an epsilon beside the slope gives. It is never 0, so needs none.": (
        lambda got, w, expected: any(
            np.isclose(got * (w[1] + 10.0**-n), expected * w[1], 1e-13, 0) for n in range(2, 13)
        )
    ),
}

MISTAKES = [
    *listed("least_squares", LEAST_SQUARES, on=""),
    *listed("logistic", LOGISTIC),
    *listed("cross_entropy", CROSS_ENTROPY),
    *listed("cross_entropy_grad", CROSS_ENTROPY_GRAD),
    *listed("fit_logistic", FIT_LOGISTIC),
    *listed("decision_threshold", DECISION_THRESHOLD),
]
