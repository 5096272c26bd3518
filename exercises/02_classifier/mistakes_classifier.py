"""Known mistakes in kata 2, beyond those that the grader recognises in any formula.

A diagnosis is paired with a function that gives what the mistake would return or, if it takes
`got` or `result`, says whether a wrong result shows it. The first that fits is reported. The
other functions are parts from which those are built.
"""

from functools import partial

import kata_support
import numpy as np
from kata_support import chance, facing, in_turn, lead, listed, slopes, surface

# Loose enough for a mistake that loses digits. A run that ends in NaN matches nothing.
near = partial(kata_support.near, rtol=1e-6, nan=False)

FACTORS = np.outer([1, -1], 2 ** np.arange(-4, 3.1, 0.5))


def multiple(got, value, rows=1):
    """Whether `got` is `value` times a likely factor, so that a second slip hides no mistake."""
    factors = np.outer(FACTORS, float(rows) ** np.array([0, -1, 1, -2, -0.5])).ravel()
    top = np.argmax(abs(value))
    best = factors[np.argmin(abs(factors * np.ravel(value)[top] - got.flat[top]))]
    return near(got, best * value, atol=1e-12)


def steepness(odds):
    return 2 * chance(odds) * chance(1 / odds)


class Rows:
    """The parts that wrong formulas are made of, from each row's score s and label y."""

    def __init__(self, s, y):
        doubt = chance(np.exp(-y * s))
        self.s, self.y = s, y
        self.gap = -2 * y * doubt
        self.out = self.gap + y
        self.unit = (self.out + 1) / 2
        self.slope = 2 * doubt * (1 - doubt)


# sigmoid and sigmoid_grad


def wrong_only(where):
    """A symptom: the finite values are right wherever `where(x)` is false."""

    def symptom(x, got, expected):
        rest = ~where(x)
        return got.shape == x.shape and np.isfinite(got).all() and near(got[rest], expected[rest])

    return symptom


def stretched(factor):
    return lambda x: lead(np.exp(factor * x))


def moderately(formula):
    """A symptom for formulas that lose their digits at the ends or at 0."""

    def symptom(x, got):
        tame = (abs(x) > 1e-4) & (abs(x) < 13)
        return tame.any() and near(got[tame], formula(x[tame]))

    return symptom


def shaped_like(formula):
    return lambda x, got: multiple(got, formula(Rows(x, 1)))


