"""Data, strategies and derivatives that the checks and pictures of several katas share."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from grader.checks import Exercise, arrays

DATA = Path(__file__).parent / "data"

Problem = tuple[np.ndarray, np.ndarray, np.ndarray]


class Table(NamedTuple):
    features: np.ndarray  # (N, d), as measured
    design: np.ndarray  # (N, d + 1): a column of −1, then the features standardised
    target: np.ndarray  # (N,) classes, counted from 0
    signs: np.ndarray  # (N,) −1 for class 0, and +1 for the others
    names: list[str]


@cache
def table(name: str) -> Table:
    """`breast_cancer` (0 malignant, 1 benign) or `wine`, as prepared by scikit-learn."""
    with np.load(DATA / f"{name}.npz") as file:
        return Table(**{**file, "names": file["names"].tolist()})


def slopes(f: Callable[[np.ndarray], Any], w: np.ndarray) -> np.ndarray:
    """The gradient of f at w by the complex step, which is exact to rounding.

    `f` takes a matrix with one candidate w in each column, and gives one value per column.
    """
    nudged = np.asarray(w)[:, None] + 1e-30j * np.eye(len(w))
    return np.asarray(f(nudged).imag * 1e30)


def grids(limit: float) -> st.SearchStrategy[np.ndarray]:
    """Small 1-D and 2-D arrays with entries between −limit and limit."""
    shapes = [(2,), (3,), (1,), (5,), (2, 3), (3, 2), (3, 1), (1, 4), (3, 3)]
    return st.one_of([arrays(shape, -limit, limit) for shape in shapes])


@st.composite
def problems(draw: st.DrawFn, labels: tuple[int, int]) -> Problem:
    """(X, w, y): a few rows behind a bias column, and scores within ±6 of which none is a tie.

    Tame inputs hide mistakes, so X is seldom square, and y seldom balanced or sorted.
    """
    rows, columns = draw(st.sampled_from(SHAPES))
    numbers = draw(arrays((rows + 1, columns + 1), -1.2, 1.2))
    X, w = numbers[1:, 1:].copy(), numbers[0, 1:].copy()
    X[:, 0] = -1
    y = np.array(labels)[(numbers[1:, 0] > -0.2).astype(int)]
    assume(abs(X @ w + w[0] * np.c_[[-1, 0, 1, 2]]).min() > 1e-6)  # even with the bias miscounted
    return X, w, y


SHAPES = [(3, 2), (2, 3), (4, 2), (4, 3), (5, 3), (3, 3), (5, 4), (7, 2), (6, 4), (9, 3), (1, 2)]


def listed(name: str, known: dict[str, Any], on: str | None = None) -> list[Any]:
    """An exercise's mistakes, from a table that gives each diagnosis one function or a list."""
    return [
        Exercise(name).mistake(diagnosis, on=on)(function)
        for diagnosis, variants in known.items()
        for function in (variants if isinstance(variants, list) else [variants])
    ]


def near(got: Any, *values: Any, rtol: float = 1e-7, atol: float = 1e-9) -> bool:
    """Whether `got` has the shape and the entries of one of `values`."""
    alike = (value for value in values if np.shape(value) == np.shape(got))
    return any(np.allclose(got, value, rtol, atol, equal_nan=True) for value in alike)
