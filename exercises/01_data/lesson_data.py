"""Kata 1's data, to try your functions on. Your answers go in data.py.

X, y      the table that the lesson works by hand
cancer    the real one: cancer.features (569, 30), cancer.target (0 is malignant), cancer.names
"""

import numpy as np
from kata_support import table

__all__ = ["X", "cancer", "y"]

X = np.array([[0.0, 10.0], [6.0, 30.0], [8.0, 10.0], [14.0, 30.0]])
y = np.array([1, 1, 0, 0])

cancer = table("breast_cancer")
