"""Kata 6: many classes. This is the one file to edit, and the lesson is README.md.

X is an (N, d) float array whose first column is the bias. `classes` is a (K,) array of K ≥ 2
different integers, in any order and not always 0 to K − 1, and y is an (N,) array of labels taken
from it. W is a (d, K) float array and Y an (N, K) one-hot float array: column k of each belongs to
classes[k]. No function may leave its arguments changed.
A † marks an extreme case that carries a point of its own.
"""

from collections.abc import Callable

import numpy as np


def one_hot(y: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Y of shape (N, K): entry (n, k) is 1 if y[n] is classes[k], and 0 otherwise.

    A class that does not occur in y still has its column.
    """
    # BEGIN SOLUTION
    matches: np.ndarray = y[:, None] == classes
    return matches.astype(float)
    # END SOLUTION


def softmax(Z: np.ndarray) -> np.ndarray:
    """Each row of the (N, K) scores Z as probabilities, of shape (N, K).

    P[n, k] = e^Z[n, k] / Σⱼ e^Z[n, j]
    † Right for scores up to ±1000, even if one row's are all high and another's all low.
    """
    # BEGIN SOLUTION
    powers = np.exp(Z - Z.max(axis=1, keepdims=True))
    probabilities: np.ndarray = powers / powers.sum(axis=1, keepdims=True)
    return probabilities
    # END SOLUTION


def softmax_loss(X: np.ndarray, W: np.ndarray, Y: np.ndarray) -> float:
    """The number L = −Σₙ Σₖ Y[n, k] · log P[n, k] / N, with P = softmax(XW) and natural logarithms.

    † Right for scores XW up to ±1000, where an entry of P may round to 0.
    """
    # BEGIN SOLUTION
    scores = X @ W
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    value: float = -np.sum(Y * log_p) / len(X)
    return value
    # END SOLUTION


def softmax_grad(X: np.ndarray, W: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The gradient of the loss L with respect to W, of shape (d, K).

    ∇L = Xᵀ (P − Y) / N, with P = softmax(XW)
    """
    # BEGIN SOLUTION
    gradient: np.ndarray = X.T @ (softmax(X @ W) - Y) / len(X)
    return gradient
    # END SOLUTION


def fit_softmax(
    X: np.ndarray, Y: np.ndarray, W0: np.ndarray, step_size: float, num_steps: int
) -> np.ndarray:
    """Start at W0 and take exactly num_steps (0 or more) steps of W ← W − step_size · ∇L.

    Return the last W only, of shape (d, K).
    """
    # BEGIN SOLUTION
    W = W0.copy()
    for _ in range(num_steps):
        W = W - step_size * softmax_grad(X, W, Y)
    return W
    # END SOLUTION


def one_vs_rest(
    X: np.ndarray,
    y: np.ndarray,
    classes: np.ndarray,
    fit: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> np.ndarray:
    """W of shape (d, K), from one two-class model per class. Every class occurs in y.

    Column k is fit(X, t), where t is the (N,) array with 1 where y is classes[k] and 0 elsewhere.
    `fit` returns (d,) weights.
    """
    # BEGIN SOLUTION
    return np.column_stack([fit(X, t) for t in one_hot(y, classes).T])
    # END SOLUTION


def predict_labels(X: np.ndarray, W: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each row, the entry of `classes` whose score in XW is highest, of shape (N,).

    No row will have a tie for its highest score.
    """
    # BEGIN SOLUTION
    labels: np.ndarray = classes[np.argmax(X @ W, axis=1)]
    return labels
    # END SOLUTION
