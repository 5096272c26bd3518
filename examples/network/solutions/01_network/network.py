"""A network with one hidden layer, whose parameters are a dict with the keys W1, b1, W2 and b2.

X has shape (N, d), and y holds N labels, each 0 or 1.
"""

import numpy as np
from activations import logistic


def initialize(inputs, hidden):
    """Parameters: W1 (inputs, hidden) and then W2 (hidden,) from `np.random.randn`, times 0.1.

    b1 has shape (hidden,) and b2 is a number. Both are zero.
    """
    # BEGIN SOLUTION
    W1 = 0.1 * np.random.randn(inputs, hidden)
    W2 = 0.1 * np.random.randn(hidden)
    return {"W1": W1, "b1": np.zeros(hidden), "W2": W2, "b2": 0.0}
    # END SOLUTION


def forward(params, X):
    """A dict with H = tanh(X W1 + b1) and the N probabilities p = logistic(H W2 + b2)."""
    # BEGIN SOLUTION
    H = np.tanh(X @ params["W1"] + params["b1"])
    return {"H": H, "p": logistic(H @ params["W2"] + params["b2"])}
    # END SOLUTION


def cost(params, X, y):
    """The mean cross-entropy of the probabilities."""
    # BEGIN SOLUTION
    p = forward(params, X)["p"]
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
    # END SOLUTION


def gradients(params, X, y):
    """The gradient of the cost, as a dict with the same keys as params."""
    # BEGIN SOLUTION
    layers = forward(params, X)
    H, error = layers["H"], (layers["p"] - y) / len(y)
    inner = np.outer(error, params["W2"]) * (1 - H**2)
    return {"W1": X.T @ inner, "b1": inner.sum(axis=0), "W2": H.T @ error, "b2": error.sum()}
    # END SOLUTION


def update(params, grads, rate=0.1):
    """Take one step of gradient descent, by changing the dict params. Return nothing."""
    # BEGIN SOLUTION
    for name in params:
        params[name] = params[name] - rate * grads[name]
    # END SOLUTION


def batches(X, size):
    """Yield the rows of X, `size` at a time. The last batch may be smaller. No `array_split`."""
    # BEGIN SOLUTION
    for start in range(0, len(X), size):
        yield X[start : start + size]
    # END SOLUTION
