"""A linear classifier."""

import numpy as np


def sigmoid(x):
    return 2 / (1 + np.exp(-x)) - 1


def sigmoid_grad(x):
    return (1 - sigmoid(x) ** 2) / 2


def loss(X, w, y):
    gap = sigmoid(X @ w) - y
    return np.sum(gap**2) / (4 * len(y))


def loss_grad(X, w, y):
    scores = X @ w
    return X.T @ (sigmoid_grad(scores) * (sigmoid(scores) - y)) / (2 * len(y))


def accuracy(X, w, y):
    return np.mean(np.sign(X @ w) == y)


def train(X, y, w0, step_size, num_steps):
    weights = [w0]
    for _ in range(num_steps):
        weights.append(weights[-1] - step_size * loss_grad(X, weights[-1], y))
    losses = [loss(X, w, y) for w in weights]
    errors = [1 - accuracy(X, w, y) for w in weights]
    return np.array(weights), np.array(losses), np.array(errors)


def feature_weights(w, names):
    return dict(zip(names, w[1:]))
