"""Kata 3's moving picture on the web site, made by your own functions."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from grader.site.scenes import Chart, Scene, Slider, mark

Exercise = Callable[..., np.ndarray]
FLOOR = 1e-17  # A log scale has no place for an error of 0.


def live_shrinking_step(
    central_difference: Exercise,
    complex_step: Exercise,
    x: Annotated[float, Slider("x", [-1, -0.5, 0, 0.5, 1, 1.5, 2])] = 1,
) -> Scene:
    """Two estimates of the slope of eˣ, as the step shrinks"""
    powers = np.concatenate([np.linspace(0.3, -1, 20), np.linspace(-1.25, -18, 68)])
    central, imaginary = (
        np.array([method(lambda w: np.exp(w[0]), np.array([1.0 * x]), h)[0] for h in 10**powers])
        for method in (central_difference, complex_step)
    )
    central_error, imaginary_error = np.log10(
        abs(np.array([central, imaginary]) - np.exp(x)) + FLOOR
    )
    near = np.linspace(-2, 2, 41)
    lines, errors, captions = [], [], []
    for k, power in enumerate(powers):
        lines.append(
            [
                mark("line", x + near, np.exp(x) + central[k] * near, colour="orange"),
                mark("dashes", x + near, np.exp(x) + imaginary[k] * near, colour="blue"),
            ]
        )
        errors.append(
            [
                mark(
                    "line",
                    powers[: k + 1],
                    central_error[: k + 1],
                    colour="orange",
                    label="central difference",
                ),
                mark(
                    "dashes",
                    powers[: k + 1],
                    imaginary_error[: k + 1],
                    colour="blue",
                    label="complex step",
                ),
            ]
        )
        captions.append(
            f"With a step of {10**power:.1e}: {central[k]:.10f} and {imaginary[k]:.10f}."
        )
    curve = mark("line", x + near, np.exp(x + near), colour="grey", label="eˣ")
    slopes = Chart("x", "eˣ and the two slopes", [curve], lines, y_range=(0, 4 * np.exp(x)))
    return Scene(
        [slopes, Chart("log₁₀ of the step", "log₁₀ of the error", frames=errors)], captions
    )
