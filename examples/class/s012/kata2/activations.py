import numpy as np

LIMIT = 500


def bipolar(x):
    return 2 / (1 + np.exp(-np.clip(x, -LIMIT, LIMIT))) - 1
