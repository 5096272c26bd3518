"""Known mistakes in kata 5, beyond those that the grader recognises in any formula.

A diagnosis is paired with a function that gives what the mistake would return or, if it takes
`got` or `result`, says whether a wrong result shows it. The first that fits is reported. The
other functions are parts from which those are built.
"""

from functools import reduce
from itertools import accumulate, product

import numpy as np
from kata_support import (
    bowl,
    chance,
    contents,
    facing,
    is_history,
    joined,
    listed,
    near,
    sizes,
    slopes,
)

from grader.checks import Exercise

l2_penalty = Exercise("l2_penalty")
l2_penalty_grad = Exercise("l2_penalty_grad")
penalized_grad = Exercise("penalized_grad")
hessian = Exercise("hessian")
newton = Exercise("newton")
minibatch_descent = Exercise("minibatch_descent")

BIAS = "The bias w[0] is penalised too. It must be spared."
LAST = "The last weight is spared in place of the bias, which is w[0]."
NO_PENALTY = "The penalty's part is missing."
PENALTY_SIGN = "The penalty's part has the wrong sign."
PENALTY_OVER_N = "The penalty's part is divided by N too. Only the data's part is a mean."
FROM_ZEROS = "It starts from zeros, not from w0."
HISTORY = "It returns a row of weights for every step. Return the last w only."
NO_MEAN = "The data's part is N times too large: it is a sum where the formula averages."


def combined(exercise, firsts, seconds, join):
    """A mistake in either of two parts, then in both. `join` gets None for a part that is right."""
    pairs = sorted(product(["", *firsts], ["", *seconds]), key=lambda pair: -pair.count(""))
    return [
        exercise.mistake(f"{one} {other}".strip())(join(firsts.get(one), seconds.get(other)))
        for one, other in pairs
        if one or other
    ]


def counted(w):
    """True for the weights that the penalty should count."""
    return np.arange(len(w)) > 0


# l2_penalty and l2_penalty_grad


def penalty_from(share):
    """Joins a wrong size and a wrong factor. The right factor is `share` times λ."""

    def join(size, factor):
        def mistake(w, strength, expected):
            right = share * strength
            return (size(w) if size else expected / right) * (factor(strength) if factor else right)

        return mistake

    return join


PENALTY = combined(
    l2_penalty,
    {
        BIAS: lambda w: w @ w,
        LAST: lambda w: w[:-1] @ w[:-1],
        "w[1] is left out along with the bias. Positions count from 0.": lambda w: w[2:] @ w[2:],
        "The last weight is left out. A slice or range stops before its end, so it should run "
        "to d, not d − 1.": lambda w: w[1:-1] @ w[1:-1],
        "Only w[1] is counted. Is a colon missing, or `return` inside a loop?": lambda w: w[1] ** 2,
        "Only the last weight is counted. Does a loop replace its total?": lambda w: w[-1] ** 2,
        "Only the bias is counted, the one weight that should be spared.": lambda w: w[0] ** 2,
        "This uses the length of the weights, not its square.": lambda w: np.hypot.reduce(
            abs(w[1:])
        ),
        "This uses the length of all of w: not squared, and with the bias.": np.linalg.norm,
        "This adds absolute values, not squares: an L1 penalty.": lambda w: abs(w) @ counted(w),
        "The weights are added up without being squared.": lambda w: w @ counted(w),
        "The sum is squared. Square each weight first, then add.": lambda w: (w @ counted(w)) ** 2,
        "The squares are averaged. The penalty adds them up.": lambda w: np.mean(w[1:] ** 2),
        "The sum of squares is divided by d. Nothing is averaged.": lambda w: np.mean(
            w**2 * counted(w)
        ),
        "The bias is subtracted without being squared.": lambda w: w @ w - w[0],
    },
    {
        "The factor is λ where it should be λ / 2: 2 times too large.": lambda strength: strength,
        "The factor is 1 / (2λ) where it should be λ / 2.": lambda strength: 0.5 / strength,
        "λ is squared along with the weights.": lambda strength: strength**2 / 2,
        "λ / 2 is squared along with the weights.": lambda strength: strength**2 / 4,
    },
    penalty_from(1 / 2),
)

