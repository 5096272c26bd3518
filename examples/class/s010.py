import numpy as np


def sigmoid(x):
    return -1 + 2 / (np.exp(-x) + 1)


def sigmoid_grad(x):
    return 1 / (1 + np.cosh(x))


def loss(X, w, y):
    diff = sigmoid(X @ w) - y
    return np.sum(diff * diff) / (4 * y.shape[0])


def loss_grad(X, w, y):
    diff = sigmoid(X @ w) - y
    return X.T @ (diff * sigmoid_grad(X @ w)) / (2 * y.shape[0])


def accuracy(X, w, y):
    return np.mean(np.sign(sigmoid(X @ w)) == y)


def train(X, y, w0, step_size, num_steps):
    w = w0
    history = {"w": [w], "loss": [loss(X, w, y)], "error": [1 - accuracy(X, w, y)]}
    for i in range(num_steps):
        w -= step_size * loss_grad(X, w, y)
        history["w"].append(w)
        history["loss"].append(loss(X, w, y))
        history["error"].append(1 - accuracy(X, w, y))
    return np.array(history["w"]), np.array(history["loss"]), np.array(history["error"])


def feature_weights(w, names):
    return dict(zip(names, w[1:].tolist()))
