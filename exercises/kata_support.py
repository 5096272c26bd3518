"""The data sets and Hypothesis strategies that several katas share."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from grader.checks import arrays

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


def grids(limit: float) -> st.SearchStrategy[np.ndarray]:
    """Small 1-D and 2-D arrays with entries between −limit and limit."""
    shapes = [(2,), (3,), (1,), (5,), (2, 3), (3, 2), (3, 1), (1, 4), (3, 3)]
    return st.one_of([arrays(shape, -limit, limit) for shape in shapes])


SHAPES = [(3, 2), (2, 3), (4, 2), (4, 3), (5, 3), (3, 3), (5, 4), (7, 2), (6, 4), (9, 3), (1, 2)]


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
    for times in (0, 1, -1, 2):  # No tie, even for an answer that miscounts the bias.
        assume(abs(X @ w + times * w[0]).min() > 1e-6)
    return X, w, y
