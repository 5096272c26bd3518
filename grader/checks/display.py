"""A failed claim as short text: what came back, what was due, and where they differ."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.calls import Action
from grader.checks.claims import Claim, Expected
from grader.checks.comparing import Difference, Likeness, is_sequence, items
from grader.checks.pasting import as_python
from grader.checks.results import Side
from grader.course.definitions import Kind
from grader.course.model import Kata
from grader.records import Failure
from grader.runtime.packing import Numbers
from grader.runtime.values import Atom, Other, Raised, Stream, Table

MOST_ENTRIES = 36


def show(value: Any, digits: int = 4) -> str:
    match value:
        case np.ndarray() if value.size > MOST_ENTRIES or (value.ndim > 1 and not value.size):
            start = ", ".join(show(entry, digits) for entry in value.flat[:3].tolist())
            return f"<shape {value.shape}: {start}, ...>"
        case np.ndarray() | np.generic():
            return show(value.tolist(), digits)
        case float() if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        case float() | complex():
            return f"{value + 0:.{digits}g}"
        case list():
            return f"[{_joined(show(item, digits) for item in value)}]"
        case tuple():
            return f"({_joined(show(item, digits) for item in value)})"
        case frozenset():
            return f"{{{_joined(sorted(map(_label, value)))}}}" if value else "set()"
        case dict():
            return f"{{{_joined(f'{_label(k)}: {show(v, digits)}' for k, v in value.items())}}}"
        case Table():
            return _table(value, digits)
        case Stream():
            return f"a {value.type_name:.40} that gives {show(value.items, digits)}"
        case Raised():
            return f"raised {value.types[0]:.60}: {value.message:.400}".removesuffix(": ")
        case Atom() | Other():
            return f"{value.text:.80}"
        case Expected.NO_EXCEPTION:
            return "no exception"
    return f"{value!r:.200}"


def _label(key: Any) -> str:
    return show(key, 15)


def _joined(texts: Iterable[str]) -> str:
    """Joined by commas, and cut short if that would be long."""
    shown = list(islice(texts, MOST_ENTRIES + 1))
    joined = ", ".join(shown)
    return joined if len(shown) <= MOST_ENTRIES and len(joined) < 500 else f"{joined[:200]} ..."


def _table(table: Table, digits: int) -> str:
    if table.columns is not None:
        return f"a DataFrame of {len(table.index)} rows, with columns {show(table.columns, 15)}"
    pairs = zip(table.index, table.data[0], strict=True)
    return f"a Series {{{_joined(f'{_label(k)}: {show(v, digits)}' for k, v in pairs)}}}"


def describe(seen: Observation, rule: str, kata: Kata) -> Failure:
    claim, got, expected = seen.claim, seen.got, seen.expected
    call = as_python(claim.calls, kata)
    if seen.wanted_form:
        return Failure(rule, call, show(got), seen.wanted_form)
    if _is_the_answer(claim, kata):
        return _without_the_answer(seen, rule, call)
    digits = _digits_that_differ(got, expected)
    texts = [
        show(_as_meant(value, claim), digits)
        + (f"  ({side.label})" if isinstance(side, Side) and side.label else "")
        for value, side in ((got, claim.got), (expected, claim.expected))
    ]
    if isinstance(expected, Raised):
        words = f", with {expected.message!r} in its message" if expected.message else ""
        return Failure(rule, call, texts[0], f"to raise {expected.types[0]}{words}")
    with np.errstate(all="ignore"):
        difference = claim.likeness.difference(got, expected)
        detail = _where(difference, claim.likeness) if difference else ""
    return Failure(rule, call, texts[0], texts[1], detail)


def _as_meant(value: Any, claim: Claim) -> Any:
    """Truth values travel as 1 and 0. Where they are due, they are shown as True and False."""
    if claim.numbers is not Numbers.TRUTH_VALUES or not isinstance(value, np.ndarray):
        return value
    is_due = isinstance(claim.expected, np.ndarray) and claim.expected.size
    return value.astype(bool) if is_due and np.isin(value, (0, 1)).all() else value


def _is_the_answer(claim: Claim, kata: Kata) -> bool:
    """Whether the expected value is a variable's, so that a student could paste it in."""
    called = {call.target for call in claim.calls if call.action is Action.CALL}
    read = (c.name for c in claim.calls if c.action is Action.GLOBAL and c not in called)
    specs = (kata.exercises[name] for name in read if name in kata.exercises)
    return claim.is_from_solution and any(spec.kind is Kind.VARIABLE for spec in specs)


