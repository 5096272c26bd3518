"""Known mistakes in kata 3, beyond those that the grader recognises in any formula.

A diagnosis is paired with a function that gives what the mistake would return or, if it takes
`got` or `result`, says whether a wrong result shows it. The first that fits is reported. The
other functions are parts from which those are built.
"""

import numpy as np
from kata_support import chance, lead, listed, near

from grader.checks import Exercise


def at(f, points):
    return np.array(list(map(f, points)))


def alone(w):
    """Row i marks entry i."""
    return np.diag(np.ones_like(w))


def earlier(w):
    """Row i marks the entries before entry i."""
    return np.tri(len(w), k=-1)


def chord(f, start, move):
    """How far f rises from each row of `start`, along the same row of `move`."""
    return at(f, start + move) - at(f, start + 0 * move)


def one_sided(f, w, h):
    return chord(f, w, h * alone(w)) / h


def across(f, centres, move):
    return chord(f, centres - move, 2 * move)


def finer(f, w, h, expected, ratio):
    """What two steps give when they are combined so that their h² errors cancel."""
    other = across(f, w, ratio * h * alone(w)) / (2 * ratio * h)
    return (other - ratio**2 * expected) / (1 - ratio**2)


def is_another_step(got, estimate, step):
    """Whether `got` is the estimate for a step that is capped, floored, fixed or rescaled."""
    others = [step / 2, step * 2, *(10.0**-n for n in range(9))]
    return any(np.allclose(got, estimate(other), 1e-7, 1e-7) for other in others if other != step)


def spread(got, value, w):
    """Whether `got` is the one number `value`, alone or in every entry."""
    return near(got, value, np.full(len(w), value))


PARTS = [alone, lambda w: 1 - alone(w), lambda w: 0 * alone(w)]

CENTRAL_DIFFERENCE = {
    "The result is h² times the right one. `/ 2 * h` divides by 2 and then multiplies by h: put "
    "the whole divisor in brackets.": lambda h, expected: expected * h**2,
    "The result is twice the right one. The two points are 2h apart, so divide by 2h.": (
        lambda expected: 2 * expected
    ),
    "The difference is never divided by the distance between the two points, 2h.": (
        lambda h, expected: 2 * h * expected
    ),
    "Every entry is 0, so f gets the same point twice. Are both points one array? `a = w` copies "
    "nothing. Or is the step lost in an integer array, or the result never stored?": (
        lambda expected: 0 * expected
    ),
    "This is the forward difference, from w to a step ahead. The central difference looks a step "
    "behind as well.": lambda f, w, h: one_sided(f, w, h),
    "This is the backward difference, from a step behind to w. The central difference looks a "
    "step ahead as well.": lambda f, w, h: one_sided(f, w, -h),
    "One of the two points is w itself, yet you divide by 2h. After a step ahead, a step of h "
    "back only returns to w.": lambda got, f, w, h: any(
        near(got, one_sided(f, w, step) / 2) for step in (h, -h)
    ),
    "A nudge is not undone, so later entries are worked out at a point that has moved. Start each "
    "entry from w itself, and from a fresh eᵢ.": lambda got, f, w, h: any(
        near(2 * h * got, across(f, w + left * earlier(w), h * alone(w) + kept * earlier(w)))
        for left, kept in ((h, 0), (-h, 0), (-2 * h, 0), (2 * h, 0), (0, h))
    ),
    "All the entries of w are nudged at once. Entry i of the result moves entry i alone.": (
        lambda got, f, w, h: spread(got, across(f, w, h + 0 * alone(w))[0] / (2 * h), w)
    ),
    "f is given a single entry of w. It needs the whole array, with that one entry moved.": (
        lambda f, w, h: across(f, w, np.full_like(w, h)) / (2 * h)
    ),
    "f is called on a matrix of all the nudged points. It takes one point at a time.": (
        lambda got, f, w, h: spread(got, across(f, w, h * alone(w)[None])[0] / (2 * h), w)
    ),
    "The points are 1 from w, where they should be h from it.": (
        lambda f, w, h: across(f, w, alone(w)) / (2 * h)
    ),
    "The points have lost part of w. Keep every entry, and add the step to one of them.": [
        lambda f, w, h, *, kept=kept: across(f, w * kept(w), h * alone(w)) / (2 * h)
        for kept in PARTS
    ],
    "The two values of f are added, where they should be subtracted.": (
        lambda f, w, h, expected: expected + at(f, w - h * alone(w)) / h
    ),
    "Only the second value of f is divided by 2h. The difference needs brackets.": (
        lambda f, w, h, expected: expected + at(f, w + h * alone(w)) * (1 - 0.5 / h)
    ),
    "This is a second difference, which measures how f bends, not how it slopes.": (
        lambda got, f, w, h: any(
            near(got * divisor, one_sided(f, w, h) - one_sided(f, w, -h)) for divisor in (h, 2)
        )
    ),
    "The step grows with the size of the entry. It must be h for every entry.": (
        lambda got, f, w, h: any(
            np.allclose(2 * h * got * divisor, across(f, w, h * np.diag(size)), 1e-7, 1e-12)
            for size in (w, abs(w), np.maximum(1, abs(w)), 1 + abs(w))
            for divisor in (1, size)
        )
    ),
    "This is what another step than h would give. Each point is a whole h from w: use h as it is "
    "given.": lambda got, f, w, h: is_another_step(
        got, lambda step: across(f, w, step * alone(w)) / (2 * step), h
    ),
    "This is nearer to the true gradient than the formula is. Use the two points of the "
    "docstring, a step h either side, and no finer method.": [
        lambda f, w, h, expected: finer(f, w, h, expected, 2),
        lambda f, w, h, expected: finer(f, w, h, expected, 0.5),
        lambda got, f, w, h: near(got, one_sided(f, w, h * 1j).real),
    ],
}


