"""Kata 1's picture on the web site, made by your own functions."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from kata_support import table

from grader.site.scenes import Chart, Scene, Slider, mark

Exercise = Callable[..., np.ndarray]
CANCER = table("breast_cancer")


def live_two_features(
    standardize: Exercise,
    signed_labels: Exercise,
    class_means: Exercise,
    correlation: Exercise,
    feature: Annotated[str, Slider("feature", CANCER.names[1:])] = "mean texture",
) -> Scene:
    """Which feature adds something that the mean radius does not say?"""
    X = standardize(CANCER.features[:, [0, CANCER.names.index(feature)]])
    y = signed_labels(CANCER.target)
    marks = [
        mark("crosses", *X[y == -1].T, colour="orange", label="malignant"),
        mark("dots", *X[y == 1].T, colour="blue", label="benign"),
        mark("spots", *class_means(X, y).T, colour="ink", label="class means"),
    ]
    chart = Chart("mean radius, standardised", feature, marks)
    return Scene([chart], [f"Their correlation is {correlation(X)[0, 1]:.3f}."])
