"""Which definition, in which file, is the answer; and files as people save them."""

import json

import pytest
from packing import as_notebook
from support import ROOT, SOLUTION, STUB, solution_with
from trying import NAMES, faults, replacing, scoring

WRONG = "\ndef sigmoid(x): return 1 / (1 + np.exp(-x))\n"
RIGHT = "import numpy as np\ndef sigmoid(x): return np.tanh(x / 2)\n"
BLANKS = dict.fromkeys(NAMES, "blank")
LOGISTIC = (ROOT / "solutions/04_logistic/logistic.py").read_text("utf-8")
DATA = (ROOT / "solutions/01_data/data.py").read_text("utf-8")
KIT = {
    path.relative_to(ROOT).as_posix().replace(".stub", ".py"): path.read_bytes()
    for path in sorted((ROOT / "exercises").rglob("*.*"), key=lambda path: path.suffix == ".stub")
    if path.suffix in (".py", ".stub", ".toml")
}
OWN = "exercises/02_classifier/classifier.py"
GREEK = "import numpy as np\nµ = 2  # é\ndef sigmoid(x): return np.tanh(x / µ)\n"
ASCII = SOLUTION.encode("ascii", "ignore").decode()


def notebook(*sources, **cell):
    cells = [{"cell_type": "code", "source": source} | cell for source in sources]
    return {"work.ipynb": json.dumps({"cells": cells})}


def edited(edit):
    book = json.loads(as_notebook(SOLUTION))
    edit(book)
    return {"work.ipynb": json.dumps(book)}


SOLVED = {
    "renamed": {"My Homework (final).PY": SOLUTION},
    "numbered beside the stub": {"classifier-1.py": SOLUTION, "classifier.py": STUB},
    "several katas in one file": {"all.py": DATA + SOLUTION + LOGISTIC},
    "under another kata's name": {"logistic.py": SOLUTION},
    "in the whole kit": KIT | {OWN: SOLUTION},
    "beside the whole kit": KIT | {"solutions/mine.py": SOLUTION},
    "notebook beside the stub": {"classifier.py": STUB, "Untitled.ipynb": as_notebook(SOLUTION)},
    "own name beats another": {"classifier.py": SOLUTION, "old.py": SOLUTION + WRONG},
    "numbered beats another": {"classifier (2).py": SOLUTION, "old.py": SOLUTION + WRONG},
    "copies are no rivals": {"a.py": SOLUTION, "b.ipynb": as_notebook(ASCII + "print(1)  # done")},
    "tests are no rivals": {"a.py": SOLUTION}
    | dict.fromkeys(["conftest.py", "test_a.py", "a_test.py", "tests/b.py", "numpy.py"], WRONG),
    "another kata's helper": {"hw2.py": SOLUTION, "hw4.py": LOGISTIC + WRONG},
    "a script that uses it": {"a.py": SOLUTION, "main.py": "from a import *\nloss = loss(1, 2, 3)"},
    "last finished wins": WRONG + SOLUTION,
    "a later stub": SOLUTION + STUB,
    "a later slip": SOLUTION + "def sigmoid(x) return x",
    "a later method": solution_with("class Model:\n    def loss(self): return 0"),
    "a later local": solution_with("for k in range(3):\n    def loss(w): return k"),
    "a later shorthand": SOLUTION.replace("loss(", "LossFun(")
    + "def loss(w): return LossFun(X, w, y)",
    "commented out": solution_with(f"'''{WRONG}'''"),
    "BOM and CRLF": b"\xef\xbb\xbf" + SOLUTION.replace("\n", "\r\n").encode(),
    "CR": SOLUTION.replace("\n", "\r"),
    "tabs": SOLUTION.replace("    ", "\t"),
    "tabs among spaces": SOLUTION.replace("    return", "\treturn"),
    "pasted spaces": SOLUTION.replace("    ", "\xa0" * 4).replace("np.", "np.\u200b"),
    "all indented": "  " + SOLUTION.replace("\n", "\n  "),
    "UTF-16": (SOLUTION + GREEK).encode("utf-16"),
    "Windows-1252": (ASCII + GREEK).encode("cp1252"),
    "named encoding": f"# coding: gbk\n{ASCII}{GREEK.replace('µ', 'ε')}".encode("gbk"),
    "two spellings of mu": SOLUTION + GREEK.replace("µ", "μ", 1),
    "notebook named .py": as_notebook(SOLUTION),
    "script named .ipynb": {"classifier.ipynb": SOLUTION},
    "cells duplicated": edited(lambda book: book["cells"].extend(book["cells"])),
    "cells reversed": edited(lambda book: book["cells"].reverse()),
    "constants reversed": notebook(SOLUTION, "µ = ONE * 2", GREEK.replace("µ = 2", ""), "ONE = 1"),
    "a cell that starts with a space": notebook(
        replacing("sigmoid", ""),
        " µ = 2\nk = 1",
        "\n def sigmoid(x):\n    return np.tanh(x / µ)\nk",
    ),
    "no metadata": notebook(SOLUTION),
    "personal kernel": edited(lambda book: book.update(metadata={"kernelspec": {"name": "mine"}})),
    "schema slips": notebook(SOLUTION, None, id=7, outputs=None, extra=True),
    "stored output": notebook(SOLUTION, outputs=[{"data": {"image/png": "A" * 3_000_000}}]),
    "Markdown": edited(
        lambda b: b["cells"].append({"cell_type": "markdown", "source": STUB + WRONG})
    ),
    "format 3": {
        "old.ipynb": json.dumps(
            {
                "metadata": {},
                "nbformat": 3,
                "nbformat_minor": 0,
                "worksheets": [
                    {"cells": [{"cell_type": "code", "input": SOLUTION, "outputs": []}]}
                ],
            }
        )
    },
    "magics": notebook(
        "!pip install it's (x\n%matplotlib inline\n"
        "from google.colab import drive\nimport numpy as np",
        "%%time\nfiles = !ls\n" + SOLUTION.replace("import numpy as np", "np.exp?"),
        "%%bash" + WRONG,
    ),
}
SOLVED |= {
    "the last is wrong": SOLUTION + WRONG,
    "the last is a lambda": SOLUTION + "sigmoid = lambda x: x",
    "two that differ": {"a.py": SOLUTION, "b.py": WRONG},
    "the kata's own file is wrong": {"classifier.py": solution_with(WRONG), "b.py": SOLUTION},
    "constants that differ": {"a.py": SOLUTION + GREEK, "b.py": GREEK.replace("2", "3")},
    "a placeholder beside the work": {"classifier.py": "def loss(X, w, y): pass", "a.py": SOLUTION},
}
UNSOLVED = {
    "every answer is wrong": (
        {"a.py": solution_with(WRONG) + WRONG, "b.py": "def sigmoid(x): return x"},
        {"sigmoid": "wrong"},
    ),
    "a deleted cell": (edited(lambda book: book["cells"].pop(2)), {"sigmoid": "absent"}),
    "a number of that name": (replacing("loss", "loss = np.inf"), {"loss": "absent"}),
    "the untouched kit": (KIT, BLANKS),
    "the course's solutions": (KIT | {"solutions/02_classifier/classifier.py": SOLUTION}, BLANKS),
    "answers in a test": ({"classifier.py": STUB, "test_classifier.py": SOLUTION}, BLANKS),
}


