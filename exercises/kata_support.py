"""Data, strategies and tools that the katas' checks, known mistakes and pictures share."""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from grader.checks import Exercise, arrays, claims

DATA = Path(__file__).parent / "data"

Problem = tuple[np.ndarray, np.ndarray, np.ndarray]
Surface = Callable[[np.ndarray], Any]  # Candidates for w along the last axis → a height for each.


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


def slopes(f: Surface, w: np.ndarray) -> np.ndarray:
    """The gradient of f at w by the complex step, which is exact to rounding."""
    nudged = w[..., None] + 1e-30j * np.eye(w.size).reshape(*w.shape, -1)
    return np.asarray(f(nudged).imag * 1e30).reshape(w.shape)


def descent(f: Surface, start: np.ndarray, step_size: float, count: int) -> np.ndarray:
    """The recurrence: each point is the one before it, less step_size times the slopes there."""
    points = accumulate(range(count), lambda w, _: w - step_size * slopes(f, w), initial=start)
    return np.array(list(points))


def chance(odds: Any) -> Any:
    """The probability that odds stand for: 3 to 1 is ¾."""
    return 1 / (1 + 1 / odds)


def lead(odds: Any) -> Any:
    """How far that probability is ahead of its opposite: 3 to 1 leads by ½."""
    return 2 * chance(odds) - 1


def facing(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The rows, negated unless labelled 1. Their scores are margins: positive where right."""
    return np.where(y[:, None] == 1, X, -X)


def surface(price: Callable[[Any], Any], rows: np.ndarray) -> Surface:
    """What the rows cost on average, if one with the margin m costs price(m)."""
    return lambda W: price(rows @ W).sum(axis=0) / len(rows)


def bowl(rows: np.ndarray, strength: float) -> Surface:
    """Kata 5's F. A row costs little if its margin is large, and so does a weight near 0."""
    fit = surface(lambda margin: np.log1p(np.exp(-margin)), rows)
    return lambda W: fit(W) + strength * (W[1:] ** 2).sum(axis=0) / 2


def valley(X: np.ndarray, Y: np.ndarray) -> Surface:
    """Kata 6's L. A row costs the log of its summed odds against the true class."""
    leads = np.eye(Y.shape[1]) - Y[:, None, :]
    against = np.einsum("nj,nck->ncjk", X, leads).reshape(*Y.shape, -1)
    return lambda W: np.log(np.exp(against @ W.reshape(-1, W.shape[-1])).sum(1)).sum(0) / len(X)


def runs(entries: np.ndarray, lengths: list[int]) -> tuple[np.ndarray, ...]:
    """Pieces of known lengths, which give `entries` when they are joined."""
    owners = np.repeat(range(len(lengths)), lengths)
    return tuple(entries[owners == piece] for piece in range(len(lengths)))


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


def near(got: Any, *values: Any, rtol: float = 1e-7, atol: float = 1e-9, nan: bool = True) -> bool:
    """Whether `got` has the shape and the entries of one of `values`. With `nan`, NaNs agree."""
    got = np.asarray(got)
    alike = (value for value in map(np.asarray, values) if value.shape == got.shape)
    return any(
        (claims.near(got, 1.0 * v, atol, rtol) | (nan & np.isnan(got) & np.isnan(v))).all()
        for v in alike
    )


def among(got: Any, expected: Any) -> bool:
    """A symptom: the right result comes with other things."""
    return isinstance(got, list) and any(near(part, expected) for part in got)


def is_history(got: np.ndarray, expected: np.ndarray) -> bool:
    """A symptom: the right result is the last of many."""
    return got.ndim == expected.ndim + 1 and near(got[-1], expected)


def in_turn(move: Callable[[Any], Any], start: np.ndarray, masks: Iterable[Any]) -> np.ndarray:
    """Where moves lead if each changes only the entries that its mask marks."""
    return reduce(lambda w, mask: w + mask * move(w), masks, start)


def contents(parts: Iterable[Any]) -> list[Any]:
    return [np.asarray(part).tolist() for part in parts]


def joined(parts: Iterable[Any]) -> list[Any]:
    return [row for part in contents(parts) for row in part]


def sizes(parts: Iterable[Any]) -> list[int]:
    return [len(part) for part in parts]
