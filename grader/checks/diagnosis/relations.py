"""Results of the right shape with wrong values: how do they relate to the right ones?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.claims import near

FEWEST = 4  # failing cases, below which a relation may be a coincidence


@dataclass
class Sample:
    got: np.ndarray
    want: np.ndarray
    arguments: dict[str, Any]
    holds: bool
    atol: float

    @classmethod
    def of(cls, seen: Observation, parameters: list[str]) -> "Sample | None":
        got, want = seen.got, seen.expected
        if isinstance(got, dict) and isinstance(want, dict) and got.keys() == want.keys():
            numbers = [(got[key], want[key]) for key in want]
            if not all(isinstance(n, np.ndarray) and n.ndim == 0 for p in numbers for n in p):
                return None
            got, want = np.array(numbers).reshape(-1, 2).T
        if not isinstance(got, np.ndarray) or not isinstance(want, np.ndarray):
            return None
        if got.shape != want.shape and not got.size == want.size == 1:
            return None
        arguments = seen.claim.got.call.named(parameters)
        return cls(got.reshape(want.shape), want, arguments, seen.holds, seen.claim.atol)

    def near(self, value: Any, part: Any = ...) -> np.ndarray:
        return np.asarray(near(self.got[part], value, self.atol, 1e-7))

    def equals(self, value: Any) -> bool:
        return np.shape(value) in ((), self.got.shape) and bool(self.near(value).all())

    def wrong_only_at(self, index: Any) -> bool:
        right = self.near(self.want)
        right[index] = True
        return bool(right.all())

    def sizes(self) -> dict[str, float]:
        """The quantities that a result is commonly scaled by in error."""
        sizes: dict[str, float] = {}
        for name, value in self.arguments.items():
            if isinstance(value, np.ndarray) and value.ndim and "N" not in sizes:
                sizes["N"] = len(value)
            if isinstance(value, np.ndarray) and value.ndim == 2:
                sizes[f"(the number of columns of {name})"] = value.shape[1]
            elif isinstance(value, int | float) and value:
                sizes[name] = value
        return sizes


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
    "The values are right, but in the wrong places.": (
        lambda s: replace(s, got=np.sort(s.got, None)).equals(np.sort(s.want, None))
    ),
    "Every entry equals the last one. Is one array stored again and again, then changed in "
    "place?": lambda s: s.near(s.want[-1]).all(),
    "Only the first entry is wrong. Does a loop start at 1, or is that entry a special case?": (
        lambda s: s.wrong_only_at(0)
    ),
    "Only the last entry is wrong. Does a loop stop one short?": lambda s: s.wrong_only_at(-1),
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


def diagnose_values(samples: list[Sample]) -> str | None:
    wrong = [sample for sample in samples if not sample.holds]
    if all((s.near(s.want) | ~np.isfinite(s.got)).all() for s in wrong) and (
        len(wrong) < len(samples) or any(np.isfinite(s.got).any() for s in wrong)
    ):
        return (
            "The result is right except where it is NaN or infinite. Look for an exponential "
            "that overflows, the log of 0, or a division by 0."
        )
    if len(wrong) < FEWEST or not all(np.isfinite(sample.got).all() for sample in samples):
        return None
    return next(_relations(samples, wrong), None)


def _relations(samples: list[Sample], wrong: list[Sample]) -> Iterator[str]:
    if factor := _factor(samples):
        yield factor
    # Any result of a single entry fits "only the first is wrong", and the like.
    has_places = all(s.got.ndim for s in samples) and any(len(s.got) > 1 for s in wrong)
    patterns = PATTERNS | PLACES if has_places else PATTERNS
    yield from (text for text, fits in patterns.items() if all(map(fits, wrong + samples)))
    got = np.concatenate([sample.got.real.ravel() for sample in samples])
    want = np.concatenate([sample.want.real.ravel() for sample in samples])
    if np.ptp(got) == 0:
        yield f"The result is {got[0]:.6g} whatever the input."
    if len(np.unique(want.round(6))) > FEWEST:
        slope, offset = np.linalg.lstsq(np.c_[want, np.ones_like(want)], got)[0]
        if abs(offset) > 1e-6 and all(s.equals(slope * s.want + offset) for s in samples):
            times = "" if abs(slope - 1) < 1e-6 else f" times {slope:.6g},"
            yield (
                f"The result is always the right one{times} {'plus' if offset > 0 else 'minus'} "
                f"{abs(offset):.6g}. Check the constants, their signs and the brackets."
            )
    if len(wrong) > len(samples) / 2 and np.allclose(got, want, 1e-3, 1e-4):
        yield (
            "The result is close, but right to only a few digits. Is a constant typed in short, "
            "an epsilon too large, an exact step approximated, or float32 used?"
        )


def _factor(samples: list[Sample]) -> str | None:
    """A result that is always c times the right one, or c times a power of some size."""
    usable = [sample for sample in samples if abs(sample.want).max(initial=0) > 1e-3]
    ratios = np.array([(np.vdot(s.want, s.got) / np.vdot(s.want, s.want)).real for s in usable])
    if len(usable) < FEWEST or not ratios.all():
        return None
    if not all(s.equals(ratio * s.want) for s, ratio in zip(usable, ratios, strict=True)):
        return None
    if (constant := _steady(ratios)) is not None:
        return _constant_factor(constant) if abs(constant - 1) > 1e-3 else None
    every = [sample.sizes() for sample in usable]
    for name in every[0]:
        size = np.array([sizes.get(name, np.nan) for sizes in every], float)
        for power in (1, -1, 2, -2, 0.5, -0.5):
            if (constant := _steady(ratios / size**power)) is not None:
                return _size_factor(constant, name, power)
            if name == "N" and _steady(np.append(ratios / (1 - 1 / size) ** power, 1)):
                return "The result is off by just what N − 1 in place of N gives. Divide by N."
    return None


def _steady(ratios: np.ndarray) -> float | None:
    middle = float(np.median(ratios))
    return middle if np.allclose(ratios, middle, 1e-4, 0) else None


def _number(value: float) -> str:
    simple = Fraction(value).limit_denominator(16)
    return str(simple) if abs(simple - value) < 1e-5 * abs(value) else f"{value:.4g}"


def _constant_factor(factor: float) -> str:
    if _number(factor) == "-1":
        return "The result has the wrong sign throughout. Is a minus lost or a difference reversed?"
    if _number(factor) == "100":
        return "The result is 100 times too large. Did you return a percentage for a fraction?"
    if abs(factor * np.log(10) - 1) < 1e-5 or abs(factor * np.log(2) - 1) < 1e-5:
        return "The result is off by what another base of logarithm gives. Use the natural log."
    size = f"{_number(abs(factor))} times too large"
    size = size if abs(factor) > 1 else f"{_number(1 / abs(factor))} times too small"
    sign = " and has the wrong sign" if factor < 0 else ""
    return f"The result is {size} on every input{sign}. Check the formula's constant factors."


def _size_factor(constant: float, name: str, power: float) -> str:
    scale = abs(constant) ** np.sign(power)
    size = {1: name, 2: f"{name}²", 0.5: f"√{name}"}[abs(power)]
    size = size if _number(scale) == "1" else f"{_number(scale)} · {size}"
    sign = " and has the wrong sign" if constant < 0 else ""
    if name == "N" and abs(power) == 1 and scale < 0.03:
        return "The result is scaled as if N, the number of rows, were a fixed number."
    if name == "N" or name.startswith("("):
        causes = {
            1: "Did you sum where the formula averages?",
            -1: "Did you average where the formula sums, or divide twice?",
        }
        if name == "N" and scale < 0.4:  # as 1/3 · N, from a table of three rows
            causes[1] += " Or is N a fixed number or a global variable?"
        seen = f"The result is {size} times too {'large' if power > 0 else 'small'}{sign}"
        seen += ", where N is the number of rows" if name == "N" else ""
    else:
        causes = {1: f"Is a division by {name} missing?", -1: f"Is a factor {name} missing?"}
        seen = f"The result is the right one {'times' if power > 0 else 'divided by'} {size}{sign}"
    causes[2] = f"Does {name} multiply where it should divide? `a / b * c` means `(a / b) * c`."
    return f"{seen}. {causes.get(int(power), f'Check where {name} enters the formula.')}"