@pytest.mark.parametrize("case", SOLVED)
def test_right_work_is_found(case):
    assert faults(SOLVED[case], carry=False) == {}


@pytest.mark.parametrize("case", UNSOLVED)
def test_other_work_is_not_taken_for_it(case):
    files, expected = UNSOLVED[case]
    assert faults(files) == expected


def test_a_slip_costs_nothing_if_another_file_has_it_right():
    files = {"classifier.py": replacing("sigmoid", "def sigmoid(x"), "a.py": RIGHT}
    assert faults(files, carry=False) == {}


def test_the_feedback_says_which_of_several_answers_counted():
    result = scoring({"a.py": f"{RIGHT}{WRONG}", "b.py": WRONG + "pass"}).result("sigmoid")
    assert (result.status, str(result.location)) == ("passed", "a.py:2")
    assert "the best counts: the one at a.py:2" in result.message


def test_only_the_newest_answers_are_tried_and_that_is_said():
    wrong = "".join(f"def sigmoid(x): return x + {n}\n" for n in range(10))
    buried, newest = (scoring(text).result("sigmoid") for text in (RIGHT + wrong, wrong + RIGHT))
    assert (buried.status, newest.status) == ("failed", "passed")
    assert "Only the 10 newest answers were tried" in buried.message


@pytest.mark.parametrize(
    "files",
    [
        "CODE",
        "def loss(X, w, y): return 0\nloss = lambda vW, mX, vY: BODY",
        "def mine(vW, mX, vY): return BODY\nloss = mine",
        {"classifier.py": "from mine import LossFun as loss", "mine.py": "CODE"},
    ],
)
def test_another_argument_order_is_followed_through_any_name(files):
    body = "np.mean((np.tanh(mX @ vW / 2) - vY) ** 2) / 4"
    files = files if isinstance(files, dict) else {"classifier.py": files}
    code = "def LossFun(vW, mX, vY): return BODY"
    files = {
        name: "import numpy as np\n" + text.replace("CODE", code).replace("BODY", body)
        for name, text in files.items()
    }
    assert "loss" not in faults(files)


def test_a_stand_in_is_called_as_the_student_calls_their_own():
    source = solution_with("""
        def loss(vW, mX, vY, verbose=False): return 0
        def train(X, y, w0, step_size, num_steps):
            path = [w0]
            for _ in range(num_steps):
                path.append(path[-1] - step_size * loss_grad(X, path[-1], y))
            losses = [loss(list(w), vY=y, mX=X, verbose=True) for w in path]
            return path, losses, [1 - accuracy(X, w, y) for w in path]
    """)
    assert faults(source, carry=False) == {"loss": "wrong", "train": "wrong"}
    assert faults(source) == {"loss": "wrong"}
