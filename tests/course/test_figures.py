"""The course's figures come out of the solutions, which agree with scikit-learn and SciPy."""

import numpy as np
import pytest
from course_solutions import (
    CANCER,
    CULTIVARS,
    EXERCISES,
    MALIGNANT,
    NEXT,
    ORDER,
    RADIUS,
    SIGNS,
    START,
    WINE,
    WINE_X,
    WINE_Y,
    X,
    bias_first,
    close,
    exact_model,
    ours,
    quotes,
)
from numpy.testing import assert_array_equal
from scipy import linalg, special, stats
from sklearn import metrics, model_selection, preprocessing
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multiclass import OneVsRestClassifier


@pytest.mark.parametrize(("name", "source"), [("breast_cancer", CANCER), ("wine", WINE)])
def test_stored_data_is_scikit_learns(name, source):
    with np.load(EXERCISES / "data" / f"{name}.npz") as stored:
        assert_array_equal(stored["features"], source.data)
        assert_array_equal(stored["target"], source.target)
        assert list(stored["names"]) == list(source.feature_names)
        close(stored["design"], ours.add_bias(preprocessing.scale(source.data)))


def test_data_figures():
    assert CANCER.data.shape == (569, 30)
    assert [np.sum(SIGNS == -1), np.sum(SIGNS == 1)] == [212, 357]
    means = ours.class_means(X[:, 1:], SIGNS)[:, [0, 27]]
    close(means, [[0.947340, 1.029791], [-0.562566, -0.611529]], 5e-7)
    r = ours.correlation(np.c_[CANCER.data, SIGNS])
    assert CANCER.feature_names[np.argmax(abs(r[30, :30]))] == "worst concave points"
    quotes(1, *(f"{mean:.6f}" for mean in means.flat), f"{r[0, 2]:.3f}", f"{r[30, 27]:.3f}")
    quotes(1, f"{np.mean(SIGNS == 1):.2%}", f"{CANCER.data[:, 3].max():g}")


def test_preparation_agrees_with_scikit_learn_and_scipy():
    table = np.c_[WINE.data, np.full(178, 0.1)]
    close(ours.standardize(table), preprocessing.StandardScaler().fit_transform(table))
    close(ours.correlation(WINE.data)[0, 6], stats.pearsonr(*WINE.data.T[[0, 6]]).statistic)
    scaler = preprocessing.StandardScaler().fit(WINE.data[:100])
    scaled = ours.scale_by_train(WINE.data[:100], WINE.data[100:])
    close(np.vstack(scaled), scaler.transform(WINE.data))


def test_reference_run():
    close(START[:2], [0.10729586, 0.21193693], 5e-9)
    weights, losses, errors = ours.train(X, SIGNS, START, 0.1, 1999)
    w = weights[-1]
    close(w[:2], [-0.5522519280612184, -0.6258316138842764])
    close(w[29:], [-0.6340980726428457, 0.0929943074593145])
    close(losses[[0, -1]], [0.826298, 0.016241], 5e-7)
    close(1 - errors[-1], 559 / 569)
    named = ours.feature_weights(w, list(CANCER.feature_names))
    assert max(named, key=lambda name: abs(named[name])) == "perimeter error"
    close(named["perimeter error"], -1.023, 5e-4)
    assert CANCER.feature_names[np.argmax(abs(w))] == "area error"
    quotes(2, *(f"{value:.6f}" for value in (*w[:2], losses[0], losses[-1])))
    quotes(2, f"{1 - errors[-1]:.2%}", f"{named['perimeter error']:.3f}")


def test_squashing_agrees_with_scipy_up_to_the_extremes():
    z = np.array([[-1000, -40, -2, 0], [1e-3, 3, 40, 1000]])
    p = special.expit(z)
    close(ours.logistic(z), p)
    close(ours.sigmoid(z), 2 * p - 1)
    close(ours.sigmoid_grad(z), 2 * stats.logistic.pdf(z))
    close(ours.softmax(z.T), special.softmax(z.T, axis=1))
    for label, sign in ((1, 1), (0, -1)):
        got = ours.cross_entropy(z.reshape(8, 1), np.ones(1), np.full(8, label))
        close(got, -special.log_expit(sign * z).mean())
    Y = np.eye(4)[[0, 1]]
    close(ours.softmax_loss(z, np.eye(4), Y), -np.sum(Y * special.log_softmax(z, axis=1)) / 2)


