"""For the second try: puts solutions in the place of the student's earlier answers."""

import copy
import inspect
from collections.abc import Callable, Collection
from types import CellType, FunctionType
from typing import Any

import numpy as np

from grader.runtime.program import Signature, StandIn, Statement
from grader.runtime.signatures import argument_order, parameters_of


class StandIns:
    """The solutions that a program is given. Each replaces a name whenever that is set."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._signatures: dict[str, Signature] = {}
        self._may_be_updated: set[str] = set()
        self._methods: list[tuple[str, str, Any]] = []
        """The class's name, the method's name, and the solution's method."""

    def add(self, stand_in: StandIn, scope: dict[str, Any]) -> None:
        """`scope` has the globals that its program left."""
        name, _, method = stand_in.exercise.partition(".")
        solution = scope.get(stand_in.solution.chosen_names.get(name, name))
        if solution is None:
            return
        if method:
            self._methods.append((name, method, inspect.getattr_static(solution, method, None)))
        elif signature := stand_in.solution.signatures.get(name):
            self._values |= dict.fromkeys(signature.names, solution)
            self._signatures |= dict.fromkeys(signature.names, signature)
        else:
            self._values[name] = solution
            if stand_in.may_be_updated:
                self._may_be_updated.add(name)

    def take_back(self, scope: dict[str, Any], statement: Statement) -> None:
        """Replace what a statement has just set."""
        updated = self._may_be_updated.intersection(statement.updates)
        self.take_over(scope, set(statement.binds) - updated)

    def take_over(self, scope: dict[str, Any], names: Collection[str] | None = None) -> None:
        """Replace those of `names` that have a stand-in. A new module gets them all."""
        for name, solution in self._values.items():
            if names is not None and name not in names:
                continue
            if name in self._signatures:
                theirs = parameters_of(scope.get(name))
                scope[name] = _called_as(theirs, solution, self._signatures[name])
            else:
                scope[name] = copy.deepcopy(solution)
        for name, method, solution in self._methods:
            if names and name in names and isinstance(owner := scope.get(name), type):
                setattr(owner, method, _as_method_of(owner, solution))


def _called_as(
    theirs: list[str], solution: Callable[..., Any], signature: Signature
) -> Callable[..., Any]:
    """The solution, made to accept the calls that the student's own version did.

    `theirs` are that version's parameters. They may have other names, another order, or extras.
    """
    order, usual = argument_order(theirs, signature), parameters_of(solution)
    is_in_order = order == sorted(order)
    usual_name = {name: usual[index] for name, index in zip(theirs, order, strict=False)}
    by_position = [usual[index] for index in order]

    def call(*args: Any, **kwargs: Any) -> Any:
        if is_in_order and len(args) == len(order) and not kwargs and list not in map(type, args):
            return solution(*args)
        given = dict(zip(by_position, args, strict=False))
        given |= {usual_name.get(name, name): value for name, value in kwargs.items()}
        given = {name: given[name] for name in usual if name in given}
        try:
            return solution(**given)
        except (TypeError, AttributeError):  # The student's own version may have taken lists.
            return solution(**{name: _as_array(value) for name, value in given.items()})

    return call


def _as_array(value: Any) -> Any:
    is_numbers = type(value) is list and value and not isinstance(value[0], str)
    return np.asarray(value) if is_numbers else value


def _as_method_of(owner: type, method: Any) -> Any:
    """A method that calls `super()` remembers its class, so it is given the new one."""
    if not isinstance(method, FunctionType) or method.__code__.co_freevars != ("__class__",):
        return method
    closure = (CellType(owner),)
    return FunctionType(method.__code__, method.__globals__, None, method.__defaults__, closure)
