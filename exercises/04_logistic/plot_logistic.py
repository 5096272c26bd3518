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
    figure.set_size_inches(7, 4.2)
    axes = figure.add_subplot(xlabel="mean radius", ylabel="probability of malignant")
    axes.axhspan(0, 1, color="0.94")
    axes.plot(radius, y, "|", color="0.3", alpha=0.5, label="rows (1 is malignant)")
    formula = f"{line[1]:.4f}·x − {line[0]:.4f}"
    axes.plot(radius[rising], raw[rising] @ line, "C1--", label=f"least squares: {formula}")
    axes.plot(radius[rising], logistic(scaled[rising] @ w), "C0", label="logistic curve")
    axes.axvline(threshold, color="black", linestyle=":", label=f"threshold: {threshold:.4f}")
    figure.legend(loc="outside lower center", ncols=2)


def picture_costs(figure: Figure, cross_entropy: Callable[..., float]) -> None:
    """A row costs next to nothing on its own side, and ever more on the other"""
    scores = np.linspace(-6, 6, 121)
    figure.set_size_inches(7, 3.2)
    axes = figure.add_subplot(xlabel="the row's score z", ylabel="the row's cost")
    for label, name, style in ((1, "malignant", "C1-"), (0, "benign", "C0--")):
        costs = [cross_entropy(np.array([[z]]), np.ones(1), np.array([label])) for z in scores]
        axes.plot(scores, costs, style, linewidth=2, label=f"{name} (y = {label})")
    axes.legend(loc="upper center")


def picture_bowls(
    figure: Figure, cross_entropy: Callable[..., float], fit_logistic: Exercise
) -> None:
    """The loss seen from above, and 2,000 steps of descent from zeros"""
    raw, scaled, y = radius_problem()
    figure.set_size_inches(8, 3.8)
    panels = figure.subplots(1, 2, squeeze=False)[0]
    views = [
        ("raw radius", raw, 0.03, np.linspace(-2, 22, 40), np.linspace(-0.3, 1.6, 80)),
        ("standardised", scaled, 1.0, np.linspace(-2.5, 3.5, 30), np.linspace(-0.5, 7, 30)),
    ]
    for axes, (name, X, step_size, biases, slopes) in zip(panels, views, strict=True):
        losses = [[cross_entropy(X, np.array([b, s]), y) for b in biases] for s in slopes]
        levels = [0.3, 0.33, 0.4, 0.5, 0.7, 1, 2, 4]
        axes.contour(biases, slopes, losses, levels, colors="0.6", linewidths=0.8)
        path = [np.zeros(2)]
        for steps in [1] * 10 + [10] * 9 + [100] * 19:
            path.append(fit_logistic(X, y, path[-1].copy(), step_size, steps))
        axes.plot(*np.array(path).T, "C1.-")
        axes.plot(*path[-1], "k*", markersize=10)
        title = f"{name}, step size {step_size:g}: ends at {cross_entropy(X, path[-1], y):.4f}"
        axes.set_title(title, fontsize=10)
        axes.set(xlabel="bias w₀", ylabel="weight w₁")