def test_classifier_gradient_matches_both_numerical_ones():
    def loss(w):
        return ours.complex_loss(X, w, SIGNS)

    gradient = ours.loss_grad(X, NEXT, SIGNS)
    close(loss(NEXT), ours.loss(X, NEXT, SIGNS))
    close(loss(NEXT), metrics.mean_squared_error(SIGNS, 2 * special.expit(X @ NEXT) - 1) / 4)
    # The reference run's 1.7e-17 is rounding, so only its order of size carries over.
    close(ours.complex_step(loss, NEXT, 1e-8), gradient, 2e-16)
    close(ours.complex_step(loss, NEXT, 1e-20), gradient, 2e-16)
    close(ours.central_difference(loss, NEXT, 1e-5), gradient, 1e-9)


def test_logistic_derivatives_match_the_complex_step():
    def loss(w):
        return np.mean(np.log(1 + np.exp(X @ w)) - MALIGNANT * (X @ w))

    def objective(w):
        return loss(w) + 0.15 * w[1:] @ w[1:]

    w = NEXT / 10
    close(ours.cross_entropy(X, w, MALIGNANT), metrics.log_loss(MALIGNANT, special.expit(X @ w)))
    close(ours.l2_penalty(w, 0.3), objective(w) - loss(w))
    close(ours.cross_entropy_grad(X, w, MALIGNANT), ours.complex_step(loss, w, 1e-20))
    close(ours.penalized_grad(X, w, MALIGNANT, 0.3), ours.complex_step(objective, w, 1e-20))
    second = ours.complex_step(lambda v: ours.penalized_grad(X, v, MALIGNANT, 0.3), w, 1e-20)
    close(ours.hessian(X, w, 0.3), second)


def test_softmax_gradient_matches_the_complex_step():
    def loss(flat):
        powers = np.exp(WINE_X @ flat.reshape(14, 3))
        return -np.sum(WINE_Y * np.log(powers / powers.sum(axis=1, keepdims=True))) / 178

    W = np.random.RandomState(0).randn(14, 3) / 3
    close(ours.softmax_grad(WINE_X, W, WINE_Y).ravel(), ours.complex_step(loss, W.ravel(), 1e-20))


def test_line_figures():
    w = ours.least_squares(RADIUS, MALIGNANT)
    close(w, [1.0436295, 0.1002466], 5e-8)
    close(ours.least_squares(X, MALIGNANT), linalg.lstsq(X, MALIGNANT)[0], 1e-9)
    assert np.sum((RADIUS @ w < 0) | (RADIUS @ w > 1)) == 95
    quotes(4, f"{w[1]:.7f}", f"{-w[0]:.7f}", "95 rows")


def test_logistic_figures():
    radius = CANCER.data[:, :1]
    bias, weight = ours.fit_logistic(X[:, :2], MALIGNANT, np.zeros(2), 1.0, 2000)
    w = np.array([bias + weight * radius.mean() / radius.std(), weight / radius.std()])
    close(w, bias_first(exact_model().fit(radius, MALIGNANT)), 1e-8)
    penalised = bias_first(LogisticRegression().fit(radius, MALIGNANT))
    thresholds = [f"{ours.decision_threshold(v):.4f}" for v in (w, penalised)]
    figures = [f"{w[0]:.5f}", f"{w[1]:.6f}", *thresholds, f"{ours.accuracy(RADIUS, w, -SIGNS):.2%}"]
    assert figures == ["15.24587", "1.033589", "14.7504", "14.7554", "87.87%"]
    raw = [ours.fit_logistic(RADIUS, MALIGNANT, np.zeros(2), step, 2000) for step in (0.03, 0.1)]
    best, crawled, overshot = (ours.cross_entropy(RADIUS, v, MALIGNANT) for v in (w, *raw))
    assert best < crawled < overshot
    quotes(4, *figures, f"{best:.4f}", f"{crawled:.4f}")


@pytest.mark.parametrize("C", [0.01, 1, 10])
def test_newton_finds_scikit_learns_optimum(C):
    model = LogisticRegression(C=C, tol=1e-12, max_iter=1000).fit(X[:, 1:], MALIGNANT)
    w = ours.newton(X, MALIGNANT, np.zeros(31), 1 / (C * 569), 15)
    close(w, bias_first(model), 1e-4)
    close(w, bias_first(exact_model(C).fit(X[:, 1:], MALIGNANT)), 1e-8)


def test_optimizer_figures():
    def settle(step):
        w = np.zeros(31)
        for count in range(5000):
            if np.linalg.norm(ours.penalized_grad(X, w, MALIGNANT, 0.01)) < 1e-10:
                return count, w
            w = step(w)
        pytest.fail("did not converge")

    few, w = settle(lambda w: ours.newton(X, MALIGNANT, w, 0.01, 1))
    many, descended = settle(lambda w: ours.minibatch_descent(X, MALIGNANT, w, 0.01, 0.5, [ORDER]))
    close(descended, w, 1e-7)
    objective = ours.cross_entropy(X, w, MALIGNANT) + ours.l2_penalty(w, 0.01)
    right = 569 * ours.accuracy(X, ours.newton(X, MALIGNANT, np.zeros(31), 1 / 569, 15), -SIGNS)
    quotes(5, f"needs {few} steps", f"needs {many:,}", f"{objective:.6f}", f"{right:.0f} rows")
    quotes(5, f"takes {len(ours.make_batches(ORDER, 32))} steps")


