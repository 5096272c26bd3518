"""Kata 7's moving picture on the web site, made by your own functions."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from kata_support import table

from grader.site.scenes import Chart, Scene, Slider, mark

CANCER = table("breast_cancer")


def live_threshold(
    confusion_counts: Callable[..., tuple[int, int, int, int]],
    precision_recall: Callable[..., tuple[float, float]],
    roc_auc: Callable[..., float],
    feature: Annotated[str, Slider("score", CANCER.names)] = "mean texture",
) -> Scene:
    """A falling threshold traces the ROC curve"""
    scores, y = CANCER.features[:, CANCER.names.index(feature)], 1 - CANCER.target
    cuts = np.quantile(scores, np.linspace(1, 0, 81))
    flags = [(scores >= cut).astype(int) for cut in cuts]
    tp, fp, fn, tn = np.array([confusion_counts(y, flagged) for flagged in flags]).T
    curve = np.array([fp / (fp + tn), tp / (tp + fn)])
    rows = np.arange(len(y))
    lumps = [
        mark("crosses", rows[y == 1], scores[y == 1], colour="orange", label="malignant"),
        mark("dots", rows[y == 0], scores[y == 0], colour="blue", label="benign"),
    ]
    lines = [
        [mark("line", [0, len(y)], [cut, cut], colour="ink", label="threshold")] for cut in cuts
    ]
    area = f"AUC {roc_auc(y, scores):.3f}"
    traced = [
        [
            mark("line", *curve[:, : k + 1], colour="green", label=area),
            mark("spots", *curve[:, k], colour="green"),
        ]
        for k in range(len(cuts))
    ]
    guessing = mark("dashes", [0, 1], [0, 1], colour="grey", label="guessing")
    charts = [
        Chart("row", feature, lumps, lines),
        Chart("share of benign rows flagged", "recall", [guessing], traced),
    ]
    ratios = [precision_recall(y, flagged) for flagged in flags]
    return Scene(charts, [f"Precision {p:.2f}, recall {r:.2f}." for p, r in ratios])
