"""Exports of notebooks, half-written code, and what is said of a misplaced answer."""

import json
import textwrap

import pytest
from support import SOLUTION, STUB
from trying import NAMES, faults, replacing, scoring

SIGMOID = "def sigmoid(x):\n    return np.tanh(x / 2)\n"
REST = replacing("sigmoid", "")
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
MARIMO = """import marimo
app = marimo.App()

with app.setup:
    import numpy as np

@app.cell
def _(ONE):
    TWO = 2 * ONE
    return (TWO,)

@app.cell(hide_code=True)
def _(TWO):
    def sigmoid(x):
        return np.tanh(x / TWO)
    return (sigmoid,)

@app.function
def feature_weights(w, names):
    return dict(zip(names, w[1:]))

@app.cell
def _():
    ONE = 1
    return

app._unparsable_cell(r'''
    def loss(X, w, y):
        return ???
    ''', name="_")

if __name__ == "__main__":
    app.run()
"""


def notebook(*cells):
    made = [{"source": cell} if isinstance(cell, str) else cell for cell in cells]
    return {"work.ipynb": json.dumps({"cells": made})}


def commented(text):
    return textwrap.indent(text, "# ", lambda _: True)


EXPORTS = {
    "Colab": f"{COLAB}{commented('%%time' + chr(10) + SIGMOID)}\n{REST}",
    "Colab line": f"{COLAB}{REST}\ndef sigmoid(x):\n#     %time y = x / 2\n    return np.tanh(y)",
    "Colab, a modulo": f"{COLAB}{REST}\ndef sigmoid(x):\n    print('%s'\n#       % (x,))\n"
    "    return np.tanh(x / 2)",
    "Jupytext": f"# %%\n{commented('%%capture' + chr(10) + SIGMOID)}\n# %%\n{REST}",
    "VS Code": f"# %%\n%%time\n{SIGMOID}# %%\n%matplotlib inline\n{REST}",
    "nbconvert": f"get_ipython().run_cell_magic('time', '', {SIGMOID!r})\n{REST}",
    "nbconvert, lines": f"get_ipython().system('ls')\n{REST}\ndef sigmoid(x):\n"
    "    get_ipython().run_line_magic('time', 'y = x / 2')\n    return np.tanh(y)",
    "a magic in a function": notebook(
        REST, "def sigmoid(x):\n    !ls\n    y = %time x / 2\n    return np.tanh(y)"
    ),
    "two cell magics": notebook(f"\n%%capture\n%%time\n{SIGMOID}", REST),
    "numbered prompts": notebook("In [1]: " + SIGMOID.replace("\n ", "\n   ...:  "), REST),
    "a written module": notebook(
        f"%%writefile mine.py\nimport numpy as np\n{SIGMOID}", "from mine import sigmoid", REST
    ),
    "the last value": notebook("1 + 1", "None", "TWO = _", SOLUTION.replace("x / 2", "x / TWO")),
    "an earlier value": notebook(
        {"source": "k = 3\nk - 2", "execution_count": 7},
        "5",
        "TWO = Out[7] + _7 * __",
        SOLUTION.replace("x / 2", "x / TWO"),
    ),
    "a cell that was never run": notebook(
        {"source": "TWO = 2", "execution_count": 1},
        "TWO = 7",
        {"source": SOLUTION.replace("x / 2", "x / TWO"), "execution_count": 2},
    ),
    "a constant run last, from a cell above": notebook(
        {"source": "TWO = 2", "execution_count": 9},
        {"source": "TWO = 7", "execution_count": 1},
        {"source": SOLUTION.replace("x / 2", "x / TWO"), "execution_count": 2},
    ),
}


@pytest.mark.parametrize("case", EXPORTS)
def test_magics_and_their_exports_are_read(case):
    assert faults(EXPORTS[case], carry=False) == {}


def test_a_cell_that_was_commented_out_by_hand_stays_out():
    assert faults(f"{commented('%%time' + chr(10) + SIGMOID)}\n{REST}") == {"sigmoid": "absent"}


def test_a_marimo_notebook_is_read_in_the_order_of_its_names():
    absent = dict.fromkeys(["sigmoid_grad", "loss_grad", "accuracy", "train"], "absent")
    assert faults(MARIMO) == absent | {"loss": "blank"}
    assert scoring(MARIMO).result("sigmoid").location.line == 14


def test_code_runs_up_to_a_blank_which_is_named_by_its_line():
    result = scoring("def sigmoid(x):\n    print('shape', x.shape)\n    y = ???").result("sigmoid")
    assert (result.status, result.output) == ("not_started", "shape (3, 2)\n")
    assert "??? at classifier.py:3" in result.message


def test_a_blank_that_is_never_reached_costs_nothing_and_is_named():
    result = scoring(f"import numpy as np\n{SIGMOID}    return ???").result("sigmoid")
    assert (result.status, "left at classifier.py:4" in result.message) == ("passed", True)


@pytest.mark.parametrize("body", ["pass", "...", "return None", "raise NotImplementedError('x')"])
def test_a_template_is_not_started(body):
    assert (
        scoring(f"def sigmoid(x):\n    'Text.'\n    {body}").result("sigmoid").status
        == "not_started"
    )


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("def Sigmoid(x): return x", "Sigmoid"),
        ("def sigmod(x): return x", "sigmod"),
        ("class Model:\n    def sigmoid(self, x): return x", "Model.sigmoid"),
    ],
)
def test_a_near_miss_of_a_name_is_pointed_out(code, found):
    assert f"There is a `{found}` at classifier.py:1" in scoring(code).result("sigmoid").diagnosis


def test_another_exercise_is_no_near_miss():
    assert scoring(REST).result("sigmoid").diagnosis is None
    assert not any(scoring(STUB).result(name).diagnosis for name in NAMES)


@pytest.mark.parametrize("kind", ["markdown", "raw"])
def test_an_answer_in_a_cell_that_is_not_code_is_flagged(kind):
    result = scoring(notebook(REST, {"cell_type": kind, "source": SIGMOID})).result("sigmoid")
    assert (result.score, "work.ipynb, cell 2" in result.flag) == (0, True)
