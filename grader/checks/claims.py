"""A claim says which calls to make and what must come back. It makes no call itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from grader.runtime.values import Value, plain


@dataclass(frozen=True, eq=False)
class Call:
    exercise: str
    args: tuple[Any, ...]

    def named(self, parameters: list[str]) -> dict[str, Any]:
        return dict(zip(parameters, self.args, strict=False))


class WrongForm(Exception):
    """A value lacks the form that a check needs to go on. Holds that form, and the value."""


@dataclass(frozen=True)
class Result:
    """What a call will return, or something worked out from that."""

    call: Call
    steps: tuple[Callable[[Any], Any], ...] = ()
    label: str = ""
    worked_out: bool = False
    """False if the steps only pick a part."""

    def unpack(self, *labels: str) -> list["Result"]:
        """The parts of a result that is a tuple with exactly one part for each label."""

        def part(index: int, value: Value) -> Value:
            if len(parts := items(value)) != len(labels):
                raise WrongForm(f"{len(labels)} things: {', '.join(labels)}", value)
            return parts[index]

        return [
            replace(self, steps=(*self.steps, partial(part, index)), label=label)
            for index, label in enumerate(labels)
        ]

    def then(
        self, function: Callable[[np.ndarray], Any], label: str, *, shape: tuple[int | None, ...]
    ) -> "Result":
        """`function` of this result, which must be finite and have `shape` (None: any length).

        The answer fails if it has another form, so an error in `function` is the check's own.
        """

        def step(value: Value) -> Value:
            if not isinstance(value, np.ndarray) or not _has_shape(value, shape):
                sizes = str(shape).replace("None", "n")
                raise WrongForm(f"an array of shape {sizes}" if shape else "a number", value)
            if not np.isfinite(value).all():
                raise WrongForm("finite numbers", value)
            return as_expected(function(value if shape else value.reshape(())))

        return Result(self.call, (*self.steps, step), label, worked_out=True)

    def among(self, results: Mapping[Call, Value]) -> Value:
        value = results[self.call]
        for step in self.steps:
            value = step(value)
        return value


def near(got: np.ndarray, expected: Any, atol: Any, rtol: Any) -> np.ndarray:
    """Like `np.isclose` at a third of the cost, and beyond the reach of an answer's patches."""
    close: np.ndarray = (abs(got - expected) - rtol * abs(expected) <= atol) | (got == expected)
    return close


def _has_shape(array: np.ndarray, shape: tuple[int | None, ...]) -> bool:
    if not shape or array.shape == shape:
        return bool(shape) or array.size == 1
    sizes = zip(array.shape, shape, strict=False)
    return array.ndim == len(shape) and all(s == want or (want is None and s) for s, want in sizes)


@dataclass(frozen=True)
class Claim:
    got: Result
    expected: Any
    atol: float
    rtol: float

    @property
    def is_direct(self) -> bool:
        """Whether the expected value is known before any call is made."""
        return not isinstance(self.expected, Result)

    @property
    def calls(self) -> list[Call]:
        return [side.call for side in (self.got, self.expected) if isinstance(side, Result)]

    def accepts(self, got: Value, expected: Any) -> bool:
        """Values count and types do not. Shapes are strict, but size 1 may stand for a scalar."""
        if isinstance(expected, np.ndarray):
            return (
                isinstance(got, np.ndarray)
                and _has_shape(got, expected.shape)
                and bool(near(got, expected, self.atol, self.rtol).all())
            )
        if isinstance(expected, dict):
            return (
                isinstance(got, dict)
                and got.keys() == expected.keys()
                and all(self.accepts(got[key], expected[key]) for key in expected)
            )
        if isinstance(expected, list):
            parts = items(got)
            return len(parts) == len(expected) and all(map(self.accepts, parts, expected))
        return type(got) is type(expected) and bool(got == expected)


def expect(got: Result, expected: Any, *, atol: float = 1e-9, rtol: float = 1e-7) -> Claim:
    """Claim that a result equals a value, or another result. Integers get no relative slack."""
    if not isinstance(got, Result):
        raise TypeError("expect() takes a call of the exercise first, then the expected value.")
    if isinstance(expected, Result):
        return Claim(got, expected, atol, rtol)
    exact = isinstance(expected, int) or getattr(expected, "dtype", None) == np.dtype(int)
    return Claim(got, as_expected(expected), atol, 0 if exact else rtol)


def as_expected(value: Any) -> Value:
    """Like `plain`, but a tuple keeps its parts apart, so that each is judged by itself."""
    if isinstance(value, tuple) and value:
        return [as_expected(part) for part in value]
    if type(value) is np.ndarray and value.dtype == float:
        return value.copy()
    if isinstance(value, float):
        return np.array(value)
    return plain(dict(value) if isinstance(value, Mapping) else value)


def items(value: Value) -> list[Value]:
    """The parts of a sequence. Parts of equal shape arrive stacked in one array."""
    if isinstance(value, np.ndarray) and value.ndim:
        return [value[index, ...] for index in range(len(value))]
    return value if isinstance(value, list) else []
