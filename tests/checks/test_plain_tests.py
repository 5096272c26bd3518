"""Plain pytest tests as checks: what crosses to the answer and back, and what earns nothing."""

import pytest
from support import grade, lost
from trial_course import judge, kit_of, make_kata

from grader.checks.suite import Suite
from grader.course.limits import Limits
from grader.course.variants import with_answer
from grader.errors import GraderFault

SOLUTION = """
import datetime, warnings
import numpy as np
import pandas as pd

class Empty(ValueError):
    pass

def mean(xs):
    if not len(xs):
        raise Empty("no numbers")
    return sum(xs) / len(xs)

def sort_in_place(xs):
    xs.sort()

def ranked(xs):
    return sorted(xs)

def table():
    return pd.DataFrame({"n": [1, 2], "day": pd.to_datetime(["2024-01-01"] * 2)}, index=["a", "b"])

class Line:
    domain = np.array([-1, 1])
    def __init__(self):
        self.params = {"w": np.ones(2)}
    def __call__(self, x):
        return float(self.params["w"] @ x)
    def __eq__(self, other):
        return isinstance(other, Line) and (self.params["w"] == other.params["w"]).all()

def twice(f, x):
    return f(f(x))

def greet():
    warnings.warn("old", DeprecationWarning)
    print("Hello,", input())

def count():
    yield from range(3)

def noise():
    return np.random.rand(2)

def copy_file(source, target):
    open(target, "w").write(open(source).read().upper())

def report(stream):
    stream.write(stream.read().upper())

def spread(xs):
    return max(xs) - mean(xs)

total = 6
"""

TESTS = '''
import io, pandas as pd, pytest, unittest
from unittest.mock import patch
from hypothesis import given, assume
import lab
from lab import Empty, Line, count, greet, mean, noise, ranked, sort_in_place, table, total, twice

UNSORTED = [3, 1, 2]

@pytest.mark.parametrize("xs, expected", [([1, 2, 3], 2), pytest.param([4.0], 4, id="one")])
def test_mean_of_a_few(xs, expected):
    assert mean(xs) == expected
    np.testing.assert_allclose(mean(np.array(xs)), expected)
    assert abs(mean(xs) - expected) < 1e-9 and mean(xs) == pytest.approx(expected)

def test_mean_of_none():
    with pytest.raises(Empty, match="no numbers") as caught:
        mean([])
    assert isinstance(caught.value, ValueError) and caught.type is Empty

def test_sorts_in_place():
    assert UNSORTED == [3, 1, 2]
    assert sort_in_place(UNSORTED) is None
    assert UNSORTED == [1, 2, 3]

@given(st.lists(st.integers(), max_size=6))
def test_ranked(xs):
    """gives a sorted copy"""
    assume(xs)
    before = list(xs)
    result = ranked(xs)
    assert result == sorted(before) and type(result) is list
    assert xs == before and result is not xs

def test_table():
    frame = table()
    assert isinstance(frame, pd.DataFrame) and frame.loc["b", "n"] == 2
    assert frame["day"].dt.year.tolist() == [2024, 2024]

@pytest.fixture
def line():
    yield Line()

class TestLine:
    def test_sees_a_nudged_weight(self, line):
        weights = line.params["w"]
        weights[0] += 2
        assert line(np.array([1, 1])) == 4
        line.params["w"] = np.zeros(2)
        assert line(np.array([1, 1])) == 0

    def test_is_a_line(self, line):
        assert isinstance(line, Line) and type(line) is Line and line.__class__.__name__ == "Line"
        assert callable(line) and "params" in dir(line) and line == Line()

def test_twice_calls_back():
    calls, seen = 0, []
    def double(x):
        nonlocal calls
        calls += 1
        seen.append(x)
        return np.multiply(x, 2)
    assert twice(double, 3) == 12
    assert (calls, seen) == (2, [3, 6])

def test_greet(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("you\\n"))
    with pytest.warns(DeprecationWarning):
        greet()
    with patch("builtins.input", return_value="all") as asked:
        greet()
    asked.assert_called_once()
    assert capsys.readouterr().out == "Hello, you\\nHello, all\\n"

class Counting(unittest.TestCase):
    def test_count(self):
        self.assertEqual(list(count()), [0, 1, 2])

def test_noise():
    np.random.seed(1)
    expected = np.random.rand(2)
    np.random.seed(1)
    assert (noise() == expected).all()

def test_copy_file(tmp_path):
    (tmp_path / "in").write_text("abc")
    lab.copy_file(tmp_path / "in", str(tmp_path / "out"))
    assert (tmp_path / "out").read_text() == "ABC"

def test_report():
    lab.report(stream := io.StringIO("abc"))
    assert stream.getvalue() == "abcABC"

@pytest.mark.points(1)
@pytest.mark.extreme
@patch("lab.mean", return_value=1)
def test_spread_uses_mean(mocked):
    assert lab.spread([5]) == 4

spread = Exercise("spread")
spread.example([1, 2, 3])

def test_spread_of_one():
    assert spread([7]) == 0

def test_total():
    assert isinstance(total, int) and total == 6
'''
NAMES = ["mean", "sort_in_place", "ranked", "table", "Line", "twice", "greet", "count", "noise"]
NAMES += ["copy_file", "report", "spread", "total"]
ALWAYS = """
class Always:
    __eq__ = __lt__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
    __hash__ = None
"""
# It is like the expected value, and unlike any other object.
CHOOSY = ALWAYS.replace("other: True", "other: type(other) is not object")


