"""Kata 5: penalties and optimizers. This is the one file to edit, and the lesson is README.md.

X is an (N, d) float array whose first column is the bias, w is a (d,) float array, and y is an
(N,) integer array of labels 0 and 1. `strength` is the number λ ≥ 0. The objective is F = L + R:
kata 4's mean cross-entropy L, with p = 1 / (1 + e^(−Xw)), plus the penalty R below.
No function may leave its arguments changed.
"""

import numpy as np


def l2_penalty(w: np.ndarray, strength: float) -> float:
    """The number R = (λ / 2) · (w[1]² + … + w[d − 1]²). The bias w[0] is spared."""
    # BEGIN SOLUTION
    value: float = strength / 2 * np.sum(w[1:] ** 2)
    return value
    # END SOLUTION


def l2_penalty_grad(w: np.ndarray, strength: float) -> np.ndarray:
    """The gradient of R with respect to w, of shape (d,).

    ∇R = λ · (0, w[1], …, w[d − 1])
    """
    # BEGIN SOLUTION
    gradient: np.ndarray = strength * w
    gradient[0] = 0
    return gradient
    # END SOLUTION


def penalized_grad(X: np.ndarray, w: np.ndarray, y: np.ndarray, strength: float) -> np.ndarray:
    """The gradient of F with respect to w, of shape (d,).

    ∇F = Xᵀ (p − y) / N + ∇R, with p = 1 / (1 + e^(−Xw))
    """
    # BEGIN SOLUTION
    p = (1 + np.tanh(X @ w / 2)) / 2
    gradient: np.ndarray = X.T @ (p - y) / len(y) + l2_penalty_grad(w, strength)
    return gradient
    # END SOLUTION


def hessian(X: np.ndarray, w: np.ndarray, strength: float) -> np.ndarray:
    """The second derivatives of F with respect to w, of shape (d, d).

    H = Xᵀ diag(p · (1 − p)) X / N + λ · diag(0, 1, …, 1), with p = 1 / (1 + e^(−Xw))
    """
    # BEGIN SOLUTION
    p = (1 + np.tanh(X @ w / 2)) / 2
    curvature: np.ndarray = (X.T * (p * (1 - p))) @ X / len(X)
    curvature += np.diag(l2_penalty_grad(np.ones(len(w)), strength))
    return curvature
    # END SOLUTION


def newton(
    X: np.ndarray, y: np.ndarray, w0: np.ndarray, strength: float, num_steps: int
) -> np.ndarray:
    """Start at w0 and take exactly num_steps (0 or more) steps of w ← w − H⁻¹ ∇F.

    H and ∇F are worked out afresh at each w, and H is always invertible.
    Return the last w only, of shape (d,).
    """
    # BEGIN SOLUTION
    w = w0.copy()
    for _ in range(num_steps):
        w = w - np.linalg.solve(hessian(X, w, strength), penalized_grad(X, w, y, strength))
    return w
    # END SOLUTION


def make_batches(order: np.ndarray, batch_size: int) -> list[np.ndarray]:
    """Cut `order`, a non-empty 1-D array of row numbers, into a list of consecutive pieces.

    Each piece is a 1-D array of batch_size (1 or more) entries, except that the last is shorter
    if too few are left. No piece is empty, and nothing is dropped, sorted or shuffled.
    """
    # BEGIN SOLUTION
    return [order[start : start + batch_size] for start in range(0, len(order), batch_size)]
    # END SOLUTION


def minibatch_descent(
    X: np.ndarray,
    y: np.ndarray,
    w0: np.ndarray,
    strength: float,
    step_size: float,
    batches: list[np.ndarray],
) -> np.ndarray:
    """Start at w0 and take one step of w ← w − step_size · ∇F for each batch, in the order given.

    `batches` is a list of one or more non-empty 1-D integer arrays of row numbers. A step works
    out ∇F from its batch's rows of X and y alone, so its N is the length of that batch; λ is the
    same in every step. A row may be in several batches or in none, but is never twice in one.
    Return the last w only, of shape (d,).
    """
    # BEGIN SOLUTION
    w = w0
    for rows in batches:
        w = w - step_size * penalized_grad(X[rows], w, y[rows], strength)
    return w
    # END SOLUTION