PENALTY_GRAD = combined(
    l2_penalty_grad,
    {
        f"{BIAS} Its slope is 0.": lambda w: w,
        LAST: lambda w: w * counted(w)[::-1],
        "The bias's entry is missing. Keep it, as a 0: the shape is (d,).": lambda w: w[1:],
        "The bias's 0 is at the end. It belongs at the front.": lambda w: np.append(w[1:], 0),
        "The weights are moved one place on, and the last is lost.": lambda w: np.append(0, w[:-1]),
        "There is a 0 in front of all of w. It should replace the bias.": lambda w: np.append(0, w),
        "The entry of w[1] is 0 as well as that of the bias.": lambda w: (
            w * (np.arange(len(w)) > 1)
        ),
        "Only the signs of the weights are used, as for an L1 penalty.": lambda w: (
            np.sign(w) * counted(w)
        ),
        "The weights are still squared. Differentiate the square.": lambda w: w * w * counted(w),
    },
    {
        "The result is 2 times too large: the ½ cancels the square's 2.": lambda s: s * 2,
        "The result is 2 times too small: the square's 2 cancels the ½.": lambda s: s / 2,
    },
    penalty_from(1),
)


@l2_penalty_grad.mistake("Only the first entry is wrong. R does not depend on the bias: put a 0.")
def bias_slope(got, expected):
    return got.shape == expected.shape and np.allclose(got[1:], expected[1:]) and got[0] != 0


# penalized_grad and hessian


def with_p(wrong):
    """The data's part of the gradient, had `wrong(z, p)` stood in for the probabilities p."""
    return lambda part, X, z, p, y: part + (wrong(z, p) - p) @ X / len(X)


def from_gaps(wrong):
    return lambda part, X, z, p, y: wrong(z, p, y) @ X / len(X)


def gradient_from(data, penalty):
    def mistake(expected, X, w, y, strength):
        v, z = w * counted(w), X @ w
        part = expected - strength * v
        first = data(part, X, z, chance(np.exp(z)), y) if data else part
        return first + (penalty(v, w, strength, len(X)) if penalty else expected - part)

    return mistake


GRADIENT = combined(
    penalized_grad,
    {
        NO_MEAN: lambda part, X, *_: part * len(X),
        "The data's part has the wrong sign. The gap is p − y.": lambda part, *_: -part,
        "The data's part has the wrong sign, and is not divided by N.": lambda part, X, *_: (
            -part * len(X)
        ),
        "The data's part is 2 times too large.": lambda part, *_: part * 2,
        "The data's part is 2 times too small.": lambda part, *_: part / 2,
        "The data's part is divided by N twice.": lambda part, X, *_: part / len(X),
        "The data's part is divided by the number of columns, not of rows.": lambda part, X, *_: (
            part * len(X) / X.shape[1]
        ),
        "The data's part is reduced to one number.": lambda part, *_: part.sum(),
        "The data's part is averaged to one number.": lambda part, *_: part.mean(),
        "The bias's entry is cleared. Only the penalty spares it.": lambda part, *_: (
            part * counted(part)
        ),
        "The gaps are averaged without being multiplied by X.": lambda part, *_: -part[0],
        "The scores Xw stand where the probabilities p belong.": with_p(lambda z, p: z),
        "p has become 1 − p. Is the minus missing in the exponent?": with_p(lambda z, p: 1 - p),
        "p runs from −1 to 1, like kata 2's σ, not 0 to 1.": with_p(lambda z, p: 2 * p - 1),
        "p is rounded to 0 or 1. Use the probabilities themselves.": with_p(lambda z, p: z > 0),
        "The denominator of p is not in brackets.": with_p(lambda z, p: 1 + np.exp(-z)),
        "y is subtracted from the scores, not from p.": from_gaps(
            lambda z, p, y: chance(np.exp(z - y))
        ),
        "The labels are treated as ±1. Here they are 0 and 1.": from_gaps(
            lambda z, p, y: y * (p - 1)
        ),
        "The gaps have a factor p·(1 − p) too many. For the cross-entropy it cancels.": from_gaps(
            lambda z, p, y: (p - y) * p * (1 - p)
        ),
        "The first row is left out. Does a loop start at 1?": from_gaps(
            lambda z, p, y: (p - y) * counted(y)
        ),
    },
    {
        BIAS: lambda v, w, strength, n: w * strength,
        NO_PENALTY: lambda v, *_: 0 * v,
        PENALTY_SIGN: lambda v, w, strength, n: -v * strength,
        PENALTY_OVER_N: lambda v, w, strength, n: v * strength / n,
        f"{PENALTY_OVER_N} {BIAS}": lambda v, w, strength, n: w * strength / n,
        "The penalty's part is 2 times too large.": lambda v, w, strength, n: v * strength * 2,
        "The penalty's part is 2 times too small.": lambda v, w, strength, n: v * strength / 2,
        "The penalty's part is multiplied by λ twice.": lambda v, w, strength, n: v * strength**2,
        "The penalty R is added in place of its gradient.": lambda v, w, s, n: v @ v * s / 2,
        "λ is added without being multiplied by the weights.": lambda v, w, s, n: counted(w) * s,
    },
    gradient_from,
)


