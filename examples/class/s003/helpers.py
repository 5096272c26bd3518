import numpy as np


def logistic(z):
    """Never overflows."""
    return np.exp(-np.logaddexp(0, -z))


def mean_square(v):
    return v @ v / len(v)
