"""What counts as equal by default neither passes a wrong answer nor fails a right one."""

import pytest
from trial_course import judge, make_kata

from grader.checks.suite import Suite
from grader.errors import GraderFault


def passes(tmp_path, solution, check, answer):
    header = "import numpy as np\n"
    kata = make_kata(tmp_path, header + solution, check, {"f": 1})
    return judge(Suite(kata, seed=0), "f", header + answer).status == "passed"


@pytest.mark.parametrize(
    ("solution", "check"),
    [
        ("f = 3.2e-12", "value()"),
        ("def f(): return 7.1, 3.2e-12", "example()"),
        ("def f(): return {'t': 7.1, 'p': 3.2e-12}", "example()"),
        ("def f(n): return n * 1e-20", "given(st.integers(0, 9))"),
    ],
)
def test_a_result_that_zero_would_match_is_refused(tmp_path, solution, check):
    with pytest.raises(GraderFault, match="an answer of 0 would pass"):
        passes(tmp_path, solution, f"Exercise('f').{check}", solution)


@pytest.mark.parametrize(
    ("atol", "answer", "is_right"),
    [(0, "3.2000000001e-12", True), (0, "6.4e-12", False), (0, "0", False), (1e-9, "0", True)],
)
def test_the_author_says_whether_its_digits_matter(tmp_path, atol, answer, is_right):
    check = f"Exercise('f', atol={atol}).value()"
    assert passes(tmp_path, "f = 3.2e-12", check, f"f = {answer}") is is_right


def test_a_tiny_result_among_larger_ones_is_no_obstacle(tmp_path):
    solution = "def f(n): return 10.0 ** -n"
    assert passes(tmp_path, solution, "Exercise('f').given(st.integers(0, 20))", solution)


@pytest.mark.parametrize(
    ("solution", "argument"),
    [
        ("float(np.sin(x).sum())", "x.astype(np.float32)"),
        ("np.sin(x.astype(np.float32)).sum()", "x"),
    ],
)
def test_single_precision_is_held_to_the_digits_that_it_has(tmp_path, solution, argument):
    check = f"Exercise('f').given(arrays(50, 0, 2).map(lambda x: {argument}))"
    solution, right = f"def f(x): return {solution}", "def f(x): return sum(map(np.sin, x))"
    assert passes(tmp_path, solution, check, right)
    assert not passes(tmp_path, solution, check, f"{right} * 1.001")


def test_a_masked_entry_is_a_missing_one(tmp_path):
    check = "Exercise('f').example(np.array([1.0, -2, 3]))"
    solution = "def f(x): return np.ma.masked_less(x, 0)"
    assert passes(tmp_path, solution, check, "def f(x): return np.where(x < 0, np.nan, x)")
    assert not passes(tmp_path, solution, check, "def f(x): return np.ma.masked_greater(x, 0)")


@pytest.mark.parametrize("body", ["x.sort()", "print(x)"])
def test_checks_that_expect_only_none_are_refused(tmp_path, body):
    kata = make_kata(tmp_path, f"def f(x): {body}", "Exercise('f').example([2, 1])", {"f": 1})
    with pytest.raises(GraderFault, match="an answer that does nothing would pass"):
        Suite(kata, seed=0).prepare()


def test_a_rule_may_use_the_comparison_as_the_first_releases_course_did(tmp_path):
    rule = """if True:
        from grader.checks import Exercise, claims

        @Exercise("f").mistake("It is doubled.")
        def doubled(got, expected):
            return claims.near(got, 2 * expected, 1e-9, 1e-7).all()
    """
    files = {"exercises/09_lab/mistakes_lab.py": rule}
    kata = make_kata(tmp_path, "def f(): return 1.5", "Exercise('f').example()", {"f": 1}, files)
    assert judge(Suite(kata, seed=0), "f", "def f(): return 3").diagnosis == "It is doubled."


TABLE = "import pandas as pd\nf = pd.DataFrame({'a': [1, 2], 'b': [3, 4]}, index=['x', 'y'])"


@pytest.mark.parametrize(
    ("solution", "answer", "said"),
    [
        (TABLE, f"{TABLE}.T", "transposed"),
        ("f = 1.5", "f = [1.5].pop", "brackets of a call"),
        ("def f(): return 1", "def f(): return '2' > 1", "Text meets a number"),
        ("def f(): return 1", "def f(): return {'site': 1}['Site']", "its capitals"),
        ("def f(): return 1", "class B:\n def _init_(s, a): pass\nf = lambda: B(1)", "underscores"),
    ],
)
def test_a_beginners_slip_is_named(tmp_path, solution, answer, said):
    check = "Exercise('f').example()" if "def" in solution else "Exercise('f').value()"
    kata = make_kata(tmp_path, solution, check, {"f": 1})
    assert said in judge(Suite(kata, seed=0), "f", answer).diagnosis
