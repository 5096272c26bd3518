"""Kata 2's pictures, drawn from your own functions by `grader plot classifier`."""

from collections.abc import Callable

import numpy as np
from kata_support import table
from matplotlib.figure import Figure

Train = Callable[..., tuple[np.ndarray, np.ndarray, np.ndarray]]


def reference_run(train: Train) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cancer = table("breast_cancer")
    return train(cancer.design, cancer.signs, np.random.RandomState(512).rand(31), 0.1, 1999)


def picture_training(figure: Figure, train: Train) -> None:
    """The loss falls smoothly, and the error follows in jumps"""
    _, losses, errors = reference_run(train)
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
    figure.set_size_inches(8, 8)
    axes = figure.add_subplot(xlabel="← malignant      weight      benign →", ylabel="feature")
    axes.bar_label(axes.barh(names, [named[name] for name in names]), fmt="%.3f", padding=3)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.margins(x=0.15, y=0.01)
