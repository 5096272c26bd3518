"""What a course's folders say: kinds of exercise, points, stubs, given files and bans."""

from contextlib import nullcontext

import pytest
from support import write_files

from grader.course.bans import first_banned_use
from grader.course.definitions import Kind
from grader.course.model import exercises_by_key, load_course
from grader.course.stubs import make_stub, write_stubs
from grader.course.variants import with_answer
from grader.errors import UserError

SOLUTION = """\
from first import double

class Model:
    def __init__(self, rate):
        self.rate = rate

    @staticmethod
    def fit(X, y):
        # BEGIN SOLUTION
        low = 1
        return low
        # END SOLUTION

# BEGIN SOLUTION
helper = 3
low, high = helper, 4
# END SOLUTION
"""
STUB = """\
from first import double

# 0 points
class Model:
    def __init__(self, rate):
        self.rate = rate

    # 2.5 points
    @staticmethod
    def fit(X, y):
        return ???

# 1 point
low = ???
# 0.1 points
high = ???
"""
SETTINGS = "exercises/02_second/kata.toml"
FILES = {
    "exercises/course.toml": "title = 'A course'",
    "exercises/01_first/kata.toml": "title = 'First'\nexercises.low.points = 1",
    "solutions/01_first/first.py": "low = 1",
    SETTINGS: """title = 'Second'
        [exercises]
        Model.points = 0
        'Model.fit'.points = 2.5
        low.points = 1
        high.points = 0.1""",
    "solutions/02_second/second.py": SOLUTION,
}


@pytest.fixture
def course(tmp_path):
    return load_course(write_files(tmp_path, FILES))


def test_kinds_parameters_and_earlier_katas_come_from_the_solution(course):
    kata = course.kata("second")
    assert [(spec.kind, spec.parameters) for spec in kata.exercises.values()] == [
        (Kind.CLASS, ["rate"]),
        (Kind.METHOD, ["X", "y"]),
        (Kind.VARIABLE, []),
        (Kind.VARIABLE, []),
    ]
    assert (kata.points, kata.uses) == (3.6, [course.kata("first")])


def test_a_name_is_qualified_only_among_katas_that_share_it(course):
    assert [*course.exercises] == ["first/low", "Model", "Model.fit", "second/low", "high"]
    assert "low" in exercises_by_key(course.select(["second"]))


def test_a_stub_keeps_the_names_of_methods_and_variables(course):
    assert make_stub(course.kata("second")) == STUB


def test_markers_may_be_nbgraders_and_indented_with_tabs(course):
    kata = course.kata("second")
    kata.solution.write_text(SOLUTION.replace("    ", "\t").replace("# ", "### "))
    assert make_stub(kata) == STUB.replace("    ", "\t")


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("low = 1", "low in .* needs its own BEGIN"),
        ("low = 1\n# BEGIN SOLUTION\nprint(low)\n# END SOLUTION", "needs its own BEGIN"),
        ("part = 2  # SOLUTION\nlow = part", "would get the line `part = 2  # SOLUTION`"),
        ("low = 0\n# BEGIN SOLUTION\nlow += 1\n# END SOLUTION", None),
        ("low = {}\n# BEGIN SOLUTION\nlow['a'] = 1\n# END SOLUTION", None),
        ("low = []\n# BEGIN SOLUTION\nfor n in 1, 2: low.append(n)\n# END SOLUTION", None),
    ],
)
def test_no_stub_is_written_that_holds_an_answer(course, code, said):
    kata = course.kata("first")
    kata.solution.write_text(code)
    with pytest.raises(UserError, match=said) if said else nullcontext():
        write_stubs(kata)
    assert kata.stub.exists() == (said is None)


def test_given_files_are_all_but_the_katas_own(course):
    kata = course.kata("second")
    given = ["data/cats.png", "helpers.py", "test_second.csv"]
    own = ["second.py", "second.stub", "test_second.py", "mistakes_second.py", "plot_second.py"]
    files = dict.fromkeys([*given, *own, kata.recording.name, "curve.png", ".notes"], "")
    write_files(kata.folder, files | {"README.md": "![A curve](curve.png)"})
    assert [*kata.given_files()] == given


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("[exercises.Model.fit]\npoints = 1", 'needs quotes: .exercises."Model.fit"'),
        ("[exercises.low]\npoints = -1", "exercises.low.*>= 0"),
        ("[exercises.low]\npoints = nan", "exercises.low"),
        ("[exercises.low]\npoints = 1\nhidden_points = 2", "more hidden_points"),
        ("[exercises.'Model.predict']\npoints = 1", "Model.predict, which is not in"),
    ],
)
def test_a_slip_in_the_settings_is_named(course, table, said):
    with pytest.raises(UserError, match=said):
        load_course(write_files(course.root, {SETTINGS: f"title = 'x'\n{table}"}))


