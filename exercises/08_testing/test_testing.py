"""The checks for kata 8. Run them with `pytest exercises/08_testing`.

They give each of your tests right versions, which it must pass, and wrong ones, which it must fail.
The planted bugs are listed below, so you will learn more if you read this file last.
"""

import random
from dataclasses import dataclass

from hypothesis import strategies as st

from grader.checks import Exercise, Formula, expect

Version = tuple[str, ...]  # The source of each function that a test is given.
LAST_DIGIT = "(1 + 2**-50)"
SEEDS = st.integers(0, 2**64).filter(bool)  # Without the filter, the one case would always be 0.


@dataclass
class Versions:
    right: list[Version]
    rounded: Version  # Also right, but off in the last digit.
    nonsense: Version
    bugs: dict[str, Version]  # Each under what it does.


def checks_of(name, versions):
    """The five checks that every test goes through, by name, to become globals of this file."""
    test = Exercise(name)

    def run(version):
        return test(*map(Formula, version))

    def passes(version):
        """Any result will do. An error is not caught, so that you are shown its line."""
        result = run(version)
        return expect(result, result)

    def right_versions():
        """passes right versions"""
        return map(passes, versions.right)

    def rounding():
        """passes a right version that differs in the last digit, as `==` does not"""
        return passes(versions.rounded)

    def nonsense():
        """fails a version that gives nonsense"""
        advice = (
            "Your test passes even a version that always gives −1. It must call the version that "
            "it is given, and `assert` something about the result: returning False fails nothing, "
            "and an inner function does nothing until you call it."
        )
        return expect(run(versions.nonsense), raises=Exception, otherwise=advice)

    def planted_bugs():
        """catches every planted bug"""
        for bug, version in versions.bugs.items():
            advice = f"A bug got through: this version {bug}"
            yield expect(run(version), raises=Exception, otherwise=advice)

    def values_alone(seed):
        """gives the same verdicts when the versions come in disguise, in any order"""
        advice = "A test must judge by the values that come back, and remember nothing."
        for functions, is_right in in_disguise(versions, random.Random(seed)):
            yield expect(test(*functions), raises=None if is_right else Exception, otherwise=advice)

    for body in (right_versions, rounding, nonsense, planted_bugs, values_alone):
        body.__name__ = f"{name}_{body.__name__}"
    fixed = [test.check()(body) for body in (right_versions, rounding, nonsense, planted_bugs)]
    drawn = test.check(SEEDS, cases=1)(values_alone)
    return {check.name: check for check in [*fixed, drawn]}


def in_disguise(versions, chance):
    """Each version's functions, and whether it is right. All have the same source but for a key."""
    right = [*versions.right, versions.rounded]
    pool = [*right, *versions.bugs.values()]
    chance.shuffle(pool)
    sources = [f"[{', '.join(each)}][key % {len(pool)}]" for each in zip(*pool, strict=True)]
    for place in chance.sample(range(len(pool)), len(pool)):
        key = place + len(pool) * chance.getrandbits(32)
        yield [Formula(source, key=key) for source in sources], pool[place] in right


# test_huber_examples


def huber(inside="abs(r) <= delta", near="r**2 / 2", far="delta * (abs(r) - delta / 2)"):
    return (f"lambda r, delta: 1.0 * np.where({inside}, {near}, {far})",)


HUBER = Versions(
    right=[huber(), huber(inside="abs(r) < delta", far="delta * abs(r) - delta**2 / 2")],
    rounded=(f"{huber()[0]} * {LAST_DIGIT}",),
    nonsense=("lambda r, delta: -1.0",),
    bugs={
        "forgets to halve r² for the gaps within delta.": huber(near="r**2"),
        "squares every gap, even beyond delta.": huber(far="r**2 / 2"),
        "is a straight line even within delta.": huber(near="delta * (abs(r) - delta / 2)"),
        "forgets `abs`, and so squares a large negative gap.": huber(inside="r <= delta"),
        "squares a large positive gap, though not a negative one.": huber(inside="r >= -delta"),
        "does not multiply by delta, which is right if delta is 1.": huber(
            far="abs(r) - delta / 2"
        ),
        "changes pieces at |r| = 1 and not at delta, so it is wrong only between the two.": huber(
            inside="abs(r) <= 1"
        ),
    },
)
globals().update(checks_of("test_huber_examples", HUBER))


