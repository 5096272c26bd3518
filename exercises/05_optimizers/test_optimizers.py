"""The checks for kata 5. Run them with `pytest exercises/05_optimizers`.

- An *example* compares one call with numbers worked out by hand.
- A *property* holds for any input. Hypothesis draws the inputs, and shrinks one that fails.
- A *gradient check* compares a formula for a slope with the slope that the complex step measures.

Under `.check`, calling `hessian(X, w, strength)` describes a call of your function, and `expect`
says what must come back. Where it names no value, the solution's result is due. Your copy of the
course has those results, and none of the solution's code. The last two tests are plain ones, with
`assert` and `@given`.
"""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from kata_support import problems, table

from grader.checks import Exercise, arrays, expect, solution

l2_penalty = Exercise("l2_penalty")
l2_penalty_grad = Exercise("l2_penalty_grad")
penalized_grad = Exercise("penalized_grad")
hessian = Exercise("hessian")
newton = Exercise("newton")
make_batches = Exercise("make_batches")
minibatch_descent = Exercise("minibatch_descent")

# The complex step of kata 3: add i·STEP to one input, and the output's imaginary part is STEP times
# the slope in that input.
STEP = 1e-30

CANCER = table("breast_cancer")
REAL_X, REAL_Y = CANCER.design[:, :11], 1 - CANCER.target  # The ten "mean" features.
REAL_W = np.random.RandomState(512).rand(11) - 0.4
SHUFFLED = np.random.RandomState(512).permutation(569)

LESSON_X, LESSON_Y = np.array([[-1.0, 0], [-1, 1], [-1, 2], [-1, 3]]), np.array([0, 0, 1, 1])
LESSON_W, ZEROS = np.array([3.0, 2.0]), np.zeros(2)

STRENGTHS = st.sampled_from([0.3, 0.1, 0.75, 1.5])
PROBLEMS = problems(labels=(0, 1))


# l2_penalty and l2_penalty_grad

WEIGHTS = st.tuples(st.one_of([arrays(d) for d in (3, 2, 4, 5, 8)]), STRENGTHS)
ODD_WEIGHTS = [
    (np.array([5.0, 2.0, -4.0]), 0.0),
    (np.array([5.0]), 0.5),  # A bias and nothing else.
    (np.array([1.5, 1.5, 0.0, -1.5]), 1.0),  # The bias is known by its place, not by its value.
    (np.array([7.0, -3000.0, 0.25]), 200.0),
    (np.array([0.5, 2e-4, -3e-4]), 1000.0),
    (np.array([0.5, 20.0, -30.0]), 1e-7),
    (np.random.RandomState(512).rand(31), 1 / 569),
]


@l2_penalty.check(WEIGHTS, examples=[(np.array([5.0, 2.0, -4.0]), 0.25)])
def test_l2_penalty_value(w, strength):
    """is λ / 2 times the sum of the squared weights after the bias"""
    expect(l2_penalty(w, strength))


@l2_penalty.check(examples=ODD_WEIGHTS)
def test_l2_penalty_at_any_size(w, strength):
    """holds for any λ ≥ 0, and for weights of any size and number"""
    expect(l2_penalty(w, strength))


@l2_penalty_grad.check(WEIGHTS, examples=[(np.array([5.0, 2.0, -4.0]), 0.25)])
def test_l2_penalty_grad_complex_step(w, strength):
    """matches the complex-step gradient of R"""
    nudges = STEP * 1j * np.eye(len(w))  # Each row moves one weight.
    slopes = [solution.l2_penalty(w + nudge, strength).imag / STEP for nudge in nudges]
    expect(l2_penalty_grad(w, strength), slopes)


@l2_penalty_grad.check(examples=ODD_WEIGHTS)
def test_l2_penalty_grad_at_any_size(w, strength):
    """holds for any λ ≥ 0, and for weights of any size and number"""
    expect(l2_penalty_grad(w, strength))


# penalized_grad and hessian

POINTS = st.tuples(PROBLEMS, STRENGTHS).map(lambda drawn: (*drawn[0], drawn[1]))
ODD_POINTS = [
    (LESSON_X, LESSON_W, LESSON_Y, 0.0),
    (LESSON_X[3:], LESSON_W, LESSON_Y[:1], 0.5),  # One row.
    (LESSON_X, LESSON_W, np.ones(4, dtype=int), 100.0),  # One class.
    (LESSON_X * [1, 500], np.array([9.0, 0.02]), LESSON_Y[::-1], 0.25),  # Scores from −9 to 21.
    (REAL_X, REAL_W, REAL_Y, 1 / 569),
]


