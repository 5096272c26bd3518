"""Kata 2's data, to try your functions on. Your answers go in classifier.py.

X, w, y           the case that the lesson works by hand
X_real, y_real    the 569 lumps, as kata 1 prepares them: −1 is malignant and +1 is benign
names             the names of their 30 features
w_start           the 31 weights from which the reference run starts
"""

import numpy as np
from kata_support import table

__all__ = ["X", "X_real", "names", "w", "w_start", "y", "y_real"]

X = np.array([[-1.0, 2.0], [-1.0, 0.5], [-1.0, -1.0]])
w = np.array([0.0, 1.0])
y = np.array([1, -1, -1])

_cancer = table("breast_cancer")
X_real, y_real, names = _cancer.design, _cancer.signs, _cancer.names
w_start = np.random.RandomState(512).rand(31)
