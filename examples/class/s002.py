import numpy as np

def sigmoid(x):
    bottom = 1 + np.exp(-x)
    return 2/bottom - 1

def sigmoid_grad(x):
    s = sigmoid(x)
    return 0.5*(1 - s*s)

def loss(X, w, y):
    N = X.shape[0]
    return np.linalg.norm(sigmoid(X.dot(w)) - y)**2 / (4*N)

def loss_grad(X, w, y):
    z = X.dot(w)
    # chain rule: gap, then slope, then X
    return 0.5 * X.T.dot(sigmoid_grad(z) * (sigmoid(z) - y))

def accuracy(X, w, y):
    return (np.sign(X.dot(w)) == y).sum() / X.shape[0]

def train(X, y, w0, step_size, num_steps):
    W = np.zeros((num_steps+1, len(w0)))
    L = np.zeros(num_steps+1)
    E = np.zeros(num_steps+1)
    W[0] = w0
    for k in range(num_steps+1):
        if k > 0:
            W[k] = W[k-1] - step_size*loss_grad(X, W[k-1], y)
        L[k] = loss(X, W[k], y)
        E[k] = 1 - accuracy(X, W[k], y)
    return W, L, E

def feature_weights(w, names):
    out = {}
    for i in range(len(names)):
        out[names[i]] = w[i+1]
    return out