def weighted(weight):
    """The data's part of the Hessian, had each row the weight `weight(p)`."""
    return lambda part, X, z: np.einsum("n,nj,nk", weight(chance(np.exp(z))), X, X) / len(X)


def hessian_from(data, penalty):
    def mistake(expected, X, w, strength):
        right = strength * np.diag(counted(w))
        first = data(expected - right, X, X @ w) if data else expected - right
        return first + (penalty(right, w, strength, len(X)) if penalty else right)

    return mistake


HESSIAN = combined(
    hessian,
    {
        NO_MEAN: lambda part, X, _: part * len(X),
        "The data's part has the wrong sign.": lambda part, *_: -part,
        "The data's part is 2 times too large.": lambda part, *_: part * 2,
        "The data's part is 2 times too small.": lambda part, *_: part / 2,
        "The data's part is divided by the number of columns, not of rows.": lambda part, X, _: (
            part * len(X) / X.shape[1]
        ),
        "Only the diagonal is filled in.": lambda part, *_: part * np.eye(len(part)),
        "Only the upper triangle is filled in.": lambda part, *_: np.triu(part),
        "Only the lower triangle is filled in.": lambda part, *_: np.tril(part),
        "The data's part is zero. Is 1 − p in brackets?": lambda part, *_: 0 * part,
        "The rows are not weighted by p·(1 − p).": weighted(np.ones_like),
        "The rows are weighted by p alone, not by p·(1 − p).": weighted(lambda p: p),
        "The rows are weighted by 1 − p alone, not by p·(1 − p).": weighted(lambda p: 1 - p),
        "The rows are weighted by p², not by p·(1 − p).": weighted(np.square),
        "The rows are weighted by p·(1 + p), not by p·(1 − p).": weighted(lambda p: p + p * p),
        "The weight p·(1 − p) is applied twice, once to each X.": weighted(
            lambda p: (p - p * p) ** 2
        ),
        "All rows share one weight, the mean of p·(1 − p). Each needs its own.": weighted(
            lambda p: np.full_like(p, np.mean(p - p * p))
        ),
        "All rows share one weight, the sum of p·(1 − p). Each needs its own.": weighted(
            lambda p: np.full_like(p, np.sum(p - p * p))
        ),
        "The scores Xw stand where the probabilities p belong.": lambda _, X, z: (
            np.einsum("n,nj,nk", z - z * z, X, X) / len(X)
        ),
        "p runs from −1 to 1, like kata 2's σ, not 0 to 1.": weighted(
            lambda p: (2 * p - 1) * (2 - 2 * p)
        ),
        "A full N × N table stands where diag(p·(1 − p)) belongs.": lambda _, X, z: (
            np.outer(chance(np.exp(z)) @ X, chance(np.exp(-z)) @ X) / len(X)
        ),
    },
    {
        BIAS: lambda right, w, strength, n: strength * np.eye(len(w)),
        LAST: lambda right, *_: np.flip(right),
        NO_PENALTY: lambda right, *_: 0 * right,
        PENALTY_SIGN: lambda right, *_: -right,
        PENALTY_OVER_N: lambda right, w, strength, n: right / n,
        "The penalty's part is 2 times too large.": lambda right, *_: right * 2,
        "The penalty's part is 2 times too small.": lambda right, *_: right / 2,
        "λ is added to every entry. It belongs on the diagonal.": lambda _, w, s, n: s,
        "λ is added to whole columns. A flat array broadcasts: make it a diagonal matrix.": (
            lambda right, *_: right.diagonal()
        ),
        "λ is added to the whole block after the bias. It belongs on the diagonal.": (
            lambda _, w, strength, n: strength * np.outer(counted(w), counted(w))
        ),
        "The diagonal gets λ·w, the penalty's first derivative. The second is λ.": (
            lambda right, w, *_: right * w
        ),
    },
    hessian_from,
)


