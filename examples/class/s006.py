import numpy as np


def sigmoid(x):
    e = np.exp(x)
    return (e - 1) / (e + 1)


def sigmoid_grad(x):
    u = np.exp(-x)
    return 2 * u / (1 + u) ** 2


def loss(X, w, y):
    n, d = X.shape
    r = sigmoid(X @ w) - y
    return r.dot(r) / 4 / n


def loss_grad(X, w, y):
    n, d = X.shape
    r = sigmoid(X @ w) - y
    return X.T @ (r * sigmoid_grad(X @ w)) / 2 / n


def accuracy(X, w, y):
    return np.count_nonzero(np.sign(X @ w) == y) / len(y)


def train(X, y, w0, step_size, num_steps):
    weights = np.tile(w0, (num_steps + 1, 1))
    for t in range(num_steps):
        weights[t + 1] = weights[t] - step_size * loss_grad(X, weights[t], y)
    losses = np.array([loss(X, w, y) for w in weights])
    errors = 1 - np.array([accuracy(X, w, y) for w in weights])
    return weights, losses, errors


def feature_weights(w, names):
    return {n: v for n, v in zip(names, w[1:])}
