import numpy as np
from scipy.special import expit

σ = lambda x: 2 * expit(x) - 1
sigmoid = lambda x: σ(x)
sigmoid_grad = lambda x: (1 - σ(x) ** 2) / 2
loss = lambda X, w, y: np.mean((σ(X @ w) - y) ** 2) / 4
loss_grad = lambda X, w, y: (sigmoid_grad(X @ w) * (σ(X @ w) - y)) @ X / 2 / len(y)
accuracy = lambda X, w, y: np.mean(X @ w * y > 0)
feature_weights = lambda w, names: dict(zip(names, w[1:]))


def train(X, y, w0, step_size, num_steps):
    W = [w0]
    for _ in range(num_steps):
        W += [W[-1] - step_size * loss_grad(X, W[-1], y)]
    S = np.array(W) @ X.T
    return np.array(W), ((σ(S) - y) ** 2).mean(1) / 4, (S * y < 0).mean(1)
