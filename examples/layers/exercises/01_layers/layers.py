"""A two-layer classifier, built from layers that each have a forward and a backward pass.

A forward pass returns (out, cache). The cache is yours: put in it whatever the backward pass needs.
"""

import numpy as np


# 1 point
def affine_forward(x, W, b):
    """(x @ W + b, cache), for x of shape (N, d), W of shape (d, m) and b of shape (m,)."""
    return ???


# 3 points
def affine_backward(upstream, cache):
    """(dx, dW, db), given the gradient of the loss with respect to the layer's output."""
    return ???


# 0.5 points
def tanh_forward(x):
    """(tanh(x), cache)."""
    return ???


# 1.5 points
def tanh_backward(upstream, cache):
    """dx, given the gradient of the loss with respect to the layer's output."""
    return ???


def softmax_loss(scores, y):
    """The mean cross-entropy of (N, K) scores for labels y, and its gradient. This one is given."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    is_true = np.eye(scores.shape[1])[y]
    return -np.sum(is_true * log_p) / len(y), (np.exp(log_p) - is_true) / len(y)


class Classifier:
    """affine, tanh, affine, softmax."""

    def __init__(self, inputs, hidden, classes, seed=0):
        rng = np.random.default_rng(seed)
        self.params = {
            "W1": rng.normal(size=(inputs, hidden)),
            "b1": rng.normal(size=hidden),
            "W2": rng.normal(size=(hidden, classes)),
            "b2": rng.normal(size=classes),
        }

    # 2 points
    def predict(self, X):
        """For each row of X, the class with the highest score."""
        return ???

    # 4 points
    def loss(self, X, y):
        """(loss, grads), where grads has the keys and the shapes of self.params."""
        return ???

    # 3 points
    def fit(self, X, y, rate=0.1, steps=100):
        """Take `steps` steps of gradient descent on self.params, and return self.

        Raise ValueError if X and y differ in length.
        """
        return ???
