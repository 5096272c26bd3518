"""The lessons' programs, worked cases and pictures show what they say."""

import os
import re
import subprocess
import sys
from inspect import signature

import numpy as np
import pytest
from course_solutions import (
    ANSWERS,
    EXERCISES,
    KATAS,
    SOLUTIONS,
    functions,
    lesson,
    ours,
    quotes,
)
from matplotlib.figure import Figure
from matplotlib.text import Text


def run_snippet(kata):
    (code,) = re.findall(r"```python\n(.*?)```", lesson(kata), re.DOTALL)
    env = {**os.environ, "PYTHONPATH": str(EXERCISES), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.check_output([sys.executable, "-Bc", code], cwd=SOLUTIONS, env=env, text=True)


def test_the_lessons_programs_print_what_they_say():
    assert float(run_snippet(3)) < 1e-15
    quotes(7, f"It prints **{run_snippet(7).strip()}**")


def worked_cases():
    """Each exercise's result on its lesson's case to work by hand."""
    a = np.array
    table, column = a([[0.0, 10], [6, 30], [8, 10], [14, 30]]), a([[0.0], [6], [8], [14]])
    X2, w2, y2 = a([[-1, 2], [-1, 0.5], [-1, -1]]), a([0.0, 1]), a([1, -1, -1])
    X4, w4, y4, zeros = ours.add_bias(np.arange(4.0)), a([3.0, 2]), a([0, 0, 1, 1]), np.zeros(2)
    X6, W6, y6, classes = (
        a([[-1.0, 1], [-1, 0]]),
        a([[0.0, 0, 0], [1, 2, 3]]),
        a([5, 7]),
        a([7, 2, 5]),
    )
    Y6, order = ours.one_hot(y6, classes), a([4, 0, 6, 2, 5, 1, 3])
    stepped = ours.fit_softmax(X6, Y6, W6, 1, 1)
    truth, predicted = np.repeat([1, 0], 5), a([1, 1, 1, 0, 0, 1, 0, 0, 0, 0])
    weights, losses, _ = ours.train(X2, y2, w2, 1, 1)
    return {
        "standardize": list(ours.standardize(table).T),
        "signed_labels": [ours.signed_labels(a([1, 1, 0, 0]))],
        "add_bias": [ours.add_bias(table)[1]],
        "class_means": [ours.class_means(table, a([1, 1, -1, -1]))],
        "correlation": [ours.correlation(table)],
        "sigmoid": [ours.sigmoid(X2 @ w2)],
        "sigmoid_grad": [ours.sigmoid_grad(X2 @ w2)],
        "loss": [ours.sigmoid(X2 @ w2) - y2, ours.loss(X2, w2, y2)],
        "loss_grad": [ours.loss_grad(X2, w2, y2)],
        "accuracy": [ours.accuracy(X2, w2, y2)],
        "train": [weights[1], losses],
        "feature_weights": [list(ours.feature_weights(a([0.5, -2, 3]), ["a", "b"]).values())],
        "central_difference": [
            ours.central_difference(lambda w: w[0] ** 3 * w[1], a([1.0, 2]), 0.1)
        ],
        "complex_step": [ours.complex_step(lambda w: w[0] ** 3 * w[1], a([1.0, 2]), 0.1)],
        "complex_loss": [ours.complex_loss(X2[:1], a([0, 0.001j]), y2[:1]).imag / 0.001],
        "least_squares": [ours.least_squares(X4, y4), X4 @ ours.least_squares(X4, y4)],
        "logistic": [ours.logistic(X4 @ w4)],
        "cross_entropy": [ours.cross_entropy(X4, w4, y4)],
        "cross_entropy_grad": [ours.cross_entropy_grad(X4, zeros, y4)],
        "fit_logistic": [ours.fit_logistic(X4, y4, zeros, 1, steps) for steps in (1, 2)],
        "decision_threshold": [ours.decision_threshold(w4)],
        "l2_penalty": [ours.l2_penalty(a([5.0, 2, -4]), 0.25)],
        "l2_penalty_grad": [ours.l2_penalty_grad(a([5.0, 2, -4]), 0.25)],
        "penalized_grad": [ours.penalized_grad(X4, w4, y4, strength) for strength in (0, 0.25)],
        "hessian": [ours.hessian(X4, zeros, 0.25)],
        "newton": [ours.newton(X4, y4, zeros, 0.25, 1)],
        "make_batches": ours.make_batches(order, 3),
        "minibatch_descent": [ours.minibatch_descent(X4, y4, zeros, 0.25, 1, [a([3, 0]), a([1])])],
        "one_hot": [Y6],
        "softmax": [ours.softmax(X6 @ W6)[0]],
        "softmax_loss": [ours.softmax_loss(X6, W6, Y6)],
        "softmax_grad": [ours.softmax(X6 @ W6) - Y6, ours.softmax_grad(X6, W6, Y6)],
        "fit_softmax": [stepped],
        "one_vs_rest": [ours.one_vs_rest(X6, y6, classes, lambda X, t: t @ X)],
        "predict_labels": [X6 @ stepped, ours.predict_labels(X6, stepped, classes)],
        "stratified_split": ours.stratified_split(
            a([0, 1, 0, 0, 1, 0, 1, 0, 0]), a([5, 2, 8, 6, 0, 3, 1, 7, 4]), 1 / 3
        ),
        "scale_by_train": [ours.scale_by_train(column, a([[12.0], [17]]))[1]],
        "confusion_counts": [ours.confusion_counts(truth, predicted)],
        "precision_recall": [ours.precision_recall(truth, predicted)],
        "roc_auc": [ours.roc_auc(a([1, 1, 0, 0, 0]), a([0.9, 0.4, 0.6, 0.4, 0.1]))],
        "k_folds": ours.k_folds(order, 3),
        "cross_validate": [
            ours.cross_validate(
                np.ones((5, 1)),
                a([0, 1, 1, 1, 0]),
                ours.k_folds(np.arange(5), 3),
                lambda X, y: y.mean(),
                lambda X, w, y: abs(y - w).mean(),
            )
        ],
    }


@pytest.mark.parametrize("kata", KATAS)
def test_each_exercise_has_a_section_whose_worked_case_is_right(kata):
    sections = re.findall(r"^## [^\n]*`(\w+)`(.*?)(?=^## )", lesson(kata), re.DOTALL | re.MULTILINE)
    assert [name for name, _ in sections] == list(ANSWERS[kata])
    cases = worked_cases()
    for name, section in sections:
        worked = section.split("**By hand.**")[1].replace("−", "-")
        written = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", worked)]
        for result in map(np.ravel, cases[name]):
            runs = np.lib.stride_tricks.sliding_window_view(written, len(result))
            assert (abs(runs - result) < 5.1e-5).all(axis=1).any(), (name, result)


SHOWN = {
    1: ["357 (62.74%)", "means 0.9473, -0.5626", "means 1.0298, -0.6115"],
    2: ["from 0.826298 to 0.016241", "98.24%", "-1.023"],
    3: ["complex step"],
    4: ["0.1002·x − 1.0436", "14.7504", "0.2900", "0.4489"],
    5: ["Newton's method", "the bias"],
    6: ["softmax: 165 of 178", "one-vs-rest: 165 of 178"],
    7: ["AUC 0.9943", "AUC 0.9439", "98.24%", "98.77%", "97.89%"],
}


@pytest.mark.parametrize("kata", KATAS)
def test_pictures_show_the_lessons_figures(kata, monkeypatch):
    monkeypatch.syspath_prepend(EXERCISES)
    texts = []
    for name, draw in functions(EXERCISES / KATAS[kata] / f"plot_{KATAS[kata][3:]}.py").items():
        if name.startswith("picture_"):
            figure, needed = Figure(), list(signature(draw).parameters)[1:]
            draw(figure, **{exercise: ANSWERS[kata][exercise] for exercise in needed})
            texts += [text.get_text() for text in figure.findobj(Text)]
    assert [shown for shown in SHOWN[kata] if shown not in "\n".join(texts)] == []
