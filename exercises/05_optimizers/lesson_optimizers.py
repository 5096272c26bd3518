"""Kata 5's data, to try your functions on. Your answers go in optimizers.py.

X, w, y, strength    the case that the lesson works by hand
order                its seven shuffled row numbers
X_real, y_real       the 569 lumps, standardised and with the bias: 1 is malignant and 0 is benign
"""

import numpy as np
from kata_support import table

__all__ = ["X", "X_real", "order", "strength", "w", "y", "y_real"]

X = np.array([[-1.0, 0.0], [-1.0, 1.0], [-1.0, 2.0], [-1.0, 3.0]])
w = np.array([3.0, 2.0])
y = np.array([0, 0, 1, 1])
strength = 0.25
order = np.array([4, 0, 6, 2, 5, 1, 3])

_cancer = table("breast_cancer")
X_real = _cancer.design
y_real = 1 - _cancer.target  # The table itself has 0 for malignant.
