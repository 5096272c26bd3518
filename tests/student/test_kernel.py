"""A notebook's `check` says what the grader will, also when it takes values from the kernel."""

from types import SimpleNamespace

import pytest
from support import copy_course

from grader.course.limits import Limits
from grader.course.model import load_course
from grader.runtime.own_builtins import reach_blank
from grader.runtime.program import BLANK
from grader.student.kernel import KernelTutor

RIGHT = "def sigmoid(x): return np.tanh(x / TWO)"
CELLS = {
    "right": ([RIGHT], "passed"),
    "name reused": ([RIGHT, "sigmoid = sigmoid(1.0)"], "passed"),
    "endless": (["def sigmoid(x):\n    while TWO: pass"], "timeout"),
    "refused library": (
        ["import msgspec", "def sigmoid(x): return msgspec.to_builtins(1) * np.tanh(x / TWO)"],
        "failed",
    ),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    found = load_course(copy_course(tmp_path_factory.mktemp("kit"), "02_classifier"))
    found.limits = Limits(seconds=1)
    return found


@pytest.mark.parametrize("case", CELLS)
def test_check_agrees_with_the_grader(course, case, monkeypatch):
    monkeypatch.chdir(course.root)
    cells, status = CELLS[case]
    history, names = ["", "import numpy as np\nTWO = int('2')", *cells], {BLANK: reach_blank}
    exec("\n".join(history), names)
    shell = SimpleNamespace(user_ns=names, history_manager=SimpleNamespace(input_hist_raw=history))
    assert KernelTutor(course, course.kata("classifier"), shell).result("sigmoid").status == status
