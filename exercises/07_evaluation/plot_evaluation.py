"""Kata 7's pictures, drawn from your own functions by `grader plot evaluation`.

A kata imports no other kata, so SciPy trains the model: it is kata 5's, with λ = 1 / N.
"""

from collections.abc import Callable

import numpy as np
from kata_support import table
from matplotlib.figure import Figure
from scipy.optimize import minimize
from scipy.special import log_expit

Pair = Callable[..., tuple[np.ndarray, np.ndarray]]
Counts = Callable[..., tuple[int, int, int, int]]
KATA_2 = 559 / 569  # The reference run's accuracy on its own training rows.


def problem() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The raw features, labels with malignant as 1, and a shuffled order."""
    cancer = table("breast_cancer")
    return cancer.features.copy(), 1 - cancer.target, np.random.RandomState(512).permutation(569)


def fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Weights for the rows as given, bias first. The scaling is learnt from these rows alone."""
    means, deviations = X.mean(axis=0), X.std(axis=0)
    rows, signs = np.c_[-np.ones(len(X)), (X - means) / deviations], 2 * y - 1

    def cost(w: np.ndarray) -> float:
        return float(w[1:] @ w[1:] / 2 - log_expit(signs * (rows @ w)).sum())

    best = minimize(cost, np.zeros(X.shape[1] + 1)).x
    weights = best[1:] / deviations
    return np.array([best[0] + weights @ means, *weights])


def picture_curves(
    figure: Figure,
    stratified_split: Pair,
    scale_by_train: Pair,
    confusion_counts: Counts,
    roc_auc: Callable[..., float],
) -> None:
    """ROC curves on the held-out quarter"""
    X, y, order = problem()
    train, test = (rows.astype(int) for rows in stratified_split(y, order, 0.25))
    X_train, X_test = scale_by_train(X[train], X[test])
    figure.set_size_inches(5.5, 5)
    axes = figure.add_subplot(xlabel="share of benign rows flagged", ylabel="recall", aspect=1)
    for name, scores, style in (
        ("all 30 features", X_test @ fit(X_train, y[train])[1:], "-"),
        ("mean radius alone", X_test[:, 0], "--"),
        ("mean texture alone", X_test[:, 1], "k-."),
    ):
        flags = [(scores >= cut).astype(int) for cut in [*np.unique(scores), np.inf]]
        tp, fp, _, _ = np.array([confusion_counts(y[test], flagged) for flagged in flags]).T
        label = f"{name}: AUC {roc_auc(y[test], scores):.4f}"
        axes.plot(fp / fp.max(), tp / tp.max(), style, label=label)
    axes.plot([0, 1], [0, 1], ":", color="grey", label="guessing: AUC 0.5")
    axes.legend(loc="lower right")


def picture_folds(figure: Figure, k_folds: Callable[..., list[np.ndarray]]) -> None:
    """17 rows in five folds: every row is held out exactly once"""
    order = np.random.RandomState(512).permutation(17)
    figure.set_size_inches(7, 2.8)
    axes = figure.add_subplot(xlabel="row number, in shuffled order", ylabel="model")
    places = np.arange(len(order))
    for model, fold in enumerate(k_folds(order, 5), 1):
        held_out = np.isin(order, fold)
        heights = np.full(len(order), model)
        (trains,) = axes.plot(places[~held_out], heights[~held_out], "C0o", fillstyle="none", ms=11)
        (tests,) = axes.plot(places[held_out], heights[held_out], "C1s", ms=12)
    axes.set_xticks(places, [str(row) for row in order])
    axes.set(yticks=range(1, 6), ylim=(5.6, 0.4))
    figure.legend([trains, tests], ["trains", "held out"], loc="outside right center")


def picture_honest_accuracy(
    figure: Figure,
    confusion_counts: Counts,
    k_folds: Callable[..., list[np.ndarray]],
    cross_validate: Callable[..., np.ndarray],
) -> None:
    """Accuracy on the training rows, and on rows never seen"""
    X, y, order = problem()

    def score(X: np.ndarray, w: np.ndarray, y: np.ndarray) -> float:
        tp, _, _, tn = confusion_counts(y, (X @ w[1:] > w[0]).astype(int))
        return (tp + tn) / len(y)

    folds = [rows.astype(int) for rows in k_folds(order, 10)]
    scores = cross_validate(X, y, folds, fit, score)
    results = {
        "logistic regression,\nheld-out rows": np.average(scores, weights=[len(f) for f in folds]),
        "logistic regression,\ntraining rows": score(X, fit(X, y), y),
        "kata 2,\ntraining rows": KATA_2,
    }
    figure.set_size_inches(7, 3.2)
    axes = figure.add_subplot(xlabel="accuracy (%)", ylabel="model and rows", ylim=(-0.6, 2.6))
    axes.plot([100 * value for value in results.values()], list(results), "D", label="all 569 rows")
    axes.plot(100 * scores, np.linspace(-0.3, -0.1, len(scores)), "x", label="one of the ten folds")
    for height, value in enumerate(results.values()):
        axes.text(100 * value, height + 0.15, f"{value:.2%}", ha="center")
    axes.legend(loc="upper left")
