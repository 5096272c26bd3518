"""Kata 2's pictures, drawn from your own functions by `grader plot classifier`."""

from collections.abc import Callable

import numpy as np
from kata_support import table
from matplotlib.figure import Figure

Exercise = Callable[..., np.ndarray]
Train = Callable[..., tuple[np.ndarray, np.ndarray, np.ndarray]]


def reference_run(train: Train) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cancer = table("breast_cancer")
    return train(cancer.design, cancer.signs, np.random.RandomState(512).rand(31), 0.1, 1999)


def picture_sigmoid(figure: Figure, sigmoid: Exercise, sigmoid_grad: Exercise) -> None:
    """The sign is flat wherever you stand, and σ has a slope to follow"""
    x = np.linspace(-8, 8, 400)
    figure.set_size_inches(7, 3.2)
    axes = figure.add_subplot(xlabel="score x", ylabel="value")
    axes.plot(x, np.sign(x), ":", color="0.3", label="sign(x)")
    axes.plot(x, sigmoid(x), "C0", linewidth=2, label="σ(x)")
    axes.plot(x, sigmoid_grad(x), "C1--", linewidth=2, label="its slope, σ′(x)")
    axes.legend()


def picture_boundary(figure: Figure, train: Train) -> None:
    """With two features, descent turns a line until it parts the classes"""
    cancer = table("breast_cancer")
    X, y = cancer.design[:, :3], cancer.signs
    weights, _, errors = train(X, y, np.array([0.0, 0.5, -1.0]), 1.0, 300)
    grid = np.mgrid[-1:0, -2.5:4.5:0.05, -2.5:5:0.05][:, 0]
    figure.set_size_inches(8, 3.4)
    panels = figure.subplots(1, 3, sharex=True, sharey=True, squeeze=False)[0]
    for axes, step in zip(panels, (0, 6, 300), strict=True):
        scores = np.tensordot(weights[step], grid, axes=1)
        axes.contourf(*grid[1:], scores, [-1e9, 0, 1e9], colors=["C1", "C0"], alpha=0.15)
        axes.contour(*grid[1:], scores, [0], colors="black")
        axes.plot(*X[y == -1, 1:].T, "C1x", markersize=3, label="malignant (−1)")
        axes.plot(*X[y == 1, 1:].T, "C0.", markersize=3, label="benign (+1)")
        axes.set_title(f"step {step}: {1 - errors[step]:.0%} right", fontsize=10)
    panels[0].set_ylabel("mean texture")
    panels[1].set_xlabel("mean radius")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def picture_training(figure: Figure, train: Train) -> None:
    """The loss falls smoothly, and the error follows in jumps"""
    _, losses, errors = reference_run(train)
    figure.set_size_inches(7, 3.6)
    axes = figure.add_subplot(xlabel="step", ylabel="loss and error (log scale)", yscale="log")
    axes.plot(losses, label=f"loss: from {losses[0]:.6f} to {losses[-1]:.6f}")
    axes.plot(errors, "--", label=f"error: ends at {errors[-1]:.2%} ({1 - errors[-1]:.2%} right)")
    axes.legend()


def picture_weights(
    figure: Figure, train: Train, feature_weights: Callable[..., dict[str, float]]
) -> None:
    """The weight of each feature, strongest first"""
    named = feature_weights(reference_run(train)[0][-1], list(table("breast_cancer").names))
    names = sorted(named, key=lambda name: abs(named[name]))
    figure.set_size_inches(7, 6.5)
    axes = figure.add_subplot(xlabel="← malignant      weight      benign →", ylabel="feature")
    axes.bar_label(axes.barh(names, [named[name] for name in names]), fmt="%.3f", padding=3)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.margins(x=0.15, y=0.01)
