"""Kata 5's moving picture on the web site, made by your own functions."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from kata_support import table

from grader.site.scenes import Chart, Scene, Slider, mark

Exercise = Callable[..., np.ndarray]
STEPS = 60
STRENGTH = 0.01


def live_race(
    penalized_grad: Exercise,
    newton: Exercise,
    minibatch_descent: Exercise,
    step_size: Annotated[float, Slider("step size", [0.1, 0.3, 1, 3, 10])] = 1,
    batch_size: Annotated[int, Slider("batch size", [1, 4, 16, 64, 569])] = 16,
) -> Scene:
    """Two ways down to the same optimum"""
    cancer = table("breast_cancer")
    X, y = cancer.design[:, :2], 1 - cancer.target
    random = np.random.RandomState(512)
    by_batches, by_newton = [np.array([-1.0, 0.0])], [np.array([-1.0, 0.0])]
    for _ in range(STEPS):
        batch = random.permutation(len(y))[:batch_size]
        by_batches.append(minibatch_descent(X, y, by_batches[-1], STRENGTH, step_size, [batch]))
        by_newton.append(newton(X, y, by_newton[-1], STRENGTH, 1))
    paths = np.array([by_batches, by_newton])
    slopes = np.array([[np.hypot(*penalized_grad(X, w, y, STRENGTH)) for w in p] for p in paths])
    heights = np.log10(slopes + 1e-17)  # A log scale has no place for 0.
    walks, falls, captions = [], [], []
    for k in range(STEPS + 1):
        walks.append(
            [
                mark("line", *paths[0, : k + 1].T, colour="orange", label="minibatches"),
                mark("dashes", *paths[1, : k + 1].T, colour="blue", label="Newton's method"),
                mark("spots", *paths[0, k], colour="orange"),
                mark("spots", *paths[1, k], colour="blue"),
            ]
        )
        falls.append(
            [
                mark("line", range(k + 1), heights[0, : k + 1], colour="orange"),
                mark("dashes", range(k + 1), heights[1, : k + 1], colour="blue"),
            ]
        )
        captions.append(f"Step {k}: ‖∇F‖ is {slopes[0, k]:.1e}, and {slopes[1, k]:.1e} for Newton.")
    charts = [
        Chart("the bias", "the weight of mean radius", frames=walks),
        Chart("step", "log₁₀ ‖∇F‖", frames=falls),
    ]
    return Scene(charts, captions)
