"""A failure is traced to its first cause, and flagged only if the grader may be to blame."""

import json
import sys

import pytest
from support import SOLUTION
from trying import faults, replacing, scoring

from grader.source import magics

USES_TWO = replacing("sigmoid", "def sigmoid(x): return np.tanh(x / TWO)")


def test_a_cause_is_followed_through_several_statements():
    result = scoring(f"a = open('/home/s001/two')\nb = a.read()\nTWO = int(b)\n{USES_TWO}")
    assert "path outside" in result.result("sigmoid").flag


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("[K].shape", "AttributeError"),
        ("os.mkdir('a'); os.mkdir('a')", "FileExistsError"),
        ("raise type('Mute', (Exception,), {'__str__': None})", "Mute"),
        ("raise SyntaxError('\\ud800')", "SyntaxError: ?"),
    ],
)
def test_an_answers_own_error_is_not_put_down_to_the_grader(line, error):
    code = f"import os\nshape = open('/home/s001/a')\nK = int('2')\ndef sigmoid(x): {line}"
    result = scoring(code).result("sigmoid")
    assert (error in result.message, result.flag) == (True, "")


def test_an_f_string_of_a_newer_python_passes_or_is_flagged():
    result = scoring(replacing("sigmoid", "def sigmoid(x): return np.tanh(x / int(f'{'2'}'))"))
    sigmoid = result.result("sigmoid")
    assert sigmoid.score if sys.version_info >= (3, 12) else "newer Python" in sigmoid.flag


def test_a_cell_can_add_to_a_file():
    cells = ["%%writefile a\n1", "%%writefile -a a\n1", "TWO = len([*open('a')])", USES_TWO]
    assert faults({"a.ipynb": json.dumps({"cells": [{"source": c} for c in cells]})}) == {}


def test_a_function_that_sets_a_global_gets_the_time_that_a_value_does():
    code = "def start():\n    global TWO\n    TWO = 2\nstart()\n"
    assert scoring(code + USES_TWO).first_try("sigmoid").program.patient


def test_reusing_a_name_is_not_said_to_reach_the_cap():
    reused = "".join(f"\nloss = {number}" for number in range(12))
    assert scoring(SOLUTION + reused).result("loss").note == ""


def test_a_helper_from_another_file_is_stopped_at_an_endless_loop():
    other = "import numpy as np, random\nK = 2\nwhile True: pass\n"
    files = {
        "classifier.py": "def sigmoid(x): return x\n"
        "def sigmoid_grad(x): return (1 - sigmoid(x) ** 2) / 2",
        "old.py": f"{other}def sigmoid(x): return random and np.tanh(x / K)",
    }
    assert scoring(files, carry=False).result("sigmoid_grad").status == "passed"


def test_ipython_is_not_given_a_long_script_once_for_each_magic(monkeypatch):
    lengths, transform = [], magics._transformed
    monkeypatch.setattr(magics, "_transformed", lambda t: lengths.append(len(t)) or transform(t))
    assert faults("!pip install it's\n" * 100 + SOLUTION) == {}
    assert max(lengths) < 100


def test_a_change_of_folder_lasts():
    code = "import os\nos.mkdir('a')\nos.chdir('a')\nopen('two', 'w').write('2')\n"
    answer = "def sigmoid(x): return np.tanh(x / int(open('two').read()))"
    assert faults(code + replacing("sigmoid", answer), carry=False) == {}


@pytest.mark.parametrize("name", ["float", "float_"])
def test_a_name_that_numpy_has_removed_is_flagged(name):
    code = f"def sigmoid(x): return np.tanh(x.astype(np.{name}) / 2)"
    assert "older NumPy" in scoring(replacing("sigmoid", code)).result("sigmoid").flag


@pytest.mark.parametrize("helper", ["train_test", "test_tools"])
def test_a_helper_may_be_named_like_a_test(helper):
    main = f"from {helper} import TWO\n{USES_TWO}"
    assert faults({"classifier.py": main, f"{helper}.py": "TWO = 2"}) == {}
