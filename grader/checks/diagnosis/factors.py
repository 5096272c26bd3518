"""Results that are a multiple of the right ones."""

from fractions import Fraction

import numpy as np

from grader.checks.diagnosis.samples import FEWEST, Sample, is_varied
from grader.checks.diagnosis.sentences import Quoting


def diagnose_factor(samples: list[Sample]) -> str | None:
    """A result that is always c times the right one, or c times a power of some size."""
    usable = [sample for sample in samples if abs(sample.want).max(initial=0) > 1e-3]
    ratios = np.array([(np.vdot(s.want, s.got) / np.vdot(s.want, s.want)).real for s in usable])
    numbers = np.concatenate([sample.want.ravel() for sample in samples])
    if not usable or not ratios.all() or (len(usable) < FEWEST and not is_varied(numbers)):
        return None
    if not all(s.equals(ratio * s.want) for s, ratio in zip(usable, ratios, strict=True)):
        return None
    if (constant := _steady(ratios)) is not None:
        if abs(constant - 1) < 1e-3:
            return None
        # In a few cases alone, N may happen to be the same throughout.
        rows = {sample.sizes().get("N") for sample in usable}
        if len(rows) == 1 and (count := rows.pop() or 0) > 2:
            for sign in (1, -1):
                if _steady(np.array([constant, count**sign])) is not None:
                    return _size_factor(1, "N", sign)
        return _quoting_unless_simple(_constant_factor(constant), constant)
    if len(usable) < FEWEST:
        return None
    every = [sample.sizes() for sample in usable]
    for name in every[0]:
        size = np.array([sizes.get(name, np.nan) for sizes in every], float)
        for power in (1, -1, 2, -2, 0.5, -0.5):
            if (constant := _steady(ratios / size**power)) is not None:
                return _quoting_unless_simple(_size_factor(constant, name, power), constant)
            if name == "N" and _steady(np.append(ratios / (1 - 1 / size) ** power, 1)):
                return "The result is off by just what N − 1 in place of N gives. Divide by N."
    return None


def _quoting_unless_simple(sentence: str, factor: float) -> str:
    simple = [str(whole) for whole in (1, 2, 3, 4, 8, 10, 100)]
    is_simple = _number(abs(factor)) in simple or _number(1 / abs(factor)) in simple
    return sentence if is_simple else Quoting(sentence)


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
