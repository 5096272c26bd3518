"""Results of the wrong form: another shape, order or kind of thing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.comparing import is_sequence, parts_of
from grader.checks.diagnosis.sentences import OfTheFunction, QuotingOfTheFunction
from grader.runtime.values import Other, Raised, Stream, Table

CALLABLES = ("builtin_function_or_method", "function", "method")
Test = Callable[[np.ndarray, np.ndarray], Any]


def _close(a: np.ndarray, b: np.ndarray) -> bool:
    return a.shape == b.shape and np.allclose(a, b, 1e-6, 1e-8)


def _reduces_to(many: np.ndarray, few: np.ndarray) -> bool:
    axes = [None, *range(many.ndim)]
    return any(_close(f(many, axis), few) for f in (np.sum, np.mean) for axis in axes)


SHAPES: dict[str, Test] = {
    "The result is a column or row matrix where a flat array is asked for: (n, 1) is not (n,). "
    "Is there a `reshape` or `keepdims` too many?": (
        lambda got, want: got.ndim > want.ndim > 0 and got.squeeze().shape == want.squeeze().shape
    ),
    "The values are right, but the result is transposed: rows and columns are swapped.": (
        lambda got, want: want.ndim == 2 and _close(got.T, want)
    ),
    "The values are right, but flattened. Keep the shape that the docstring gives.": (
        lambda got, want: got.ndim < want.ndim and _close(got.ravel(), want.ravel())
    ),
    "The result is one sum or mean short: its entries still have to be combined.": (
        lambda got, want: got.ndim > want.ndim and _reduces_to(got, want)
    ),
    "The result is the right one summed or averaged once too often.": (
        lambda got, want: got.ndim < want.ndim and _reduces_to(want, got)
    ),
    "The values are right, but the first entry is missing. Does a loop or slice start at 1?": (
        lambda got, want: want.ndim > 0 and _close(got, want[1:])
    ),
    "The values are right, but the last entry is missing. Does a loop stop one short?": (
        lambda got, want: want.ndim > 0 and _close(got, want[:-1])
    ),
    "The values are right, but there is one entry too many at the end.": (
        lambda got, want: got.ndim > 0 and _close(got[:-1], want)
    ),
    "The values are right, but there is one entry too many at the start.": (
        lambda got, want: got.ndim > 0 and _close(got[1:], want)
    ),
    "The result is an array where one number is asked for. Is a sum or mean missing, or taken "
    "along one axis only?": lambda got, want: want.ndim == 0,
    "The result is one number where an array is asked for. Is there a sum, mean or dot product "
    "too many, or one that lacks its `axis`?": lambda got, want: got.ndim == 0 < want.ndim,
    "The result is a matrix where a flat array is asked for. Is `*` used where `@` is meant, or "
    "has a column been combined with a flat array, which broadcasts?": (
        lambda got, want: got.ndim == 2 and want.ndim == 1
    ),
}


def diagnose_form(wrong: list[Observation]) -> str | None:
    first = wrong[0]
    if isinstance(first.got, Other) and first.got.type_name in CALLABLES:
        return "The result is a function, and not its value. Are the brackets of a call missing?"
    if isinstance(first.got, Other) and first.got.type_name:
        return QuotingOfTheFunction(
            f"The result is {first.got.text:.60}, not the plain values asked for."
        )
    if isinstance(first.got, Stream) and not isinstance(first.expected, Stream):
        kind = f"an object of type {first.got.type_name:.40}"
        return QuotingOfTheFunction(f"The function returns {kind}, not the plain values asked for.")
    if isinstance(first.expected, Raised):
        if any(isinstance(seen.got, Raised) for seen in wrong):
            return None
        return OfTheFunction("The function returns a value where it should `raise`.")
    if isinstance(first.got, str) and not isinstance(first.expected, str):
        return OfTheFunction(
            "The function returns text. Return the value itself, not a printed form of it."
        )
    if isinstance(first.got, frozenset) and is_sequence(first.expected):
        return "The result is a set, which has no order, where a sequence is asked for."
    if first.wanted_parts:
        return OfTheFunction(f"The function must return exactly {first.wanted_form}.")
    if isinstance(first.expected, dict):
        return _of_dicts(wrong)
    if isinstance(first.expected, Table):
        return _of_tables(wrong)
    if not all(isinstance(v, np.ndarray) for seen in wrong for v in (seen.got, seen.expected)):
        return None
    return _of_shapes(wrong) if _is_about_arrays(first) else _of_plain_shapes(wrong)


def _is_about_arrays(seen: Observation) -> bool:
    """Lists of numbers arrive as arrays too, and to their writer advice on axes means nothing."""
    arguments = [
        value for call in seen.claim.calls for value in (*call.args, *call.kwargs.values())
    ]
    parts = (part for argument in arguments for part in parts_of(argument))
    return not arguments or any(hasattr(part, "shape") for part in parts)


def _of_plain_shapes(wrong: list[Any]) -> str | None:
    if all(seen.got.ndim > 0 == seen.expected.ndim for seen in wrong):
        return "The result is a list or tuple where one value is asked for."
    if all(seen.got.ndim == 0 < seen.expected.ndim for seen in wrong):
        return "The result is one value where a list of them is asked for."
    if all(seen.got.ndim > seen.expected.ndim for seen in wrong):
        return "The result is nested too deeply: its items are lists, and should not be."
    return None


def _of_shapes(wrong: list[Any]) -> str | None:
    """Square and one-row inputs can hide a wrong shape, so only the others are evidence."""
    odd = [s for s in wrong if s.got.shape != s.expected.shape]
    odd = [s for s in odd if s.expected.ndim or s.got.size != 1]
    for text, test in SHAPES.items() if odd else ():
        if all(test(seen.got, seen.expected) for seen in odd):
            return text
    if odd and all(_is_crossed(s.got, s.expected, s.claim.got.call.args) for s in odd):
        return (
            "The result's size follows the rows where it should follow the columns, or the "
            "reverse. Check each `axis` and transpose."
        )
    return None


def _is_crossed(got: np.ndarray, want: np.ndarray, arguments: tuple[Any, ...]) -> bool:
    """Whether a result is as long as the wrong side of a matrix argument."""
    sides = next((set(a.shape) for a in arguments if getattr(a, "ndim", 0) == 2), None)
    sizes = zip(got.shape, want.shape, strict=False)
    return got.ndim == want.ndim and all(a == b or {a, b} == sides for a, b in sizes)


def _of_dicts(wrong: list[Observation]) -> str | None:
    dicts = [(seen.got, seen.expected) for seen in wrong if isinstance(seen.got, dict)]
    if not dicts:
        return OfTheFunction("The function must return a dict.")
    if all(got.keys() > want.keys() for got, want in dicts):
        return "The dict has keys beyond those asked for."
    if all(got.keys() < want.keys() for got, want in dicts):
        return "The dict lacks some of the keys asked for."
    if all(got and {*map(str, got.values())} <= want.keys() for got, want in dicts):
        return "The dict is inside out: what should be its keys are its values."
    return None


def _of_tables(wrong: list[Observation]) -> str | None:
    got, want = wrong[0].got, wrong[0].expected
    if not isinstance(got, Table) or (got.columns is None) != (want.columns is None):
        return f"The result must be a {'Series' if want.columns is None else 'DataFrame'}."
    if got.columns != want.columns and (got.columns, got.index) == (want.index, want.columns):
        return "The table is transposed: its rows and columns are swapped."
    pairs = {"rows": (got.index, want.index), "columns": (got.columns or [], want.columns or [])}
    for noun, (ours, theirs) in pairs.items():
        if len(ours) != len(theirs):
            return f"The result has too {'few' if len(ours) < len(theirs) else 'many'} {noun}."
        if ours != theirs and set(ours) == set(theirs):
            return f"The result has the right {noun}, but in another order."
        if ours != theirs:
            return f"The result has the right number of {noun}, but they have other labels."
    return None
