import numpy as np

from helpers import logistic, mean_square


def sigmoid(x):
    return 2 * logistic(x) - 1


def sigmoid_grad(x):
    return 2 * logistic(x) * logistic(-x)


def loss(X, w, y):
    return mean_square(sigmoid(X @ w) - y) / 4


def loss_grad(X, w, y):
    s = X @ w
    return np.einsum("nj,n,n->j", X, sigmoid_grad(s), sigmoid(s) - y) / (2 * y.size)


def accuracy(X, w, y):
    return float(np.mean(y * (X @ w) > 0))


def descend(X, y, w, step_size, num_steps):
    yield w
    for _ in range(num_steps):
        w = w - step_size * loss_grad(X, w, y)
        yield w


def train(X, y, w0, step_size, num_steps):
    path = np.stack(list(descend(X, y, w0, step_size, num_steps)))
    return path, [loss(X, w, y) for w in path], [1 - accuracy(X, w, y) for w in path]


def feature_weights(w, names):
    bias, *rest = w
    return dict(zip(names, rest))