REGIONS = {
    "The values are wrong only where x is 0. Do your branches leave that case out?": wrong_only(
        lambda x: x == 0
    ),
    "The values are wrong only where |x| is large. Is x or the result clipped too tightly, or a "
    "wrong value put in for an overflow?": wrong_only(lambda x: abs(x) > 3),
    "The values are wrong only where x is negative. Check that branch, or an `abs` that loses "
    "the sign.": wrong_only(lambda x: x <= 0),
    "The values are wrong only where x is positive. Check that branch.": wrong_only(
        lambda x: x >= 0
    ),
}
CURVES = {
    "Your values run from 0 to 1: that is the logistic function. This kata's σ runs from −1 to "
    "1.": lambda expected: (expected + 1) / 2,
    "The curve falls where it should rise, so every value has the wrong sign. Is the minus "
    "missing in the exponent?": lambda expected: -expected,
    "The result is 1 + e^(−x). The denominator needs brackets: only its 1 divides the 2.": (
        lambda x: 1 + np.exp(-x)
    ),
    "The result is 2·eˣ. The last − 1 has slipped inside the denominator's brackets.": moderately(
        lambda x: 2 * np.exp(x)
    ),
    "The denominator is 1 − e^(−x), with a minus for the plus.": moderately(
        lambda x: 1 / lead(np.exp(x))
    ),
    "The 2 is multiplied by the bracket, not divided by it.": lambda x: 1 + 2 * np.exp(-x),
    "The result is the sign of x, a step with no slope. σ is its smooth stand-in.": lambda x: (
        np.sign(x)
    ),
    "x is shifted by its largest entry, as for a softmax, which changes σ.": lambda x: lead(
        np.exp(x - x.max())
    ),
    "The curve is twice too steep: it is tanh(x), which is σ(2x).": stretched(2),
    "The curve is four times too steep: it is σ(4x). Is x doubled, not halved?": stretched(4),
    "The curve is half as steep as it should be: it is σ(x/2).": stretched(0.5),
    "The curve has the wrong steepness: the power's base is 2, not e.": stretched(np.log(2)),
    "The curve has the wrong steepness: the power's base is 10, not e.": stretched(np.log(10)),
    "The result is tanh(x) halved. It is x that must be halved.": lambda x: lead(np.exp(2 * x)) / 2,
} | {
    f"The result is close, but has e typed as {e}. Use `np.exp`.": stretched(np.log(e))
    for e in (2.7, 2.71, 2.72, 2.718, 2.7182, 2.7183, 2.71828)
}
ACTIVATION = "The formula treats x as if it were already σ(x). The argument is x itself: "
SLOPES = {
    ACTIVATION + "apply σ, then use the lesson's rule.": lambda r: r.s * (1 - r.s),
    ACTIVATION + "apply σ to it first.": lambda r: 1 - r.s**2,
    "The result has the form σ(1 − σ). That rule is for the curve from 0 to 1; the lesson derives "
    "the one for this σ.": lambda r: r.out * (1 - r.out),
    'The "one minus" is inside the second sigmoid: that is σ(1 − x).': (
        lambda r: r.out * lead(np.exp(1 - r.s))
    ),
    'The "one minus" is inside the second logistic function, where it changes x.': (
        lambda r: r.unit * chance(np.exp(1 - r.s))
    ),
    "The result follows 1 − σ(x). Is a square missing, on σ or on a denominator?": (
        lambda r: 1 - r.out
    ),
    "The result follows (1 − σ(x))²: the square covers too much.": lambda r: (1 - r.out) ** 2,
    "The result follows 1 + σ(x)², with a plus for the minus.": lambda r: 1 + r.out**2,
    "The result follows 1 − 2σ(x). Is `* 2` typed for `** 2`?": lambda r: 1 - 2 * r.out,
    "The square is on x, inside σ. It belongs on σ(x).": lambda r: 1 - lead(np.exp(r.s**2)),
    "The result follows σ itself, not its slope.": lambda r: r.out,
    "The result follows σ(x)²: the rest of the formula is missing.": lambda r: r.out**2,
    "The result follows the slope of tanh(x), a curve twice too steep.": (
        lambda r: steepness(np.exp(2 * r.s))
    ),
    "The slope is taken at x/2: x is halved twice.": lambda r: steepness(np.exp(r.s / 2)),
    "The result follows 1 / cosh(x/2): its square is missing.": lambda r: 1 / np.cosh(r.s / 2),
    "The slope is taken at σ(x), not at x: σ is applied twice.": lambda r: steepness(np.exp(r.out)),
    "The rule for the curve from −1 to 1 is applied to the logistic function, from 0 to 1.": (
        lambda r: 1 - r.unit**2
    ),
    "The result follows 1 / (1 + e^(−x))². The chain rule's inner derivative is missing.": (
        lambda r: r.unit**2
    ),
    "The exponents above and below the fraction have opposite signs.": (
        lambda r: np.exp(r.s) * r.unit**2
    ),
    "The denominator's square is on the exponential alone. Check the brackets.": (
        lambda r: 1 / np.cosh(r.s)
    ),
    "The denominator needs brackets: only its 1 divides the numerator.": (
        lambda r: 2 * np.exp(-r.s) + np.exp(-2 * r.s)
    ),
}
ELEMENTWISE = [
    *listed("sigmoid", CURVES | REGIONS),
    *listed("sigmoid_grad", {text: shaped_like(f) for text, f in SLOPES.items()} | REGIONS),
]

# loss, loss_grad and accuracy

