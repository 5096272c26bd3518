"""Week 1: warm-up exercises."""

import numpy as np


def column_range(table):
    return table.max(axis=0) - table.min(axis=0)


def count_labels(labels):
    values, counts = np.unique(labels, return_counts=True)
    return dict(zip(values, counts))


print(count_labels(np.array([0, 1, 1])))