# test_softplus_properties


def softplus(beta=1, change=""):
    """This form never overflows, and never rounds to below max(0, x)."""
    return (f"lambda x: (np.maximum(0, x) + np.log1p(np.exp(-{beta} * abs(x))) / {beta}){change}",)


PROPERTIES = Versions(
    right=[softplus(1), softplus(3.7)],
    rounded=softplus(0.6, f" * {LAST_DIGIT}"),
    nonsense=("lambda x: -1.0",),
    bugs={
        "takes the logarithm to base 2, so softplus(x) − softplus(−x) is not x.": softplus(
            0.6, " / np.log(2)"
        ),
        "is shifted down to pass through 0, so it dips below max(0, x).": softplus(
            1, " - np.log(2)"
        ),
        "has lost a minus sign, so it falls while x is negative.": (
            "lambda x: np.maximum(0, x) + np.logaddexp(0, abs(x))",
        ),
        "takes a short cut too soon, and gives x itself above x = 4. Only within ±4 is "
        "softplus(x) − softplus(−x) equal to x.": (
            "lambda x: 1.0 * np.where(x > 4, x, np.logaddexp(0, 0.5 * x) / 0.5)",
        ),
    },
)
globals().update(checks_of("test_softplus_properties", PROPERTIES))


# test_softplus_extremes

EXTREMES = Versions(
    right=[("lambda x: np.logaddexp(0, x)",), softplus()],
    rounded=softplus(1, f" * {LAST_DIGIT}"),
    nonsense=("lambda x: -1.0",),
    bugs={
        "overflows to `inf` above x = 709.": ("lambda x: np.log1p(np.exp(x))",),
        "overflows to `inf` below x = −709.": (
            "lambda x: 1.0 * np.where(np.isinf(np.exp(-x)), np.inf, np.logaddexp(0, x))",
        ),
        "avoids overflow by treating every x above 700 as 700.": (
            "lambda x: np.log1p(np.exp(np.minimum(x, 700)))",
        ),
        "gives 0 below x = −37, where 1 + e^x rounds to 1. The answer is tiny there, but not 0.": (
            "lambda x: np.maximum(0, x) + np.log(1 + np.exp(-abs(x)))",
        ),
    },
)
globals().update(checks_of("test_softplus_extremes", EXTREMES))


# test_gradient

TABLE = "X=np.array([[-1, 0.53, 2.1], [-1, -1.7, 0.9], [-1, 1.2, -0.4]]), y=[0.83, -0.47, 9.1]"
OTHER_TABLE = "X=np.array([[-1, 1.3, 0.2], [-1, 0.4, -2.6]]), y=[-6.17, 0.29]"
LOSS = (
    "np.mean([r**2 / 2 if abs(r) <= 1 else np.sqrt(r**2) - 0.5 for r in X @ w - y])"
    " + 0.1 * (w[1]**2 + w[2]**2)"
)
FIT = "X.T @ np.clip(X @ w - y, -1, 1) / len(y)"
PENALTY = "np.multiply(w, [0, 0.2, 0.2])"
GRADIENT = f"{FIT} + {PENALTY}"


def model(gradient=GRADIENT, table=TABLE):
    return f"lambda w, {table}: {LOSS}", f"lambda w, {table}: {gradient}"


GRADIENTS = Versions(
    right=[model(), model(table=OTHER_TABLE)],
    rounded=model(f"({GRADIENT}) * {LAST_DIGIT}"),
    nonsense=model("-np.ones(3)"),
    bugs={
        "forgets the penalty, which has no slope at w = 0.": model(FIT),
        "penalises the bias too, so only entry 0 is wrong, and only if w[0] is not 0.": model(
            f"{FIT} + np.multiply(w, 0.2)"
        ),
        "stops one weight early, and leaves the last entry 0.": model(f"({GRADIENT}) * [1, 1, 0]"),
        "drops the signs of the weights, which does no harm if none is negative.": model(
            f"(lambda w: {GRADIENT})(np.abs(w))"
        ),
        "is off by 1e-6, as a rough estimate would be. Your tolerance forgives that.": model(
            f"{GRADIENT} + 1e-6"
        ),
    },
)
globals().update(checks_of("test_gradient", GRADIENTS))
