"""Without a sandbox one process serves many students, and none may trouble the next."""

from contextlib import closing

import pytest

from grader.course.limits import Limits
from grader.records import Location
from grader.runtime.program import Program, Statement
from grader.sandbox.sandboxes import Sandboxes

AS_NEW = """
import math, os, sys, threading
import numpy as np
assert math.exp(0) == np.exp(0) == 1 and not hasattr(np, "double_it") and sum([1]) == 1
assert sys.getrecursionlimit() == 1000 and np.get_printoptions()["precision"] == 8
assert np.random.rand() != np.random.RandomState(0).rand() and np.geterr()["divide"] == "warn"
assert os.listdir() == [] and "left" not in globals() and "LEFT" not in os.environ
"""


@pytest.fixture(scope="module")
def student():
    """Runs some code as the next student, and gives the process's id and the accident, if any."""

    def student(code, self_contained=True):
        program = Program(
            file="a.py",
            statements=[Statement(Location("a.py", 1), code)],
            allowed_imports=["numpy"],
            self_contained=self_contained,
        )
        with sandboxes.lend() as sandbox:
            [accident] = sandbox.load(program) or [None]
            watch = sandbox.connection.watch
            return watch and watch.worker.pid, accident

    with closing(Sandboxes(Limits(seconds=1), confined=False)) as sandboxes:
        yield student


@pytest.mark.parametrize(
    "code",
    [
        "left = 1",
        "import builtins; builtins.sum = len",
        "np.random.seed(0)",
        "np.seterr(all='raise')",
        "np.save('left', 1)",
        "np.polynomial.Polynomial([1, 2])(np.unique([1, 1]))",
        "import math; math._cache = {}",
    ],
)
def test_the_process_stays_when_what_is_left_can_be_cleared_away(student, code):
    process, accident = student(f"import numpy as np\n{code}")
    assert accident is None
    assert student(AS_NEW) == (process, None)


@pytest.mark.parametrize(
    "code",
    [
        "np.exp = np.sin",
        "np.double_it = 1",
        "import sys; sys.modules['builtins'].sum = len",
        "np.set_printoptions(precision=1)",
        "import sys; sys.setrecursionlimit(900)",
    ],
)
def test_a_change_that_was_not_foreseen_ends_the_process(student, code):
    process, accident = student(f"import numpy as np\n{code}")
    following, its_accident = student(AS_NEW)
    assert (accident, its_accident) == (None, None)
    assert following != process


def test_libraries_find_a_home_for_their_caches(student):
    assert student("import pathlib; pathlib.Path.home()")[1] is None


def test_a_program_that_may_change_anything_ends_the_process(student):
    assert student("pass", self_contained=False)[0] != student("pass")[0]


def test_a_crash_is_told_with_its_exit_code_and_spares_the_next_student(student):
    assert "exit code 3" in student("import os; os._exit(3)")[1].text
    assert student(AS_NEW)[1] is None
