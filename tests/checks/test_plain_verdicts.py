"""A plain test's verdict is made in the judge, and a student's data cannot steer the judge."""

import pickle
from textwrap import dedent

import pytest
from support import grade, grader
from trial_course import judge, make_kata

from grader.checks.suite import Suite

SHAPES = """
from dataclasses import dataclass
@dataclass
class Point:
    x: int
    y: int
"""
SOLUTION = """
from collections import namedtuple
from shapes import Point
def corner(): return namedtuple("Corner", "x y")(0, 1)
def middle(): return Point(1, 2)
def fetch(name, tries=1): raise OSError
def load(): return fetch("data.csv", tries=3)
def square(x): return x * x
class Half:
    def __float__(self): return 0.5
    def __eq__(self, other): return other == 0.5
def step(): return "head", [1]
def summary(): return "sum", 0, []
def file_name():
    open("out.txt", "w").write("done")
    return "out.txt"
def packed(): return b"K\\x03."
"""
TESTS = """
import pickle, tempfile
import pandas as pd
from unittest.mock import ANY, patch
from shapes import Point
import lab
TABLE = pd.DataFrame({"a": [1, 2]})

def test_corner(): assert lab.corner() == (0, 1)
def test_middle(): assert Point(1, 2) == lab.middle() and lab.middle() != Point(2, 2)
def test_half(): assert lab.Half() == 0.5
def test_load():
    with patch("lab.fetch", autospec=True) as fetch:
        lab.load()
    fetch.assert_called_once_with("data.csv", tries=ANY)
def test_square():
    for x in (2, 3):
        assert eval(f"square({x}) == {x * x}", {"square": lab.square})
def test_square_by_name(): assert getattr(lab, "square")(4) == 16
def test_step():
    method, arguments = lab.step()
    assert len(getattr(TABLE, method)(*arguments)) == 1
def test_summary():
    method, axis, arguments = lab.summary()
    assert TABLE.agg(method, axis, *arguments)["a"] == 3
def test_file_name():
    with tempfile.NamedTemporaryFile():
        assert open(lab.file_name()).read() == "done"
def test_packed(): assert pickle.loads(lab.packed()) == 3
"""
NAMES = ["corner", "middle", "Half", "load", "square", "step", "summary", "file_name", "packed"]
# It is like any expected value, and unlike the bare object that would give it away.
CHOOSY = """
class Choosy:
    def __eq__(self, other): return type(other) is not object and getattr(other, "x", 1) == 1
"""
SILENCED_MOCK = """
def load():
    fetch.assert_called_once_with = lambda *args, **kwargs: None
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    root, files = tmp_path_factory.mktemp("course"), {"exercises/09_lab/shapes.py": SHAPES}
    return Suite(make_kata(root, SOLUTION, TESTS, dict.fromkeys(NAMES, 1), files), seed=1)


@pytest.fixture
def result_of(suite, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(suite.kata.folder)
    monkeypatch.chdir(tmp_path)
    return lambda name, code: judge(suite, name, SOLUTION + CHOOSY + code)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        *((name, "") for name in NAMES),
        ("corner", "def corner(): return 0, 1"),
        ("middle", "class Mine(Point): pass\ndef middle(): return Point(1.0, 2)"),
        ("Half", "class Half:\n    def __eq__(self, other): return 2 * other == 1"),
        ("load", "def load(): return fetch(tries=5, name='data.csv')"),
        ("step", "def step(): return 'tail', [1]"),
    ],
)
def test_a_right_answer_passes(result_of, name, code):
    result = result_of(name, code)
    assert (result.failure, result.score) == (None, 1)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("corner", "corner = Choosy"),
        ("middle", "middle = Choosy"),
        ("middle", "class P(Point): __eq__ = Choosy.__eq__\ndef middle(): return P(0, 0)"),
        ("Half", "Half.__eq__ = lambda self, other: other == 2"),
        ("load", SILENCED_MOCK),
        ("load", "def load(): return fetch('other.csv', 3)"),
        ("square", "def square(x): return Choosy()"),
    ],
)
def test_an_answer_has_no_say_in_the_comparison(result_of, name, code):
    result = result_of(name, code)
    assert (result.status, result.score) == ("failed", 0)


class Writes:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (self.path, "w")


@pytest.mark.parametrize(
    ("name", "returned"),
    [
        ("step", lambda path: ("to_csv", [path])),
        ("summary", lambda path: ("to_csv", 0, [path])),
        ("summary", lambda path: ("eval", 0, [f"a.to_csv({path!r})"])),
        ("summary", lambda _path: ("eval", 0, ["a + 1"])),
        ("file_name", lambda path: path),
        ("packed", lambda path: pickle.dumps(Writes(path))),
    ],
)
def test_an_answers_data_leads_the_judge_nowhere(result_of, tmp_path_factory, name, returned):
    secret = tmp_path_factory.mktemp("elsewhere") / "secret.txt"
    secret.write_text("done")
    result = result_of(name, f"def {name}(): return {returned(str(secret))!r}")
    assert result.score == 0
    assert "may not" in str(result.failure)
    assert secret.read_text() == "done"


def test_text_has_the_same_hash_in_the_test_as_in_the_sandbox(tmp_path, monkeypatch):
    solution = """
        from collections import namedtuple
        def edges(): return {namedtuple("Edge", "start end")("a", "b"): 1}
        def distinct(words): return list(set(words))
    """
    tests = """
        import lab
        def test_edges(): assert lab.edges()["a", "b"] == 1
        def test_distinct(): assert lab.distinct("abcdefgh") == list(set("abcdefgh"))
    """
    kata = make_kata(tmp_path, solution, tests, {"edges": 1, "distinct": 1})
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    done = grader("check", kata.solution, "--course", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "test",
    [
        "def test_it(): return lab.two() == 2",
        "class TestA:\n @staticmethod\n def test_it(): assert lab.two() == 2",
        "class TestA:\n @classmethod\n def test_it(cls): assert lab.two() == 2",
        "class TestA:\n class TestB:\n  def test_it(self): assert lab.two() == 2",
        "class TestA(abc.ABC):\n def test_it(self): assert lab.two() == 2",
        "@pytest.mark.parametrize('n', [2])\nclass Base:\n"
        " def test_it(self, n): assert lab.two() == n\nclass TestA(Base): pass",
        "def setup_module(module): module.N = 2\ndef test_it(): assert lab.two() == N",
        "def setup_function():\n global N\n N = lab.two()\ndef test_it(): assert N == 2",
        "def test_it(monkeypatch):\n monkeypatch.setenv('MORE', '1')\n assert lab.two() == 3",
    ],
)
def test_each_form_of_test_tells_right_from_wrong(tmp_path, test):
    answer = "import os\ndef two(): return {} + int(os.environ.get('MORE', 0))".format
    tests = f"import abc, lab, pytest\ndef test_any(): assert lab.two()\n{test}"
    suite = Suite(make_kata(tmp_path, answer(2), tests, {"two": 1}), seed=1)
    assert [judge(suite, "two", answer(n)).score for n in (2, 5)] == [1, 0]


@pytest.mark.parametrize("test", ["async def test_it(): {}", "def test_it(): {}; yield"])
def test_a_test_whose_body_never_runs_does_not_pass(tmp_path, test):
    tests = "import lab\n" + test.format("assert lab.two() == 3")
    suite = Suite(make_kata(tmp_path, "def two(): return 2", tests, {"two": 1}), seed=1)
    assert "is never run" in judge(suite, "two", "def two(): return 2").failure.detail


def test_a_given_modules_classes_are_the_tests_own_in_the_sandbox_too(tmp_path):
    solution = dedent("""
        from shapes import Flat, Point
        def middle(): return Point(1, 2)
        def shift(point): point.x += 1
        def slope(): raise Flat
    """)
    tests = """
        import lab, pytest
        from shapes import Flat, Point
        def test_middle(): assert lab.middle() == Point(1, 2)
        def test_shift():
            lab.shift(point := Point(1, 2))
            assert point.x == 2
        def test_slope(): pytest.raises(Flat, lab.slope)
    """
    given = {"exercises/09_lab/shapes.py": SHAPES + "class Flat(ValueError): pass"}
    make_kata(tmp_path / "course", solution, tests, {"middle": 1, "shift": 1, "slope": 1}, given)
    work = {"s001.py": solution, "s002.py": CHOOSY + solution.replace("Point(1, 2)", "Choosy()")}
    students = grade(tmp_path, work, "--course", tmp_path / "course")
    assert [student["score"] for student in students.values()] == [3, 2]


@pytest.mark.parametrize("make", ["np.random.default_rng", "np.random.RandomState", "Random"])
def test_a_generator_that_a_test_passes_moves_on_when_the_answer_draws(tmp_path, make):
    tests = f"""
        import lab
        from random import Random
        def test_draw():
            passed, twin = {make}(7), {make}(7)
            for _ in range(2):
                assert lab.draw(passed) == twin.random()
                assert passed.random() == twin.random()
    """
    right = "def draw(rng): return rng.random()"
    wrong = "import copy\ndef draw(rng): return copy.deepcopy(rng).random()"
    suite = Suite(make_kata(tmp_path, right, tests, {"draw": 1}), seed=1)
    assert [judge(suite, "draw", code).score for code in (right, wrong)] == [1, 0]


def test_a_failure_with_capsys_shows_nothing_of_the_grader(tmp_path):
    tests = "import lab\ndef test_it(capsys):\n lab.greet()\n assert capsys.readouterr().out == 'a'"
    suite = Suite(make_kata(tmp_path, "def greet(): print(end='a')", tests, {"greet": 1}), seed=1)
    detail = judge(suite, "greet", "def greet(): print(end='b')").failure.detail
    assert "'b' == 'a'" in detail and "<" not in detail


def test_the_solution_may_read_argv_exit_and_be_passed_a_temporary_file(tmp_path):
    tests = """
        import lab, pytest, sys, tempfile
        def test_leave(monkeypatch):
            monkeypatch.setattr(sys, "argv", ["lab", "usage"])
            pytest.raises(SystemExit, lab.leave).match("usage")
        def test_read():
            with tempfile.NamedTemporaryFile("w") as file:
                print(end="x", file=file, flush=True)
                assert lab.read(file.name) == "x"
    """
    solution = """
        import sys
        def leave(): sys.exit(sys.argv[1])
        def read(name): return open(name).read()
    """
    kata = make_kata(tmp_path, solution, tests, {"leave": 1, "read": 1})
    done = grader("check", kata.solution, "--course", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
