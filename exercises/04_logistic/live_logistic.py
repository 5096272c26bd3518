"""Kata 4's moving picture on the web site, made by your own functions."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from kata_support import table

from grader.site.scenes import Chart, Scene, Slider, mark

Exercise = Callable[..., np.ndarray]
STEP_SIZES = Slider("step size", [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100])
STEPS = 100


def live_curve(
    logistic: Exercise,
    cross_entropy: Callable[..., float],
    fit_logistic: Exercise,
    step_size: Annotated[float, STEP_SIZES] = 1,
    radius: Annotated[str, Slider("radius", ["standardised", "raw"])] = "standardised",
) -> Scene:
    """The logistic curve, as your fit_logistic bends it"""
    cancer = table("breast_cancer")
    X, y = cancer.design[:, :2].copy(), 1 - cancer.target
    if radius == "raw":
        X[:, 1] = cancer.features[:, 0]
    path = [np.zeros(2)]
    for _ in range(STEPS):
        path.append(fit_logistic(X, y, path[-1], step_size, 1))
    losses = [cross_entropy(X, w, y) for w in path]
    rows = np.linspace(X.min(axis=0), X.max(axis=0), 80)
    lumps = [
        mark("crosses", X[y == 1, 1], y[y == 1], colour="orange", label="malignant (1)"),
        mark("dots", X[y == 0, 1], y[y == 0], colour="blue", label="benign (0)"),
    ]
    curves = [[mark("line", rows[:, 1], logistic(rows @ w), colour="ink")] for w in path]
    so_far = [
        [mark("line", range(k + 1), losses[: k + 1], colour="green")] for k in range(STEPS + 1)
    ]
    charts = [
        Chart(f"mean radius, {radius}", "probability of malignant", lumps, curves),
        Chart("step", "cross-entropy", frames=so_far),
    ]
    return Scene(charts, [f"Step {k}: the cross-entropy is {L:.4f}." for k, L in enumerate(losses)])
