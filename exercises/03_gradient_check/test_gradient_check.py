"""The checks for kata 3. Run them with `pytest exercises/03_gradient_check`.

- An *example* compares one call with numbers worked out by hand.
- A *property* holds for any input. Hypothesis draws the inputs, and shrinks one that fails.
- A *gradient check* compares a formula for a slope with the slope that the complex step measures.

Under `.check`, calling `complex_step(f, w, eps)` describes a call of your function, and `expect`
says what must come back. Where it names no value, the solution's result is due. Your copy of the
course has those results, and none of the solution's code. The last two tests are plain ones, with
`assert` and `@given`.
"""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from kata_support import problems, table

from grader.checks import Exercise, Formula, arrays, expect

central_difference = Exercise("central_difference")
complex_step = Exercise("complex_step")
complex_loss = Exercise("complex_loss")

CANCER = table("breast_cancer")
REAL_W = np.random.RandomState(512).rand(62)[31:]

# A `Formula` is a function that a failure message can show.
BY_HAND = Formula("lambda w: np.prod(np.power(w, [3, 1]))"), np.array([1.0, 2.0])  # w₀³·w₁


def wave(a):
    """Its slope in each entry depends on all the others, so a nudge that is left behind shows."""
    return Formula("lambda w: np.sin(np.sum(a * w)) + np.sum(np.power(w, 3))", a=a)


def waves(steps):
    """(a, w, step), with one to five entries.

    A large step tells a method from the true gradient, and from every other method.
    """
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


@central_difference.check()
def test_central_difference_by_hand():
    """gives the estimate worked by hand"""
    expect(central_difference(*BY_HAND, 0.1), [6.02, 1])


@central_difference.check(waves([0.1, 0.5, 0.25, 0.01, 0.001]))
def test_central_difference_value(a, w, h):
    """is the slope between the points a step h ahead and a step h behind"""
    expect(central_difference(wave(a), w, h))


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
    expect(central_difference(wave(a), w, h))


# complex_step


@complex_step.check()
def test_complex_step_by_hand():
    """gives the estimate worked by hand"""
    expect(complex_step(*BY_HAND, 0.1), [5.98, 1])


@complex_step.check(waves([0.1, 0.5, 0.25, 0.01, 0.001]))
def test_complex_step_value(a, w, eps):
    """is the imaginary part of f a step i·eps away, divided by eps"""
    expect(complex_step(wave(a), w, eps))


@complex_step.check(
    examples=[*[(a, w, eps) for a, w in UNUSUAL for eps in (3.0, 0.1, 1e-8)], (*LONG, 0.1)]
)
def test_complex_step_anywhere(a, w, eps):
    """works at any point, for any number of entries, with large and small steps"""
    expect(complex_step(wave(a), w, eps))


@complex_step.check(waves([1e-20]), examples=[(*pair, 1e-20) for pair in UNUSUAL], cases=20)
def test_complex_step_stays_exact(a, w, eps):
    """is the true gradient at eps = 1e-20"""
    by_calculus = np.cos(a @ w) * a + 3 * w**2  # A gradient check: formula against measurement.
    expect(complex_step(wave(a), w, eps), by_calculus)


# complex_loss

PROBLEMS = problems(labels=(-1, 1))
REAL = CANCER.design, REAL_W, CANCER.signs
ONE_ROW = np.array([[-1.0, 2.0]]), np.array([0, np.log(3) / 2]), np.array([1])
WIDE = (
    np.array([[-1.0, 100.0], [-1.0, -98.0], [-1.0, 13.0], [-1.0, -11.0], [-1.0, 0.5]]),
    np.array([1.0, 1.0]),
    np.array([-1, -1, -1, 1, 1]),
)


@complex_loss.check()
def test_complex_loss_by_hand():
    """gives a loss that you can work by hand: the score is log 3, so σ is ½"""
    expect(complex_loss(*ONE_ROW), (0.5 - 1) ** 2 / 4)


@complex_loss.check(PROBLEMS, examples=[WIDE, REAL])
def test_complex_loss_of_real_weights(X, w, y):
    """is kata 2's loss when w is real"""
    expect(complex_loss(X, w, y))


@complex_loss.check(PROBLEMS, examples=[ONE_ROW, WIDE])
def test_complex_loss_of_complex_weights(X, w, y):
    """follows the same formula when w is complex"""
    w = w + 0.01j * np.arange(1, len(w) + 1)
    expect(complex_loss(X, w, y))


@complex_loss.check(PROBLEMS, examples=[ONE_ROW, WIDE, REAL])
def test_complex_loss_gives_the_gradient(X, w, y):
    """has its slope in its imaginary part, even at eps = 1e-20"""
    nudges = 1e-20j * np.eye(len(w))  # Each row moves one weight.
    for nudge in (nudges[0], nudges[-1]):
        loss = complex_loss(X, w + nudge, y)
        expect(loss.then(lambda J: J.imag * 1e20, "Im J / eps", shape=()))


# An example and a property, as you would write them in a project of your own


def test_central_difference_example():
    """finds that w² has the slope 6 at w = 3"""
    assert np.allclose(central_difference(lambda w: w[0] ** 2, np.array([3.0]), 0.5), [6])


@given(PROBLEMS)
@settings(max_examples=3)  # Hypothesis tries 100 unless told otherwise.
def test_complex_loss_is_bounded(problem):
    """lies between 0 and 1 when w is real"""
    X, w, y = problem
    assert 0 < np.real(complex_loss(X, w, y)) < 1
