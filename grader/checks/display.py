"""Calls and values as short text that a person can read and retype."""

from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.claims import Call, Result, near
from grader.records import Failure
from grader.runtime.arguments import Formula
from grader.runtime.values import Other

MOST_ENTRIES = 36


def show(value: Any, digits: int = 4) -> str:
    match value:
        case np.ndarray() if value.size > MOST_ENTRIES or (value.ndim > 1 and not value.size):
            start = ", ".join(show(entry, digits) for entry in value.flat[:3].tolist())
            return f"<shape {value.shape}: {start}, ...>"
        case np.ndarray() | np.generic():
            return show(value.tolist(), digits)
        case float() | complex():
            return f"{value + 0:.{digits}g}"
        case list() | tuple():
            return f"[{_some([show(item, digits) for item in value[: MOST_ENTRIES + 1]])}]"
        case dict():
            pairs = list(value.items())[: MOST_ENTRIES + 1]
            return f"{{{_some([f'{show(k, 15)}: {show(v, digits)}' for k, v in pairs])}}}"
        case Formula():
            constants = ", ".join(f"{k}={show(v, digits)}" for k, v in value.constants.items())
            return f"({value.source}, with {constants})" if constants else f"({value.source})"
        case Other():
            return f"{value.text:.80}"
    return f"{value!r:.200}"


def _some(texts: list[str]) -> str:
    joined = ", ".join(texts)
    return joined if len(texts) <= MOST_ENTRIES and len(joined) < 500 else f"{joined[:200]} ..."


def show_call(call: Call, parameters: list[str]) -> str:
    pairs = call.named(parameters).items()
    return f"{call.exercise}({', '.join(f'{name}={show(value, 15)}' for name, value in pairs)})"


def describe(seen: Observation, rule: str, parameters: list[str]) -> Failure:
    claim, got, expected = seen.claim, seen.got, seen.expected
    call = " and ".join(dict.fromkeys(show_call(c, parameters) for c in claim.calls))
    if seen.wanted_form:
        return Failure(rule, call, show(got), seen.wanted_form)
    digits = next((n for n in (4, 7, 10) if show(got, n) != show(expected, n)), 4)
    texts = [
        show(value, digits)
        + (f"  ({side.label})" if isinstance(side, Result) and side.label else "")
        for value, side in ((got, claim.got), (expected, claim.expected))
    ]
    return Failure(rule, call, texts[0], texts[1], _difference(seen))


def _difference(seen: Observation) -> str:
    """Where two arrays part, if that is hard to see."""
    got, expected = seen.got, seen.expected
    if not (isinstance(got, np.ndarray) and isinstance(expected, np.ndarray)):
        return ""
    if got.shape != expected.shape:
        return f"the shape is {got.shape}, and should be {expected.shape}"
    if got.size <= 6:
        return ""
    with np.errstate(all="ignore"):
        wrong = np.argwhere(~near(got, expected, seen.claim.atol, seen.claim.rtol))
    index = tuple(wrong[0].tolist())
    return (
        f"{len(wrong)} of {got.size} entries differ; the first is {list(index)}: "
        f"got {show(got[index], 10)}, expected {show(expected[index], 10)}"
    )
