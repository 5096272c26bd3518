"""The shortcuts change no score, and the second try stands in only for what lost points."""

import random

import pytest
from support import ROOT, solution_with
from trying import faults

from grader.checks.suite import Suite
from grader.course.model import load_course
from grader.grading.scoring import Scoring
from grader.grading.shortcuts import QuickScoring
from grader.grading.solutions import Solutions
from grader.source.work import read_work
from grader.student.host import OwnProcess
from grader.student.stopwatch import Stopwatch

MISTAKES = [
    "def sigmoid(x): return (1 + np.tanh(x / 2)) / 2",
    "def sigmoid(x): return (np.exp(x) - 1) / (np.exp(x) + 1)",
    "def sigmoid_grad(x): return 1 - sigmoid(x) ** 2",
    "def loss(X, w, y): return np.mean((2 * sigmoid(X @ w) - 1 - y) ** 2) / 4",
    "def loss_grad(X, w, y): return X.T @ (sigmoid_grad(X @ w) * (sigmoid(X @ w) - y)) / len(y)",
    "def accuracy(X, w, y): return np.sum(sigmoid(X @ w) * y > 0)",
    "def accuracy(X, w, y): return undefined",
]


@pytest.fixture(scope="module")
def scores():
    course = load_course(ROOT)
    suite, solutions = Suite(course.kata("classifier"), seed=3), Solutions(course)

    def scores(source, rule):
        work = read_work({"classifier.py": source.encode()}, course)
        host = OwnProcess(course.limits, ROOT, Stopwatch, quiet=True)
        scoring = rule(work, course, suite, host, solutions)
        return {name: result.score for name, result in scoring.results().items()}

    return scores


@pytest.mark.parametrize("seed", range(8))
def test_shortcuts_change_no_score(scores, seed):
    source = solution_with("\n".join(random.Random(seed).sample(MISTAKES, 1 + seed % 3)))
    assert (quick := scores(source, QuickScoring)) == scores(source, Scoring)
    assert sum(quick.values()) < 40


def test_a_helper_that_passes_is_not_replaced_so_it_hides_no_bug():
    source = solution_with("""
        def sigmoid(x): return np.tanh(x.astype(float) / 2)
        def loss(X, w, y): return np.mean((sigmoid(list(X @ w)) - y) ** 2) / 4
    """)
    assert faults(source) == {"loss": "raised"}
