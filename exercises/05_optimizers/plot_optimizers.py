"""Kata 5's pictures, drawn from your own functions by `grader plot optimizers`."""

from collections.abc import Callable

import numpy as np
from kata_support import table
from matplotlib.figure import Figure

Exercise = Callable[..., np.ndarray]


def picture_paths(
    figure: Figure,
    newton: Exercise,
    make_batches: Callable[..., list[np.ndarray]],
    minibatch_descent: Exercise,
) -> None:
    """Three ways to the same minimum, with mean radius alone"""
    cancer = table("breast_cancer")
    X, y, strength = cancer.design[:, :2], 1 - cancer.target, 0.01
    order = np.random.RandomState(512).permutation(len(y))
    batches = [rows.astype(int) for rows in make_batches(order, 16)]
    plain, rough, jumps = [np.zeros(2)], [np.zeros(2)], [np.zeros(2)]
    for _ in range(4):
        plain.append(minibatch_descent(X, y, plain[-1].copy(), strength, 1.0, [order]))
        jumps.append(newton(X, y, jumps[-1].copy(), strength, 1))
    for rows in batches:
        rough.append(minibatch_descent(X, y, rough[-1].copy(), strength, 1.0, [rows]))
    figure.set_size_inches(7, 3.8)
    axes = figure.add_subplot(xlabel="weight w₁", ylabel="bias w₀")
    for path, style, name in (
        (plain, "C0o-", "descent on all rows: 4 passes"),
        (rough, "C1.--", "batches of 16: 1 pass"),
        (jumps, "ks:", "Newton's method: 4 passes"),
    ):
        biases, slopes = np.array(path).T
        axes.plot(slopes, biases, style, markersize=5, label=name)
    bias, slope = newton(X, y, np.zeros(2), strength, 10)
    axes.plot(slope, bias, "ko", fillstyle="none", markersize=16, label="the minimum")
    figure.legend(loc="outside lower center", ncols=2)


def picture_race(
    figure: Figure,
    penalized_grad: Exercise,
    newton: Exercise,
    make_batches: Callable[..., list[np.ndarray]],
    minibatch_descent: Exercise,
) -> None:
    """Minibatches start fastest, and Newton's method finishes"""
    cancer = table("breast_cancer")
    X, y, strength = cancer.design, 1 - cancer.target, 0.01
    random = np.random.RandomState(512)

    def epoch(w: np.ndarray, batch_size: int) -> np.ndarray:
        batches = [
            rows.astype(int) for rows in make_batches(random.permutation(len(y)), batch_size)
        ]
        return minibatch_descent(X, y, w, strength, 0.5, batches)

    passes: dict[tuple[str, str], Callable[[np.ndarray], np.ndarray]] = {
        ("descent on all rows, step size 0.5", "o-"): lambda w: epoch(w, len(y)),
        ("batches of 32, step size 0.5", "x--"): lambda w: epoch(w, 32),
        ("Newton's method", "ks:"): lambda w: newton(X, y, w, strength, 1),
    }
    figure.set_size_inches(8, 4)
    whole, close = figure.subplots(1, 2, squeeze=False)[0]
    for (name, style), one_pass in passes.items():
        path = [np.zeros(X.shape[1])]
        for _ in range(40):
            path.append(one_pass(path[-1].copy()))
        slopes = [np.linalg.norm(penalized_grad(X, w, y, strength)) for w in path]
        for axes in (whole, close):
            axes.semilogy(slopes, style, markersize=4, label=name)
            axes.set(xlabel="passes over the data", ylabel="‖∇F‖, which is 0 at the optimum")
    whole.set(title="λ = 0.01")
    close.set(title="the top of the same picture", ylim=(1e-3, 2))
    figure.legend(*whole.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def picture_shrinkage(figure: Figure, newton: Exercise) -> None:
    """A stronger penalty pulls every weight towards 0, but not the bias"""
    cancer = table("breast_cancer")
    strengths = np.logspace(1, -4, 21).tolist()
    path = [np.zeros(31)]
    for strength in strengths:  # Each optimum is a close start for the next.
        path.append(newton(cancer.design, 1 - cancer.target, path[-1].copy(), strength, 5))
    optima = np.array(path[1:])
    figure.set_size_inches(7, 3.6)
    axes = figure.add_subplot(xlabel="strength λ", ylabel="weight at the optimum", xscale="log")
    features = axes.plot(strengths, optima[:, 1:], color="C0", linewidth=0.7)
    (bias,) = axes.plot(strengths, optima[:, 0], "C1--", linewidth=2.5)
    axes.legend([features[0], bias], ["the 30 features", "the bias"])
