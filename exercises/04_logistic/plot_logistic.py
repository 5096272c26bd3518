"""Kata 4's pictures, drawn from your own functions by `grader plot logistic`."""

from collections.abc import Callable

import numpy as np
from kata_support import table
from matplotlib.figure import Figure

Exercise = Callable[..., np.ndarray]


def radius_problem() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows of [−1, mean radius], raw and standardised, and labels with malignant as 1."""
    cancer = table("breast_cancer")
    raw, scaled = cancer.design[:, :2].copy(), cancer.design[:, :2].copy()
    raw[:, 1] = cancer.features[:, 0]
    return raw, scaled, 1 - cancer.target


def picture_curve(
    figure: Figure,
    least_squares: Exercise,
    logistic: Exercise,
    fit_logistic: Exercise,
    decision_threshold: Callable[..., float],
) -> None:
    """A line leaves the range of probabilities, and the logistic curve does not"""
    raw, scaled, y = radius_problem()
    radius, rising = raw[:, 1], np.argsort(raw[:, 1])
    line = least_squares(raw, y)
    w = fit_logistic(scaled, y, np.zeros(2), 1.0, 2000)
    to_radius = np.polyfit(scaled[:, 1], radius, 1)
    threshold = float(np.polyval(to_radius, decision_threshold(w)))
    figure.set_size_inches(8, 5)
    axes = figure.add_subplot(xlabel="mean radius", ylabel="probability of malignant")
    axes.axhspan(0, 1, color="0.94")
    axes.plot(radius, y, "|", color="0.3", alpha=0.5, label="rows (1 is malignant)")
    formula = f"{line[1]:.4f}·x − {line[0]:.4f}"
    axes.plot(radius[rising], raw[rising] @ line, "C1--", label=f"least squares: {formula}")
    axes.plot(radius[rising], logistic(scaled[rising] @ w), "C0", label="logistic curve")
    axes.axvline(threshold, color="black", linestyle=":", label=f"threshold: {threshold:.4f}")
    figure.legend(loc="outside lower center", ncols=2)


def picture_scaling(
    figure: Figure, cross_entropy: Callable[..., float], fit_logistic: Exercise
) -> None:
    """Descent crawls on a raw feature"""
    raw, scaled, y = radius_problem()
    axes = figure.add_subplot(xlabel="step", ylabel="cross-entropy")
    for name, X, step_size, style in (("standardised", scaled, 1.0, "-"), ("raw", raw, 0.03, "--")):
        path = [np.zeros(2)]
        for _ in range(100):
            path.append(fit_logistic(X, y, path[-1].copy(), step_size, 20))
        losses = [cross_entropy(X, w, y) for w in path]
        label = f"{name}, step size {step_size:g}: ends at {losses[-1]:.4f}"
        axes.plot(range(0, 2001, 20), losses, style, label=label)
    axes.legend()
