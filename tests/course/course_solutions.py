"""The solutions, data and lessons that the course's tests share."""

import re
import runpy
from inspect import isfunction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose
from sklearn import datasets
from sklearn.linear_model import LogisticRegression

ROOT = Path(__file__).parents[2]
EXERCISES, SOLUTIONS = ROOT / "exercises", ROOT / "solutions"
KATAS = {int(folder.name[:2]): folder.name for folder in sorted(SOLUTIONS.glob("0[1-9]_*"))}


def functions(path):
    """Those that the file itself defines."""
    found = {name: value for name, value in runpy.run_path(str(path)).items() if isfunction(value)}
    return {name: f for name, f in found.items() if f.__code__.co_filename == str(path)}


ANSWERS = {n: functions(SOLUTIONS / kata / f"{kata[3:]}.py") for n, kata in KATAS.items()}
ours = SimpleNamespace(**{name: f for kata in ANSWERS.values() for name, f in kata.items()})

CANCER, WINE = datasets.load_breast_cancer(), datasets.load_wine()
X = ours.add_bias(ours.standardize(CANCER.data))
SIGNS, MALIGNANT = ours.signed_labels(CANCER.target), 1 - CANCER.target
RADIUS = ours.add_bias(CANCER.data[:, :1])
START, NEXT = np.random.RandomState(512).rand(2, 31)
ORDER = np.random.RandomState(512).permutation(569)
WINE_X, CULTIVARS = ours.add_bias(ours.standardize(WINE.data)), np.array([1, 2, 3])
WINE_Y = ours.one_hot(WINE.target + 1, CULTIVARS)


def lesson(kata):
    return (EXERCISES / KATAS[kata] / "README.md").read_text(encoding="utf-8")


def quotes(kata, *figures):
    """Each figure stands in the lesson as a whole number or phrase."""
    text = " ".join(lesson(kata).replace("−", "-").split())
    for figure in figures:
        assert re.search(rf"(?<![\d.-]){re.escape(str(figure))}(?!\d)", text), figure


def close(got, expected, within=1e-12):
    assert_allclose(got, expected, rtol=0, atol=within)


def exact_model(C=np.inf):
    return LogisticRegression(C=C, tol=1e-12, solver="newton-cholesky")


def bias_first(model):
    return np.r_[-model.intercept_, model.coef_[0]]
