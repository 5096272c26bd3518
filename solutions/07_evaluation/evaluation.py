"""Kata 7: honest evaluation. This is the one file to edit, and the lesson is README.md.

X is an (N, d) float array and y is an (N,) integer array of true labels. `order` is an (N,)
integer array that holds each row number from 0 to N − 1 once, already shuffled: shuffle nothing
yourself. No function may leave its arguments changed.
"""

from collections.abc import Callable

import numpy as np


def stratified_split(
    y: np.ndarray, order: np.ndarray, test_fraction: float
) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers (train, test): two 1-D arrays, each in increasing order, that share out all rows.

    The labels are any integers, of two or more classes. A class of n rows gives
    round(test_fraction · n) of them to test: those whose row numbers come first in `order`.
    That product will never end in .5, and every class will have rows on both sides.
    """
    # BEGIN SOLUTION
    held_out = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        rows = order[y[order] == label]
        held_out[rows[: round(test_fraction * len(rows))]] = True
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)
    # END SOLUTION


def scale_by_train(X_train: np.ndarray, X_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(X_train, X_test) in their own shapes, (N, d) and (M, d), with each entry as (x − μ) / s.

    For both, μ is the column's mean in X_train and s = √(Σ (x − μ)² / N) its deviation in X_train.
    No column of X_train is constant.
    """
    # BEGIN SOLUTION
    mean, deviation = X_train.mean(axis=0), X_train.std(axis=0)
    return (X_train - mean) / deviation, (X_test - mean) / deviation
    # END SOLUTION


def confusion_counts(y: np.ndarray, predicted: np.ndarray) -> tuple[int, int, int, int]:
    """The numbers of rows (TP, FP, FN, TN). y and predicted are (N,) integer arrays of 0 and 1.

    TP: predicted 1, truly 1.    FP: predicted 1, truly 0.
    FN: predicted 0, truly 1.    TN: predicted 0, truly 0.
    """
    # BEGIN SOLUTION
    pairs = list(zip(predicted.tolist(), y.tolist(), strict=True))
    return pairs.count((1, 1)), pairs.count((1, 0)), pairs.count((0, 1)), pairs.count((0, 0))
    # END SOLUTION


def precision_recall(y: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """The numbers (precision, recall) = (TP / (TP + FP), TP / (TP + FN)), each from 0 to 1.

    y and predicted are (N,) integer arrays of 0 and 1. A ratio whose denominator is 0 counts as 0.
    """
    # BEGIN SOLUTION
    tp, fp, fn, _ = confusion_counts(y, predicted)
    if tp == 0:
        return 0.0, 0.0
    return tp / (tp + fp), tp / (tp + fn)
    # END SOLUTION


def roc_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """The area under the ROC curve, a number from 0 to 1, for (N,) float scores.

    Of all pairs of one row labelled 1 and one labelled 0, it is the fraction in which the row
    labelled 1 has the higher score. A pair with equal scores counts as ½. Both labels occur in y.
    """
    # BEGIN SOLUTION
    gaps = scores[y == 1][:, None] - scores[y == 0]
    return float(np.mean(gaps > 0) + np.mean(gaps == 0) / 2)
    # END SOLUTION


def k_folds(order: np.ndarray, k: int) -> list[np.ndarray]:
    """Cut `order` into a list of k consecutive pieces (2 ≤ k ≤ N), each a 1-D array, unsorted.

    The first N % k pieces have N // k + 1 entries, and the others have N // k.
    """
    # BEGIN SOLUTION
    return np.array_split(order, k)
    # END SOLUTION


def cross_validate(
    X: np.ndarray,
    y: np.ndarray,
    folds: list[np.ndarray],
    fit: Callable[[np.ndarray, np.ndarray], np.ndarray],
    score: Callable[[np.ndarray, np.ndarray, np.ndarray], float],
) -> np.ndarray:
    """One held-out score for each of the k folds, in their order, of shape (k,).

    `folds` is a list of k ≥ 2 non-empty 1-D integer arrays that hold each row number once between
    them. For each fold, w = fit(X, y) on the rows outside it, and its entry is score(X, w, y) on
    the rows inside it. Pass the rows on unscaled. Their order matters to neither function.
    """
    # BEGIN SOLUTION
    results = []
    for rows in folds:
        w = fit(np.delete(X, rows, axis=0), np.delete(y, rows))
        results.append(score(X[rows], w, y[rows]))
    return np.array(results)
    # END SOLUTION