# newton


def bend(F, w, reach):
    """Central differences of the slope, with each nudge sized to the reach of its column."""
    nudges = np.diag(1e-5 / reach.clip(1))
    rises = [slopes(F, w + h) - slopes(F, w - h) for h in nudges]
    return rises / nudges.diagonal()[:, None] / 2


def stepping(step, count=lambda n: n, shares=(1, 1)):
    """The end of some steps, each made from H and ∇F here and at w0, with those shares of λ."""

    def mistake(X, y, w0, strength, num_steps):
        for_H, for_slope = (bowl(facing(X, y), strength * share) for share in shares)

        def at(w):
            return bend(for_H, w, abs(X).max(axis=0)), slopes(for_slope, w)

        return reduce(lambda w, _: w - step(*at(w), *at(w0)), range(count(num_steps)), w0)

    return mistake


def full(H, g, *_):
    return np.linalg.solve(H, g)


def later(step, count=lambda n: n):
    """`stepping`, for a mistake that shows only from the second step on."""
    return lambda X, y, w0, strength, num_steps, expected: (
        expected if num_steps < 2 else stepping(step, count)(X, y, w0, strength, num_steps)
    )


def always_from_w0(X, y, w0, strength, num_steps, expected):
    def again(w, _):
        return w0 - w + stepping(full)(X, y, w, strength, 1)

    return expected if num_steps < 2 else reduce(again, range(num_steps), w0)


NEWTON = listed(
    "newton",
    {
        "Each step is added, so it climbs. Subtract it.": stepping(lambda H, g, *_: -full(H, g)),
        "The step is H times ∇F. It needs the inverse of H.": stepping(lambda H, g, *_: H @ g),
        "The step is the plain gradient: H is not used.": stepping(lambda H, g, *_: g),
        "Only the diagonal of H is used. Solve with the whole matrix.": stepping(
            lambda H, g, *_: g / H.diagonal()
        ),
        "H is inverted entry by entry. `1 / H` and `H ** -1` are not its inverse.": stepping(
            lambda H, g, *_: (1 / H) @ g
        ),
        "H is worked out once, at w0. It changes with w.": later(lambda H, g, H0, _: full(H0, g)),
        "∇F is worked out once, at w0. It changes with w.": later(lambda H, g, _, g0: full(H, g0)),
        "H and ∇F are always those of w0. Work them out afresh at each w.": later(
            lambda H, g, *first: full(*first)
        ),
        "Only one step counts. Is `return` inside the loop, or does each step start from w0?": (
            later(full, lambda n: min(n, 1))
        ),
        "The result is a step behind. Does the loop run once too few, or is an update thrown "
        "away?": stepping(full, lambda n: n - 1),
        "It takes one step too many.": stepping(full, lambda n: n + 1),
        FROM_ZEROS: lambda X, y, w0, strength, num_steps: stepping(full)(
            X, y, 0 * w0, strength, num_steps
        ),
        "Each step is taken from w0. Take it from the current w.": always_from_w0,
        "H lacks the penalty's part.": stepping(full, shares=(0, 1)),
        "∇F lacks the penalty's part.": stepping(full, shares=(1, 0)),
        HISTORY: is_history,
    },
)