def aside(w, size):
    """Row i is w with an imaginary step in entry i."""
    return w + size * 1j * np.eye(len(w))


COMPLEX_STEP = {
    "The result is right for large steps, but not for a tiny one. Is eps, or the imaginary part, "
    "rounded away, padded, or added to an ordinary number?": lambda got, eps: eps < 1e-6,
    "Every entry is 0, so no imaginary part gets through. Is the step stored in an array of "
    "floats, which drops it, or is `1j` missing?": lambda expected: 0 * expected,
    "You take the real part of f, which holds its value. The slope is in the imaginary part.": (
        lambda got, f, w, eps: any(
            near(got * eps, sign * (at(f, aside(w, eps)).real - base))
            for base in (0, f(w))
            for sign in (1, -1)
        )
    ),
    "The result is still complex. Keep only the imaginary part of f, as a real number.": (
        lambda got, expected: abs(got.imag).any() and near(expected, got.imag, got.real)
    ),
    "You take the size of f, as `abs` does. The slope is in its imaginary part alone.": (
        lambda f, w, eps: abs(at(f, aside(w, eps))) / eps
    ),
    "The imaginary part is never divided by eps.": lambda eps, expected: expected * eps,
    "The result is half the right one. There is only one step here, so divide by eps, not 2·eps.": (
        lambda expected: expected / 2
    ),
    "A nudge is not undone, so later entries carry the imaginary steps of earlier ones. Start each "
    "entry from w itself, and from a fresh eᵢ.": lambda f, w, eps: (
        at(f, w + eps * 1j * np.tri(len(w))).imag / eps
    ),
    "All the entries of w are nudged at once. Entry i of the result moves entry i alone.": (
        lambda got, f, w, eps: spread(got * eps, f(w + eps * 1j).imag, w)
    ),
    "f is given a single entry of w. It needs the whole array, with that one entry moved.": (
        lambda f, w, eps: at(f, w + eps * 1j).imag / eps
    ),
    "f is called on a matrix of all the nudged points. It takes one point at a time.": (
        lambda got, f, w, eps: spread(got * eps, f(w + eps * 1j * alone(w)).imag, w)
    ),
    "The points have lost part of w. Keep every entry, and add the step to one of them.": [
        lambda f, w, eps, *, kept=kept: at(f, aside(w * kept(w), eps)).imag / eps for kept in PARTS
    ],
    "The imaginary step has a fixed size, yet you divide by eps. It must have size eps.": [
        lambda f, w, eps, *, size=size: at(f, aside(w, size)).imag / eps for size in (1, 1e-6, 1e-8)
    ],
    "The step is multiplied by the entry. It must be added to it.": (
        lambda f, w, eps: at(f, aside(w, eps * w)).imag / eps
    ),
    "This is a difference of f at real points. The complex step moves by an imaginary amount, "
    "and subtracts nothing.": lambda got, f, w, eps: near(
        got, one_sided(f, w, eps), across(f, w, eps * alone(w)) / (2 * eps)
    ),
    "This is the complex step for another step than eps. Use eps as it is given.": (
        lambda got, f, w, eps: is_another_step(got, lambda s: one_sided(f, w, s * 1j).real, eps)
    ),
}


def apart(outputs, y):
    """The loss that these outputs would have, for real scores."""
    return np.linalg.norm(outputs - y) ** 2 / np.size(outputs - y) / 4


