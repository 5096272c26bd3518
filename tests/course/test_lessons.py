"""The lessons' programs, worked cases and pictures show what they say."""

import re
import runpy
from functools import cache

import numpy as np
import pytest
from course_solutions import ANSWERS, EXERCISES, KATAS, ROOT, SOLUTIONS, lesson, ours, quotes
from markdown_it import MarkdownIt
from matplotlib.text import Text

from grader.course.model import load_course
from grader.reports.markdown import to_html

DRAWING = runpy.run_path(str(SOLUTIONS / "draw_pictures.py"))
FENCE = re.compile(r"```python\n(.*?)```", re.DOTALL)


@pytest.fixture(autouse=True)
def shared_modules(monkeypatch):
    monkeypatch.syspath_prepend(EXERCISES)


@cache
def lesson_data(kata):
    module = runpy.run_path(str(EXERCISES / KATAS[kata] / f"lesson_{KATAS[kata][3:]}.py"))
    return {name: module[name] for name in module["__all__"]}


# What each lesson's programs print, and which of those figures its text quotes.
PRINTED = {
    1: r"\[\[-0.\] \[-0.\] \[-0.\]\] .* (507) right .* (530) .* (358) right .* 530 ",
    2: r"loss (0.727).* loss (0.019).* loss (0.012).* loss (0.074), largest weight \d{3}$",
    3: r"(1e-05): central difference off by (1e-11),.* off by (3e-02), complex step by \de-1[678]$",
    4: r"loss 0.45 .* loss 0.[5-9]\d .* loss [1-9].* loss 0.29 .* loss 0.29 .* loss 0.29$",
    5: r"(1.22) .* (2.01) .* (0.15) .* (1.03) .* (6.83) .* (0.28) ",
    6: r"(165) right, (50%) .* (0.72) .* 165 right, (92%) .* (0.19) .* 165 right, (99%) .* (0.97)",
    7: r"real labels: (100%) .* (95%) held out shuffled labels: 100% .* (52%) held out",
    8: r"Both passed. Caught. .*a=.*large: caught .*swapped: caught .*through .*=: got through$",
}


@pytest.mark.parametrize("kata", KATAS)
def test_programs_need_only_the_lessons_data_and_print_what_it_says(kata, capsys):
    students_file = runpy.run_path(str(SOLUTIONS / KATAS[kata] / f"{KATAS[kata][3:]}.py"))
    given = {name: value for name, value in students_file.items() if name != "np"}
    for program in FENCE.findall(lesson(kata)):
        exec(program, {**lesson_data(kata), **given})
    printed = " ".join(capsys.readouterr().out.split())
    found = re.search(PRINTED[kata], printed)
    assert found, printed
    quotes(kata, *found.groups())


@pytest.mark.parametrize("kata", KATAS)
def test_formulas_survive_github_and_are_typeset(kata):
    """GitHub reads the Markdown first, so a formula must hold nothing that it would change."""
    prose = re.sub(r"`[^`\n]*`", "code", FENCE.sub("", lesson(kata)))
    formulas = re.findall(r"^\$\$\n[^$]+\n\$\$$|(?<![^\s(])\$[^$\n]+\$(?!\w)", prose, re.MULTILINE)
    assert formulas and "".join(formulas).count("$") == prose.count("$")
    plain = MarkdownIt().enable("table").render(prose).replace("&amp;", "&")
    assert [f for f in formulas if f not in plain or "operatorname" in f] == []
    page = to_html(lesson(kata))
    typeset = re.findall(r"<math.*?</math>", page, re.DOTALL)
    assert len(typeset) == len(formulas)
    assert [formula for formula in typeset if "\\" in formula] == []