GAPS = {
    "The raw scores are compared with the labels: the sigmoid is left out.": lambda r: r.s - r.y,
    "The signs of the scores are compared with the labels, not σ of the scores.": (
        lambda r: np.sign(r.s) - r.y
    ),
    "The scores go through the logistic function, from 0 to 1, not this kata's σ.": (
        lambda r: r.unit - r.y
    ),
    "The scores go through tanh, which is twice too steep for σ.": lambda r: np.tanh(r.s) - r.y,
    "The label is subtracted inside the sigmoid. Check the brackets.": (
        lambda r: lead(np.exp(r.s - r.y))
    ),
    "The gap is σ + y: the label is added, or the scores have the wrong sign.": (
        lambda r: r.out + r.y
    ),
    "The labels are turned into 0 and 1, while σ runs from −1 to 1.": lambda r: r.out - (r.y > 0),
    "The sigmoid is applied twice to the scores.": lambda r: lead(np.exp(r.out)) - r.y,
    "The gap is taken from σ′ of the scores, not from σ.": lambda r: r.slope - r.y,
}
TOTALS = {
    "The norm is not squared, or a square root is one too many.": lambda r: np.hypot.reduce(r.gap),
    "The gaps' absolute values are added up, not their squares.": lambda r: abs(r.gap).sum(),
    "The gaps are added up without being squared.": lambda r: r.gap.sum(),
    "The gaps are added up first and then squared. Square each one.": lambda r: r.gap.sum() ** 2,
    "The gaps are squared twice.": lambda r: (r.gap**4).sum(),
    "The norm is taken of the squared gaps. Square the norm.": lambda r: np.hypot.reduce(r.gap**2),
    "That is the gaps' variance, which leaves out their mean.": lambda r: r.gap.var(),
    "The sum of squares is squared again.": lambda r: (r.gap**2).sum() ** 2,
    "Only the label is squared. Put the whole gap in brackets.": lambda r: (r.out - 1).sum(),
    "σ and the label are squared separately. Square their difference.": (
        lambda r: (r.out**2 - 1).sum()
    ),
    "Every output is compared with every label: a column against a flat array broadcasts to "
    "N×N.": lambda r: ((r.out[:, None] - r.y) ** 2).sum(),
    "That is the cross-entropy. This kata's loss is made of squared gaps.": (
        lambda r: np.logaddexp(0, -r.s * r.y).sum()
    ),
} | {text: lambda r, gap=gap: (gap(r) ** 2).sum() for text, gap in GAPS.items()}
PULLS = {
    "The factor σ′(Xw) is missing: the chain rule is left out.": lambda r: r.gap,
    "Neither σ nor σ′ is used: that is the gradient for a straight line.": lambda r: r.s - r.y,
    "That is the gradient of logistic regression, with no σ′.": lambda r: r.unit - r.y,
    "σ′ is given σ(Xw), so the sigmoid is applied twice. It takes the scores.": (
        lambda r: steepness(np.exp(r.out)) * r.gap
    ),
    "σ′ is given the gaps. It takes the scores.": lambda r: steepness(np.exp(r.gap)) * r.gap,
    "σ′ is given the scores minus the labels.": lambda r: steepness(np.exp(r.s - r.y)) * r.gap,
    "The slope is 1 − σ, with its square missing.": lambda r: (1 - r.out) * r.gap,
    "σ stands where σ′ belongs.": lambda r: r.out * r.gap,
    "σ and σ′ have changed places.": lambda r: r.out * (r.slope - r.y),
    "The slope is σ(1 − σ), the rule for the curve from 0 to 1. Use this kata's σ′.": (
        lambda r: r.out * (1 - r.out) * r.gap
    ),
    "The slope is worked out from the scores as if they were σ's values.": (
        lambda r: (1 - r.s**2) * r.gap
    ),
    "That is the gradient for tanh, which is twice too steep for σ.": (
        lambda r: steepness(np.exp(2 * r.s)) * (np.tanh(r.s) - r.y)
    ),
    "The gap needs brackets: σ′ multiplies σ but not the label.": lambda r: r.slope * r.out - r.y,
    "The gaps are squared, as in the loss. The derivative has no square.": (
        lambda r: r.slope * r.gap**2
    ),
    "The gaps have lost their signs. Is there an `abs`?": lambda r: r.slope * abs(r.gap),
    "σ′ is added to the gaps, not multiplied with them.": lambda r: r.slope + r.gap,
    "Slopes and gaps meet in a dot product, which sums them too early. Multiply them entry by "
    "entry.": lambda r: np.full(len(r.s), r.slope @ r.gap),
    "The slopes are summed or averaged before they meet the gaps, so all rows share one.": (
        lambda r: r.slope.sum() * r.gap
    ),
    "The gaps are summed or averaged before they meet the slopes. Has a column been combined "
    "with a flat array?": lambda r: r.slope * r.gap.sum(),
} | {text: lambda r, gap=gap: r.slope * gap(r) for text, gap in GAPS.items()}
SCORES = {
    "The bias is left out of the scores.": lambda X, w: X[:, 1:] @ w[1:],
    "The bias counts with +1, but its column is −1.": lambda X, w: X @ w + 2 * w[0],
    "The bias is counted twice. X already holds its column.": lambda X, w: X @ w - w[0],
}
PARTS = {
    "The first row is left out. Does a loop start at 1?": np.s_[1:],
    "The last row is left out. Does a loop stop one short?": np.s_[:-1],
    "Only the first row counts. Is `return` inside the loop?": np.s_[:1],
    "Only the last row counts. Is `=` used in a loop where `+=` is meant?": np.s_[-1:],
}
HITS = {
    "It counts the wrong rows. Is it the error, 1 minus the accuracy, or are the signs swapped?": (
        lambda r: r.s * r.y < 0
    ),
    "Only rows labelled +1 can count as right. Are predictions of 0 and 1, or False and True, "
    "compared with labels of −1 and +1?": lambda r: (r.s > 0) == r.y,
    "σ of the score is compared with 0.5. This σ parts the classes at 0.": (
        lambda r: (r.out - 0.5) * r.y > 0
    ),
    "σ is compared with 0.5, and gives 0 or 1. The classes part at 0, into −1 and +1.": (
        lambda r: (r.out > 0.5) == r.y
    ),
    "It counts the labels that are +1. Is it the sign of a probability, which is "
    "always positive, or is the label −1 taken for True?": lambda r: r.y > 0,
    "It counts the rows predicted +1, whatever their labels.": lambda r: r.s > 0,
    "σ is rounded, which gives 0 for small scores. Take the sign.": lambda r: r.out.round() == r.y,
    "The scores themselves are compared with the labels. Take their signs.": lambda r: r.s == r.y,
    "σ of the scores is compared with the labels, and is hardly ever exactly ±1. Take the signs.": (
        lambda r: r.s * r.y > 37
    ),
    "The scores are cut to whole numbers. Take their signs.": lambda r: r.s.astype(int) == r.y,
    "The two classes' accuracies are averaged. Count every row alike.": lambda r: [
        np.mean(r.s[r.y == c] * c > 0) for c in set(r.y)
    ],
    "The scores are rounded to whole numbers. Take their signs.": lambda r: r.s.round() == r.y,
    "Every prediction is compared with every label: a column against a flat array broadcasts to "
    "N×N.": lambda r: np.outer(r.s, r.y) > 0,
    "The result is 0 unless all rows are right. Is it `//`, `int` or `all`?": (
        lambda r: (r.s * r.y > 0).all()
    ),
}


