"""A claim says which calls to make and what must come back. It makes no call itself."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from grader.checks.calls import Action, Call, current_case, with_operands
from grader.checks.comparing import Likeness, parts_of, unsupported
from grader.checks.comparing import near as near  # A copy of the 1.0.0 course looks for it here.
from grader.checks.results import Result, Side, as_expected_with_kind
from grader.errors import GraderFault
from grader.runtime import helpers
from grader.runtime.packing import Numbers, kind_of_numbers
from grader.runtime.values import Raised, Value

SINGLE_PRECISION: dict[str, Any] = {"atol": 1e-5, "rtol": 1e-4}
"""The tolerances for `float32`, in which right formulas differ from the seventh digit on."""


class Expected(Enum):
    SOLUTIONS = auto()
    """Whatever the solution gives. A batch puts the value in its place."""
    NO_EXCEPTION = auto()


@dataclass(frozen=True, eq=False)
class Claim:
    got: Side
    expected: Any
    """A value, another `Side`, or one of `Expected`."""
    effects: tuple[Call, ...] = ()
    """The calls made before it that could bear on its result."""
    options: tuple[tuple[str, Any], ...] = ()
    """The fields of `Likeness` that are not left as they are by default."""
    otherwise: str = ""
    """The diagnosis, if it fails."""
    largest_integer: float = 0
    """If every expected number is an integer, the largest of them."""
    is_from_solution: bool = False
    numbers: Numbers = Numbers.ANY
    """What the expected numbers are."""

    @property
    def is_direct(self) -> bool:
        """Whether the expected value is known before any call is made."""
        return not isinstance(self.expected, Side)

    @property
    def sides(self) -> list[Side]:
        return [self.got] if self.is_direct else [self.got, self.expected]

    @cached_property
    def calls(self) -> list[Call]:
        return with_operands([*self.effects, *(side.source for side in self.sides)])

    @cached_property
    def likeness(self) -> Likeness:
        defaults = SINGLE_PRECISION if self._is_single_precision() else {}
        likeness = Likeness(nan_is_due=self.is_direct, **defaults | dict(self.options))
        if likeness.rtol * self.largest_integer < 0.25:
            return likeness
        return replace(likeness, rtol=0.25 / self.largest_integer)  # Off by one is never close.

    def _is_single_precision(self) -> bool:
        """Whether the expected value or an argument is `float32`."""
        arguments = [[*call.args, *call.kwargs.values()] for call in self.calls]
        arrays = (part for part in parts_of(arguments) if isinstance(part, np.ndarray))
        return self.numbers is Numbers.SINGLE_PRECISION or any(
            kind_of_numbers(array.dtype) is Numbers.SINGLE_PRECISION for array in arrays
        )

    @property
    def atol(self) -> float:
        return self.likeness.atol

    @property
    def rtol(self) -> float:
        return self.likeness.rtol

    def accepts(self, got: Value, expected: Any) -> bool:
        if expected is Expected.NO_EXCEPTION:
            return not isinstance(got, Raised)
        return self.likeness.difference(got, expected) is None

    def expecting(self, value: Value, numbers: Numbers) -> "Claim":
        """The same claim, with a known value in the place of the expected one."""
        if not isinstance(value, np.ndarray) and (other := unsupported(value)):
            raise GraderFault(
                f"the expected value holds {other.text}, which cannot be compared. Of an object, "
                "expect its attributes or its methods' results. Of a large table, expect its "
                ".shape, its .describe() and some rows, such as .iloc[::100]"
            )
        is_whole = numbers >= Numbers.INTEGERS
        arrays = (part for part in parts_of(value) if isinstance(part, np.ndarray) and is_whole)
        largest = max((float(abs(array).max(initial=0)) for array in arrays), default=0)
        return replace(self, expected=value, largest_integer=largest, numbers=numbers)


def expect(
    got: Result,
    expected: Any = Expected.SOLUTIONS,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    ordered: bool | None = None,
    raises: Any = Expected.SOLUTIONS,
    otherwise: str = "",
) -> Claim:
    """Claim that a result equals a value or another result. With neither, the solution's is due.

    `raises` is the exception due instead: its class, its class's name, or an instance whose text
    the message must hold. `raises=None` claims only that the call returns.
    """
    if not isinstance(got, Result):
        raise TypeError("expect() takes a call of the exercise first, then the expected value")
    is_array = isinstance(expected, np.ndarray | np.generic)
    if isinstance(expected, int) or (is_array and expected.dtype == int):
        rtol = 0
    given = {"atol": atol, "rtol": rtol, "ordered": ordered}
    options = tuple((name, value) for name, value in given.items() if value is not None)
    case = current_case()
    claim = Claim(got._side, expected, tuple(case.effects), options, otherwise)
    if raises is not Expected.SOLUTIONS:
        claim.got.source.catch = True
        outcome = Expected.NO_EXCEPTION if raises is None else _as_raised(raises)
        claim = replace(claim, expected=outcome)
    elif isinstance(expected, Result):
        claim = replace(claim, got=_as_of_now(got), expected=_as_of_now(expected))
    elif expected is Expected.SOLUTIONS:
        claim = replace(claim, got=_as_of_now(got), is_from_solution=True)
    else:
        claim = replace(claim, got=_as_of_now(got)).expecting(*as_expected_with_kind(expected))
    case.claims.append(claim)
    return claim


def of_type(claim: Claim, names: tuple[str, ...]) -> Claim:
    """The claim that the call behind another claim returns a value of one of the named types."""
    call = claim.got.call
    source = Call(Action.APPLY, function=helpers.type_among, args=(call, names), operands=(call,))
    wanted = " or ".join(names)
    advice = f"The result must be of type {wanted}."
    return Claim(Side(source, call, label="the type"), wanted, claim.effects, otherwise=advice)


def _as_of_now(result: Result) -> Side:
    """As in Python, a result is seen with the changes that calls have made to it since."""
    side, effects = result._side, current_case().effects
    if not effects or effects[-1].order <= side.source.order:
        return side
    source = side.source
    now = Call(Action.APPLY, function=helpers.itself, args=(source,), operands=(source,))
    is_argument = side.call.action is Action.APPLY
    return replace(side, source=now, call=effects[-1] if is_argument else side.call)


def _as_raised(due: Any) -> Raised:
    if isinstance(due, Exception):
        return Raised((type(due).__name__,), str(due.args[0]) if due.args else "")
    if isinstance(due, type) and issubclass(due, Exception):
        return Raised((due.__name__,), "")
    if isinstance(due, str):
        return Raised((due,), "")
    raise TypeError("raises= takes an exception's class, such as ValueError, or its name")
