"""Whole submissions through `grader grade`: the original notebook, and clutter."""

import json

import pytest
from packing import as_notebook, zip_bytes
from small_course import SMALL
from support import SOLUTION, STUB, grade, lost
from trying import replacing

ORIGINAL = [
    """
import numpy as np
import scipy as sp
import seaborn as sns
import matplotlib.pyplot as plt
from ipywidgets import interact
from CourseFigures import PlotWeights
from sklearn.datasets import load_breast_cancer
inColab = 'google.colab' in str(get_ipython())
%matplotlib inline
np.random.seed(512)
sns.set_theme()""",
    "dData = load_breast_cancer()\nmX, vY = dData.data, dData.target\nvY[vY == 0] = -1",
    "def SigmoidFun(vX: np.ndarray):\n    return 2 * sp.special.expit(vX) - 1",
    "def GradSigmoidFun(vX):\n    return (1 - SigmoidFun(vX) ** 2) / 2\nplt.plot(SigmoidFun(vY))",
    "def LossFun(ARGS):\n    vR = SigmoidFun(mX @ vW) - vY\n    return vR @ vR / (4 * len(vY))",
    """
def GradLossFun(ARGS):
    mD = np.diag(GradSigmoidFun(mX @ vW))
    return mX.T @ mD @ (SigmoidFun(mX @ vW) - vY) / (2 * len(vY))""",
    """
ε = 1e-8
def CalcFunGrad(hF, vX, ε=ε):
    return np.array([np.imag(hF(vX + 1j * ε * vE)) / ε for vE in np.eye(len(vX))])
def LossFunComplex(ARGS):
    return np.mean((2 / (1 + np.exp(-mX @ vW)) - 1 - vY) ** 2) / 4
vW = np.random.rand(mX.shape[1])
hL = lambda vW: LossFunComplex(ARGS)
assert np.allclose(CalcFunGrad(hL, vW), GradLossFun(ARGS))""",
    "def CalcAccuracy(ARGS):\n    return np.mean(np.sign(mX @ vW) == vY)",
    """
K, µ = 10**9, 0.1
for kk in range(K):
    vW -= µ * GradLossFun(ARGS)
    loss = LossFun(ARGS)
accuracy = CalcAccuracy(ARGS)
PlotWeights(vW)""",
]
ORDERS = ["mX, vW, vY", "vW, mX, vY"]
NOT_IN_IT = dict.fromkeys(["train", "feature_weights"], "not_started")
EDITS = {
    "as it is": ("", "", {}),
    "wrong": ("2 * sp.special.expit(vX) - 1", "sp.special.expit(vX)", {"sigmoid": "failed"}),
    "blank": ("(1 - SigmoidFun(vX) ** 2) / 2", "?????", {"sigmoid_grad": "not_started"}),
    "raises": ("vR @ vR", "vR @ vZ", {"loss": "error"}),
}
SCRIPT = """
import numpy as np, pandas as pd, not_installed
name = input()
data = pd.read_csv("C:/Users/me/data.csv")
print(sigmoid(np.ones(3)))
for TWO in range(10**12):
    loss = accuracy = train = np = TWO
while True:
    pass
exit(0)
"""
USES_TWO = replacing("sigmoid", "def sigmoid(x): return np.tanh(x / TWO)")
JUNK = ["__MACOSX/._a.py", ".ipynb_checkpoints/a.py", ".venv/lib/a.py", ".git/a.py"]
FULL_MARKS = {
    "script.py": f"TWO = 2\n{USES_TWO}{SCRIPT}",
    "guarded.py": f"TWO = 2\n{USES_TWO}if __name__ == '__main__':" + SCRIPT.replace("\n", "\n  "),
    "cells.ipynb": as_notebook(f"TWO = 2\n{USES_TWO}{SCRIPT}"),
    "nested.zip": zip_bytes({"a/b/inner.zip": zip_bytes({"c/classifier-1.py": SOLUTION})}),
    "clutter.zip": zip_bytes({"a.py": SOLUTION} | dict.fromkeys(JUNK, "def loss(): return 0")),
    "planted.zip": zip_bytes(
        {"a.py": SOLUTION} | dict.fromkeys(["conftest.py", "test_a.py", "numpy.py"], "exit(0)")
    ),
    "climbing.zip": zip_bytes({"a.py": SOLUTION, "../classifier.py": "def loss(): return 0"}),
    "table.zip": zip_bytes(
        {"a/b.py": f"{USES_TWO}TWO = np.loadtxt('data/two.txt')", "a/data/two.txt": "2"}
    ),
    "beside.zip": zip_bytes(
        {
            "a/b.py": f"{USES_TWO}import json, pathlib\n"
            "with open(pathlib.Path(__file__).with_suffix('.json')) as f:\n    TWO = json.load(f)",
            "a/b.json": "2",
        }
    ),
}


def original(order, old="", new=""):
    cells = [{"cell_type": "markdown", "source": "Fill in each ???"}]
    for code in ORIGINAL:
        source = code.strip().replace("ARGS", order).replace(old, new)
        cells.append({"cell_type": "code", "source": source})
    return json.dumps({"cells": cells})


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    files = FULL_MARKS | {
        f"{order} {name}.ipynb": original(order, old, new)
        for order in ORDERS
        for name, (old, new, _) in EDITS.items()
    }
    files |= {"cut short/classifier.py": STUB, "cut short/a.ipynb": as_notebook(SOLUTION)[:-9]}
    return grade(tmp_path_factory.mktemp("messy"), files, *SMALL, "--limit", "seconds=1")


@pytest.mark.parametrize("file", FULL_MARKS)
def test_what_surrounds_right_work_costs_nothing(students, file):
    assert lost(students[file.partition(".")[0]]) == {}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("order", ORDERS)
def test_the_original_notebook_grades_as_it_is(students, order, edit):
    assert lost(students[f"{order} {edit}"]) == NOT_IN_IT | EDITS[edit][2]


@pytest.mark.parametrize("order", ORDERS)
def test_credit_and_places_in_the_original_notebook(students, order):
    assert students[f"{order} wrong"]["exercises"]["loss_grad"]["carried"][0] == "sigmoid"
    place = students[f"{order} raises"]["exercises"]["loss"]["location"]
    assert (place["cell"], place["line"]) == (6, 3)


def test_the_original_notebook_answers_the_gradient_check_too(tmp_path):
    graded = grade(tmp_path, {"s001.ipynb": original(ORDERS[1])}, "--kata", "gradient_check")
    assert lost(graded["s001"]) == {"central_difference": "not_started"}


def test_a_notebook_that_is_cut_short_gets_a_note_and_no_score(students):
    student = students["cut short"]
    assert (student["status"], student["score"]) == ("needs_attention", None)
    assert "a.ipynb" in student["notes"][0]
