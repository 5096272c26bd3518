"""Calls a function whose parameters have known names, but come in another order."""

import inspect
from collections.abc import Callable
from typing import Any

from grader.runtime.program import Signature


def parameters_of(function: Any) -> list[str]:
    """The names of a function's parameters, or none if Python cannot tell."""
    try:
        return list(inspect.signature(function).parameters)
    except Exception:  # It may be any object of the student's.
        return []


def argument_order(theirs: list[str], signature: Signature) -> list[int]:
    """For each of the student's parameters, which of the exercise's arguments it takes.

    For `loss(X, w, y)` written as `LossFun(vW, mX, vY)`, that is [1, 0, 2].
    """
    usual = list(range(len(signature.parameters)))
    position = {name: index for index, names in enumerate(signature.parameters) for name in names}
    order = [position.get(name, -1) for name in theirs[: len(usual)]]
    return order if sorted(order) == usual else usual


def in_usual_order(function: Callable[..., Any], signature: Signature) -> Callable[..., Any]:
    """The student's function, taking its arguments in the exercise's order."""
    theirs = parameters_of(function)
    order = argument_order(theirs, signature)
    if order == sorted(order):
        return function

    def reordered(*args: Any, **kwargs: Any) -> Any:
        if len(args) == len(order):
            return function(*[args[index] for index in order], **kwargs)
        named = {theirs[order.index(index)]: value for index, value in enumerate(args)}
        return function(**named, **kwargs)

    return reordered
