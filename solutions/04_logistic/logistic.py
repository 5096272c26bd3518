"""Kata 4: logistic regression. This is the one file to edit, and the lesson is README.md.

X is an (N, d) float array whose first column is the bias, w is a (d,) float array, and y is an
(N,) integer array of labels 0 and 1. They have flipped since kata 2: 1 is now malignant.
No function may leave its arguments changed. A † marks an extreme case with a point of its own.
"""

import numpy as np


def least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The w of shape (d,) that minimises ‖Xw − y‖². X has full column rank."""
    # BEGIN SOLUTION
    return np.linalg.solve(X.T @ X, X.T @ y)
    # END SOLUTION


def logistic(z: np.ndarray) -> np.ndarray:
    """g(z) = 1 / (1 + e^(−z)) for each entry of a 1-D or 2-D array, in the same shape.

    † Right for every |z| up to 1000.
    """
    # BEGIN SOLUTION
    probabilities: np.ndarray = (1 + np.tanh(z / 2)) / 2
    return probabilities
    # END SOLUTION


def cross_entropy(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> float:
    """The number L = −mean(y·log p + (1 − y)·log(1 − p)), with p = g(Xw) and natural logarithms.

    † Right for scores Xw up to ±1000, where p rounds to 0 or 1.
    """
    # BEGIN SOLUTION
    scores = X @ w
    # np.logaddexp(0, scores) gives the same softplus, log(1 + e^score). This way a complex w gets
    # through as well, as in kata 3, so the checks can measure the gradient.
    size = np.sqrt(scores**2)
    softplus = (scores + size) / 2 + np.log1p(np.exp(-size))
    value: float = np.mean(softplus - y * scores)
    return value
    # END SOLUTION


def cross_entropy_grad(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of L with respect to w, of shape (d,).

    ∇L = Xᵀ (p − y) / N, with p = g(Xw)
    """
    # BEGIN SOLUTION
    gradient: np.ndarray = X.T @ (logistic(X @ w) - y) / len(y)
    return gradient
    # END SOLUTION


def fit_logistic(
    X: np.ndarray, y: np.ndarray, w0: np.ndarray, step_size: float, num_steps: int
) -> np.ndarray:
    """Start at w0 and take exactly num_steps (0 or more) steps of w ← w − step_size · ∇L.

    Use X as it is given: any scaling is the caller's job. Return the last w only, of shape (d,).
    """
    # BEGIN SOLUTION
    w = w0.copy()
    for _ in range(num_steps):
        w = w - step_size * cross_entropy_grad(X, w, y)
    return w
    # END SOLUTION


def decision_threshold(w: np.ndarray) -> float:
    """For a model of one feature, whose rows are [−1, x], the number x at which p = ½.

    w has shape (2,), and w[1] is not 0.
    """
    # BEGIN SOLUTION
    return float(w[0] / w[1])
    # END SOLUTION
