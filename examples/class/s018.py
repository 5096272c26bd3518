import numpy as np

def sigmoid(x):
	return (2 / (1 + np.e ** (-x))) - 1

def sigmoid_grad(x):
	return 1 - sigmoid(x) ** 2

def loss(X, w, y):
	return np.linalg.norm(sigmoid(X @ w) - y) / (4 * len(y))

def loss_grad(X, w, y):
	a = sigmoid_grad(X @ w)
	b = sigmoid(X @ w) - y
	return (X.T @ (a * b)) / (2 * len(y))

def accuracy(X, w, y):
	return sum(np.sign(X @ w) == y) / len(y)

def train(X, y, w0, step_size, num_steps):
	all_w = [w0]
	for i in range(num_steps):
		all_w.append(all_w[i] - step_size * loss_grad(X, all_w[i], y))
	all_loss = [loss(X, w, y) for w in all_w]
	all_error = [1 - accuracy(X, w, y) for w in all_w]
	return all_w, all_loss, all_error

def feature_weights(w, names):
	return dict(zip(names, list(w)[1:]))
