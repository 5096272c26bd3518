"""Kata 3: checking a gradient. This is the one file to edit, and the lesson is README.md.

f is a function that takes a (d,) array and returns one number, and w is a (d,) float array.
eᵢ is the (d,) array with 1 in place i and 0 elsewhere. No function may leave its arguments changed.
"""

from collections.abc import Callable

import numpy as np


def central_difference(f: Callable[[np.ndarray], float], w: np.ndarray, h: float) -> np.ndarray:
    """An estimate of the gradient of f at w, of shape (d,), for a step h > 0.

    Entry i is (f(w + h·eᵢ) − f(w − h·eᵢ)) / (2h).
    """
    # BEGIN SOLUTION
    nudges = h * np.eye(len(w))
    return np.array([(f(w + nudge) - f(w - nudge)) / (2 * h) for nudge in nudges])
    # END SOLUTION


def complex_step(f: Callable[[np.ndarray], complex], w: np.ndarray, eps: float) -> np.ndarray:
    """An estimate of the gradient of f at w, as real numbers of shape (d,), for a step eps > 0.

    Entry i is Im f(w + 1j·eps·eᵢ) / eps, where 1j is the imaginary unit. f accepts complex arrays.
    The result stays exact at eps = 1e-20.
    """
    # BEGIN SOLUTION
    nudges = 1j * eps * np.eye(len(w))
    return np.array([f(w + nudge).imag / eps for nudge in nudges])
    # END SOLUTION


def complex_loss(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> complex:
    """Kata 2's loss, the number J = Σₙ (σ(Xw)ₙ − yₙ)² / (4N), for a real or a complex w.

    σ(x) = 2 / (1 + e^(−x)) − 1. X is an (N, d) float array and y an (N,) array of −1 and +1.
    J must be analytic in w, so that the complex step gives its gradient: keep the imaginary part,
    and use no `abs`, `norm`, `vdot` or `expit`. Scores Xw stay within ±100.
    """
    # BEGIN SOLUTION
    residual = np.tanh(X @ w / 2) - y
    total: complex = np.sum(residual**2)
    return total / (4 * len(y))
    # END SOLUTION
