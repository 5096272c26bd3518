"""A small course whose author has named one mistake, and a student's view of it."""

import re
from textwrap import dedent

from trial_course import make_kata

from grader.authoring.catalogue import write_catalogue
from grader.checks.recorder import write_recording
from grader.course.model import load_course
from grader.student.tutor import Tutor

SOLUTION = """
import numpy as np

def gradient(X, w, y):
    scores = X @ w
    p = 1 / (1 + np.exp(-scores))
    return X.T @ (p - y) / len(y)

def descend(X, w, y, rate, steps):
    for _ in range(steps):
        w = w - rate * X.T @ (X @ w - y) / len(y)
    return w, np.mean((X @ w - y) ** 2)

def spread(X):
    return {"low": X.min(axis=0), "mean": X.mean(axis=0)}

def position(x, values):
    return sum(value < x for value in values)

def distinct(words):
    return list(dict.fromkeys(words))

def variety(words):
    return len(distinct(words))

def median(values):
    ordered = sorted(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2

class Scaler:
    def fit(self, X):
        self.mean = X.mean(axis=0)
        return self

    def transform(self, X):
        return X - self.mean
"""
CHECKS = """
import lab

@st.composite
def problems(draw):
    rows, columns = draw(st.sampled_from([(3, 2), (4, 3), (5, 2), (6, 3)]))
    return draw(arrays((rows, columns))), draw(arrays(columns)), draw(arrays(rows, 0, 1))

gradient, descend, spread = Exercise("gradient"), Exercise("descend"), Exercise("spread")
position, distinct, Scaler = Exercise("position"), Exercise("distinct"), Exercise("Scaler")
tables = problems().map(lambda problem: problem[0])

gradient.given(problems(), cases=20)
spread.given(tables, cases=12)
word_lists = st.lists(st.sampled_from(["ant", "bee", "cat", "dog"]), max_size=6)
distinct.given(word_lists, cases=20)
Exercise("variety").given(word_lists, cases=20)

@descend.check(st.tuples(problems(), st.integers(2, 5)), cases=20)
def test_descend(problem, steps):
    "takes the steps"
    return expect(descend(*problem, 0.1, steps))

@position.check(examples=[(x, v) for x in range(7) for v in ([], [1, 3], [2, 4, 4, 5])])
def test_position(x, values):
    "counts the smaller values"
    return expect(position(x, values))

@Scaler.check(tables, cases=8)
def test_scaler(X):
    "centres by the fitted mean"
    return expect(Scaler().fit(X).transform(2 * X))

def test_median():
    "is the middle value"
    assert lab.median([3, 1, 2]) == 2
    assert lab.median([9, 1, 4, 2]) == 3
    assert lab.median([5, 20, 7, 1, 30, 8]) == 7.5
"""
KNOWN = """
[[wrong]]
name = "no logistic function"
exercise = "gradient"
sentence = "The scores are used as if they were probabilities."
code = "def gradient(X, w, y): return X.T @ (X @ w - y) / len(y)"
"""
SETTINGS = "title = 'A course'\nallowed_imports = ['numpy']\nlimits.seconds = 1"
NAMES = ["gradient", "descend", "spread", "position", "distinct", "variety", "median", "Scaler"]


def make_course(root):
    files = {
        "exercises/course.toml": SETTINGS,
        "solutions/09_lab/answers/wrong.toml": KNOWN,
    }
    kata = make_kata(root, SOLUTION, CHECKS, dict.fromkeys(NAMES, 1), files)
    kata.clean_stub.write_text(SOLUTION)
    write_recording(kata)
    write_catalogue(kata)
    return load_course(root)


def source_of(code):
    return "import numpy as np\n" + dedent(code)


def checked(course, code, search=False, name=None):
    """The result of the one exercise that `code` answers, as the kit gives it."""
    tutor = Tutor(course, course.kata("lab"), {"lab.py": source_of(code).encode()})
    name = name or re.search("|".join(NAMES), code)[0]
    if search:
        tutor.find_mistake(name)
    return tutor.result(name)