@newton.mistake(
    "It stops before num_steps steps are taken. Leave out any test for convergence or cap."
)
def stops_early(got, X, y, w0, strength, num_steps):
    ends = (stepping(full)(X, y, w0, strength, n) for n in range(num_steps))
    return any(np.allclose(got * abs(X).max(), end * abs(X).max(), 1e-5, 1e-8) for end in ends)


@newton.mistake("It takes a step even when num_steps is 0.")
def always_steps(got, X, y, w0, strength, num_steps):
    return num_steps == 0 and near(got, stepping(full)(X, y, w0, strength, 1))


def share_of_step(got, expected, w0, num_steps):
    """How much of a single step was taken, or NaN if it went in another direction."""
    share = (got - w0) @ (expected - w0) / np.sum((expected - w0) ** 2)
    return share if num_steps == 1 and near(got, w0 + share * (expected - w0)) else np.nan


@newton.mistake(
    "A step has the right direction but is cut short. Take it in full: no step size, division by "
    "N, line search or cap."
)
def shortened(got, expected, w0, num_steps):
    return 0 < share_of_step(got, expected, w0, num_steps) < 0.99


@newton.mistake(
    "A step has the right direction but is too long. Has ∇F a factor, such as N, that H lacks?"
)
def lengthened(got, expected, w0, num_steps):
    return share_of_step(got, expected, w0, num_steps) > 1.01


@newton.mistake("It returns the step H⁻¹∇F, not the weights that the step leads to.")
def step_itself(expected, w0):
    return w0 - expected


# make_batches


def merged(parts, size):
    return parts if len(parts[-1]) == size else [*parts[:-2], np.concatenate(parts[-2:])]