def with_outputs(curve):
    """A mistake in σ, given its odds eᶻ, even if the sum is also divided by the wrong number."""
    return [
        lambda X, w, y, *, c=c, power=power: c * len(y) ** power * apart(curve(np.exp(X @ w)), y)
        for c in (1, 2, 4)
        for power in (0, 1)
    ]


def is_another_power(got, X, w, y):
    gaps = lead(np.exp(X @ w)) - y
    totals = gaps.sum(), abs(gaps).sum(), np.linalg.norm(gaps)
    return near(got * 4 * len(y), *totals)


COMPLEX_LOSS = {
    "The loss is right for a real w, but has no imaginary part for a complex one, so the complex "
    "step would give 0. `abs`, `norm`, `vdot`, `conj`, `float`, `.real` and arrays of floats all "
    "lose it.": lambda got, w: np.iscomplexobj(w) and abs(got.imag) < 1e-15,
    "The imaginary part has the wrong sign. Is something conjugated, as `vdot` does to its first "
    "argument?": lambda got, w, expected: np.iscomplexobj(w) and near(got, expected.conj()),
    "The loss is right for a real w, but not for a complex one, so some step is not analytic. "
    "Look for `abs`, `sign`, `conj` or `.real` on the way from w to J.": (
        lambda got, w: np.iscomplexobj(w) and np.isfinite(got)
    ),
    "The result is N² times too large. `/ 4 * N` divides by 4 and then multiplies by N: put the "
    "whole divisor in brackets.": lambda y, expected: expected * len(y) ** 2,
    "The sum is divided by the number of columns, where N is the number of rows.": (
        lambda X, expected: expected * len(X) / X.shape[1]
    ),
    "Your σ runs from 0 to 1: that is the logistic function. This σ runs from −1 to 1.": (
        with_outputs(chance)
    ),
    "Your σ runs from 0 to 2. Is its final − 1 missing?": with_outputs(
        lambda odds: 2 * chance(odds)
    ),
    "Your σ runs from −1 to 0. Is its factor 2 missing?": (
        with_outputs(lambda odds: chance(odds) - 1)
    ),
    "Your σ is twice as steep as it should be, as tanh(x) is.": (
        with_outputs(lambda odds: lead(odds**2))
    ),
    "The loss is that of the opposite labels. Is the minus in σ's exponent missing, or y added "
    "where it should be subtracted?": with_outputs(lambda odds: -lead(odds)),
    "The denominator of σ lacks its brackets.": with_outputs(lambda odds: 1 + 1 / odds),
    "The scores are compared with the labels directly. They must go through σ first.": (
        with_outputs(np.log)
    ),
    "The labels are subtracted inside σ. Subtract them from its result.": (
        lambda X, w, y: apart(lead(np.exp(X @ w - y)), 0)
    ),
    "The labels are turned into 0 and 1. Leave them as −1 and +1.": (
        lambda X, w, y: apart(lead(np.exp(X @ w)), y > 0)
    ),
    "The gaps are added up first and squared afterwards. Square each one, then add.": (
        lambda got, X, w, y: any(
            near(got * 4 * len(y) ** power, np.sum(lead(np.exp(X @ w)) - y) ** 2)
            for power in (1, 2)
        )
    ),
    "The gaps are not squared, or a square root undoes it. J is a sum of squares.": (
        is_another_power
    ),
    "Only the label is squared, or each side by itself. Put the whole gap in brackets.": (
        lambda got, X, w, y: any(
            near(got * 4, np.average(lead(np.exp(X @ w)) ** power) - 1) for power in (1, 2)
        )
    ),
    "Every output is compared with every label. A column and a flat array broadcast to (N, N): "
    "keep both flat.": lambda got, X, w, y: any(
        near(got / count, apart(lead(np.exp(X @ w))[:, None], y)) for count in (1, len(y))
    ),
    "The first or the last row is left out. Does a loop start at 1, or stop one short?": [
        lambda X, w, y, expected, *, n=n: expected - apart(lead(np.exp(X[n] @ w)), y[n]) / len(y)
        for n in (0, -1)
    ],
    "The loss is right for small scores, but not for large ones. Are they clipped?": (
        lambda got, X, w, expected: abs(X @ w).max() > 6 and abs(got - expected) < 0.1
    ),
}

MISTAKES = [
    *listed("central_difference", CENTRAL_DIFFERENCE),
    *listed("complex_step", COMPLEX_STEP),
    *listed("complex_loss", COMPLEX_LOSS, on=""),
]


@Exercise("complex_loss").mistake(
    "A tiny imaginary part is lost, so the complex step gives 0 at a small eps. Is the result "
    "rounded, or made real when it is nearly real?",
    on="Im J / eps",
)
def tiny_part_lost(got):
    return got == 0
