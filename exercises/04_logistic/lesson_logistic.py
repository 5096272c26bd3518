"""Kata 4's data, to try your functions on. Your answers go in logistic.py.

X, w, y     the case that the lesson works by hand
X_raw       the 569 lumps as rows of [−1, mean radius]
X_scaled    the same, with the radius standardised
y_real      their labels: 1 is malignant and 0 is benign
"""

import numpy as np
from kata_support import table

__all__ = ["X", "X_raw", "X_scaled", "w", "y", "y_real"]

X = np.array([[-1.0, 0.0], [-1.0, 1.0], [-1.0, 2.0], [-1.0, 3.0]])
w = np.array([3.0, 2.0])
y = np.array([0, 0, 1, 1])

_cancer = table("breast_cancer")
X_raw = np.column_stack([_cancer.design[:, 0], _cancer.features[:, 0]])
X_scaled = _cancer.design[:, :2].copy()
y_real = 1 - _cancer.target  # The table itself has 0 for malignant.
