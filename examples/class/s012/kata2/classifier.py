import numpy as np

import activations
from metrics import error_rate


def sigmoid(x: np.ndarray) -> np.ndarray:
    return activations.bipolar(x)


def sigmoid_grad(x: np.ndarray) -> np.ndarray:
    return (1 - activations.bipolar(x) ** 2) / 2


def loss(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean((sigmoid(X @ w) - y) ** 2) / 4)


def loss_grad(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> np.ndarray:
    z = X @ w
    delta = (sigmoid(z) - y) * sigmoid_grad(z)
    return X.T @ delta / 2


def accuracy(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> float:
    return 1 - error_rate(np.sign(X @ w), y)


def train(X, y, w0, step_size, num_steps, verbose=False):
    weights = np.empty((num_steps + 1, w0.size))
    weights[0] = w0
    for k in range(1, num_steps + 1):
        weights[k] = weights[k - 1] - step_size * loss_grad(X, weights[k - 1], y)
        if verbose and k % 100 == 0:
            print(k, loss(X, weights[k], y))
    losses = np.array([loss(X, w, y) for w in weights])
    errors = np.array([error_rate(np.sign(X @ w), y) for w in weights])
    return weights, losses, errors


def feature_weights(w: np.ndarray, names: list[str]) -> dict[str, float]:
    return {name: float(value) for name, value in zip(names, w)}