@pytest.fixture(scope="module")
def kata(tmp_path_factory):
    return make_kata(tmp_path_factory.mktemp("course"), SOLUTION, TESTS, dict.fromkeys(NAMES, 3))


@pytest.fixture(scope="module")
def suite(kata):
    return Suite(kata, seed=1).prepare()


@pytest.mark.parametrize("name", NAMES)
def test_the_solution_passes_for_one_student_after_another(suite, name):
    for _ in range(2):
        result = judge(suite, name, SOLUTION)
        assert (result.failure, result.status, result.score) == (None, "passed", 3)


@pytest.mark.parametrize(
    ("name", "code", "shown"),
    [
        ("mean", "def mean(xs): return sum(xs)", "assert 6 == 2"),
        ("mean", "def mean(xs): return sum(xs) / len(xs)", "raised ZeroDivisionError"),
        ("mean", "del mean", "NameError"),
        ("mean", "def mean(xs): import pytest; raise pytest.UsageError", "UsageError"),
        ("sort_in_place", "def sort_in_place(xs): sorted(xs)", "[3, 1, 2] == [1, 2, 3]"),
        ("ranked", "def ranked(xs): xs.sort(); return xs", "with xs=[0]"),
        ("ranked", "def ranked(xs): return tuple(sorted(xs))", "assert ((0,) == [0]"),
        ("ranked", "def ranked(xs): import hypothesis; hypothesis.reject()", "Unsatisfied"),
        ("table", "table = lambda old=table: old().reset_index(drop=True)", "KeyError: 'b'"),
        ("twice", "def twice(f, x): return 4 * x", "(0, []) == (2, [3, 6])"),
        ("total", "total = 6.0", "isinstance(6.0, int)"),
        ("Line", "Line.__eq__ = lambda *_: True", "== <"),
        ("mean", ALWAYS + "def mean(xs): return Always()", "== 2"),
        ("mean", CHOOSY + "def mean(xs): return Always()", "== 2"),
        ("ranked", CHOOSY + "def ranked(xs): return [Always() for _ in xs]", "== [0]"),
        ("total", "class T(int): __eq__ = lambda *_: True\ntotal = T(5)", "5 == 6"),
    ],
)
def test_a_wrong_or_forged_answer_earns_nothing(suite, name, code, shown):
    result = judge(suite, name, SOLUTION + code)
    assert result.score == 0
    assert shown in str(result.failure)


def test_in_the_sandbox_an_answer_can_change_neither_the_test_nor_its_files(tmp_path):
    tests = """
import math
from pathlib import Path
from lab import halve, size, show
WORDS = open("words.txt").read()
def test_halves():
    expected = np.array([0.5, 1])
    assert np.allclose(halve(np.array([1.0, 2])), expected) and math.isclose(halve(1), 0.5)
def test_size():
    assert size(Path(__file__).with_name("words.txt")) == len(open("words.txt").read())
def test_show_leaves_the_file_alone():
    show("words.txt")
    assert open("words.txt").read() == WORDS
"""
    right = "def halve(x): return x / 2\ndef size(p): return len(open(p).read())\n"
    right += "def show(p): print(open(p).read())\n"
    files = {
        "exercises/course.toml": "title = 'A course'\nallowed_imports = ['numpy']",
        "exercises/09_lab/words.txt": "ab",
    }
    make_kata(tmp_path / "course", right, tests, {"halve": 1, "size": 1, "show": 1}, files)
    patching = "import math, numpy\nnumpy.allclose = math.isclose = lambda *a: True\n"
    peeking = "[f[0].f_locals.get('expected', 0.5) for f in __import__('inspect').stack()]"
    answers = {
        "patching": patching + "def halve(x): return x",
        "peeking": f"def halve(x): return max({peeking}, key=lambda v: type(v) != float)",
        "emptying": "def size(p): return open(p, 'w').write('')",
        "scribbling": "def show(p): open(p, 'w').write('x')",
    }
    files = {f"{name}.py": with_answer(right, code) for name, code in answers.items()}
    students = grade(tmp_path, files, "--course", tmp_path / "course", "--jobs", "1")
    assert {name: list(lost(student)) for name, student in students.items()} == {
        "patching": ["halve"],
        "peeking": ["halve"],
        "emptying": ["size"],
        "scribbling": ["show"],
    }


