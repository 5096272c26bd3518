"""Kata 6's data, to try your functions on. Your answers go in multiclass.py.

X, W, y, classes    the case that the lesson works by hand
X_real, y_real      the 178 wines, standardised and with the bias, and their labels
cultivars           the three labels: 1, 2 and 3
names               the names of the 13 features
"""

import numpy as np
from kata_support import table

__all__ = ["W", "X", "X_real", "classes", "cultivars", "names", "y", "y_real"]

X = np.array([[-1.0, 1.0], [-1.0, 0.0]])
W = np.array([[0.0, 0.0, 0.0], [1.0, 2.0, 3.0]])
y = np.array([5, 7])
classes = np.array([7, 2, 5])

_wine = table("wine")
cultivars = np.array([1, 2, 3])
X_real, y_real, names = _wine.design, cultivars[_wine.target], _wine.names
