import math
import numpy as np

def sigmoid(x):
    return 2 / (1 + math.exp(-x)) - 1

def sigmoid_grad(x):
    return x * (1 - x)

def loss(X, w, y):
    N = len(y)
    return 1/4*N * np.sum((sigmoid(X @ w) - y)**2)

def loss_grad(X, w, y):
    N = len(y)
    return X.T @ (sigmoid(X @ w) - y) / (2*N)

def accuracy(X, w, y):
    correct = np.sign(X @ w) == y
    return np.sum(correct) / len(y)

def train(X, y, w0, step_size, num_steps):
    w = w0
    for i in range(num_steps):
        w = w - step_size * loss_grad(X, w, y)
    return w, loss(X, w, y), 1 - accuracy(X, w, y)

def feature_weights(w, names):
    return dict(zip(names, w))