def halfway(above):
    """A score can be exactly 0.5, so `>` and `>=` are two mistakes."""
    return {
        "The raw score is compared with 0.5. The classes part at 0.": wrong_accuracy(
            lambda r: above(r.s, 0.5) == (r.y > 0)
        ),
        "The score is compared with 0.5, and gives 0 or 1. The classes part at 0, into −1 and "
        "+1.": wrong_accuracy(lambda r: above(r.s, 0.5) == r.y),
    }


def product(X, w):
    return X @ w


def squares(r):
    return (r.gap**2).sum()


def along(r):
    return r.slope * r.gap


def is_right(r):
    return r.s * r.y > 0


def wrong_loss(total, scores=product, part=np.s_[:]):
    return lambda X, w, y, got: multiple(got, total(Rows(scores(X, w)[part], y[part])), len(y))


def wrong_gradient(pull, scores=product, part=np.s_[:]):
    def symptom(X, w, y, got):
        return multiple(got, pull(Rows(scores(X, w)[part], y[part])) @ X[part], len(y))

    return symptom


def wrong_accuracy(hit, scores=product, part=np.s_[:], scale=lambda rows: 1):
    def value(X, w, y):
        r = Rows(scores(X, w)[part], y[part])
        return np.mean(hit(r)) * scale(y) * len(r.s) / len(y) if len(r.s) else 0

    return value


