import numpy as np


def sigmoid(x):
    y = 2 / (1 + np.exp(-x))
    y = y - 1
    return y


def sigmoid_grad(x):
    p = 1 / (1 + np.exp(-x))
    return 2 * p * (1 - p)


def loss(X, w, y):
    squared = (sigmoid(X @ w) - y) ** 2
    return squared.sum() / (4 * squared.size)


def loss_grad(X, w, y):
    scores = X @ w
    grad = np.zeros_like(w)
    for j in range(len(w)):
        grad[j] = np.sum(X[:, j] * sigmoid_grad(scores) * (sigmoid(scores) - y)) / 2
    return grad


def accuracy(X, w, y):
    hits = np.sign(X @ w) == y
    return hits.sum() / hits.size


def train(X, y, w0, step_size, num_steps):
    weights = np.zeros((num_steps + 1, X.shape[1]))
    losses = np.zeros(num_steps + 1)
    errors = np.zeros(num_steps + 1)
    w = np.copy(w0)
    for k in range(num_steps + 1):
        weights[k, :] = w
        losses[k] = loss(X, w, y)
        errors[k] = 1 - accuracy(X, w, y)
        w = w - step_size * loss_grad(X, w, y)
    return weights, losses, errors


def feature_weights(w, names):
    return {name: weight for name, weight in zip(names, w[1:])}
