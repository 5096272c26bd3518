import numpy as np

from settings import TOLERANCE


def sigmoid(x):
    return np.tanh(x / 2.0)


def sigmoid_grad(x):
    return 0.5 * (1.0 - np.square(sigmoid(x)))


def loss(X, w, y):
    residuals = sigmoid(X @ w) - y
    return np.square(residuals).sum() / (4.0 * residuals.size)


def loss_grad(X, w, y):
    scores = X @ w
    residuals = sigmoid(scores) - y
    return np.mean(X.T * residuals * sigmoid_grad(scores), axis=1) / 2.0


def accuracy(X, w, y):
    return np.equal(np.sign(X @ w), y).mean()


def train(X, y, w0, step_size, num_steps):
    weights, losses = [w0], [loss(X, w0, y)]
    for _ in range(num_steps):
        weights.append(weights[-1] - step_size * loss_grad(X, weights[-1], y))
        losses.append(loss(X, weights[-1], y))
        if abs(losses[-1] - losses[-2]) < TOLERANCE:
            break  # converged
    errors = [1.0 - accuracy(X, w, y) for w in weights]
    return np.array(weights), np.array(losses), np.array(errors)


def feature_weights(w, names):
    return dict(zip(names, np.delete(w, 0)))