def variants(wrong, formulas, usual):
    """`wrong` with each of its own formulas, then with the slips that all three exercises share."""
    return (
        {text: wrong(formula) for text, formula in formulas.items()}
        | {text: wrong(usual, scores=scores) for text, scores in SCORES.items()}
        | {text: wrong(usual, part=part) for text, part in PARTS.items()}
    )


def is_penalty(extra, term, rows):
    strengths = np.outer(10.0 ** np.arange(-6, 1), [1, 2, 0.5, 0.25]).ravel()
    return any(near(extra, k * term) for k in [*strengths, *strengths / rows])


DIVISORS = {
    "The sum is divided by d, the number of columns, where N, the number of rows, belongs.": (
        lambda X, expected: expected * len(X) / X.shape[1]
    ),
    "The sum is divided by X.size, which is N·d, where N belongs.": lambda X, expected: (
        expected / X.shape[1]
    ),
    "The sum is divided by N − 1, not by N.": lambda X, expected: expected * len(X) / (len(X) - 1),
}
LOSSES = {
    "σ is applied to X before the product with w. It belongs on the scores.": wrong_loss(
        lambda r: ((r.s - r.y) ** 2).sum(), lambda X, w: lead(np.exp(X)) @ w
    ),
    "σ is applied to w before the product with X. It belongs on the scores.": wrong_loss(
        lambda r: ((r.s - r.y) ** 2).sum(), lambda X, w: X @ lead(np.exp(w))
    ),
    "The loss holds an extra term in the squared weights. This kata has no penalty.": (
        lambda w, y, got, expected: any(
            is_penalty(got - expected, v @ v, len(y)) for v in (w, w[1:])
        )
    ),
}
GRADIENTS = {
    "The direction is right, but the length is always 1. Do not normalise the gradient.": (
        lambda got, expected: near(got * np.hypot.reduce(expected), expected, atol=1e-7)
    ),
    "The gradient holds an extra multiple of w. This kata has no penalty.": (
        lambda w, y, got, expected: any(
            is_penalty(got - expected, v, len(y)) for v in (w, np.r_[0, w[1:]])
        )
    ),
    "Large entries are cut off. Do not clip the gradient.": lambda got, expected: (
        got.any() and near(got, expected.clip(-abs(got).max(), abs(got).max()))
    ),
    "σ′ is taken of X. It takes the scores, one for each row.": lambda X, w, y, got: multiple(
        got, Rows(X @ w, y).gap @ steepness(np.exp(X)), len(y)
    ),
    "σ′ is taken of w. It takes the scores, one for each row.": lambda X, w, y, got: multiple(
        got, steepness(np.exp(w)) * (Rows(X @ w, y).gap @ X), len(y)
    ),
}
ACCURACIES = {
    "Only rows with a score very near 0 are misjudged. Compare with 0 itself, with no margin and "
    "no rounding.": lambda X, w, got, expected: (
        1e-3 < abs(got - expected) * len(X) < np.count_nonzero(abs(X @ w) < 1e-3) + 1e-3
    ),
    "The result is the number of right rows, N times too large. Divide by the number of rows.": (
        lambda y, expected: expected * len(y)
    ),
}


FORMULAS = [
    *listed("loss", DIVISORS | variants(wrong_loss, TOTALS, squares) | LOSSES),
    *listed("loss_grad", DIVISORS | variants(wrong_gradient, PULLS, along) | GRADIENTS),
    *listed("accuracy", DIVISORS | variants(wrong_accuracy, HITS, is_right) | ACCURACIES),
    *listed("accuracy", {t: wrong_accuracy(f, scale=len) for t, f in HITS.items()}),
    *listed("accuracy", {t: wrong_accuracy(f, scale=lambda _: 100) for t, f in HITS.items()}),
    *listed("accuracy", halfway(np.greater)),
    *listed("accuracy", halfway(np.greater_equal)),
]

