"""Kata 2's moving picture on the web site, made by your own `train`."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from kata_support import table

from grader.site.scenes import Chart, Mark, Scene, Slider, mark

STEP_SIZES = Slider("step size", [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300])
STEPS = 100


def live_boundary(
    train: Callable[..., tuple[np.ndarray, np.ndarray, np.ndarray]],
    step_size: Annotated[float, STEP_SIZES] = 1,
) -> Scene:
    """The decision boundary, as your train moves it"""
    cancer = table("breast_cancer")
    X, y = cancer.design[:, :3], cancer.signs
    weights, losses, errors = train(X, y, np.array([1.0, 1.0, -1.0]), step_size, STEPS)
    steps = np.arange(STEPS + 1)
    lumps = [
        mark("crosses", *X[y == -1, 1:].T, colour="orange", label="malignant"),
        mark("dots", *X[y == 1, 1:].T, colour="blue", label="benign"),
    ]
    plane = Chart(
        "mean radius", "mean texture", lumps, [sides(w) for w in weights], (-3, 4), (-3, 4)
    )
    so_far = [
        [
            mark("line", steps[: k + 1], losses[: k + 1], colour="green", label="loss"),
            mark("dashes", steps[: k + 1], errors[: k + 1], colour="grey", label="error"),
        ]
        for k in steps
    ]
    captions = [
        f"Step {k}: the loss is {losses[k]:.4f}, and {errors[k]:.1%} are wrong." for k in steps
    ]
    return Scene([plane, Chart("step", "loss and error", frames=so_far, y_range=(0, 1))], captions)


def sides(w: np.ndarray) -> list[Mark]:
    """The line on which the score is 0, and what is predicted on each side of it."""
    length = np.hypot(w[1], w[2])
    nearest, across = w[0] * w[1:] / length**2, 20 * w[1:] / length
    along = np.array([-across[1], across[0]])
    ends = np.array([nearest - along, nearest + along])
    return [
        mark("area", *np.vstack([ends, ends[::-1] + across]).T, colour="blue"),
        mark("area", *np.vstack([ends, ends[::-1] - across]).T, colour="orange"),
        mark("line", *ends.T, colour="ink"),
    ]
