"""A network with one hidden layer, whose parameters are a dict with the keys W1, b1, W2 and b2.

X has shape (N, d), and y holds N labels, each 0 or 1.
"""

import numpy as np
from activations import logistic


# 2 points
def initialize(inputs, hidden):
    """Parameters: W1 (inputs, hidden) and then W2 (hidden,) from `np.random.randn`, times 0.1.

    b1 has shape (hidden,) and b2 is a number. Both are zero.
    """
    return ???


# 4 points
def forward(params, X):
    """A dict with H = tanh(X W1 + b1) and the N probabilities p = logistic(H W2 + b2)."""
    return ???


# 4 points
def cost(params, X, y):
    """The mean cross-entropy of the probabilities."""
    return ???


# 6 points
def gradients(params, X, y):
    """The gradient of the cost, as a dict with the same keys as params."""
    return ???


# 2 points
def update(params, grads, rate=0.1):
    """Take one step of gradient descent, by changing the dict params. Return nothing."""
    ???


# 2 points
def batches(X, size):
    """Yield the rows of X, `size` at a time. The last batch may be smaller. No `array_split`."""
    ???