@penalized_grad.check(POINTS, examples=[(LESSON_X, LESSON_W, LESSON_Y, 0.25)])
def test_penalized_grad_value(X, w, y, strength):
    """is the gradient of F, the cross-entropy plus the penalty"""
    expect(penalized_grad(X, w, y, strength))


@penalized_grad.check(examples=ODD_POINTS)
def test_penalized_grad_on_any_table(X, w, y, strength):
    """holds for λ = 0, one row, one class, large features and the real data"""
    expect(penalized_grad(X, w, y, strength))


@hessian.check()
def test_hessian_by_hand():
    """gives the matrix worked by hand"""
    expect(hessian(LESSON_X, ZEROS, 0.25), [[0.25, -0.375], [-0.375, 1.125]])


@hessian.check(POINTS)
def test_hessian_is_the_curvature(X, w, y, strength):
    """holds the second derivatives of F"""
    # They are the slopes of the gradient, so the complex step measures them a row at a time.
    nudges = STEP * 1j * np.eye(len(w))
    rows = [solution.penalized_grad(X, w + nudge, y, strength).imag / STEP for nudge in nudges]
    expect(hessian(X, w, strength), np.array(rows))


@hessian.check(examples=ODD_POINTS)
def test_hessian_on_any_table(X, w, _, strength):
    """holds for λ = 0, one row, large features and the real data"""
    expect(hessian(X, w, strength))


# newton


@st.composite
def starts(draw):
    """Both classes occur and the start is near zero, so no step can run away."""
    X, w, y = draw(PROBLEMS)
    X, y = np.vstack([X, -X[:2] * 0.5]).round(4), np.append(y, 1 - y[:2])
    X[:, 0] = -1
    H = solution.hessian(X, w / 2, 1)
    assume(abs(H).min() > 2e-3)  # A zero in H would hide mistakes.
    return X, y, w / 2, draw(STRENGTHS)


@newton.check()
def test_newton_by_hand():
    """takes the step worked by hand"""
    expect(newton(LESSON_X, LESSON_Y, ZEROS, 0.25, 1), [4 / 3, 8 / 9])


@newton.check(starts(), cases=25)
def test_newton_takes_a_step(X, y, w0, strength):
    """takes the step w ← w − H⁻¹∇F"""
    expect(newton(X, y, w0, strength, 1))


@newton.check(st.tuples(starts(), st.integers(2, 3)), cases=25)
def test_newton_arrives(start, num_steps):
    """ends where num_steps steps lead, each with a fresh H and ∇F"""
    expect(newton(*start, num_steps))


@newton.check(
    examples=[
        (LESSON_X, LESSON_Y, LESSON_W, 0.25, 0),
        (LESSON_X, LESSON_Y, np.array([5.0, 0.1]), 0.25, 1),  # It overshoots, and F rises.
        (LESSON_X, np.array([0, 1, 1, 0]), np.array([5e-9, -8e-9]), 0.25, 1),  # Almost there.
        (LESSON_X * [1, 0.1], np.array([0, 1, 0, 1]), ZEROS, 0.0, 2),  # A very flat bowl.
        (REAL_X, REAL_Y, np.zeros(11), 0.01, 2),
    ]
)
def test_newton_takes_full_steps(X, y, w0, strength, num_steps):
    """takes every step in full, however long or short, and none if num_steps is 0"""
    expect(newton(X, y, w0, strength, num_steps))


@newton.check(examples=[(1.0, 19), (2e6, 3)])
def test_newton_never_stops_early(x, num_steps):
    """goes on when the gradient or the step has become tiny"""
    # Two mirrored rows and no penalty: there is no minimum, and the weights never stop growing.
    X, y = np.array([[-1, x], [-1, -x]]), np.array([1, 0])
    expect(newton(X, y, ZEROS, 0.0, num_steps), atol=1e-2 / x)


@newton.check()
def test_newton_finds_the_minimum():
    """reaches the minimum on the real data in 8 steps"""
    expect(newton(REAL_X, REAL_Y, np.zeros(11), 0.01, 8))


# make_batches


