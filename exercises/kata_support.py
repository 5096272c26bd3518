"""Data and derivatives that the checks and pictures of several katas share."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

DATA = Path(__file__).parent / "data"


class Table(NamedTuple):
    features: np.ndarray  # (N, d), as measured
    design: np.ndarray  # (N, d + 1): a column of −1, then the features standardised
    target: np.ndarray  # (N,) classes, counted from 0
    names: list[str]


@cache
def table(name: str) -> Table:
    """`breast_cancer` (0 malignant, 1 benign) or `wine`, as prepared by scikit-learn."""
    with np.load(DATA / f"{name}.npz") as file:
        return Table(file["features"], file["design"], file["target"], file["names"].tolist())


def slopes(f: Callable[[np.ndarray], Any], w: np.ndarray) -> np.ndarray:
    """The gradient of f at w by the complex step, which is exact to rounding.

    `f` takes a matrix with one candidate w in each column, and gives one value per column.
    """
    nudged = np.asarray(w)[:, None] + 1e-30j * np.eye(len(w))
    return np.asarray(f(nudged).imag * 1e30)
