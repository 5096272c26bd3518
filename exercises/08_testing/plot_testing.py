"""Kata 8's pictures of the functions that you test, drawn by `grader plot testing`."""

import numpy as np
from matplotlib.figure import Figure


def picture_huber(figure: Figure) -> None:
    """The Huber loss is a parabola near 0, and a straight line beyond δ"""
    r, delta = np.linspace(-5, 5, 201), 2
    huber = np.where(abs(r) <= delta, r**2 / 2, delta * (abs(r) - delta / 2))
    figure.set_size_inches(7, 3.2)
    axes = figure.add_subplot(xlabel="gap r", ylabel="cost")
    axes.axvspan(-delta, delta, color="0.92")
    axes.plot(r, r**2 / 2, "C1--", label="r² / 2")
    axes.plot(r, huber, "C0", linewidth=2, label=f"Huber, δ = {delta}")
    axes.legend(loc="upper center")


def picture_softplus(figure: Figure) -> None:
    """Softplus rounds off the corner of max(0, x), and β says how sharply"""
    x = np.linspace(-5, 5, 201)
    figure.set_size_inches(7, 3.2)
    axes = figure.add_subplot(xlabel="x", ylabel="softplus(x)")
    for beta, style in ((0.5, "C1--"), (1, "C0"), (4, "k:")):
        axes.plot(x, np.logaddexp(0, beta * x) / beta, style, linewidth=2, label=f"β = {beta}")
    axes.plot(x, np.maximum(0, x), color="0.8", linewidth=5, zorder=0, label="max(0, x)")
    axes.legend()
