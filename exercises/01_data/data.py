"""Kata 1: preparing the data. This is the one file to edit, and the lesson is README.md.

X is an (N, d) float array with one row per sample and one column per feature, and y is an (N,)
integer array of labels. No function may leave its arguments changed.
A † marks an extreme case that carries a point of its own.
"""

import numpy as np


# 6 points
def standardize(X: np.ndarray) -> np.ndarray:
    """X with each column moved to mean 0 and scaled to deviation 1, of shape (N, d).

    An entry becomes (x − μ) / s, where μ is its column's mean and s = √(Σ (x − μ)² / N).
    † A constant column becomes zeros.
    """
    return ???


# 4 points
def signed_labels(y: np.ndarray) -> np.ndarray:
    """The labels y, each 0 or 1, with −1 for every 0 and +1 for every 1, of shape (N,)."""
    return ???


# 4 points
def add_bias(X: np.ndarray) -> np.ndarray:
    """A first column of −1 followed by the columns of X, of shape (N, d + 1)."""
    return ???


# 4 points
def class_means(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mean of each column within each class, of shape (2, d).

    Row 0 is for the rows labelled −1, and row 1 for those labelled +1. Both labels occur in y.
    """
    return ???


# 6 points
def correlation(X: np.ndarray) -> np.ndarray:
    """The Pearson correlation of every pair of columns, of shape (d, d).

    Entry (j, k) is the mean, over the rows, of standardised column j times standardised column k.
    X need not be standardised. It has at least two columns, and none is constant.
    """
    return ???