@st.composite
def batchings(draw):
    """(order, batch_size): enough rows for some full batches, and often for a shorter one."""
    size = draw(st.integers(2, 4))
    full, rest = draw(st.integers(1, 10 // size)), draw(st.integers(0, size - 1))
    rows = full * size + rest
    assume(rows > 3)
    return np.argsort(draw(arrays(rows))), size


@make_batches.check(batchings())
def test_make_batches_cuts_in_order(order, batch_size):
    """cuts order into consecutive pieces of batch_size, of which the last may be shorter"""
    expect(make_batches(order, batch_size))


@make_batches.check()
def test_make_batches_by_hand():
    """gives the batches worked by hand"""
    expect(make_batches(np.array([4, 0, 6, 2, 5, 1, 3]), 3), ([4, 0, 6], [2, 5, 1], [3]))


@make_batches.check(
    examples=[
        ([2, 0, 3, 1], 1),
        ([2, 0, 3, 1], 2),
        ([2, 0, 3, 1], 4),
        ([2, 0, 1], 10),
        ([0], 1),
        ([40, 7, 19, 7, 300], 3),  # Any row numbers will do.
        (SHUFFLED, 32),
    ]
)
def test_make_batches_of_any_size(order, batch_size):
    """takes any row numbers, and any batch_size from 1 to more than there are"""
    expect(make_batches(np.array(order), batch_size))


# minibatch_descent


@st.composite
def short_walks(draw):
    """The arguments for two to four steps, on batches of any length that may share rows."""
    X, w0, y = draw(PROBLEMS)
    lots = draw(arrays((draw(st.integers(2, 4)), len(y))))
    batches = [np.argsort(lot)[: max(1, sum(lot > 0))] for lot in lots]
    return X, y, w0, draw(STRENGTHS), draw(st.sampled_from([0.5, 0.2, 0.05, 0.75])), batches


BATCHES = [np.array([3, 0]), np.array([1]), np.array([2, 1, 0])]
REAL_BATCHES = [*SHUFFLED[:544].reshape(17, 32), SHUFFLED[544:]]


@minibatch_descent.check(
    short_walks(), examples=[(LESSON_X, LESSON_Y, ZEROS, 0.25, 1.0, BATCHES[:2])], cases=50
)
def test_minibatch_descent_arrives(X, y, w0, strength, step_size, batches):
    """takes one step for each batch, from that batch's rows alone"""
    expect(minibatch_descent(X, y, w0, strength, step_size, batches))


@minibatch_descent.check(
    examples=[
        (LESSON_X, LESSON_Y, LESSON_W, 0.0, 0.5, [np.array([0])]),
        (LESSON_X, LESSON_Y, ZEROS, 0.25, 1e-7, BATCHES),  # Steps that look like convergence.
        (LESSON_X, LESSON_Y, ZEROS, 0.25, 4.0, BATCHES),  # Steps so large that F rises.
        (LESSON_X * [1, 50], LESSON_Y, ZEROS, 0.25, 1e-3, BATCHES),  # Steep gradients.
        # The first batch has a gradient of zero, and the second has not.
        (LESSON_X[[1, 1, 3]], LESSON_Y[1:], ZEROS, 0.25, 0.5, [np.array([0, 1]), np.array([2])]),
        (LESSON_X, LESSON_Y, ZEROS, 0.01, 0.05, BATCHES * 501),
        (REAL_X, REAL_Y, REAL_W, 0.01, 0.1, REAL_BATCHES),
    ]
)
def test_minibatch_descent_takes_every_step(X, y, w0, strength, step_size, batches):
    """takes every step in full, however many there are and however long or short"""
    expect(minibatch_descent(X, y, w0, strength, step_size, batches))


# An example and a property, as you would write them in a project of your own


def test_l2_penalty_example():
    """is 25 for the weights 3 and 4 at λ = 2, whatever the bias"""
    assert np.allclose(l2_penalty(np.array([100.0, 3.0, 4.0]), 2.0), 25)


@given(rows=st.integers(1, 9), batch_size=st.integers(1, 4))
@settings(max_examples=3)  # Hypothesis tries 100 unless told otherwise.
def test_make_batches_loses_nothing(rows, batch_size):
    """gives order back when its pieces are joined"""
    batches = make_batches(np.arange(rows), batch_size)
    assert [row for batch in batches for row in batch] == list(range(rows))
