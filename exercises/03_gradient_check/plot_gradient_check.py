"""Kata 3's picture, drawn from your own functions by `grader plot gradient_check`."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

Exercise = Callable[..., np.ndarray]
FLOOR = 1e-16  # A log scale has no place for an error of 0.


def picture_errors(figure: Figure, central_difference: Exercise, complex_step: Exercise) -> None:
    """A smaller step helps the central difference only so far"""
    steps = np.logspace(-20, -1, 58).tolist()
    axes = figure.add_subplot(xlabel="step (h or eps)", ylabel="error in the slope of eˣ at x = 1")
    for name, method, style in (
        ("central difference", central_difference, "o-"),
        ("complex step", complex_step, "x--"),
    ):
        slopes = np.array([method(lambda w: np.exp(w[0]), np.ones(1), h)[0] for h in steps])
        axes.loglog(steps, np.maximum(abs(slopes - np.e), FLOOR), style, markersize=4, label=name)
    axes.axhline(FLOOR, color="grey", linestyle=":", label="no error at all")
    axes.legend(loc="center left")
