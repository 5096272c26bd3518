"""Kata 7's data, to try your functions on. Your answers go in evaluation.py.

y, predicted      the ten rows whose mistakes the lesson counts by hand
X_real, y_real    the 569 lumps as measured, with no bias column: 1 is malignant and 0 is benign
order_real        their row numbers, shuffled
"""

import numpy as np
from kata_support import table

__all__ = ["X_real", "order_real", "predicted", "y", "y_real"]

y = np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0])
predicted = np.array([1, 1, 1, 0, 0, 1, 0, 0, 0, 0])

_cancer = table("breast_cancer")
X_real = _cancer.features
y_real = 1 - _cancer.target  # The table itself has 0 for malignant.
order_real = np.random.RandomState(512).permutation(569)