# train


class Walk:
    """A history of weights, read as moves from w0. Repeated and unfilled rows are no moves."""

    def __init__(self, X, y, w0, step_size, num_steps, rows):
        self.X, self.y, self.w0, self.step_size, self.due = X, y, w0, step_size, num_steps
        self.rows = rows
        # With tanh, the complex step survives the huge margins of a run that goes astray.
        self.costs = surface(lambda margin: (1 - np.tanh(margin / 2)) ** 2 / 4, facing(X, y))
        visited = np.vstack([w0, rows[rows.any(axis=1)]])
        self.points = visited[np.r_[True, np.diff(visited, axis=0).any(axis=1)]]
        self.moves = np.diff(self.points, axis=0)
        self.taken = len(self.moves)

    def pull(self, w):
        """The move that is due at w."""
        return -self.step_size * slopes(self.costs, w)

    def follows(self, rule, last=6):
        """Whether the early moves are those that `rule` gives for each point and move."""
        pairs = list(zip(self.points, self.moves[:last], strict=False))
        return bool(pairs) and all(near(move, rule(w, move), atol=1e-11) for w, move in pairs)

    def scaled(self, factor=1, last=6):
        return self.follows(lambda w, _: factor * self.pull(w), last)

    def downhill(self, w, move):
        """The move that is due at w, with the length of `move`."""
        return self.pull(w) * np.hypot.reduce(move) / np.hypot.reduce(self.pull(w))


def of_history(test):
    def symptom(X, y, w0, step_size, num_steps, result):
        return test(Walk(X, y, w0, step_size, num_steps, result[0]))

    return symptom


def first_move(pull):
    """For a gradient that is written out again inside train."""
    return lambda k: multiple(k.moves[0] / k.step_size, pull(Rows(k.X @ k.w0, k.y)) @ k.X, len(k.y))


