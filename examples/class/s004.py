import numpy as np


def sigmoid(x):
    # the usual one
    return 1 / (1 + np.exp(-x))


def sigmoid_grad(x):
    return (1 - sigmoid(x) ** 2) / 2


def loss(X, w, y):
    prediction = sigmoid(np.matmul(X, w))
    return np.mean(np.square(prediction - y)) / 4


def loss_grad(X, w, y):
    scores = np.matmul(X, w)
    D = np.diag(sigmoid_grad(scores))
    return X.T @ D @ (sigmoid(scores) - y) / (2 * len(X))


def accuracy(X, w, y):
    prediction = np.where(np.matmul(X, w) >= 0, 1, -1)
    return np.mean(prediction == y)


def train(X, y, w0, step_size, num_steps):
    w = w0
    weights, losses, errors = [w], [loss(X, w, y)], [1 - accuracy(X, w, y)]
    for step in range(num_steps):
        w = w - step_size * loss_grad(X, w, y)
        weights.append(w)
        losses.append(loss(X, w, y))
        errors.append(1 - accuracy(X, w, y))
    return np.array(weights), np.array(losses), np.array(errors)


def feature_weights(w, names):
    return {name: w[i] for i, name in enumerate(names)}
