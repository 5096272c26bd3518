"""The check for an exercise in which the student writes a test.

The student's test is run on right and wrong versions of a function, in an order that the class's
seed decides. The versions stay in the judge, so the test can learn nothing of one but its values.
"""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from grader.checks.exercise import Check, being_loaded
from grader.checks.live import Answerer, Live, Verdict
from grader.records import Failure
from grader.runtime import exact, steps
from grader.runtime.remote.callbacks import ask_the_judge, call_with_callbacks
from grader.runtime.replies import Reply

Functions = Callable[..., Any] | tuple[Callable[..., Any], ...]
"""What a test is given: one function, or one for each of its parameters."""

RULE = "passes every right version, and fails every wrong one"
CATCHES_NOTHING = (
    "Your test passes every wrong version. It must call the version that it is given, and "
    "`assert` something about the result: returning False fails nothing, and an inner function "
    "does nothing until you call it."
)
MOST_ENTRIES = 1_000_000
FEWEST_ORDERS = 400
"""The versions are repeated until there are so many orders, lest a test guess the one in use."""


@dataclass(frozen=True)
class Version:
    functions: tuple[Callable[..., Any], ...]
    is_right: bool
    description: str


def planted_bugs(
    exercise: str, right: Mapping[str, Functions], wrong: Mapping[str, Functions]
) -> Check:
    """The student's test must pass each of `right`, and raise an exception on each of `wrong`.

    A key ends the sentence "This version ...". The functions take numbers or arrays of them.
    """
    if not right or not wrong:
        raise ValueError("planted_bugs needs a right version and a wrong one")
    versions = [
        Version(functions if isinstance(functions, tuple) else (functions,), is_right, description)
        for is_right, described in [(True, right), (False, wrong)]
        for description, functions in described.items()
    ]
    rounds, declared = 1, being_loaded.get()
    is_kit = declared is not None and not declared.kata.solutions  # There the order is no secret.
    while not is_kit and math.comb(rounds * len(versions), rounds * len(right)) < FEWEST_ORDERS:
        rounds += 1

    def run(ask: Answerer, seed: int) -> Verdict | None:
        order = versions * rounds
        random.Random(f"{seed} {exercise}").shuffle(order)
        return _judge(exercise, versions, order, ask)

    live = Live(run, is_searched=False, rounds=rounds)
    return Check(exercise, f"{exercise}_catches_the_bugs", RULE, run, live=live)


def _judge(
    exercise: str, versions: list[Version], order: list[Version], ask: Answerer
) -> Verdict | None:
    replies: dict[Version, list[Reply]] = {version: [] for version in versions}
    for version in order:
        reply = _run_test(exercise, version, ask)
        if reply.accident and reply.accident.kind != "raised":
            return Verdict(accident=reply.accident, output=reply.output)
        replies[version].append(reply)
    return _verdict(replies)


def _verdict(replies: dict[Version, list[Reply]]) -> Verdict | None:
    """A false alarm is told before a miss, since a test that always fails catches every bug."""
    for version, runs in replies.items():
        alarm = next((reply for reply in runs if reply.accident), None)
        if version.is_right and alarm and alarm.accident:
            detail = f"A false alarm: this version {version.description}"
            failure = Failure(RULE, got=f"raised {alarm.accident.text}", detail=detail)
            return Verdict(failure, alarm.accident, alarm.output)
    caught = {
        version: [reply.accident is not None for reply in runs]
        for version, runs in replies.items()
        if not version.is_right
    }
    missed = [version for version, runs in caught.items() if not all(runs)]
    if not missed:
        return None
    if not any(map(any, caught.values())):
        diagnosis = CATCHES_NOTHING
    else:
        diagnosis = f"A bug got through: this version {missed[0].description}"
    failure = Failure(RULE, detail=f"It passes {len(missed)} of the {len(caught)} wrong versions.")
    return Verdict(failure, diagnosis=diagnosis)


def _run_test(exercise: str, version: Version, ask: Answerer) -> Reply:
    """The request is the same for every version."""
    test, answer = steps.Kept(0), partial(_answer, version)
    request = [
        steps.get(exercise, keep=test),
        steps.call(call_with_callbacks, [test, len(version.functions)]),
    ]
    token = ask_the_judge.set(answer)
    try:
        reply = ask(steps.encode(request))
        while reply.question:
            reply = ask(answer(reply.question))
    finally:
        ask_the_judge.reset(token)
    return reply


def _answer(version: Version, question: bytes) -> bytes:
    """The value of one call that the test made, or else what was wrong with the call."""
    try:
        number, args, kwargs = exact.decode(question)
        args = [_as_numbers(value) for value in args]
        kwargs = {name: _as_numbers(value) for name, value in kwargs.items()}
        if np.broadcast(0, *args, *kwargs.values()).size > MOST_ENTRIES:
            raise ValueError(f"a version takes at most {MOST_ENTRIES:,} numbers at once")
        with np.errstate(all="ignore"):
            return exact.encode((version.functions[number](*args, **kwargs), ""))
    except Exception as error:
        return exact.encode((None, f"the version cannot be called like that: {error}"))


def _as_numbers(value: Any) -> Any:
    if type(value) is float:
        return np.float64(value)
    if type(value) is range and len(value) > MOST_ENTRIES:
        raise ValueError("the range is too long")
    return np.asarray(value, complex if np.iscomplexobj(value) else float)[()]