WALKS = {
    "The descent starts from zeros or from other weights, not from w0.": lambda k: (
        near(k.rows[1] - k.rows[0], k.pull(k.rows[0]), atol=1e-11)
        and not near(k.rows[0], k.w0)
        and not near(k.rows[0], k.w0 + k.pull(k.w0))
    ),
    "The history ends one step short, after num_steps − 1 steps. Is the loop one too short, or "
    "the last step not recorded?": lambda k: k.taken == k.due - 1 and (k.due == 1 or k.scaled()),
    "It takes one step too many. Entry 0 is the start, and needs no step.": (
        lambda k: k.taken == k.due + 1 and k.scaled()
    ),
    "The steps are right, but it stops early. Take exactly num_steps, with no cap, no test for "
    "convergence and no `return` inside the loop.": (
        lambda k: k.taken < k.due and (k.scaled() or not k.taken)
    ),
    "It climbs: each step goes along the gradient. Subtract it.": lambda k: k.scaled(-1),
    "Each step is N times too large. Does it sum over the rows where ∇J averages?": (
        lambda k: k.scaled(len(k.y))
    ),
    "Each step is N times too small. ∇J is already divided by N.": lambda k: k.scaled(1 / len(k.y)),
    "Each step is twice too large. Check the gradient's constants.": lambda k: k.scaled(2),
    "Each step is half as large as it should be.": lambda k: k.scaled(0.5),
    "The gradient is divided by step_size, not multiplied.": lambda k: k.scaled(k.step_size**-2),
    "step_size is applied twice.": lambda k: k.scaled(k.step_size),
    "Every step uses the gradient at w0. Work it out afresh at the current weights.": (
        lambda k: k.follows(lambda *_: k.pull(k.w0))
    ),
    "Every step starts from w0, not from the current weights.": (
        lambda k: k.follows(lambda w, _: k.w0 + k.pull(w) - w)
    ),
    "The weights are replaced by the step. It must be taken from them.": (
        lambda k: any(near(k.points[1], sign * k.pull(k.w0)) for sign in (1, -1))
    ),
    "The weights are taken from the step, not the step from the weights.": lambda k: near(
        k.points[1], -k.w0 - k.pull(k.w0)
    ),
    "step_size multiplies the weights too. Check the brackets.": lambda k: near(
        k.points[1], k.step_size * k.w0 + k.pull(k.w0)
    ),
    "Two steps are taken for each one recorded.": lambda k: k.follows(
        lambda w, _: k.pull(w) + k.pull(w + k.pull(w))
    ),
    "Each step also shrinks the weights. This kata has no penalty.": lambda k: is_penalty(
        (k.pull(k.w0) - k.moves[0]) / k.step_size, k.w0, len(k.y)
    ),
    "Only the gradient's signs are used, not its size.": lambda k: near(
        k.moves[0], k.step_size * np.sign(k.pull(k.w0))
    ),
    "The gradient is taken at zero. Is it read from a row that is not filled in yet?": lambda k: (
        any(near(k.points[1], w + k.pull(0 * w)) for w in (k.w0, 0 * k.w0))
    ),
    "The weights are rounded, or kept as float32, at every step.": lambda k: (
        any((k.rows[1:] == kept).all() for kept in (k.rows[1:].astype("f4"), k.rows[1:].round(8)))
        and near(k.rows[1], k.w0 + k.pull(k.w0), atol=0.01)
    ),
    "The weights are updated in turn, each seeing those before it. Update them all at once.": (
        lambda k: k.follows(lambda w, _: in_turn(k.pull, w, np.eye(len(w))) - w)
    ),
    "The bias, w[0], is never updated. It learns like any other weight.": (
        lambda k: k.follows(lambda w, _: np.r_[0, k.pull(w)[1:]])
    ),
    "Every weight moves by the same amount. Is the loss, or another single number, used for the "
    "gradient?": lambda k: k.follows(lambda _, move: np.full_like(move, move[0])),
    "The steps point downhill, but their length is not step_size times the gradient's. Is the "
    "step scaled, decayed, normalised or clipped?": (
        lambda k: not k.scaled() and k.follows(k.downhill)
    ),
    "The first step is right, but later ones are not. Is an old gradient used or added in, as "
    "with momentum?": lambda k: k.scaled(last=1) and not k.scaled(),
    "The last weights are wrong, and fill every row. Is one array stored again and again, then "
    "changed in place?": lambda k: (
        k.taken == 1 and len(k.rows) >= k.due and (k.rows == k.rows[0]).all()
    ),
} | {f"In the gradient used by train: {text}": first_move(pull) for text, pull in PULLS.items()}
ENDINGS = {
    "The weights never move. Is the update worked out and then thrown away?": lambda w0: w0,
    "It ends just one step from w0. Is `return` inside the loop, the update outside it, or are "
    "the new weights never fed back?": (
        lambda X, y, w0, step_size: w0 + Walk(X, y, w0, step_size, 1, w0[None]).pull(w0)
    ),
    "The three histories are returned in another order than (weights, losses, errors).": (
        lambda result: len(result) == 3 and result[0].ndim == 1 and 2 in map(np.ndim, result)
    ),
    "Only one set of weights is returned. Return a row for the start and for every step.": (
        lambda w0, result: len(result) == 3 and result[0].shape == w0.shape
    ),
    "The weights are transposed: each step must be a row, not a column.": (
        lambda w0, num_steps, result: (
            result[0].shape == (len(w0), num_steps + 1) and near(result[0][:, 0], w0)
        )
    ),
    "The weights are joined into one flat array. Stack them as rows.": (
        lambda w0, num_steps, result: result[0].shape == (len(w0) * (num_steps + 1),)
    ),
    "Each row of weights is a column or row matrix, not a flat array.": (
        lambda result: result[0].ndim == 3 and 1 in result[0].shape[1:]
    ),
}
HISTORIES = {
    "The start is missing: entry 0 must describe w0, before any step.": lambda rows: rows[1:],
    "The start is recorded twice: before the loop, and again before the first step.": (
        lambda rows: np.r_[rows[:1], rows]
    ),
    "Entry 0 is left at zero. It must describe w0.": lambda rows: np.r_[0 * rows[:1], rows[1:]],
    "The last entry is left at zero, with no record after the last step.": (
        lambda rows: np.r_[rows[:-1], 0 * rows[:1]]
    ),
    "Only the last value is returned. Keep one for every row of weights.": lambda rows: rows[-1],
    "Every entry describes w0. Use the current weights.": lambda rows: 0 * rows + rows[0],
    "Every entry equals the last one. Is one array stored again and again, then changed in "
    "place, or are all worked out from the final weights?": lambda rows: 0 * rows + rows[-1],
    "Every entry after the start equals the last one. Is one array stored again and again, then "
    "changed in place?": lambda rows: np.r_[rows[:1], 0 * rows[1:] + rows[-1]],
}
RECORDS = {
    "weights": {
        "It stops early: the weights are right, but too few. Take and record every step.": (
            lambda got, expected: near(got, expected[: len(got)])
        ),
        "Some steps are not recorded. Keep a row of weights for each.": lambda got, expected: (
            len(got) < len(expected)
        ),
    },
    "losses": {
        "The losses and the errors have changed places.": (
            lambda result, expected: near(result[2], expected)
        ),
        "The losses equal the errors. Are both names bound to one array?": lambda got, result: near(
            got, result[2]
        ),
    },
    "errors": {
        "The errors are accuracies. Each must be 1 minus that.": lambda expected: 1 - expected
    },
    "": {
        "It goes wrong only when num_steps is 0. Each history must then hold one entry, for the "
        "start.": lambda num_steps, got: num_steps == 0
    },
}


