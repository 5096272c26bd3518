"""One assignment as an nbgrader notebook, an Otter master and plain tests, graded here and by that
tool on the same submissions. Half of the class has one mistake. We take turns with each peer, and
the round with the median ratio is shown. A peer grades ten more submissions in each round, and its
start-up is spread over the whole class, as ours is. Every score of a peer's must equal ours."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks import assignment
from benchmarks.assignment import POINTS, QUESTIONS
from benchmarks.bench import GRADER, Bench
from benchmarks.peers import install
from benchmarks.peers.runs import ACTIVATED, PYTHON
from benchmarks.table import Row
from benchmarks.timing import timed

ROUNDS = 3
SAMPLE = 10
OTTER = """\
import glob, json, sys
from otter.api import grade_submission
[package] = glob.glob("dist/autograder/*.zip")
graded = {id: grade_submission(f"class/{id}/lab.ipynb", package, quiet=True) for id in sys.argv[1:]}
print(json.dumps({id: {n: q.score for n, q in r.results.items()} for id, r in graded.items()}))"""

Scores = dict[str, dict[str, float]]


class Graded(NamedTuple):
    cpu: float
    scores: Scores


Peer = Callable[[Bench, range], Graded]


def rows(bench: Bench) -> Iterator[Row]:
    install()
    course = _imported(bench, assignment.nbgrader_source())
    work = _class(bench, "lab.ipynb", assignment.nbgrader_submission)
    yield from _compared(bench, course, work, "`nbgrader autograde`", _nbgrader, at_most=0.1)
    course = _imported(bench, assignment.otter_master())
    work = _class(bench, "lab.ipynb", assignment.otter_submission)
    yield from _compared(bench, course, work, "Otter, with no container", _otter, at_most=0.1)
    course = _with_plain_tests(bench)
    work = _class(bench, "lab.py", assignment.script)
    yield from _compared(bench, course, work, "A pytest process", _pytest, at_most=0.2)
    work = _class(bench, "lab.py", lambda student: assignment.script(2 * student))
    cpu = _graded_here(bench, course, work).cpu
    yield Row("The same, with no mistake to search for", 1000 * cpu / bench.size, "ms")


def _compared(
    bench: Bench, course: Path, work: dict[str, str], name: str, peer: Peer, at_most: float
) -> Iterator[Row]:
    expected = [len(QUESTIONS) * POINTS - number % 2 * POINTS for number in range(bench.size)]
    rounds = []
    for number in range(ROUNDS):
        ours = _graded_here(bench, course, work)
        if [sum(each.values()) for each in ours.scores.values()] != expected:
            raise SystemExit(f"The class for {name} was graded wrongly.")
        size = min(SAMPLE + 1, bench.size)
        first = number * SAMPLE % (bench.size - size + 1)
        one, sample = peer(bench, range(1)), peer(bench, range(first, first + size))
        if len(sample.scores) != size or any(ours.scores[s] != v for s, v in sample.scores.items()):
            raise SystemExit(f"{name} does not give our scores: {sample.scores}")
        theirs = one.cpu + (sample.cpu - one.cpu) / (size - 1) * (bench.size - 1)
        rounds.append((ours.cpu / theirs, ours.cpu / bench.size, theirs / bench.size))
    rounds.sort()
    ratio, our_each, their_each = rounds[ROUNDS // 2]
    spread = f"ratios from {rounds[0][0]:.3f} to {rounds[-1][0]:.3f}"
    yield Row(f"{name}: CPU each", 1000 * their_each, "ms")
    yield Row(f"The same, graded here ({spread})", 1000 * our_each, "ms", ratio, at_most)


def _class(bench: Bench, file: str, submission: Callable[[int], str]) -> dict[str, str]:
    return {f"s{number:03}/{file}": submission(number) for number in range(bench.size)}


def _imported(bench: Bench, notebook: str) -> Path:
    folder = bench.folder({"lab.ipynb": notebook})
    timed(GRADER, "import", "lab.ipynb", "--course", "course", cwd=folder)
    return folder / "course"


def _with_plain_tests(bench: Bench) -> Path:
    points = "".join(f"[exercises.{question.name}]\npoints = {POINTS}\n" for question in QUESTIONS)
    files = {
        "exercises/course.toml": "title = 'Lab'\nallowed_imports = ['numpy']",
        "exercises/01_lab/kata.toml": f"title = 'Lab'\n{points}",
        "exercises/01_lab/test_lab.py": assignment.plain_tests(),
        "solutions/01_lab/lab.py": assignment.script(0),
    }
    return bench.folder(files)


def _graded_here(bench: Bench, course: Path, work: dict[str, str]) -> Graded:
    folder = bench.folder(work, "class")
    cpu = timed(GRADER, "grade", "class", "--out", "out", "--course", course, cwd=folder).cpu
    students = json.loads((folder / "out/results.json").read_bytes())["students"]
    scores = {s["id"]: {name: e["score"] for name, e in s["exercises"].items()} for s in students}
    return Graded(cpu, scores)


def _nbgrader(bench: Bench, students: range) -> Graded:
    files = {
        f"submitted/s{n:03}/lab/lab.ipynb": assignment.nbgrader_submission(n) for n in students
    }
    folder = bench.folder({"source/lab/lab.ipynb": assignment.nbgrader_source(), **files})
    timed(*ACTIVATED, "nbgrader", "generate_assignment", "lab", cwd=folder)
    cpu = timed(*ACTIVATED, "nbgrader", "autograde", "lab", cwd=folder).cpu
    query = """
        select a.student_id, c.name, g.auto_score from grade g
        join base_cell c on c.id = g.cell_id
        join submitted_notebook n on n.id = g.notebook_id
        join submitted_assignment a on a.id = n.assignment_id"""
    scores: Scores = {}
    with closing(sqlite3.connect(folder / "gradebook.db")) as gradebook:
        for student, question, score in gradebook.execute(query):
            scores.setdefault(student, {})[question] = score
    return Graded(cpu, scores)


def _otter(bench: Bench, students: range) -> Graded:
    files = {f"class/s{n:03}/lab.ipynb": assignment.otter_submission(n) for n in students}
    folder = bench.folder({"lab.ipynb": assignment.otter_master(), **files})
    assign = "otter", "assign", "--no-pdfs", "--no-run-tests", "lab.ipynb", "dist"
    timed(*ACTIVATED, *assign, cwd=folder)
    timing = timed(*ACTIVATED, "python", "-c", OTTER, *(f"s{n:03}" for n in students), cwd=folder)
    return Graded(timing.cpu, json.loads(timing.output))


def _pytest(bench: Bench, students: range) -> Graded:
    lean = "-q", "--tb=line", "--disable-plugin-autoload", "-pno:cacheprovider"
    cpu, scores = 0.0, Scores()
    for number in students:
        files = {"lab.py": assignment.script(number), "test_lab.py": assignment.plain_tests()}
        timing = timed(PYTHON, "-m", "pytest", *lean, cwd=bench.folder(files), codes=(0, 1))
        marks = zip(QUESTIONS, timing.output, strict=False)  # It prints a dot for each pass.
        scores[f"s{number:03}"] = {q.name: POINTS * (mark == ".") for q, mark in marks}
        cpu += timing.cpu
    return Graded(cpu, scores)
