"""Small functions that a check's steps call beside the student's code."""

import collections.abc
import itertools
import random
from collections.abc import Iterable
from typing import Any

import numpy as np


def itself(value: Any) -> Any:
    return value


def seed(number: int) -> None:
    random.seed(number)
    np.random.seed(number)


def first(values: Iterable[Any], count: int) -> list[Any]:
    return list(itertools.islice(values, count))


def type_among(value: Any, names: tuple[str, ...]) -> str:
    """`names` joined by "or" if `value` is of one of those types, or else its own type's name."""
    own = {kind.__name__ for kind in type(value).__mro__}
    abstract = tuple(vars(collections.abc)[n] for n in names if n in collections.abc.__all__)
    fits = own.intersection(names) or isinstance(value, abstract)
    return " or ".join(names) if fits else type(value).__name__
