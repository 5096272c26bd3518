"""Kata 2: a linear classifier. This is the one file to edit, and the lesson is README.md.

X is an (N, d) float array whose first column is the bias, w is a (d,) float array, and y is an
(N,) integer array of labels −1 and +1. No function may leave its arguments changed.
A † marks an extreme case that carries a point of its own.
"""

import numpy as np


def sigmoid(x: np.ndarray) -> np.ndarray:
    """σ(x) = 2 / (1 + e^(−x)) − 1 for each entry of a 1-D or 2-D array, in the same shape.

    † Right for every |x| up to 1000.
    """
    # BEGIN SOLUTION
    squashed: np.ndarray = np.tanh(x / 2)
    return squashed
    # END SOLUTION


def sigmoid_grad(x: np.ndarray) -> np.ndarray:
    """The derivative σ′(x) for each entry of a 1-D or 2-D array, in the same shape.

    † Right for every |x| up to 1000.
    """
    # BEGIN SOLUTION
    slope: np.ndarray = (1 - sigmoid(x) ** 2) / 2
    return slope
    # END SOLUTION


def loss(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> float:
    """The number J = ‖σ(Xw) − y‖² / (4N)."""
    # BEGIN SOLUTION
    residual = sigmoid(X @ w) - y
    value: float = residual @ residual / (4 * len(y))
    return value
    # END SOLUTION


def loss_grad(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of J with respect to w, of shape (d,).

    ∇J = Xᵀ diag(σ′(Xw)) (σ(Xw) − y) / (2N)
    """
    # BEGIN SOLUTION
    scores = X @ w
    pull = sigmoid_grad(scores) * (sigmoid(scores) - y)
    gradient: np.ndarray = X.T @ pull / (2 * len(y))
    return gradient
    # END SOLUTION


def accuracy(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> float:
    """The fraction of rows, from 0 to 1, with sign(Xw) = y. No score will be exactly 0."""
    # BEGIN SOLUTION
    return float(np.mean(np.sign(X @ w) == y))
    # END SOLUTION


def train(
    X: np.ndarray, y: np.ndarray, w0: np.ndarray, step_size: float, num_steps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Start at w0 and take exactly num_steps (0 or more) steps of w ← w − step_size · ∇J.

    Return (weights, losses, errors). Entry k of each describes w after k steps, so entry 0 is the
    start and the shapes are (num_steps + 1, d), (num_steps + 1,) and (num_steps + 1,).
    The error is 1 − accuracy.
    """
    # BEGIN SOLUTION
    path = [w0]
    for _ in range(num_steps):
        path.append(path[-1] - step_size * loss_grad(X, path[-1], y))
    losses = [loss(X, w, y) for w in path]
    errors = [1 - accuracy(X, w, y) for w in path]
    return np.array(path), np.array(losses), np.array(errors)
    # END SOLUTION


def feature_weights(w: np.ndarray, names: list[str]) -> dict[str, float]:
    """A dict from each feature's name to its weight.

    w[0] is the bias and has no name, so there are d − 1 names, in the order of the columns.
    """
    # BEGIN SOLUTION
    return dict(zip(names, w[1:].tolist(), strict=True))
    # END SOLUTION