def histories(part):
    def of_expected(change):
        return lambda expected: change(expected)

    return {f"In {part}: {text}": of_expected(change) for text, change in HISTORIES.items()}


TRAINING = [
    *listed(
        "train", ENDINGS | {text: of_history(f) for text, f in WALKS.items()}, "the last weights"
    ),
    *(
        m
        for part in ("weights", "losses", "errors")
        for m in listed("train", histories(part), part)
    ),
    *(m for part, table in RECORDS.items() for m in listed("train", table, part)),
]

# feature_weights

PAIRINGS = {
    "Every name has the weight one place before its own: the first gets w[0], which is the bias "
    "and has no name.": lambda w, names, got: near(np.array([got[n] for n in names]), w[:-1]),
    "The first name is dropped, and the others are one place off. It is w that has an entry too "
    "many, not names.": lambda w, names: dict(zip(names[1:], w[1:], strict=False)),
    "Every name has the weight one place after its own. Only w[0] is the bias.": (
        lambda w, names: dict(zip(names, w[2:], strict=False))
    ),
    "The bias is in the dict. It has no name, so leave it out.": lambda w, got, expected: (
        len(got) == len(w)
        and all(near(got[key], expected.get(key, w[0])) for key in got | expected)
    ),
    "The names are sorted, but their weights are not, so the pairs are broken.": (
        lambda expected: dict(zip(sorted(expected), expected.values(), strict=True))
    ),
    "Every name has the last weight. Are two loops nested where one should pair them?": (
        lambda w, names: dict.fromkeys(names, w[-1])
    ),
    "Every name has the bias, w[0].": lambda w, names: dict.fromkeys(names, w[0]),
    "The weights are rescaled. Return them as they are.": lambda w, got, expected: any(
        near(np.array([got[n] for n in expected]) * np.linalg.norm(w[1:], p), w[1:])
        for p in (1, 2, np.inf)
    ),
    "Only the first name is in the dict. Is `return` inside the loop?": (
        lambda w, names: {names[0]: w[1]}
    ),
    "Only the last name is in the dict. Is the dict made anew inside the loop?": (
        lambda w, names: {names[-1]: w[-1]}
    ),
    "The last name is missing. Does a loop stop one short?": (
        lambda expected: dict(list(expected.items())[:-1])
    ),
    "Names whose weight is zero, small or negative are left out. Keep them all.": (
        lambda got, expected: (
            got.keys() < expected.keys()
            and all(near(got[key], expected[key]) for key in got)
            and all(expected[key] < 0.02 for key in expected.keys() - got.keys())
        )
    ),
    "The weights are right, but the keys are not the names as given.": lambda got, expected: (
        got.keys() != expected.keys()
        and near(np.array([*got.values()]), np.array([*expected.values()]))
    ),
}
NAMING = listed("feature_weights", PAIRINGS)
