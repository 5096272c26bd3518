"""Given to you. You need not hand it in."""

import numpy as np


def logistic(z):
    return 1 / (1 + np.exp(-z))