def _without_the_answer(seen: Observation, rule: str, call: str) -> Failure:
    """Says what kind of value is due and where this one differs, and gives no entry away."""
    with np.errstate(all="ignore"):
        difference = seen.claim.likeness.difference(seen.got, seen.expected)
        assert difference is not None
        got, expected = difference.got, difference.expected
        if isinstance(got, frozenset) and isinstance(expected, frozenset):
            how = f"{len(expected - got)} members are missing, and {len(got - expected)} are extra"
        elif isinstance(got, np.ndarray) and isinstance(expected, np.ndarray):
            how = _of_arrays(got, expected, seen.claim.likeness, reveal=False)
        else:
            how = _how(got, expected, seen.claim.likeness)
    detail = f"at {_place(difference)}: {how or f'got {show(got)}'}" if difference.path else how
    given, due = (_as_meant(value, seen.claim) for value in (seen.got, seen.expected))
    return Failure(rule, call, show(given), _outline(due, given), detail)


def _outline(value: Any, got: Any) -> str:
    match value:
        case np.ndarray() if value.dtype == bool and value.ndim:
            return f"truth values of shape {value.shape}"
        case np.ndarray() if value.dtype == bool:
            return "the opposite" if show(got) in ("True", "False") else "True or False"
        case np.ndarray() if value.ndim:
            return f"numbers of shape {value.shape}"
        case np.ndarray():
            return "another number" if getattr(got, "ndim", None) == 0 else "a number"
        case Table(columns=None):
            return f"a Series of {len(value.index)} entries"
        case Table():
            return show(value)
        case list() | dict() | frozenset():
            return f"a {type(value).__name__.removeprefix('frozen')} of {len(value)} items"
        case str():
            return "another string" if isinstance(got, str) else "a string"
    return "another value"


def _place(difference: Difference) -> str:
    return ", ".join(f"{part} {_label(key)}" for part, key in difference.path)


def _digits_that_differ(got: Any, expected: Any) -> int:
    return next((n for n in (4, 7, 10) if show(got, n) != show(expected, n)), 4)


def _where(difference: Difference, likeness: Likeness) -> str:
    """Where two values part, if that is hard to see."""
    got, expected = difference.got, difference.expected
    how = _how(got, expected, likeness)
    if not difference.path:
        return how
    place, digits = _place(difference), _digits_that_differ(got, expected)
    return f"at {place}: {how or f'got {show(got, digits)}, expected {show(expected, digits)}'}"


def _how(got: Any, expected: Any, likeness: Likeness) -> str:
    match got, expected:
        case np.ndarray(), np.ndarray():
            return _of_arrays(got, expected, likeness)
        case dict(), dict():
            return _of_labels("keys", list(got), list(expected))
        case frozenset(), frozenset():
            return _of_labels("members", sorted(got, key=repr), sorted(expected, key=repr))
        case Table(), Table() if (got.columns is None) == (expected.columns is None):
            if got.columns != expected.columns:
                return _of_labels("columns", got.columns or [], expected.columns or [])
            rows = f"{len(got.index)} rows where {len(expected.index)} are due; "
            labels = _of_labels("row labels", got.index, expected.index)
            return rows + labels if len(got.index) != len(expected.index) else labels
        case _, Table():
            return f"it must be a {'Series' if expected.columns is None else 'DataFrame'}"
        case _, frozenset():
            return "it must be a set"
        case _, list() if is_sequence(got):
            return f"there are {len(items(got))} items, and should be {len(expected)}"
    return ""


def _of_labels(kind: str, got: list[Any], expected: list[Any]) -> str:
    missing, extra = Counter(expected) - Counter(got), Counter(got) - Counter(expected)
    found = {f"missing {kind}": list(missing), f"unexpected {kind}": list(extra)}
    said = [
        f"{words}: {', '.join(map(_label, labels[:5]))}{', ...' if len(labels) > 5 else ''}"
        for words, labels in found.items()
        if labels
    ]
    if said:
        return "; ".join(said)
    moved = (n for n, (a, b) in enumerate(zip(got, expected, strict=True)) if a != b)
    if (place := next(moved, None)) is None:
        return ""
    return (
        f"the {kind} are in another order: {_label(got[place])} stands where "
        f"{_label(expected[place])} should"
    )


def _of_arrays(
    got: np.ndarray, expected: np.ndarray, likeness: Likeness, reveal: bool = True
) -> str:
    if got.shape != expected.shape:
        return f"the shape is {got.shape}, and should be {expected.shape}"
    if got.size <= (6 if reveal else 1):
        return ""
    wrong = np.argwhere(~likeness.close(got, expected))
    index = tuple(wrong[0].tolist())
    where = f"{len(wrong)} of {got.size} entries differ; the first is {list(index)}"
    due = f", expected {show(expected[index], 10)}" if reveal else ""
    return f"{where}: got {show(got[index], 10)}{due}"
