"""Checks that take their expected values from the solution, with it and in a kit without it."""

import itertools
import random

import pytest
from trial_course import answering, judge, kit_of, make_kata

from grader.checks.attempt import Attempt
from grader.checks.recorder import record, write_recording
from grader.checks.suite import Suite
from grader.errors import GraderFault, UserError

SOLUTION = """
import numpy as np
from pathlib import Path

def scale(x, by=2):
    return x * by

def dot(a, b):
    return a @ b

def dot_grad(a, b):
    return b + 0.0

def forward(x):
    return x**2, (x, object())

def backward(up, cache):
    return up * 2 * cache[0]

def push(stack, item):
    stack.append(item)

def root(x):
    if x < 0:
        raise ValueError("x is negative")
    return x**0.5

def naturals():
    n = 0
    while True:
        yield (n := n + 1)

def countdown(n):
    if n < 0:
        raise ValueError
    yield from range(n, 0, -1)

def noise(n):
    return np.random.rand(n)

def letters(text):
    return sorted(text)

class Mean:
    def __init__(self, start=0):
        self.total = start

    def fit(self, xs):
        self.total += sum(xs)
        return self

    def predict(self, n):
        return self.total / n

limit = 3 * 14
"""
CHECKS = """
scale, dot, dot_grad = Exercise("scale"), Exercise("dot"), Exercise("dot_grad")
forward, backward, push = Exercise("forward"), Exercise("backward"), Exercise("push")
root, naturals, noise = Exercise("root"), Exercise("naturals"), Exercise("noise")
Mean = Exercise("Mean")
PAIRS = st.tuples(arrays(3), arrays(3))
LIMIT = solution.limit

scale.example(np.array([1.5, 2]), by=3)
scale.given(arrays(2), by=st.integers(2, 5), cases=5)
dot.given(PAIRS, cases=10)
Exercise("letters", returns=list).example("cab")
Exercise("limit").value()

@dot.check(PAIRS, cases=5)
def test_symmetric(a, b):
    "is symmetric"
    return expect(dot(a, b), dot(b, a))

@dot_grad.check(PAIRS, cases=10)
def test_complex_step(a, b):
    "matches the complex step"
    return expect(dot_grad(a, b), [solution.dot(a + 1e-20j * e, b).imag * 1e20 for e in np.eye(3)])

@backward.check(arrays(2), cases=5)
def test_backward(x):
    "takes the cache that forward gave"
    _, cache = forward(x).unpack("out", "cache")
    return expect(backward(x + 1, cache))

@forward.check(arrays(2), cases=5)
def test_forward(x):
    "squares"
    return expect(forward(x).unpack("out", "cache")[0])

@push.check()
def test_push():
    "adds to the list that it is given"
    stack = mutable([1])
    push(stack, LIMIT)
    return expect(stack, [1, 42])

@root.check()
def test_root():
    "refuses a negative number"
    yield expect(root(-1), raises=ValueError("negative"))
    yield expect(root(0), raises=None, otherwise="Zero has a root.")

@naturals.check()
def test_naturals():
    "counts from 1"
    return expect(first(naturals(), 3))

@Exercise("countdown").check()
def test_countdown():
    "refuses a negative number, though only when it is gone through"
    expect(Exercise("countdown")(-1), raises=ValueError)
    expect(apply(sum, Exercise("countdown")(4)) % 4, 2)

@noise.check()
def test_noise():
    "draws from NumPy's stream"
    seed(1)
    return expect(noise(2))

@Exercise("Mean.fit").check()
def test_fit():
    "adds to the total"
    model = Mean(start=1)
    expect(model.total, 1)
    model.fit([2, 3])
    expect(model.total, solution.Mean(1).fit([2, 3]).total)

@Exercise("Mean.predict").check(st.integers(1, 5), cases=3)
def test_predict(n):
    "divides the total"
    return expect(Mean().fit([2, 4]).predict(n))
"""
NAMES = "scale dot dot_grad forward backward push root naturals countdown noise letters limit"
POINTS = dict.fromkeys(NAMES.split(), 4) | {"Mean.fit": 0.3, "Mean.predict": 0}
WRONG = [
    ("scale", "x * by", "x * 2", "scale(x=np.array([1.5, 2.0]), by=3)"),
    ("dot", "a @ b", "a @ a", "dot(a=np.array(["),
    ("dot_grad", "b + 0.0", "a + 0.0", "dot_grad(a=np.array(["),
    ("forward", "x**2, (x, object())", "x**2, x, x", "2 things: out, cache"),
    ("backward", "up * 2", "up", "cache=forward(x=np.array(["),
    ("push", "stack.append(item)", "stack + [item]", "data = [1]; push(stack=data, item=42)"),
    ("root", "ValueError", "TypeError", "to raise ValueError, with 'negative' in its message"),
    ("root", "x < 0", "x <= 0", "no exception"),
    ("naturals", "n = 0", "n = 1", "[2, 3, 4]"),
    ("countdown", "n < 0", "n < -1", "to raise ValueError"),
    ("noise", "random.rand(", "random.randn(", "np.random.seed(1); noise(n=2)"),
    ("letters", "sorted(text)", "tuple(sorted(text))", "'tuple'  (the type)"),
    ("limit", "3 * 14", "41", "41"),
    ("Mean.fit", "+= sum", "= sum", "mean = Mean(start=1); mean.fit(xs=[2, 3]); mean.total"),
    ("Mean.predict", "return self\n", "pass\n", "Mean().fit(xs=[2, 4]).predict"),
]