def test_multiclass_figures_agree_with_scikit_learn():
    def fit_two(X, t):
        return ours.fit_softmax(X, np.c_[1 - t, t], np.zeros((3, 2)), 1.0, 2000) @ [-1, 1]

    two, y = WINE_X[:, [0, 1, 7]], WINE.target + 1
    close(WINE_Y, preprocessing.label_binarize(y, classes=CULTIVARS))
    W = ours.fit_softmax(two, WINE_Y, np.zeros((3, 3)), 1.0, 2000)
    model = exact_model().fit(two[:, 1:], y)
    settled = ours.fit_softmax(two, WINE_Y, W, 3.0, 10_000)
    close(ours.softmax(two @ settled), model.predict_proba(two[:, 1:]), 1e-7)
    labels = ours.predict_labels(two, W, CULTIVARS)
    assert_array_equal(labels, model.predict(two[:, 1:]))
    rest = ours.predict_labels(two, ours.one_vs_rest(two, y, CULTIVARS, fit_two), CULTIVARS)
    exact = ours.one_vs_rest(two, y, CULTIVARS, lambda X, t: ours.newton(X, t, np.zeros(3), 0, 15))
    models = OneVsRestClassifier(exact_model()).fit(two[:, 1:], y).estimators_
    close(exact.T, [bias_first(each) for each in models], 1e-7)
    W = ours.fit_softmax(WINE_X, WINE_Y, np.zeros((14, 3)), 1.0, 2000)
    right = [np.sum(got == y) for got in (labels, rest, ours.predict_labels(WINE_X, W, CULTIVARS))]
    quotes(6, f"gets {right[0]} wines", f"also gets {right[1]}", f"all {right[2]} right")


@pytest.mark.parametrize("cut", [0, 15, 99])
def test_metrics_agree_with_scikit_learn(cut):
    scores = CANCER.data[:, 0].round()  # Rounded, so that many tie.
    y, predicted = MALIGNANT, (scores > cut).astype(int)
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, predicted)
    assert ours.confusion_counts(y, predicted) == (tp, fp, fn, tn)
    both = metrics.precision_recall_fscore_support(y, predicted, average="binary", zero_division=0)
    close(ours.precision_recall(y, predicted), both[:2])
    close(ours.roc_auc(y, scores), metrics.roc_auc_score(y, scores))


def test_cross_validation_agrees_with_scikit_learn():
    def score(X, w, y):
        return metrics.r2_score(y, X @ w)

    got = ours.cross_validate(X, MALIGNANT, ours.k_folds(ORDER, 7), ours.least_squares, score)
    close(
        got,
        model_selection.cross_val_score(LinearRegression(), X[ORDER, 1:], MALIGNANT[ORDER], cv=7),
        1e-9,
    )


def test_held_out_figures():
    def held_out(train, test):
        seen, unseen = map(
            ours.add_bias, ours.scale_by_train(CANCER.data[train], CANCER.data[test])
        )
        return unseen @ ours.newton(seen, MALIGNANT[train], np.zeros(31), 1 / len(train), 12)

    train, test = ours.stratified_split(MALIGNANT, ORDER, 0.25)
    y, scores = MALIGNANT[test], held_out(train, test)
    quotes(7, f"{len(y)} rows, {y.sum()} of", list(ours.confusion_counts(y, (scores > 0) * 1)))
    quotes(7, *(f"{ours.roc_auc(y, s):.4f}" for s in (scores, CANCER.data[test, 0])))
    folds = ours.k_folds(ORDER, 10)
    right = [(held_out(np.setdiff1d(ORDER, f), f) > 0) == MALIGNANT[f] for f in folds]
    each = [fold.mean() for fold in right]
    quotes(7, f"**{np.concatenate(right).mean():.2%}**", f"{min(each):.2%} to {max(each):.0%}")


def test_kata_2s_held_out_accuracy():
    def fit(X, y):
        scaled, _ = ours.scale_by_train(X, X)
        return X, ours.train(ours.add_bias(scaled), y, START, 0.1, 1999)[0][-1]

    def score(X, model, y):
        seen, w = model
        return ours.accuracy(ours.add_bias(ours.scale_by_train(seen, X)[1]), w, y)

    folds = ours.k_folds(ORDER, 10)
    scores = ours.cross_validate(CANCER.data, SIGNS, folds, fit, score)
    quotes(7, f"**{np.average(scores, weights=[len(fold) for fold in folds]):.2%}**")
