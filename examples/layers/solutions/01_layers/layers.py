"""A two-layer classifier, built from layers that each have a forward and a backward pass.

A forward pass returns (out, cache). The cache is yours: put in it whatever the backward pass needs.
"""

import numpy as np


def affine_forward(x, W, b):
    """(x @ W + b, cache), for x of shape (N, d), W of shape (d, m) and b of shape (m,)."""
    # BEGIN SOLUTION
    return x @ W + b, (x, W)
    # END SOLUTION


def affine_backward(upstream, cache):
    """(dx, dW, db), given the gradient of the loss with respect to the layer's output."""
    # BEGIN SOLUTION
    x, W = cache
    return upstream @ W.T, x.T @ upstream, upstream.sum(axis=0)
    # END SOLUTION


def tanh_forward(x):
    """(tanh(x), cache)."""
    # BEGIN SOLUTION
    out = np.tanh(x)
    return out, out
    # END SOLUTION


def tanh_backward(upstream, cache):
    """dx, given the gradient of the loss with respect to the layer's output."""
    # BEGIN SOLUTION
    return upstream * (1 - cache**2)
    # END SOLUTION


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

    def predict(self, X):
        """For each row of X, the class with the highest score."""
        # BEGIN SOLUTION
        hidden, _ = affine_forward(X, self.params["W1"], self.params["b1"])
        active, _ = tanh_forward(hidden)
        scores, _ = affine_forward(active, self.params["W2"], self.params["b2"])
        return scores.argmax(axis=1)
        # END SOLUTION

    def loss(self, X, y):
        """(loss, grads), where grads has the keys and the shapes of self.params."""
        # BEGIN SOLUTION
        hidden, first = affine_forward(X, self.params["W1"], self.params["b1"])
        active, middle = tanh_forward(hidden)
        scores, last = affine_forward(active, self.params["W2"], self.params["b2"])
        loss, upstream = softmax_loss(scores, y)
        upstream, dW2, db2 = affine_backward(upstream, last)
        _, dW1, db1 = affine_backward(tanh_backward(upstream, middle), first)
        return loss, {"W1": dW1, "b1": db1, "W2": dW2, "b2": db2}
        # END SOLUTION

    def fit(self, X, y, rate=0.1, steps=100):
        """Take `steps` steps of gradient descent on self.params, and return self.

        Raise ValueError if X and y differ in length.
        """
        # BEGIN SOLUTION
        if len(X) != len(y):
            raise ValueError("X and y differ in length")
        for _ in range(steps):
            _, grads = self.loss(X, y)
            for name, grad in grads.items():
                self.params[name] -= rate * grad
        return self
        # END SOLUTION