BATCHES = listed(
    "make_batches",
    {
        "The last, shorter piece is dropped. Keep the rows that are left over.": (
            lambda got, expected, batch_size: (
                len(expected[-1]) < batch_size and contents(got) == contents(expected[:-1])
            )
        ),
        "There is an empty piece at the end when batch_size divides the length exactly.": (
            lambda got, expected: contents(got) == [*contents(expected), []]
        ),
        "There is an empty piece at the start. Do the cuts begin at position 0?": (
            lambda got, expected: contents(got) == [[], *contents(expected)]
        ),
        "The last piece is missing. Does the loop stop one short?": (
            lambda got, expected: contents(got) == contents(expected[:-1])
        ),
        "The first piece is missing.": lambda got, expected: (
            contents(got) == contents(expected[1:])
        ),
        "Only the first piece is returned. Is `return` inside the loop?": (
            lambda got, expected: contents(expected[:1]) in (contents(got), [contents(got)])
        ),
        "The rows left over join the piece before. They make a shorter piece of their own.": (
            lambda got, expected, batch_size: (
                contents(got) == contents(merged(expected, batch_size))
            )
        ),
        "It makes batch_size pieces. That number is the length of each piece.": (
            lambda got, order, batch_size: len(got) == batch_size and joined(got) == order.tolist()
        ),
        "The rows are shared out evenly, as by `np.array_split`. Every piece but the last must "
        "have exactly batch_size entries.": (
            lambda got, order: (
                joined(got) == order.tolist()
                and sizes(got) == sizes(np.array_split(order, len(got)))
            )
        ),
        "The pieces hold 0, 1, 2, …: positions, or the order sorted. Keep the entries of `order` "
        "as they come.": lambda got, order: joined(got) == list(range(len(order))),
        "Each piece is sorted. Keep the entries as they come.": (
            lambda got, expected: contents(got) == [sorted(part) for part in contents(expected)]
        ),
        "The rows are dealt out in turn, like cards. Each piece must be consecutive.": (
            lambda got, order: (
                len(got) > 1
                and contents(got) == contents(order[i :: len(got)] for i in range(len(got)))
            )
        ),
        "The pieces have the right lengths, but the rows are rearranged. Do not shuffle.": (
            lambda got, expected: (
                sizes(got) == sizes(expected) and sorted(joined(got)) == sorted(joined(expected))
            )
        ),
        "The last piece is filled up to batch_size. Leave it short.": (
            lambda got, expected, batch_size: (
                sizes(got) == [batch_size] * len(expected)
                and contents(got[:-1]) == contents(expected[:-1])
                and set(expected[-1]) <= set(got[-1])
            )
        ),
        "Each piece starts one place after the one before, so they overlap. The starts should be "
        "batch_size apart.": lambda got, order, batch_size: (
            len(got) > 1
            and contents(got) == contents(order[i : i + batch_size] for i in range(len(got)))
        ),
        "Each piece lacks its last entry. A slice already stops before its end.": (
            lambda got, expected, batch_size: (
                contents(got) == contents(part[: batch_size - 1] for part in expected)
            )
        ),
        "Every piece after the first is empty. A slice needs its end, not its length.": (
            lambda got, expected: len(got) > 1 and joined(got) == joined(expected[:1])
        ),
        "The last row is lost. A slice that ends at −1, or at the length minus 1, leaves it out.": (
            lambda got, order: joined(got) == order[:-1].tolist()
        ),
    },
)


# minibatch_descent


def plain(data, penalty, n, size):
    return size * (data + penalty)


def walking(step, plan=lambda batches, n: batches):
    """The end of a walk through `plan(batches, N)`. `n` holds the counts that a step may misuse."""

    def mistake(X, y, w0, strength, step_size, batches):
        def move(w, rows):
            n = {"batch": len(rows), "all": len(y), "first": len(batches[0]), "steps": len(batches)}
            data = slopes(bowl(facing(X[rows], y[rows]), 0), w)
            return w - step(data, strength * w * counted(w), n, step_size)

        return reduce(move, plan(batches, len(y)), w0)

    return mistake


def scaled(data, penalty):
    return walking(lambda d, p, n, size: size * (d * data(n) + p * penalty(n)))


def data_scaled(factor):
    return scaled(factor, lambda n: 1)


def penalty_scaled(factor):
    return scaled(lambda n: 1, factor)


def both_scaled(factor):
    return scaled(factor, factor)


def from_start(X, y, w0, strength, step_size, batches):
    bowls = (bowl(facing(X[rows], y[rows]), strength) for rows in batches)
    return w0 - step_size * sum(slopes(F, w0) for F in bowls)


def with_bias(X, y, w0, strength, step_size, batches):
    bowls = (bowl(facing(X[rows], y[rows]), 0) for rows in batches)
    return reduce(lambda w, L: w - step_size * (slopes(L, w) + strength * w), bowls, w0)


def with_first_labels(X, y, w0, strength, step_size, batches):
    bowls = (bowl(facing(X[rows], y[: len(rows)]), strength) for rows in batches)
    return reduce(lambda w, F: w - step_size * slopes(F, w), bowls, w0)


def decaying(X, y, w0, strength, step_size, batches):
    def move(w, n):
        return from_start(X, y, w, strength, step_size / (n + 1), batches[n : n + 1])

    return reduce(move, range(len(batches)), w0)


