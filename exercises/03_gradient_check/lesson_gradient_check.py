"""Kata 3's data, to try your functions on. Your answers go in gradient_check.py.

f, w                      the function and the point that the lesson works by hand
X, y                      the one row on which it works `complex_loss`
X_real, w_real, y_real    kata 2's 569 lumps, and 31 random weights
kata_2_gradient           what kata 2's formula for the gradient gives there
"""

import numpy as np
from kata_support import table

__all__ = ["X", "X_real", "f", "kata_2_gradient", "w", "w_real", "y", "y_real"]


def f(w: np.ndarray) -> np.number:
    """w[0] cubed, times w[1]."""
    value: np.number = w[0] ** 3 * w[1]
    return value


w = np.array([1.0, 2.0])
X = np.array([[-1.0, 2.0]])
y = np.array([1])

_cancer = table("breast_cancer")
X_real, y_real = _cancer.design, _cancer.signs
w_real = np.random.RandomState(512).rand(62)[31:]  # The 31 numbers after kata 2's start.
kata_2_gradient = np.array([
    0.012750989385102517, 0.026519667127717538, 0.004652739562486036,
    0.025729189421426543, 0.024723751938846326, -0.004342654965110693,
    0.004338581092706141, 0.01423864736345865, 0.01945000026101648,
    0.0021685406863320737, -0.018904386142923578, 0.009933659451001563,
    -0.016808457639049527, 0.00871174207062456, 0.01216964899449962,
    -0.02034659300663636, -0.006971070352565931, -0.0011524157751596287,
    0.000788012727509209, -0.014275447824799952, -0.01204992576164585,
    0.027271012705490198, 0.007814827829663317, 0.025998873165706888,
    0.02450024405797812, 0.0033250497196378936, 0.007721640085446293,
    0.01451098230087441, 0.021710201621235287, 0.011197957091956801,
    -0.0020752613463185963,
])  # fmt: skip
