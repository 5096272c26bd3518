"""Kata 1's pictures, drawn from your own functions by `grader plot data`."""

from collections.abc import Callable

import numpy as np
from kata_support import table
from matplotlib.figure import Figure

Exercise = Callable[..., np.ndarray]
CLASSES = ((-1, "malignant (−1)", "C1", "////"), (1, "benign (+1)", "C0", ""))


def picture_balance(figure: Figure, signed_labels: Exercise) -> None:
    """The two classes are not the same size"""
    y = signed_labels(table("breast_cancer").target)
    axes = figure.add_subplot(xlabel="label", ylabel="number of rows")
    for label, name, colour, hatch in CLASSES:
        count = np.count_nonzero(y == label)
        bars = axes.bar(name, count, color=colour, hatch=hatch)
        axes.bar_label(bars, [f"{count} ({count / len(y):.2%})"])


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
        bins = np.histogram_bin_edges(X[:, column], 30).tolist()
        for (label, name, colour, hatch), mean in zip(CLASSES, means[:, column], strict=True):
            values = X[y == label, column]
            axes.hist(
                values,
                bins,
                histtype="stepfilled",
                color=colour,
                hatch=hatch,
                alpha=0.6,
                label=name,
            )
            style = "--" if label < 0 else ":"
            axes.axvline(mean, color="black", linestyle=style, label=f"mean of {name}")
        malignant, benign = means[:, column]
        axes.set_title(f"{cancer.names[column]}\nmeans {malignant:.4f}, {benign:.4f}", fontsize=9)
    panels[4].legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.supxlabel("standardised value")
    figure.supylabel("number of rows")


def picture_correlation(figure: Figure, signed_labels: Exercise, correlation: Exercise) -> None:
    """How the features move with each other, and with the label"""
    cancer = table("breast_cancer")
    matrix = correlation(np.c_[cancer.features, signed_labels(cancer.target)])
    names = [*cancer.names, "LABEL (benign = +1)"]
    figure.set_size_inches(10, 9)
    axes = figure.add_subplot(xlabel="column", ylabel="column")
    image = axes.imshow(matrix, cmap="cividis", vmin=-1, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=8)
    axes.set_yticks(range(len(names)), names, fontsize=8)
    figure.colorbar(image, label="Pearson correlation", shrink=0.7)
