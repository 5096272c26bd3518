"""The checks for kata 3. Run them with `pytest exercises/03_gradient_check`.

Calling `complex_step(f, w, eps)` here does not run your code. It describes a call, and `expect`
says what must come back. A `Formula` is a function that a failure message can show.

Both methods are tried on functions for which algebra gives their result at any step, error and
all. A large step then tells a method from the true gradient, and from every other method.
"""

import cmath
from statistics import fmean

import numpy as np
from hypothesis import strategies as st
from kata_support import facing, problems, table

from grader.checks import Exercise, Formula, arrays, expect

central_difference = Exercise("central_difference")
complex_step = Exercise("complex_step")
complex_loss = Exercise("complex_loss")

CANCER = table("breast_cancer")
REAL_W = np.random.RandomState(512).rand(62)[31:]
BY_HAND = Formula("lambda w: np.prod(np.power(w, [3, 1]))"), np.array([1.0, 2.0])  # w₀³·w₁


def wave(a):
    """Its slope in each entry depends on all the others, so a nudge that is left behind shows."""
    return Formula("lambda w: np.sin(np.sum(a * w)) + np.sum(np.power(w, 3))", a=a)


def waves(steps):
    """(a, w, step), with one to five entries."""
    pairs = st.one_of([arrays((2, d)) for d in (2, 3, 4, 1, 5)])
    return st.builds(lambda pair, step: (*pair, step), pairs, st.sampled_from(steps))


UNUSUAL = [
    (np.array([0.5, -1.5, 1.0]), np.zeros(3)),
    (np.array([0.5, -1.5, 1.0]), np.array([1.0, 1.0, 1.0])),  # Entries that repeat.
    (np.array([0.5, -1.5]), np.array([12.0, -20.0])),  # Steep slopes.
    (np.array([1e-6, 0.0]), np.zeros(2)),  # Slopes that are tiny, or 0.
    (np.array([1.5]), np.array([-0.5])),
]
LONG = np.linspace(-1, 1.5, 120), np.linspace(0.5, -0.25, 120)


# central_difference


def both_ways(a, w, h):
    """sin(x + ah) − sin(x − ah) is 2·cos x·sin ah, and (w + h)³ − (w − h)³ is 6w²h + 2h³."""
    estimate = np.cos(a @ w) * np.sin(a * h) / h + 3 * w**2 + h**2
    return expect(central_difference(wave(a), w, h), estimate)


@central_difference.check()
def test_central_difference_by_hand():
    """gives the estimate worked by hand"""
    return expect(central_difference(*BY_HAND, 0.1), [6.02, 1])


@central_difference.check(waves([0.1, 0.5, 0.25, 0.01, 0.001]))
def test_central_difference_value(a, w, h):
    """is the slope between the points a step h ahead and a step h behind"""
    return both_ways(a, w, h)


@central_difference.check(
    examples=[
        *[(a, w, h) for a, w in UNUSUAL for h in (3.0, 0.1, 1e-3)],
        (*UNUSUAL[0], 1e-4),
        (*UNUSUAL[1], 1e-4),
        (*LONG, 0.1),
    ]
)
def test_central_difference_anywhere(a, w, h):
    """works at any point, for any number of entries, with large and small steps"""
    return both_ways(a, w, h)


# complex_step


def sideways(a, w, eps):
    """Im sin(x + i·a·eps) is cos x·sinh(a·eps), and Im (w + i·eps)³ is 3w²·eps − eps³."""
    estimate = np.cos(a @ w) * np.sinh(a * eps) / eps + 3 * w**2 - eps**2
    return expect(complex_step(wave(a), w, eps), estimate)


@complex_step.check()
def test_complex_step_by_hand():
    """gives the estimate worked by hand"""
    return expect(complex_step(*BY_HAND, 0.1), [5.98, 1])


@complex_step.check(waves([0.1, 0.5, 0.25, 0.01, 0.001]))
def test_complex_step_value(a, w, eps):
    """is the imaginary part of f a step i·eps away, divided by eps"""
    return sideways(a, w, eps)


@complex_step.check(
    examples=[*[(a, w, eps) for a, w in UNUSUAL for eps in (3.0, 0.1, 1e-8)], (*LONG, 0.1)]
)
def test_complex_step_anywhere(a, w, eps):
    """works at any point, for any number of entries, with large and small steps"""
    return sideways(a, w, eps)


@complex_step.check(waves([1e-20]), examples=[(*pair, 1e-20) for pair in UNUSUAL], cases=20)
def test_complex_step_stays_exact(a, w, eps):
    """is the true gradient at eps = 1e-20"""
    return expect(complex_step(wave(a), w, eps), np.cos(a @ w) * a + 3 * w**2)


# complex_loss

PROBLEMS = problems(labels=(-1, 1))
REAL = CANCER.design, REAL_W, CANCER.signs
ONE_ROW = np.array([[-1.0, 2.0]]), np.array([0, np.log(3) / 2]), np.array([1])
WIDE = (
    np.array([[-1.0, 100.0], [-1.0, -98.0], [-1.0, 13.0], [-1.0, -11.0], [-1.0, 0.5]]),
    np.array([1.0, 1.0]),
    np.array([-1, -1, -1, 1, 1]),
)


def price(margin):
    """One row's share of J. Its margin is its score times its label, and may be complex."""
    return (1 + cmath.exp(margin)) ** -2


@complex_loss.check()
def test_complex_loss_by_hand():
    """gives a loss that you can work by hand: the score is log 3, so σ is ½"""
    return expect(complex_loss(*ONE_ROW), (0.5 - 1) ** 2 / 4)


@complex_loss.check(PROBLEMS, examples=[WIDE, REAL])
def test_complex_loss_of_real_weights(X, w, y):
    """is kata 2's loss when w is real"""
    return expect(complex_loss(X, w, y), fmean(price(m).real for m in facing(X, y) @ w))


@complex_loss.check(PROBLEMS, examples=[ONE_ROW, WIDE])
def test_complex_loss_of_complex_weights(X, w, y):
    """follows the same formula when w is complex"""
    w = w + 0.01j * np.arange(1, len(w) + 1)
    return expect(complex_loss(X, w, y), np.average([price(m) for m in facing(X, y) @ w]))


@complex_loss.check(PROBLEMS, examples=[ONE_ROW, WIDE, REAL])
def test_complex_loss_gives_the_gradient(X, w, y):
    """has its slope in its imaginary part, even at eps = 1e-20"""
    for j in (0, len(w) - 1):
        nudged = w + 1e-20j * (np.arange(len(w)) == j)
        slope = complex_loss(X, nudged, y).then(lambda J: J.imag * 1e20, "Im J / eps", shape=())
        yield expect(slope, fmean(price(m).imag * 1e20 for m in facing(X, y) @ nudged))
