import numpy as np


def sigmoid(x):
    x = np.asarray(x, dtype=float)
    out = np.empty_like(x)
    positive = x >= 0
    out[positive] = 2 / (1 + np.exp(-x[positive])) - 1
    out[~positive] = 1 - 2 / (1 + np.exp(x[~positive]))
    return out


def sigmoid_grad(x):
    u = np.exp(-np.abs(x))
    return 2 * u / (1 + u) ** 2


def _forward(X, w, y):
    assert X.shape == (len(y), len(w)), "shapes do not agree"
    scores = X @ w
    return scores, sigmoid(scores) - y


def loss(X, w, y):
    _, gaps = _forward(X, w, y)
    return gaps @ gaps / (4 * len(gaps))


def loss_grad(X, w, y):
    scores, gaps = _forward(X, w, y)
    return (X.T * sigmoid_grad(scores)) @ gaps / (2 * len(gaps))


def accuracy(X, w, y):
    return 1 - np.mean(np.sign(X @ w) != y)


def train(X, y, w0, step_size, num_steps):
    weights, losses, errors = [], [], []

    def record(w):
        weights.append(w)
        losses.append(loss(X, w, y))
        errors.append(1 - accuracy(X, w, y))

    record(w0.copy())
    for _ in range(num_steps):
        record(weights[-1] - step_size * loss_grad(X, weights[-1], y))
    return np.asarray(weights), np.asarray(losses), np.asarray(errors)


def feature_weights(w, names):
    pairs = zip(names, w[1:])
    return dict(sorted(pairs, key=lambda pair: -abs(pair[1])))


if __name__ == "__main__":
    steps = int(input("How many steps? "))
    X = np.array([[-1, 2], [-1, 0.5], [-1, -1]])
    print(train(X, np.array([1, -1, -1]), np.array([0.0, 1.0]), 1.0, steps))
