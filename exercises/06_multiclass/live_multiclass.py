"""Kata 6's moving picture on the web site, made by your own functions."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from kata_support import table

from grader.site.scenes import Chart, Colour, Scene, Shape, Slider, mark

Exercise = Callable[..., np.ndarray]
LOOKS: dict[int, tuple[Shape, Colour]] = {
    1: ("dots", "blue"),
    2: ("crosses", "orange"),
    3: ("dots", "green"),
}
ALCOHOL, FLAVANOIDS = 1, 7  # Columns of the design, whose column 0 is the bias.
STEPS = 40


def live_regions(
    one_hot: Exercise,
    softmax_loss: Callable[..., float],
    fit_softmax: Exercise,
    predict_labels: Exercise,
    step_size: Annotated[float, Slider("step size", [0.03, 0.1, 0.3, 1, 3, 10, 30, 100])] = 0.3,
) -> Scene:
    """Three cultivars share out the plane, as your fit_softmax runs"""
    wine, classes = table("wine"), np.array(list(LOOKS))
    X, y = wine.design[:, [0, ALCOHOL, FLAVANOIDS]], classes[wine.target]
    Y = one_hot(y, classes)
    path = [np.random.RandomState(512).randn(3, 3)]
    for _ in range(STEPS):
        path.append(fit_softmax(X, Y, path[-1], step_size, 1))
    losses = [softmax_loss(X, W, Y) for W in path]
    grid = np.mgrid[-1:0, -3:3.1:0.125, -3:3.1:0.125].reshape(3, -1).T
    regions, captions = [], []
    for k, W in enumerate(path):
        predicted = predict_labels(grid, W, classes)
        regions.append(
            [mark("tiles", *grid[predicted == c, 1:].T, colour=LOOKS[c][1]) for c in LOOKS]
        )
        right = np.count_nonzero(predict_labels(X, W, classes) == y)
        captions.append(
            f"Step {k}: the loss is {losses[k]:.4f}, and {right} of {len(y)} are right."
        )
    wines = [
        mark(shape, X[y == c, 1], X[y == c, 2], colour=colour, label=f"cultivar {c}")
        for c, (shape, colour) in LOOKS.items()
    ]
    so_far = [[mark("line", range(k + 1), losses[: k + 1], colour="ink")] for k in range(STEPS + 1)]
    plane = Chart("alcohol", "flavanoids", wines, regions, (-3, 3), (-3, 3))
    return Scene([plane, Chart("step", "loss", frames=so_far)], captions)
