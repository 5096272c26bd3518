import numpy as np

def sigmoid(x):
    return 2 / (1 + np.exp(-1 * x)) - 1

def sigmoid_grad(x):
    return (1 - np.power(sigmoid(x), 2)) / 2

def loss(X, w, y):
    errors = sigmoid(np.dot(X, w)) - y
    return np.sum(np.power(errors, 2) / (4 * len(y))

def loss_grad(X, w, y):
    z = np.dot(X, w)
    return np.dot(X.T, sigmoid_grad(z) * (sigmoid(z) - y)) / (2 * len(y))

def accuracy(X, w, y):
    return np.average(np.sign(np.dot(X, w)) == y)

def train(X, y, w0, step_size, num_steps):
    ws = [w0.copy()]
    for i in range(num_steps):
        ws.append(ws[i] - step_size * loss_grad(X, ws[i], y))
    return np.vstack(ws), np.array([loss(X, w, y) for w in ws]), np.array([1 - accuracy(X, w, y) for w in ws])

def feature_weights(w, names):
    return {names[i - 1]: w[i] for i in range(1, len(w))}