MINIBATCH = listed(
    "minibatch_descent",
    {
        "Each step is added, so it climbs. Subtract it.": both_scaled(lambda n: -1),
        "The data's part has the wrong sign. The gap is p − y.": data_scaled(lambda n: -1),
        "A batch's part is divided by the number of all rows. Its N is the batch's length.": (
            data_scaled(lambda n: n["batch"] / n["all"])
        ),
        "Every batch is divided by the first one's length. Their lengths differ.": (
            data_scaled(lambda n: n["batch"] / n["first"])
        ),
        "A batch's part is a sum where the formula averages.": data_scaled(lambda n: n["batch"]),
        "The step is divided by the batch's length once more. ∇F is already a mean.": (
            both_scaled(lambda n: 1 / n["batch"])
        ),
        "The step is multiplied by the batch's share of the rows.": (
            both_scaled(lambda n: n["batch"] / n["all"])
        ),
        "The step is divided by the number of batches.": both_scaled(lambda n: 1 / n["steps"]),
        NO_PENALTY: penalty_scaled(lambda n: 0),
        PENALTY_SIGN: penalty_scaled(lambda n: -1),
        PENALTY_OVER_N: penalty_scaled(lambda n: 1 / n["batch"]),
        "The penalty is counted twice. ∇F already holds it.": penalty_scaled(lambda n: 2),
        "λ is scaled by the batch's share of the rows. It is the same in every step.": (
            penalty_scaled(lambda n: n["batch"] / n["all"])
        ),
        "λ is divided by the number of batches. It is the same in every step.": (
            penalty_scaled(lambda n: 1 / n["steps"])
        ),
        "step_size multiplies only the data's part. It applies to the penalty's too.": walking(
            lambda data, penalty, n, size: size * data + penalty
        ),
        BIAS: with_bias,
        "The labels are the first ones in y, not those of the batch's rows.": with_first_labels,
        "The steps shrink as it goes. step_size is the same in every step.": decaying,
        FROM_ZEROS: lambda X, y, w0, strength, step_size, batches: walking(plain)(
            X, y, 0 * w0, strength, step_size, batches
        ),
        "strength and step_size are swapped.": lambda X, y, w0, strength, step_size, batches: (
            walking(plain)(X, y, w0, step_size, strength, batches)
        ),
        "It returns w0 unchanged. Are the new weights thrown away?": lambda w0: w0,
        "Every step uses all the rows, not its own batch.": walking(
            plain, lambda batches, n: [np.arange(n)] * len(batches)
        ),
        "Only the first batch is used. Is `return` inside the loop?": walking(
            plain, lambda batches, n: batches[:1]
        ),
        "Only the last batch counts. Does each step start from w0, or is the update outside the "
        "loop?": walking(plain, lambda batches, n: batches[-1:]),
        "The first batch is skipped.": walking(plain, lambda batches, n: batches[1:]),
        "The last batch is skipped.": walking(plain, lambda batches, n: batches[:-1]),
        "The batches are taken in reverse order.": walking(plain, lambda batches, n: batches[::-1]),
        "Every step uses the first batch.": walking(plain, lambda b, n: b[:1] * len(b)),
        "It takes a step for each row, not for each batch.": walking(
            plain, lambda batches, n: np.concatenate(batches)[:, None]
        ),
        "It takes one step from all the batches together, not one for each.": walking(
            plain, lambda batches, n: [np.concatenate(batches)]
        ),
        "Each step uses only one row of its batch, the first.": walking(
            plain, lambda batches, n: [rows[:1] for rows in batches]
        ),
        "Every gradient is taken at w0. Each step starts where the last one ended.": from_start,
        "It takes one step along the mean of the gradients at w0, not one for each batch.": (
            lambda X, y, w0, strength, step_size, batches: from_start(
                X, y, w0, strength, step_size / len(batches), batches
            )
        ),
        HISTORY: is_history,
    },
)


@minibatch_descent.mistake(
    "It stops before the batches run out. Leave out any test for convergence."
)
def leaves_batches(got, X, y, w0, strength, step_size, batches):
    def move(w, rows):
        return w - step_size * slopes(bowl(facing(X[rows], y[rows]), strength), w)

    return any(near(got, w) for w in accumulate(batches[:-1], move, initial=w0))