@pytest.fixture(scope="module")
def kata(tmp_path_factory):
    kata = make_kata(tmp_path_factory.mktemp("lab"), SOLUTION, CHECKS, POINTS)
    write_recording(kata)
    return kata


@pytest.fixture(scope="module", params=["class", "kit"])
def suite(request, kata):
    return Suite(kata, seed=5) if request.param == "class" else kit_of(kata)


def test_the_solution_earns_every_point(suite):
    results = {name: judge(suite, name, SOLUTION) for name in POINTS}
    assert {name: (r.status, r.score) for name, r in results.items()} == {
        name: ("passed", points) for name, points in POINTS.items()
    }


@pytest.mark.parametrize(("name", "right", "wrong", "said"), WRONG)
def test_a_wrong_answer_fails_with_its_call(suite, name, right, wrong, said):
    result = judge(suite, name, SOLUTION.replace(right, wrong))
    assert result.score == 0 and result.status != "passed" and result.behaviour
    assert said in str(result.failure)
    assert False in [check.passed for check in result.checks]


@pytest.mark.parametrize(("name", "right", "wrong", "said"), WRONG[:6] + WRONG[8:-1])
def test_the_failing_call_can_be_pasted(suite, name, right, wrong, said):
    call = judge(suite, name, SOLUTION.replace(right, wrong)).failure.call
    exec(SOLUTION + call, {"itertools": itertools, "random": random})


def test_the_class_grader_draws_other_cases_than_the_kits(kata):
    def inputs(suite):
        claims = suite.batch(suite.checklists["dot_grad"].main_check).claims
        return {claim.got.call.args[0].tobytes() for claim in claims}

    assert len(inputs(Suite(kata, seed=5)) - inputs(kit_of(kata))) >= 5


def test_recording_again_changes_nothing(kata):
    assert record(kata).as_bytes() == kata.recording.read_bytes()


def test_only_checks_that_need_the_solution_are_confined_to_the_recording(kata):
    recorded = {
        c.name: c.recorded for c in kit_of(kata).checklists["dot"].checks if not c.guards_arguments
    }
    assert recorded == {"test_dot_1_given": True, "test_symmetric": False}


def test_a_checklist_knows_what_else_its_checks_use(suite):
    assert suite.checklists["backward"].uses == ["forward"]
    assert suite.checklists["Mean.predict"].uses == ["Mean.fit"]


