"""The pandas lab in examples/rentals, against a pytest process for each student. Half of the class
has one mistake. pytest grades a sample, and is spared the drawn cases and the second try."""

import json
import shutil
import sys
from collections.abc import Iterator
from statistics import fmean

from benchmarks.bench import GRADER, Bench
from benchmarks.students import ROOT
from benchmarks.table import Row
from benchmarks.timing import timed
from grader.course.model import load_course

COURSE = load_course(ROOT / "examples/rentals")
[KATA] = COURSE.katas
SAMPLE = 8
MISTAKES = [
    ('raw.dropna(subset=["minutes"])', "raw.fillna(0)"),
    ("/ 60", "/ 100"),
    ("idxmax", "idxmin"),
    ('aggfunc="sum"', 'aggfunc="mean"'),
    ("1 + per_minute", "per_minute"),
]
TESTS = """
import pandas as pd
import pytest
import rentals, solution

@pytest.mark.parametrize("name", ["stations", "mean_hours", "longest_day"])
def test_value(name):
    assert getattr(rentals, name) == getattr(solution, name)

@pytest.mark.parametrize("name", ["rides", "rides_by_station", "minutes_table"])
def test_table(name):
    assert getattr(rentals, name).equals(getattr(solution, name))

def test_with_fares():
    table = pd.DataFrame({"minutes": [3, 40]})
    assert rentals.with_fares(table, 0.25).equals(solution.with_fares(table, 0.25))
"""


def rows(bench: Bench) -> Iterator[Row]:
    files = {f"s{number:03}/{KATA.stub.name}": _script(number) for number in range(bench.size)}
    folder = bench.folder(files, "class")
    cpu = timed(GRADER, "grade", "class", "--out", "out", "--course", COURSE.root, cwd=folder).cpu
    students = json.loads((folder / "out/results.json").read_bytes())["students"]
    if [s["score"] == s["max_score"] for s in students] != [n % 2 == 0 for n in range(bench.size)]:
        raise SystemExit(f"The class in {folder} was graded wrongly.")
    ours, theirs = cpu / bench.size, fmean(_pytest(bench, number) for number in range(SAMPLE))
    yield Row("A pytest process: CPU each", 1000 * theirs, "ms")
    yield Row("`grader grade`: CPU each", 1000 * ours, "ms", ours / theirs, at_most=0.2)


def _script(student: int) -> str:
    text = f"{KATA.solution.read_text('utf-8')}\nstudent = {student}\n"
    return text.replace(*MISTAKES[student // 2 % len(MISTAKES)]) if student % 2 else text


def _pytest(bench: Bench, student: int) -> float:
    files = {KATA.stub.name: _script(student), "solution.py": _script(0), "test_lab.py": TESTS}
    folder = bench.folder(files)
    shutil.copy(KATA.folder / "rentals.csv", folder)
    lean = "-q", "--tb=line", "--disable-plugin-autoload", "-pno:cacheprovider"
    return timed(sys.executable, "-m", "pytest", *lean, cwd=folder, codes=(student % 2,)).cpu