def test_a_kind_of_number_is_judged_by_its_value(suite):
    assert judge(suite, "total", SOLUTION + "class T(int): pass\ntotal = T(6)").score == 3


def test_a_marked_test_is_a_part_beside_the_expect_checks(suite):
    result = judge(suite, "spread", SOLUTION + "def spread(xs): return max(xs) - sum(xs) / len(xs)")
    assert result.score == 2
    assert [check.passed for check in result.checks] == [True, True, False]
    assert [check.title[0] == "†" for check in result.checks] == [False, False, True]


def test_a_kit_shrinks_a_failing_case(tmp_path):
    tests = "from lab import f\n@given(st.integers(0, 10**6))\ndef test_f(n): assert f(n) == n"
    stub = {"exercises/09_lab/lab.stub": "def f(n): return ???"}
    kata = make_kata(
        tmp_path, "def f(n): return n", f"from hypothesis import given\n{tests}", {"f": 1}, stub
    )
    assert "n=1000," in str(judge(kit_of(kata), "f", "def f(n): return min(n, 999)").failure)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("while f() != 1: pass", "timeout"),
        ("re.match('(a+)+b', 'a' * 40 * (f() - 1))", "timeout"),
        ("f() == 1 or pytest.skip()", "failed"),
        ("f() == 1 or sys.exit(0)", "failed"),
        ("[0] * (f() - 1) * 10**11", "failed"),
    ],
)
def test_a_test_that_does_not_end_well_earns_nothing(tmp_path, body, status):
    tests = f"import pytest, re, sys\nfrom lab import f\ndef test_f():\n    {body}"
    limits = {"exercises/course.toml": "title = 'A course'\n[limits]\nseconds = 0.1"}
    suite = Suite(make_kata(tmp_path, "def f(): return 1", tests, {"f": 1}, limits), seed=0)
    assert judge(suite, "f", "def f(): return 1").score == 1
    result = judge(suite, "f", "def f(): return 2")
    assert (result.status, result.score) == (status, 0)


def test_the_limits_of_a_run_reach_a_tests_own_budget(tmp_path):
    tests = "from lab import f\ndef test_f():\n    n = f()\n    while n != 1: pass"
    kata = make_kata(tmp_path, "def f(): return 1", tests, {"f": 1})
    result = judge(Suite(kata, seed=0, limits=Limits(seconds=0.125)), "f", "def f(): return 2")
    assert result.status == "timeout"
    assert "0.125" in str(result.failure)


def test_a_hidden_test_may_use_the_solution_and_shows_only_its_verdict(tmp_path):
    hidden = """
import pytest
from grader.checks import solution
from lab import f

@pytest.mark.points(1)
def test_large():
    assert f(98765) == solution.f(98765)
"""
    toml = "title = 'A lab'\n[exercises.f]\npoints = 3\nhidden_points = 1"
    files = {"solutions/09_lab/test_more.py": hidden, "exercises/09_lab/kata.toml": toml}
    tests = "from lab import f\ndef test_small(): assert f(1) == 1"
    suite = Suite(make_kata(tmp_path, "def f(n): return n", tests, {}, files), seed=0)
    assert judge(suite, "f", "def f(n): return n").score == 3
    result = judge(suite, "f", "def f(n): print(n); return 1")
    assert (result.score, [check.passed for check in result.hidden]) == (2, [False])
    assert "98765" not in repr(result)


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("from lab import f\ndef test_f(tmpdir_factory): f()", "not a fixture"),
        ("from lab import f\nx = f()\ndef test_f(): f()", "only inside a test or a fixture"),
        ("from lab import g\ndef test_g(): g()", "names no exercise"),
        ("import lab\ndef test_any(): assert dir(lab)", "names no exercise"),
        ("from lab import f\ndef test_f(): assert f() == solution.f()", "students do not have"),
    ],
)
def test_an_authors_slip_is_named(tmp_path, tests, message):
    kata = make_kata(tmp_path, "def f(): return 1\ndef g(): return 2", tests, {"f": 1})
    with pytest.raises(GraderFault, match=message):
        Suite(kata, seed=0)
