"""Would the answer be right if one of its numeric arguments were a little different?

A gradient that is summed for averaged is lost to sight after a few steps of descent. But the same
function gives just the expected result when its step size is divided by N, and that shows it.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.checks.attempt import Attempt
from grader.checks.batch import Observation
from grader.checks.calls import Action
from grader.checks.comparing import items
from grader.checks.diagnosis.sentences import within
from grader.checks.results import WrongForm
from grader.runtime import steps
from grader.runtime.steps import Kept, Send
from grader.runtime.values import read_values

Adjustment = Callable[[Any, int], Any]
"""Gives an argument's new value from its old one and N, the number of rows."""

CASES = 6
OF_COUNTS: dict[str, Adjustment] = {
    "The result is what `{name}` − 1 should give. Is a loop one round short, or the value taken "
    "before the last update?": lambda count, rows: count + 1,
    "The result is what `{name}` + 1 should give. Does a loop go one round too far, or is the "
    "value taken after one update too many?": lambda count, rows: count - 1,
}
OF_AMOUNTS: dict[str, Adjustment] = {
    "The result is as if `{name}` were twice as large. Check the constant factors of what it "
    "multiplies.": lambda amount, rows: amount / 2,
    "The result is as if `{name}` were half as large. Check the constant factors of what it "
    "multiplies.": lambda amount, rows: amount * 2,
    "The result is as if `{name}` were N times as large, where N is the number of rows. Is what "
    "it multiplies summed where the formula averages?": lambda amount, rows: amount / rows,
    "The result is as if `{name}` were N times smaller, where N is the number of rows. Is what it "
    "multiplies divided by N once too often?": lambda amount, rows: amount * rows,
}


def diagnose_arguments(attempt: Attempt, alike: list[Observation]) -> str | None:
    spec = attempt.checklist.spec
    wrong = [s for s in alike if not s.holds and not s.wanted_form and _is_plain_call(s, spec.name)]
    if len(wrong) < 3 or len(wrong) < len(alike) / 2:
        return None
    cases = wrong[:: max(len(wrong) // (2 * CASES), 1)][:CASES]
    part = _only_wrong_part(wrong)
    for position, name in enumerate(spec.parameters):
        for sentence, adjust in _adjustments(cases, position):
            # One case rules out most of them, at a sixth of the cost.
            trials = (cases[-1:], cases)
            if all(_is_right_with(attempt, some, position, adjust, part) for some in trials):
                found, count = sentence.format(name=name), len(items(cases[0].expected))
                return (
                    found
                    if part is None
                    else within(f"item {part + 1} of the {count} returned", found)
                )
    return None


def _only_wrong_part(wrong: list[Observation]) -> int | None:
    """If the result is a tuple, and all of its parts but one are always right, that one."""
    parts = set()
    for seen in wrong:
        if not isinstance(seen.expected, list) or len(items(seen.got)) != len(seen.expected):
            return None
        pairs = enumerate(zip(items(seen.got), seen.expected, strict=True))
        parts |= {index for index, pair in pairs if not seen.claim.accepts(*pair)}
    return parts.pop() if len(parts) == 1 else None


def _is_plain_call(seen: Observation, name: str) -> bool:
    call = seen.claim.got.source
    is_alone = len(seen.claim.calls) == 2 and not call.kwargs  # the look-up, and the call
    return call.action is Action.CALL and call.is_of(name) and is_alone


def _adjustments(cases: list[Observation], position: int) -> Iterator[tuple[str, Adjustment]]:
    calls = [seen.claim.got.call for seen in cases]
    values = [call.args[position] if position < len(call.args) else None for call in calls]
    if all(type(value) is int and value >= 0 for value in values):
        yield from OF_COUNTS.items()
    elif all(isinstance(value, int | float) and type(value) is not bool for value in values):
        yield from OF_AMOUNTS.items()


def _is_right_with(
    attempt: Attempt,
    cases: list[Observation],
    position: int,
    adjust: Adjustment,
    part: int | None,
) -> bool:
    function = Kept(0)
    calls = {}
    for index, seen in enumerate(cases):
        args = list(seen.claim.got.call.args)
        rows = next((len(a) for a in args if isinstance(a, np.ndarray) and a.ndim), 1)
        args[position] = adjust(args[position], rows or 1)
        if args[position] > 0:  # Nothing says that the function must end for any other.
            calls[index] = steps.call(function, args, send=Send.VALUE, catch=True)
    if len(calls) < len(cases) / 2:
        return False
    look_up = steps.get(attempt.checklist.spec.name, keep=function)
    reply = attempt.ask(steps.encode([look_up, *calls.values()]))
    try:
        for index, result in zip(calls, read_values(reply.layouts, reply.numbers), strict=True):
            claim = cases[index].claim
            got, expected = claim.got.among({claim.got.source: result}), claim.expected
            if part is not None:
                got, expected = items(got)[part], expected[part]
            if not claim.accepts(got, expected):
                return False
    except (IndexError, ValueError, WrongForm):  # The reply is cut short, or has another form.
        return False
    return True
