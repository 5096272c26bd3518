"""Results of the right shape with wrong values: how do they relate to the right ones?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks.diagnosis.factors import diagnose_factor
from grader.checks.diagnosis.samples import FEWEST, Sample, is_varied
from grader.checks.diagnosis.sentences import Quoting, Symptom

PATTERNS: dict[str, Callable[[Sample], Any]] = {
    "The result is always zero. Is it ever filled in, is `//` used, or do equal things cancel?": (
        lambda s: s.equals(0)
    ),
    "The result is one of the arguments, unchanged. Is the value that you work out thrown away?": (
        lambda s: any(isinstance(a, np.ndarray) and s.equals(a) for a in s.arguments.values())
    ),
    "The result is 1 minus the right one. Are you measuring the opposite thing?": (
        lambda s: s.equals(1 - s.want)
    ),
    "The result is the size of the right one, without its sign. Is there an `abs` too many?": (
        lambda s: s.equals(abs(s.want))
    ),
    "The result is 1 divided by the right one. Is a fraction upside down?": (
        lambda s: s.equals(1 / s.want)
    ),
    "The result is the square of the right one. Is a square root missing?": (
        lambda s: s.equals(s.want**2)
    ),
    "The result is the square root of the right one. Is a square missing?": (
        lambda s: s.equals(np.sqrt(s.want))
    ),
    "The fractions are cut off. Is the result stored in an integer array, or `//` used for `/`?": (
        lambda s: s.equals(np.trunc(s.want)) or s.equals(np.floor(s.want))
    ),
    "The result is the right one rounded. Return it in full, and round only to print.": (
        lambda s: any((abs(s.got - s.want.round(n)) < 1e-14).all() for n in range(9))
    ),
}
PLACES: dict[str, Callable[[Sample], Any]] = {
    "The values are right, but transposed: rows and columns are swapped.": (
        lambda s: s.equals(s.want.T)
    ),
    "The values are right, but in reverse order.": lambda s: s.equals(s.want[::-1]),
    "Each value comes one place late. Is it recorded before the update, or an index one short?": (
        lambda s: s.near(s.want[:-1], np.s_[1:]).all()
    ),
    "Each value comes one place early. Is the first one skipped, or an index one too far?": (
        lambda s: s.near(s.want[1:], np.s_[:-1]).all()
    ),
    Symptom("The values are right, but in the wrong places."): (
        lambda s: replace(s, got=np.sort(s.got, None)).equals(np.sort(s.want, None))
    ),
    "Every entry equals the last one. Is one array stored again and again, then changed in "
    "place?": lambda s: s.near(s.want[-1]).all(),
    "Only the first entry is wrong. Does a loop start at 1, or is that entry a special case?": (
        lambda s: s.wrong_only_at(0) and not s.got[0].any()
    ),
    "Only the last entry is wrong. Does a loop stop one short?": (
        lambda s: s.wrong_only_at(-1) and not s.got[-1].any()
    ),
    "Only the first entry is wrong. Check whatever treats that one apart.": (
        lambda s: s.wrong_only_at(0)
    ),
    "Only the last entry is wrong. Check whatever treats that one apart.": (
        lambda s: s.wrong_only_at(-1)
    ),
    "Only the first entry is filled in. Is `return` inside the loop?": (
        lambda s: s.near(s.want)[0].all() and not s.got[1:].any()
    ),
    "Only the first column is wrong. Does a loop start at 1, or is that column a special case?": (
        lambda s: s.got.ndim == 2 and s.wrong_only_at((..., 0))
    ),
    "Only the diagonal is wrong.": (
        lambda s: s.got.ndim == 2 and s.wrong_only_at(np.eye(*s.got.shape, dtype=bool))
    ),
}


REGIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "The values are wrong only where the input is 0. Do your branches leave that case out?": (
        lambda x: x == 0
    ),
    "The values are wrong only where the input is negative.": lambda x: x < 0,
    "The values are wrong only where the input is positive.": lambda x: x > 0,
    "The values are wrong only where the input is far from 0. Is something clipped, or a wrong "
    "value put in for an overflow?": lambda x: abs(x) > 3,
}


def diagnose_values(samples: list[Sample]) -> str | None:
    wrong = [sample for sample in samples if not sample.holds]
    if all((s.near(s.want) | ~np.isfinite(s.got)).all() for s in wrong) and (
        len(wrong) < len(samples) or any(np.isfinite(s.got).any() for s in wrong)
    ):
        return (
            "The result is right except where it is NaN or infinite. Look for an exponential "
            "that overflows, the log of 0, or a division by 0."
        )
    if not all(np.isfinite(sample.got).all() for sample in samples):
        return None
    if found := _of_truths(samples, wrong):
        return Symptom(found)
    # A few cases may fit a relation by chance, unless they hold many different numbers.
    numbers = np.concatenate([sample.want.ravel() for sample in wrong])
    if len(wrong) < FEWEST and not (len(wrong) == len(samples) and is_varied(numbers)):
        return None
    return next(_relations(samples, wrong), None)


def _of_truths(samples: list[Sample], wrong: list[Sample]) -> str | None:
    """For a function that answers yes or no."""
    is_truth = len(samples) >= FEWEST and all(sample.is_truth() for sample in samples)
    if not is_truth or len({bool(sample.want) for sample in samples}) < 2:
        return None
    if len(wrong) == len(samples):
        return "The result is always the opposite of the right one. Is a condition turned round?"
    if len({bool(sample.got) for sample in samples}) == 1:
        return f"The result is {bool(wrong[0].got)} whatever the input. Can the other be reached?"
    return None


def _relations(samples: list[Sample], wrong: list[Sample]) -> Iterator[str]:
    if factor := diagnose_factor(samples):
        yield factor
    # Any result of a single entry fits "only the first is wrong", and the like.
    has_places = all(s.got.ndim for s in samples) and any(len(s.got) > 1 for s in wrong)
    patterns = PATTERNS | PLACES if has_places else PATTERNS
    yield from (text for text, fits in patterns.items() if all(map(fits, wrong + samples)))
    got = np.concatenate([sample.got.real.ravel() for sample in samples])
    want = np.concatenate([sample.want.real.ravel() for sample in samples])
    if np.ptp(got) == 0:
        yield Quoting(f"The result is {got[0]:.6g} whatever the input.")
    if len(np.unique(want.round(6))) > FEWEST:
        slope, offset = np.linalg.lstsq(np.c_[want, np.ones_like(want)], got)[0]
        if abs(offset) > 1e-6 and all(s.equals(slope * s.want + offset) for s in samples):
            times = "" if abs(slope - 1) < 1e-6 else f" times {slope:.6g},"
            yield Quoting(
                f"The result is always the right one{times} {'plus' if offset > 0 else 'minus'} "
                f"{abs(offset):.6g}. Check the constants, their signs and the brackets."
            )
    yield from (
        Symptom(text) for text, region in REGIONS.items() if _is_wrong_only(region, samples)
    )
    if len(wrong) > len(samples) / 2 and np.allclose(got, want, 1e-3, 1e-4):
        yield (
            "The result is close, but right to only a few digits. Is a constant typed in short, "
            "an epsilon too large, an exact step approximated, or float32 used?"
        )


def _is_wrong_only(region: Callable[[np.ndarray], np.ndarray], samples: list[Sample]) -> bool:
    """For a function that works entry by entry on its first argument."""
    inputs = [next(iter(sample.arguments.values()), None) for sample in samples]
    pairs = [(x, s) for x, s in zip(inputs, samples, strict=True) if isinstance(x, np.ndarray)]
    if len(pairs) < len(samples) or any(x.shape != sample.got.shape for x, sample in pairs):
        return False
    elsewhere = np.concatenate([sample.near(sample.want)[~region(x)] for x, sample in pairs])
    return len(elsewhere) > 2 * FEWEST and bool(elsewhere.all())
