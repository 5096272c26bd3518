"""`Result` stands for a value that the student's code will give, and is used as that would be."""

import copy
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

import numpy as np

from grader.checks.calls import Action, Call, current_case, replace_within
from grader.checks.comparing import has_shape, items, unlabelled
from grader.runtime import helpers
from grader.runtime.packing import ExpectedPacker, Numbers
from grader.runtime.values import Value, read_values


class WrongForm(Exception):
    """A value lacks the form that a check needs to go on."""

    def __init__(self, form: str, value: Value, parts: int = 0) -> None:
        self.form, self.value = form, value
        self.parts = parts
        """How many things were due, if a tuple was."""


@dataclass(frozen=True)
class Side:
    """One side of a claim: a call's result, and what the judge works out from it."""

    source: Call
    """The call whose result is sent to the judge."""
    call: Call
    """The last call of the student's code on the way there."""
    steps: tuple[Callable[[Any], Any], ...] = ()
    label: str = ""
    places: tuple[int, ...] = ()
    """Which part of a tuple the steps pick, and which part of that."""
    worked_out: bool = False
    """False if the steps only pick a part."""

    def among(self, results: dict[Call, Value]) -> Value:
        value = results[self.source]
        for step in self.steps:
            value = step(value)
        return value


def _operator(function: Callable[..., Any], reflected: bool = False) -> Callable[..., "Result"]:
    def method(self: "Result", *other: Any) -> "Result":
        return apply(function, *other, self) if reflected else apply(function, self, *other)

    return method


class Result:
    """Call it, index it, take its attributes, do arithmetic on it, or pass it to another call.

    Each gives a new `Result`. The value itself is never known while a check's body runs.
    """

    _side: Side
    __array_ufunc__ = None  # So that NumPy leaves `array @ result` to us.

    def __init__(self, side: Side) -> None:
        vars(self)["_side"] = side

    def unpack(self, *labels: str) -> list["Result"]:
        """The parts of a result that is a tuple with exactly one part for each label."""

        def part(index: int, value: Value) -> Value:
            if len(parts := items(unlabelled(value))) != len(labels):
                raise WrongForm(f"{len(labels)} things: {', '.join(labels)}", value, len(labels))
            return parts[index]

        side = self._side
        return [
            Result(
                replace(
                    side,
                    steps=(*side.steps, partial(part, index)),
                    label=label,
                    places=(*side.places, index),
                )
            )
            for index, label in enumerate(labels)
        ]

    def then(
        self,
        function: Callable[[np.ndarray], Any],
        label: str,
        *,
        shape: tuple[int | None, ...],
    ) -> "Result":
        """`function` of this result, which must be finite and have `shape` (None: any length).

        The answer fails if it has another form, so an error in `function` is the check's own.
        """

        def step(given: Value) -> Value:
            value = unlabelled(given)
            if not isinstance(value, np.ndarray) or not has_shape(value, shape):
                sizes = str(shape).replace("None", "n")
                raise WrongForm(f"an array of shape {sizes}" if shape else "a number", given)
            if not np.isfinite(value).all():
                raise WrongForm("finite numbers", given)
            return as_expected(function(value if shape else value.reshape(())))

        side = self._side
        return Result(replace(side, steps=(*side.steps, step), label=label, worked_out=True))

    def __call__(self, /, *args: Any, **kwargs: Any) -> "Result":
        return _describe(Action.CALL, _operand(self), None, args, kwargs)

    def __getattr__(self, name: str) -> "Result":
        if name.startswith("__") or name == "_side":
            raise AttributeError(name)
        target = _operand(self)
        source = Call(Action.ATTRIBUTE, name, target, operands=(target,))
        return Result(Side(source, self._side.call))

    def __setattr__(self, name: str, value: Any) -> None:
        apply(setattr, self, name, value)

    def _unknown(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "the student's result is not known while a check's body runs. Compare it with "
            "expect(...), split a tuple with .unpack('a', 'b'), or work on it with .then(...)"
        )

    __bool__ = __iter__ = __len__ = __array__ = __float__ = __int__ = __contains__ = _unknown
    __eq__ = __ne__ = _unknown
    __hash__ = object.__hash__

    __getitem__, __setitem__ = _operator(operator.getitem), _operator(operator.setitem)
    __neg__, __abs__ = _operator(operator.neg), _operator(abs)
    __lt__, __le__ = _operator(operator.lt), _operator(operator.le)
    __gt__, __ge__ = _operator(operator.gt), _operator(operator.ge)
    __add__, __radd__ = _operator(operator.add), _operator(operator.add, reflected=True)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, reflected=True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, reflected=True)
    __pow__, __rpow__ = _operator(operator.pow), _operator(operator.pow, reflected=True)
    __mod__, __rmod__ = _operator(operator.mod), _operator(operator.mod, reflected=True)
    __and__, __rand__ = _operator(operator.and_), _operator(operator.and_, reflected=True)
    __or__, __ror__ = _operator(operator.or_), _operator(operator.or_, reflected=True)
    __invert__ = _operator(operator.invert)
    __floordiv__ = _operator(operator.floordiv)
    __rfloordiv__ = _operator(operator.floordiv, reflected=True)
    __truediv__ = _operator(operator.truediv)
    __rtruediv__ = _operator(operator.truediv, reflected=True)
    __matmul__ = _operator(operator.matmul)
    __rmatmul__ = _operator(operator.matmul, reflected=True)


def apply(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Result:
    """A builtin or a library's function, called beside the student's code: `apply(len, stack)`."""
    return _describe(Action.APPLY, None, function, args, kwargs)


def mutable(value: Any) -> Result:
    """An argument that a call is meant to change. Pass it on, and then `expect` its new value."""
    return apply(copy.deepcopy, value)


def first(values: Result, count: int) -> Result:
    """A list of the first values of a generator, which may be endless."""
    return apply(helpers.first, values, count)


def seed(number: int) -> None:
    """Seed `random` and `np.random` for the calls that follow."""
    current_case().effects.append(apply(helpers.seed, number)._side.source)


def as_expected(value: Any) -> Value:
    """`value` as the judge would see it, but that a tuple keeps its parts apart."""
    return as_expected_with_kind(value)[0]


def as_expected_with_kind(value: Any) -> tuple[Value, Numbers]:
    if isinstance(value, float) or (type(value) is np.ndarray and value.dtype == float):
        return np.array(value), Numbers.ANY
    packer = ExpectedPacker()
    packer.add(value)
    return read_values(*packer.packed())[0], packer.kinds[0]


def _operand(result: Result) -> Call:
    """The call that gives a result's value beside the student's code."""
    side = result._side
    if side.worked_out:
        raise TypeError("what .then(...) works out can only be given to expect(...)")
    call = side.source
    for place in side.places:
        call = Call(Action.APPLY, function=operator.getitem, args=(call, place), operands=(call,))
    return call


def _describe(
    action: Action,
    target: Call | None,
    function: Callable[..., Any] | None,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Result:
    operands, sides = [target] if target else [], []

    def as_argument(value: Any) -> Any:
        if isinstance(value, Result):
            operands.append(_operand(value))
            sides.append(value._side)
            return operands[-1]
        return value.copy() if type(value) is np.ndarray else value  # The body may change it later.

    args, kwargs = replace_within((args, kwargs), as_argument)
    call = Call(action, "", target, function, args, kwargs, tuple(operands))
    # A function that is called on plain values alone can leave nothing for a later call to find.
    if sides or (target and target.action is not Action.GLOBAL):
        current_case().effects.append(call)
    is_students = action is Action.CALL or not sides
    return Result(Side(call, call if is_students else sides[0].call))
