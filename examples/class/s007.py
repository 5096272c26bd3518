import numpy as np


def sigmoid(x):
    return 2.0 / (1.0 + np.exp(-x)) - 1.0


def sigmoid_grad(x):
    return (1.0 + sigmoid(x)) * (1.0 - sigmoid(x)) / 2.0


def loss(X, w, y):
    return 0.25 * np.mean((y - sigmoid(X @ w)) ** 2)


def loss_grad(X, w, y):
    per_row = sigmoid_grad(X @ w) * (sigmoid(X @ w) - y)
    return np.sum(X * per_row[:, None], axis=0) / 2


def accuracy(X, w, y):
    return 100 * np.mean(np.sign(X @ w) == y)


def train(X, y, w0, step_size, num_steps):
    # ran out of time
    ???


def feature_weights(w, names):
    return dict(zip(names, w[1:]))
