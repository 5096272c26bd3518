"""Kata 8's right versions, to try your tests on. Your answers go in testing.py.

huber(r, delta)      the Huber loss of one gap
softplus(x)          log(1 + e^x)
huber_loss(w)        a model's mean Huber loss on a small table, for w of shape (3,)
huber_gradient(w)    its gradient
"""

import numpy as np

__all__ = ["huber", "huber_gradient", "huber_loss", "softplus"]

_X = np.array([[-1.0, 0.5, 2.0], [-1.0, -1.5, 1.0], [-1.0, 1.0, -0.5], [-1.0, 2.0, 1.5]])
_y = np.array([1.0, -0.5, 0.2, 9.0])


def huber(r: float, delta: float) -> float:
    return r**2 / 2 if abs(r) <= delta else delta * (abs(r) - delta / 2)


def softplus(x: float) -> float:
    return float(np.logaddexp(0, x))


def huber_loss(w: np.ndarray) -> complex:
    """With delta = 1. `sqrt(r**2)` is kata 3's way to write |r| for a complex r."""
    r = _X @ w - _y
    mean: complex = np.mean(np.where(abs(r) <= 1, r**2 / 2, np.sqrt(r**2) - 0.5))
    return mean


def huber_gradient(w: np.ndarray) -> np.ndarray:
    slopes: np.ndarray = _X.T @ np.clip(_X @ w - _y, -1, 1) / len(_y)
    return slopes
