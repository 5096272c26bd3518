"""Kata 3's picture, drawn from your own functions by `grader plot gradient_check`."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

Exercise = Callable[..., np.ndarray]
FLOOR = 1e-16  # A log scale has no place for an error of 0.


def picture_chords(figure: Figure, central_difference: Exercise) -> None:
    """The chord from x − h to x + h runs almost parallel to the tangent"""
    x, h = np.linspace(0.3, 1.7, 100), 0.5
    slope = central_difference(lambda w: np.exp(w[0]), np.ones(1), h)[0]
    figure.set_size_inches(7, 3.6)
    axes = figure.add_subplot(xlabel="x", ylabel="eˣ")
    axes.plot(x, np.exp(x), color="0.75", linewidth=5)
    axes.plot(x, np.e * x, "k:", label=f"tangent: slope {np.e:.3f}")
    axes.plot(1, np.e, "ko")
    ends = np.array([1 - h, 1 + h])
    chord = np.exp(1 - h) + slope * (ends - ends[0])
    axes.plot(ends, chord, "C1o-", label=f"central difference: slope {slope:.3f}")
    axes.set_xticks([1 - h, 1, 1 + h], ["1 − h", "1", "1 + h"])
    axes.legend()


def picture_errors(figure: Figure, central_difference: Exercise, complex_step: Exercise) -> None:
    """A smaller step helps the central difference only so far"""
    steps = np.logspace(-20, -1, 58).tolist()
    figure.set_size_inches(7, 4)
    axes = figure.add_subplot(xlabel="step (h or eps)", ylabel="error in the slope of eˣ at x = 1")
    for name, method, style in (
        ("central difference", central_difference, "o-"),
        ("complex step", complex_step, "x--"),
    ):
        slopes = np.array([method(lambda w: np.exp(w[0]), np.ones(1), h)[0] for h in steps])
        axes.loglog(steps, np.maximum(abs(slopes - np.e), FLOOR), style, markersize=4, label=name)
    axes.axhline(FLOOR, color="grey", linestyle=":", label="no error at all")
    axes.legend(loc="center left")
