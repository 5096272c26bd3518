"""Kata 1's pictures, drawn from your own functions by `grader plot data`."""

from collections.abc import Callable

import numpy as np
from kata_support import table
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Exercise = Callable[..., np.ndarray]
CLASSES = ((-1, "malignant (−1)", "C1", "////"), (1, "benign (+1)", "C0", ""))


def picture_scales(figure: Figure, standardize: Exercise) -> None:
    """In their own units, one feature drowns the other"""
    cancer = table("breast_cancer")
    raw = cancer.features[:, [cancer.names.index("mean area"), cancer.names.index("mean texture")]]
    figure.set_size_inches(8, 3.6)
    panels = figure.subplots(1, 2, squeeze=False)[0]
    tables = {"as measured": raw, "standardised": standardize(raw)}
    for axes, (title, X) in zip(panels, tables.items(), strict=True):
        axes.plot(*X[cancer.target == 0].T, "C1x", markersize=3, label="malignant")
        axes.plot(*X[cancer.target == 1].T, "C0.", markersize=4, label="benign")
        axes.set(title=title, xlabel="mean area", ylabel="mean texture")
        axes.set_aspect("equal", adjustable="datalim")
    panels[0].legend()


def picture_balance(figure: Figure, signed_labels: Exercise) -> None:
    """The two classes are not the same size"""
    y = signed_labels(table("breast_cancer").target)
    axes = figure.add_subplot(xlabel="label", ylabel="number of rows")
    for label, name, colour, hatch in CLASSES:
        count = np.count_nonzero(y == label)
        bars = axes.bar(name, count, color=colour, hatch=hatch)
        axes.bar_label(bars, [f"{count} ({count / len(y):.2%})"])


def draw_feature(
    axes: Axes, title: str, values: np.ndarray, y: np.ndarray, means: np.ndarray
) -> None:
    """One feature's histogram for each class, with a line at that class's mean."""
    bins = np.histogram_bin_edges(values, 30).tolist()
    for (label, name, colour, hatch), mean in zip(CLASSES, means, strict=True):
        own = values[y == label]
        axes.hist(own, bins, histtype="stepfilled", fc=colour, hatch=hatch, alpha=0.6, label=name)
        axes.axvline(mean, color="black", linestyle="--" if label < 0 else ":", label="its mean")
    axes.set_title(f"{title}\nmeans {means[0]:.4f}, {means[1]:.4f}", fontsize=9)


def picture_means(
    figure: Figure, standardize: Exercise, signed_labels: Exercise, class_means: Exercise
) -> None:
    """The further apart its class means, the more a feature tells"""
    cancer = table("breast_cancer")
    X, y = standardize(cancer.features), signed_labels(cancer.target)
    means = class_means(X, y)
    figure.set_size_inches(8, 3.2)
    panels = figure.subplots(1, 3, sharex=True, sharey=True, squeeze=False)[0]
    names = ["mean fractal dimension", "mean radius", "worst concave points"]
    for axes, name in zip(panels, names, strict=True):
        column = cancer.names.index(name)
        draw_feature(axes, name, X[:, column], y, means[:, column])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    panels[0].set_ylabel("number of rows")
    panels[1].set_xlabel("standardised value")


def picture_histograms(
    figure: Figure, standardize: Exercise, signed_labels: Exercise, class_means: Exercise
) -> None:
    """Each feature by class: the less overlap, the more it tells"""
    cancer = table("breast_cancer")
    X, y = standardize(cancer.features), signed_labels(cancer.target)
    means = class_means(X, y)
    figure.set_size_inches(13, 11)
    panels = figure.subplots(6, 5, squeeze=False).ravel()
    for column, axes in enumerate(panels):
        draw_feature(axes, cancer.names[column], X[:, column], y, means[:, column])
    panels[4].legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.supxlabel("standardised value")
    figure.supylabel("number of rows")


def picture_correlation(figure: Figure, signed_labels: Exercise, correlation: Exercise) -> None:
    """How the features move with each other, and with the label"""
    cancer = table("breast_cancer")
    matrix = correlation(np.c_[cancer.features, signed_labels(cancer.target)])
    names = [*cancer.names, "LABEL (benign = +1)"]
    figure.set_size_inches(8, 7)
    axes = figure.add_subplot(xlabel="column", ylabel="column")
    image = axes.imshow(matrix, cmap="cividis", vmin=-1, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=8)
    axes.set_yticks(range(len(names)), names, fontsize=8)
    figure.colorbar(image, label="Pearson correlation", shrink=0.7)
