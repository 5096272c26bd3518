"""Kata 6's pictures, drawn from your own functions by `grader plot multiclass`."""

from collections.abc import Callable

import numpy as np
from kata_support import table
from matplotlib.figure import Figure

Exercise = Callable[..., np.ndarray]
CULTIVARS = np.array([1, 2, 3])
COLOURS = ("C0", "C1", "C3")
ALCOHOL, FLAVANOIDS = 1, 7  # Columns of the design, whose column 0 is the bias.


def picture_regions(
    figure: Figure,
    one_hot: Exercise,
    fit_softmax: Exercise,
    one_vs_rest: Exercise,
    predict_labels: Exercise,
) -> None:
    """Two ways to share the plane among three cultivars"""
    wine = table("wine")
    X, y = wine.design[:, [0, ALCOHOL, FLAVANOIDS]], CULTIVARS[wine.target]

    def fit(X: np.ndarray, labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return fit_softmax(X, one_hot(labels, classes), np.zeros((3, len(classes))), 1.0, 2000)

    def fit_two(X: np.ndarray, t: np.ndarray) -> np.ndarray:
        """Softmax on two classes is logistic regression on the difference of its columns."""
        return np.diff(fit(X, t, np.array([0, 1]))).ravel()

    models = {"softmax": fit(X, y, CULTIVARS), "one-vs-rest": one_vs_rest(X, y, CULTIVARS, fit_two)}
    grid = np.mgrid[-1:0, -3:3:0.025, -2.5:3.5:0.025][:, 0]
    figure.set_size_inches(8, 4.2)
    panels = figure.subplots(1, 2, squeeze=False)[0]
    for axes, (name, W) in zip(panels, models.items(), strict=True):
        regions = predict_labels(grid.reshape(3, -1).T, W, CULTIVARS).reshape(grid[0].shape)
        axes.contourf(*grid[1:], regions, [0.5, 1.5, 2.5, 3.5], colors=COLOURS, alpha=0.15)
        axes.contour(*grid[1:], regions, [1.5, 2.5], colors="black", linewidths=0.7)
        for label, colour, marker in zip(CULTIVARS, COLOURS, "o^s", strict=True):
            axes.plot(*X[y == label, 1:].T, colour + marker, ms=4, label=f"cultivar {label}")
        right = np.count_nonzero(predict_labels(X, W, CULTIVARS) == y)
        axes.set_title(f"{name}: {right} of {len(y)} right")
        axes.set(xlabel="alcohol (standardised)", ylabel="flavanoids (standardised)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def picture_probabilities(
    figure: Figure, one_hot: Exercise, softmax: Exercise, fit_softmax: Exercise
) -> None:
    """Three probabilities that always add up to 1"""
    wine = table("wine")
    X, Y = wine.design[:, [0, FLAVANOIDS]], one_hot(CULTIVARS[wine.target], CULTIVARS)
    W = fit_softmax(X, Y, np.zeros((2, 3)), 1.0, 2000)
    rows = np.linspace(X.min(axis=0), X.max(axis=0), 200)
    measured = wine.features[:, FLAVANOIDS - 1]
    amounts, P = np.linspace(measured.min(), measured.max(), len(rows)), softmax(rows @ W)
    figure.set_size_inches(7, 3.4)
    axes = figure.add_subplot(xlabel="flavanoids", ylabel="probability, from this feature alone")
    for label, colour, style, p in zip(CULTIVARS, COLOURS, ("-", "--", ":"), P.T, strict=True):
        axes.plot(amounts, p, colour + style, linewidth=2, label=f"cultivar {label}")
    axes.legend()
