# I am not used to numpy yet, so mostly loops
import math
import numpy as np

def squash(t):
    return math.tanh(t / 2)

def sigmoid(x):
    return np.vectorize(squash)(x)

def sigmoid_grad(x):
    return (1 - sigmoid(x) ** 2) / 2

def loss(X, w, y):
    total = 0
    for s, label in zip(np.dot(X, w), y):
        total += (squash(s) - label) ** 2
    return total / (4 * len(y))

def loss_grad(X, w, y):
    grad = np.zeros(len(w))
    for n in range(len(y)):
        out = squash(np.dot(X[n], w))
        grad += X[n] * ((1 - out * out) / 2 * (out - y[n]))
    return grad / (2 * len(y))

def accuracy(X, w, y):
    right = 0
    for s, label in zip(np.dot(X, w), y):
        if s * label > 0:
            right += 1
    return right / len(y)

def train(X, y, w0, step_size, num_steps):
    weights = [w0]
    losses = [loss(X, w0, y)]
    errors = [1 - accuracy(X, w0, y)]
    while len(weights) <= num_steps:
        w = weights[-1] - step_size * loss_grad(X, weights[-1], y)
        weights.append(w)
        losses.append(loss(X, w, y))
        errors.append(1 - accuracy(X, w, y))
    return weights, losses, errors

def feature_weights(w, names):
    result = {}
    for i in range(len(names)):
        result[names[i]] = w[i]
    return result