@pytest.mark.parametrize(
    ("texts", "found"),
    [
        (["x = 1", "def f(xs):\n    return sum(xs)"], ("sum", 1, 2)),
        (["add = sum"], ("sum", 0, 1)),
        (["sum = sum([1])"], ("sum", 0, 1)),
        (["def f(xs): return [builtins.sum(x) for x in xs]"], ("sum", 0, 1)),
        (["def sort(xs): xs.sort()"], ("sort", 0, 1)),
        (["from numpy import sort as order"], ("sort", 0, 1)),
        (["def f(xs):\n    sum = 0\n    for x in xs: sum += x\n    return sum"], None),
        (["def sum(xs): return xs and xs[0] + sum(xs[1:])", "def f(xs): return sum(xs)"], None),
        (["def f(xs):\n    'no sum(xs) or xs.sort()'\n    return xs.sum()  # sum"], None),
        (["class A:\n    def f(self): return self.sort()", "def broken(: sum"], None),
    ],
)
def test_a_ban_finds_real_uses_only(texts, found):
    use = first_banned_use(["sum", ".sort"], texts)
    assert (use and (use.name, use.text_index, use.line)) == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("def f(xs): return [x for x in xs]", "for"),
        ("def f(xs):\n    while xs: xs.pop()", "while"),
        ("import statistics as st", "statistics"),
        ("from scipy.stats.mstats import gmean", "scipy.stats"),
        ("import scipy.special, statistics_of_mine", None),
    ],
)
def test_loops_and_modules_can_be_banned(text, found):
    use = first_banned_use(["for", "while", "statistics", "scipy.stats"], [text])
    assert (use and use.name) == found


@pytest.mark.parametrize(
    ("body", "excused", "line"),
    [
        ("xs", [], None),
        ("self.slow(xs)", [], 2),
        ("self.slow(xs)", ["A.slow", "A.fast"], None),
        ("self.private(xs)", ["A.slow", "A.fast"], 1),
    ],
)
def test_a_methods_ban_covers_only_what_it_calls(body, excused, line):
    answer = f"""class A:
    def slow(self, xs): return [x for x in xs]
    def private(self, xs): return helper(xs)
    def fast(self, xs): return {body}"""
    texts = [answer, "def helper(xs): return [x for x in xs]"]
    use = first_banned_use(["for"], texts, "A.fast", excused)
    assert (use and use.line) == line


@pytest.mark.parametrize(
    ("code", "value", "gone"),
    [
        ("def f(): return 5", 5 + 10, "return 1\n"),
        ("f = lambda: 5", 5 + 10, "return 1\n"),
        ("right = f\ndef f(): return right() + 1", 2 + 10, "def f():\n    return 1"),
        ("class A:\n    def m(self): return self.k() * 3", 1 + 15, "* 2"),
        ("x = 7", 7 + 10, "x = f()"),
        ("x += 2", 3 + 10, "nothing"),
    ],
)
def test_a_stored_answer_takes_the_place_of_what_it_defines(code, value, gone):
    solution = (
        "def f(): return 1\n"
        "class A:\n    def k(self): return 5\n    def m(self): return self.k() * 2\n"
        "x = f()\ntotal = x + A().m()"
    )
    exec(source := with_answer(solution, code), scope := {})
    assert scope["total"] == value and gone not in source


@pytest.mark.parametrize(
    ("texts", "found"),
    [
        (["from numpy import *", "def f(a): return dot(a, a)"], "dot"),
        (["from numpy import *", "def dot(a): return a", "def f(a): return dot(a)"], None),
        (["from math import *", "def f(a): return sum(a)"], None),
    ],
)
def test_a_banned_method_is_found_behind_a_star_import(texts, found):
    use = first_banned_use([".dot", ".sum"], texts)
    assert (use and use.name) == found


def test_a_methods_own_variable_is_not_taken_for_the_builtin_that_another_method_uses():
    text = "class A:\n def f(self):\n  sum = 0\n  return sum\n def g(self): return sum([])"
    assert first_banned_use(["sum"], [text], "A.f") is None
    assert first_banned_use(["sum"], [text], "A.g").line == 5