def worked_cases():
    """Each exercise's result on its lesson's case to work by hand."""
    a = np.array

    def data(kata, names):
        return [lesson_data(kata)[name] for name in names.split()]

    table, labels = data(1, "X y")
    column, zeros = table[:, :1], np.zeros(2)
    X2, w2, y2 = data(2, "X w y")
    f, w3, X3, y3 = data(3, "f w X y")
    X4, w4, y4 = data(4, "X w y")
    X5, w5, y5, strength, order = data(5, "X w y strength order")
    X6, W6, y6, classes = data(6, "X W y classes")
    huber, softplus, gradient = data(8, "huber softplus huber_gradient")
    Y6 = ours.one_hot(y6, classes)
    stepped = ours.fit_softmax(X6, Y6, W6, 1, 1)
    truth, predicted = data(7, "y predicted")
    weights, losses, _ = ours.train(X2, y2, w2, 1, 1)
    return {
        "standardize": list(ours.standardize(table).T),
        "signed_labels": [ours.signed_labels(labels)],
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
        "central_difference": [ours.central_difference(f, w3, 0.1)],
        "complex_step": [ours.complex_step(f, w3, 0.1)],
        "complex_loss": [ours.complex_loss(X3, a([0, 0.001j]), y3).imag / 0.001],
        "least_squares": [ours.least_squares(X4, y4), X4 @ ours.least_squares(X4, y4)],
        "logistic": [ours.logistic(X4 @ w4)],
        "cross_entropy": [ours.cross_entropy(X4, w4, y4)],
        "cross_entropy_grad": [ours.cross_entropy_grad(X4, zeros, y4)],
        "fit_logistic": [ours.fit_logistic(X4, y4, zeros, 1, steps) for steps in (1, 2)],
        "decision_threshold": [ours.decision_threshold(w4)],
        "l2_penalty": [ours.l2_penalty(a([5.0, 2, -4]), 0.25)],
        "l2_penalty_grad": [ours.l2_penalty_grad(a([5.0, 2, -4]), 0.25)],
        "penalized_grad": [ours.penalized_grad(X5, w5, y5, each) for each in (0, strength)],
        "hessian": [ours.hessian(X5, zeros, strength)],
        "newton": [ours.newton(X5, y5, zeros, strength, 1)],
        "make_batches": ours.make_batches(order, 3),
        "minibatch_descent": [ours.minibatch_descent(X5, y5, zeros, 0.25, 1, [a([3, 0]), a([1])])],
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
        "test_huber_examples": [[huber(r, 2) for r in (1, 2, -3)]],
        "test_softplus_properties": [[softplus(2), softplus(-2)]],
        "test_softplus_extremes": [softplus(-5), np.exp(-5)],
        "test_gradient": [gradient(np.zeros(3))],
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


# The figures that each lesson's pictures show.
SHOWN = {
    1: ["357 (62.74%)", "means 0.9473, -0.5626", "means 1.0298, -0.6115"],
    2: ["from 0.826298 to 0.016241", "98.24%", "-1.023", "step 300: 89% right"],
    3: ["central difference: slope 2.833", "complex step"],
    4: ["0.1002·x − 1.0436", "14.7504", "0.2900", "0.4489"],
    5: ["Newton's method", "the bias"],
    6: ["softmax: 165 of 178", "one-vs-rest: 165 of 178"],
    7: ["AUC 0.9943", "AUC 0.9439", "98.24%", "98.77%", "97.89%"],
    8: ["Huber, δ = 2", "β = 4"],
}


@pytest.mark.parametrize("kata", KATAS)
def test_pictures_are_drawn_by_the_course_and_show_the_lessons_figures(kata):
    course = load_course(ROOT)
    chosen = course.kata(KATAS[kata])
    figures = dict(DRAWING["figures"](course, chosen))
    stored = {path.stem for path in chosen.folder.glob("pictures/*")}
    assert stored == DRAWING["shown_pictures"](chosen)
    assert stored and stored <= figures.keys()
    for figure in figures.values():
        labels = [axes.get_xlabel() or axes.get_ylabel() for axes in figure.axes]
        assert figure.get_suptitle() and (any(labels) or figure.get_supxlabel())
    texts = "\n".join(text.get_text() for each in figures.values() for text in each.findobj(Text))
    assert [shown for shown in SHOWN[kata] if shown not in texts] == []


def test_kata_8s_right_versions_pass_its_tests():
    right = lesson_data(8)
    ours.test_huber_examples(right["huber"])
    ours.test_softplus_properties(right["softplus"])
    ours.test_softplus_extremes(right["softplus"])
    ours.test_gradient(right["huber_loss"], right["huber_gradient"])
    with pytest.raises(AssertionError):
        ours.test_gradient(right["huber_loss"], lambda w: 2 * right["huber_gradient"](w))


@pytest.mark.parametrize("kata", KATAS)
def test_only_an_exercise_with_an_extreme_case_has_hints_for_one(kata):
    for name, spec in load_course(ROOT).kata(KATAS[kata]).exercises.items():
        assert bool(spec.extreme_hints) == ("†" in ANSWERS[kata][name].__doc__), name
        assert "†" not in "".join(spec.hints), name