def test_a_changed_argument_costs_its_point(suite):
    result = judge(suite, "scale", "def scale(x, by):\n    x *= by\n    return x")
    assert (result.score, result.failure.detail) == (3, "`x` is different after the call")


def test_some_claims_can_be_run_alone(suite):
    checklist = suite.checklists["Mean.fit"]
    batch = suite.batch(checklist.main_check)
    attempt = Attempt(checklist, answering(SOLUTION.replace("+= sum", "= sum")))
    assert [bool(attempt.run(batch.only([claim]))) for claim in batch.claims] == [False, True]


def test_the_solution_has_its_given_files_and_earlier_katas(tmp_path):
    files = {
        "exercises/01_early/kata.toml": "title = 'x'\nexercises.two.points = 1",
        "exercises/01_early/early.py": "two = 'the stub'",
        "solutions/01_early/early.py": "two = 2",
        "exercises/09_lab/three.txt": "3",
        "exercises/09_lab/lab_tools.py": "seven = 7",
    }
    solution = """
        from early import two
        from lab_tools import seven
        with open("three.txt") as file, open("out.txt", "w"):
            product = two * int(file.read()) * seven
    """
    kata = make_kata(tmp_path, solution, "Exercise('product').value()", {"product": 1}, files)
    assert judge(Suite(kata, 0), "product", "product = 42").score == 1
    assert not list(tmp_path.rglob("out.txt"))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("assert f(1) == 1", r"not known while.*test_lab.py, line 8"),
        ("a, b = f(1)", "unpack"),
        ("return f(1)", "at least one expect"),
        ("return expect(1, f(1))", "a call of the exercise first"),
        ("return expect(f(0))", r"fails on f.0., with ZeroDivisionError.*lab.py, line 1"),
        ("return expect(f(solution.f))", "cannot be passed to the student's code"),
        ("return expect(f(1).unpack('a', 'b')[0])", "needs 2 things"),
        ("return expect(f)", "type function, which cannot be compared"),
        ("return expect(f(lambda x: x))", "For a function, pass a Formula"),
    ],
)
def test_a_slip_in_a_check_gets_a_message(tmp_path, body, said):
    checks = f"f = Exercise('f')\n@f.check()\ndef test_f():\n    'rule'\n    {body}"
    with pytest.raises(GraderFault, match=said):
        Suite(make_kata(tmp_path, "def f(x): return 1 / x", checks, {"f": 1}), 0).prepare()


@pytest.mark.parametrize("line", ["f.examples(1)", "expect(f(1))"])
def test_a_line_that_would_check_nothing_is_refused(tmp_path, line):
    checks = f"f = Exercise('f')\nf.example(1)\n{line}"
    with pytest.raises(GraderFault, match=r"never be run.*line 6"):
        Suite(make_kata(tmp_path, "def f(x): return x", checks, {"f": 1}), 0)


def test_a_wrong_variable_is_not_told_the_right_value(suite):
    failure = judge(suite, "limit", "limit = 41").failure
    assert (failure.got, failure.expected) == ("41", "another number")


def test_a_case_that_is_not_plain_data_cannot_be_recorded(tmp_path):
    checks = "Exercise('f').given(st.builds(object), cases=1)"
    with pytest.raises(UserError, match="Draw plain values"):
        record(make_kata(tmp_path, "def f(x): return 1", checks, {"f": 1}))


def test_arguments_are_taken_as_they_were_when_the_call_was_described(tmp_path):
    checks = """
        f = Exercise("f")
        @f.check()
        def test_f():
            "rule"
            x = np.ones(1)
            before = f(x)
            x += 1
            return expect(f(x) - before, np.ones(1))
    """
    suite = Suite(make_kata(tmp_path, "def f(x): return x", checks, {"f": 1}), 0)
    assert judge(suite, "f", "def f(x): return x").score == 1
