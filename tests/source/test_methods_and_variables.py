"""Finding and repairing answers that are not functions, and what their solutions give away."""

from pathlib import Path

import pytest
from support import write_files

from grader.checks.suite import Suite
from grader.course.model import load_course
from grader.grading.scoring import Scoring
from grader.grading.solutions import Solutions
from grader.source.work import read_work
from grader.student.host import OwnProcess
from grader.student.stopwatch import Stopwatch

SOLUTION = """\
# BEGIN SOLUTION
ones = []
for one in "11":
    ones.append(int(one))
SCALE = sum(ones)
# END SOLUTION

class Box:
    def twice(self):
        return SCALE

    @property
    def size(self):
        return 3

    @classmethod
    def made(cls):
        return 4

parts = []
# BEGIN SOLUTION
def third():
    return 14 // SCALE
parts.append(third())
# END SOLUTION

# BEGIN SOLUTION
half = 3 * sum(parts)
total = 2 * half
# END SOLUTION
"""
CHECKS = """
from grader.checks import Exercise, expect

Box = Exercise("Box")
Exercise("total").value()

@Exercise("Box.twice").check()
def test_twice():
    "is 2"
    expect(Box().twice(), 2)

@Exercise("Box.size").check()
def test_size():
    "is 3"
    expect(Box().size, 3)

@Exercise("Box.made").check()
def test_made():
    "is 4"
    expect(Box.made(), 4)
"""
NAMES = ["Box.twice", "Box.size", "Box.made", "total"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    tables = "".join(f'[exercises."{name}"]\npoints = 1\n' for name in NAMES)
    files = {
        "exercises/course.toml": "title = 'A course'",
        "exercises/01_lab/kata.toml": f"title = 'A lab'\n{tables}",
        "exercises/01_lab/test_lab.py": CHECKS,
        "solutions/01_lab/lab.py": SOLUTION,
    }
    return load_course(write_files(tmp_path_factory.mktemp("lab"), files))


def lost(course, source):
    work, suite = read_work({"lab.py": source.encode()}, course), Suite(course.kata("lab"), 0)
    host = OwnProcess(course.limits, Path("work"), Stopwatch, quiet=True)
    results = Scoring(work, course, suite, host).results()
    return {name: result.message for name, result in results.items() if result.status != "passed"}


def test_a_method_with_no_body_costs_only_itself(course):
    assert list(lost(course, SOLUTION.replace("return SCALE", "# to do"))) == ["Box.twice"]


@pytest.mark.parametrize(("slip", "said"), [("a = 1\n         b = 2", "indent"), ("??? 3", "???")])
def test_a_method_that_does_not_parse_keeps_its_decorator(course, slip, said):
    [(name, message)] = lost(course, SOLUTION.replace("return 3", slip)).items()
    assert (name, said in message) == ("Box.size", True)


def test_a_method_may_be_filled_in_further_down(course):
    source = SOLUTION.replace("return SCALE", "pass") + "Box.twice = lambda self: 2"
    assert lost(course, source) == {}


@pytest.mark.parametrize("stub", ["", "total = ???", "total = ..."])
def test_a_function_may_set_a_variable(course, stub):
    code = f"{stub}\ndef main():\n    global total\n    total = 42\nmain()"
    assert lost(course, SOLUTION.replace("total = 2 * half", code)) == {}


def test_a_stand_in_holds_no_later_answer(course):
    kata = course.kata("lab")
    program = Solutions(course).stand_in(kata, kata.exercises["Box.twice"]).solution
    code = "\n".join(statement.text for statement in program.statements)
    assert "return SCALE" in code and "ones.append" in code
    assert not any(later in code for later in ("return 3", "return 4", "14", "third", "half"))
