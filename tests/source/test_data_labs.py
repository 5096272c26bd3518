"""A lab with a given data file and variables that build on one another."""

from pathlib import Path

import pytest
from support import write_files

from grader.checks.suite import Suite
from grader.course.model import load_course
from grader.grading.scoring import Scoring
from grader.grading.solutions import Solutions
from grader.sandbox.libraries import may_preload
from grader.source.work import read_work
from grader.student.host import OwnProcess
from grader.student.stopwatch import Stopwatch

SOLUTION = """\
rows = [int(word) for word in open("rows.txt").read().split()]
clean = [row for row in rows if row >= 0]
doubled = [2 * row for row in clean]
"""


@pytest.fixture(scope="module")
def lost(tmp_path_factory):
    files = {
        "exercises/course.toml": "title = 'A course'",
        "exercises/01_lab/kata.toml": (
            "title = 'A lab'\nexercises.clean.points = 1\nexercises.doubled.points = 1"
        ),
        "exercises/01_lab/rows.txt": "3 -1 4",
        "exercises/01_lab/test_lab.py": (
            "from grader.checks import *\nExercise('clean').value()\nExercise('doubled').value()"
        ),
        "solutions/01_lab/lab.py": SOLUTION,
    }
    course = load_course(write_files(tmp_path_factory.mktemp("lab"), files))
    suite, solutions = Suite(course.kata("lab"), 0), Solutions(course)

    def lost(source, others=None):
        work = read_work({"lab.py": source.encode(), **(others or {})}, course)
        host = OwnProcess(course.limits, Path("work"), Stopwatch, quiet=True)
        scoring = Scoring(work, course, suite, host, solutions)
        results = scoring.results()
        for name in results:
            scoring.find_mistake(name)
        return {name: result for name, result in results.items() if result.status != "passed"}

    return lost


@pytest.mark.parametrize(
    "path",
    [
        '"data/rows.txt"',
        r'r"Data\Rows.TXT"',
        '"../data/rows.txt"',
        '"/content/drive/MyDrive/lab 1/rows.txt"',
        r'r"C:\Users\s001\rows.txt"',
        '"https://example.org/rows.txt"',
        '"." + "/rows.txt"',
    ],
)
def test_a_given_file_is_found_under_the_path_that_the_student_had(lost, path):
    assert lost(SOLUTION.replace('"rows.txt"', path)) == {}


def test_writing_under_such_a_path_leaves_the_given_file_alone(lost):
    assert lost(f"open('/content/out/rows.txt', 'w').close()\n{SOLUTION}") == {}


def test_a_name_that_two_files_share_is_not_guessed(lost):
    source = SOLUTION.replace("rows.txt", "/content/absent/mine.txt")
    results = lost(source, {"a/mine.txt": b"3 -1 4", "b/mine.txt": b"5"})
    assert "path outside" in results["clean"].flag


@pytest.mark.parametrize(
    "work",
    [
        "clean = list(rows)\nclean = [abs(row) + 1 for row in clean]\n"
        "doubled = [2 * row for row in clean]",
        "clean = list(rows)\nclean = [(row, 2 * row) for row in clean]\n"
        "doubled = [pair[1] for pair in clean]",
    ],
    ids=["as part of the mistake", "as part of the next answer"],
)
def test_a_wrong_variable_that_is_updated_costs_once(lost, work):
    assert list(lost(f"{SOLUTION.splitlines()[0]}\n{work}")) == ["clean"]


@pytest.mark.parametrize(
    ("module", "allowed", "is_preloaded"),
    [
        ("scipy.stats", "scipy", True),
        ("scipy.stats", "scipy.special", False),
        ("scipy.conftest", "scipy", False),
        ("scipy.stats.tests", "scipy", False),
    ],
)
def test_an_allowed_librarys_large_parts_are_loaded_once_for_all(module, allowed, is_preloaded):
    assert may_preload(module, [allowed]) is is_preloaded


@pytest.mark.parametrize(
    ("name", "wrong", "place"),
    [
        ("clean", "clean = [row for row in rows if row <= 0]", "<="),
        ("doubled", "doubled = [2 * row for row in rows]", "rows"),
        ("doubled", "doubled = [2 * {'min': r, 'max': 0}['max'] for r in clean]", "'max'"),
    ],
)
def test_the_mistake_in_a_variable_is_underlined(lost, name, wrong, place):
    lines = [wrong if line.startswith(name) else line for line in SOLUTION.splitlines()]
    [suspect] = lost("\n".join(lines))[name].suspects
    assert wrong[suspect.column : suspect.end_column] == place
