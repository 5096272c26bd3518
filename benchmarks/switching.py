"""One nbgrader notebook, imported and graded here and by `nbgrader autograde`; and the same asserts
as plain tests, graded here and by a pytest process for each student. Half of the class has one
mistake. The peers grade a sample, and their start-up is spread over the whole class, as ours is."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from nbformat import v4

from benchmarks.bench import GRADER, Bench
from benchmarks.peers import install
from benchmarks.peers.runs import ACTIVATED, PYTHON
from benchmarks.table import Row
from benchmarks.timing import timed

SAMPLE = 26
Scores = dict[str, dict[str, float]]


class Question(NamedTuple):
    name: str
    right: str
    wrong: str
    public: str
    hidden: str


QUESTIONS = [
    Question(
        "centre",
        "def centre(X):\n    return X - X.mean(axis=0)",
        "def centre(X):\n    return X - X.mean()",
        "X = np.array([[1.0, 10], [3, 30]])\nassert centre(X).shape == (2, 2)\n"
        "np.testing.assert_allclose(centre(X), [[-1, -10], [1, 10]])",
        "assert np.allclose(centre(np.arange(12.0).reshape(4, 3)).sum(axis=0), 0)",
    ),
    Question(
        "softmax",
        "def softmax(z):\n    e = np.exp(z - z.max())\n    return e / e.sum()",
        "def softmax(z):\n    return np.exp(z) / np.exp(z).sum()",
        "assert np.allclose(softmax(np.zeros(4)), 0.25)\n"
        "assert abs(softmax(np.array([1.0, 2, 3])).sum() - 1) < 1e-12",
        "assert np.allclose(softmax(np.array([1000.0, 0])), [1, 0])",
    ),
    Question(
        "counts",
        "def counts(words):\n    return {w: words.count(w) for w in words}",
        "def counts(words):\n    return {w: 1 for w in words}",
        "assert counts([]) == {}\nassert counts(['a', 'b', 'a']) == {'a': 2, 'b': 1}",
        "assert counts(list('abracadabra'))['a'] == 5",
    ),
    Question(
        "Mean",
        "class Mean:\n    def fit(self, y):\n        self.value = np.mean(y)\n        return self",
        "class Mean:\n    def fit(self, y):\n        self.value = y[1]\n        return self",
        "model = Mean()\nassert model.fit([1, 2, 3]) is model\nassert model.value == 2",
        "assert Mean().fit([0, 0, 3]).value == 1",
    ),
    Question(
        "odd",
        "odd = np.arange(1, 20, 2)",
        "odd = np.arange(0, 20, 2)",
        "assert isinstance(odd, np.ndarray)\nassert odd.sum() == 100",
        "assert odd.tolist() == list(range(1, 20, 2))",
    ),
]


def rows(bench: Bench) -> Iterator[Row]:
    install()
    ours, scores = _graded_here(bench, _imported(bench), "lab.ipynb", _handed_in)
    theirs = _spread(bench, lambda count: _nbgrader(bench, count, scores))
    yield Row("`nbgrader autograde`: CPU each", 1000 * theirs, "ms")
    yield Row("The same notebook, imported: CPU each", 1000 * ours, "ms", ours / theirs, 0.1)
    course = _with_plain_tests(bench)
    ours, scores = _graded_here(bench, course, "lab.py", _script)
    theirs = _spread(bench, lambda count: _pytest(bench, count, scores))
    yield Row("A pytest process: CPU each", 1000 * theirs, "ms")
    yield Row("The same plain tests, graded: CPU each", 1000 * ours, "ms", ours / theirs, 0.2)
    ours, _ = _graded_here(bench, course, "lab.py", lambda student: _script(2 * student), lost=0)
    yield Row("The same, with no mistake to search for", 1000 * ours, "ms", ours / theirs, 0.2)


def _spread(bench: Bench, cpu_for: Callable[[int], float]) -> float:
    first, whole = cpu_for(2), cpu_for(SAMPLE)
    return (first + (whole - first) / (SAMPLE - 2) * (bench.size - 2)) / bench.size


def _answers(student: int) -> list[str]:
    mistaken = QUESTIONS[student // 2 % len(QUESTIONS)] if student % 2 else None
    return [f"{q.wrong if q is mistaken else q.right}\n# s{student:03}" for q in QUESTIONS]


def _script(student: int) -> str:
    return "\n".join(["import numpy as np", *_answers(student)])


def _handed_in(student: int) -> str:
    return _notebook(_answers(student), [question.public for question in QUESTIONS])


def _source() -> str:
    tests = [
        f"{q.public}\n### BEGIN HIDDEN TESTS\n{q.hidden}\n### END HIDDEN TESTS" for q in QUESTIONS
    ]
    return _notebook([f"### BEGIN SOLUTION\n{q.right}\n### END SOLUTION" for q in QUESTIONS], tests)


def _notebook(answers: list[str], tests: list[str]) -> str:
    def marked(code: str, name: str, is_test: bool) -> object:
        marks = {"grade": is_test, "locked": is_test, "solution": not is_test, "task": False}
        about = {"schema_version": 3, "grade_id": name, **({"points": 2} if is_test else {})}
        return v4.new_code_cell(code, metadata={"nbgrader": marks | about})

    cells = [v4.new_code_cell("import numpy as np")]
    for question, answer, test in zip(QUESTIONS, answers, tests, strict=True):
        cells.append(v4.new_markdown_cell(f"Write `{question.name}`."))
        cells += [
            marked(answer, f"{question.name}_answer", False),
            marked(test, question.name, True),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(v4.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})))


def _plain_tests() -> str:
    tests = (
        f"def test_{q.name}():\n" + indent(f"{q.public}\n{q.hidden}", "    ") for q in QUESTIONS
    )
    names = ", ".join(question.name for question in QUESTIONS)
    return "\n".join(["import numpy as np", f"from lab import {names}", *tests])


def _imported(bench: Bench) -> Path:
    folder = bench.folder({"lab.ipynb": _source()})
    timed(GRADER, "import", "lab.ipynb", "--course", "course", cwd=folder)
    return folder / "course"


def _with_plain_tests(bench: Bench) -> Path:
    points = "".join(f"[exercises.{question.name}]\npoints = 2\n" for question in QUESTIONS)
    files = {
        "exercises/course.toml": "title = 'Lab'\nallowed_imports = ['numpy']",
        "exercises/01_lab/kata.toml": f"title = 'Lab'\n{points}",
        "exercises/01_lab/test_lab.py": _plain_tests(),
        "solutions/01_lab/lab.py": _script(0),
    }
    return bench.folder(files)


def _graded_here(
    bench: Bench, course: Path, name: str, work: Callable[[int], str], lost: int = 2
) -> tuple[float, Scores]:
    """Every second student should lose `lost` points."""
    folder = bench.folder({f"s{n:03}/{name}": work(n) for n in range(bench.size)}, "class")
    cpu = timed(GRADER, "grade", "class", "--out", "out", "--course", course, cwd=folder).cpu
    students = json.loads((folder / "out/results.json").read_bytes())["students"]
    scores = {s["id"]: {name: e["score"] for name, e in s["exercises"].items()} for s in students}
    if [sum(each.values()) for each in scores.values()] != [
        10 - n % 2 * lost for n in range(bench.size)
    ]:
        raise SystemExit(f"The class in {folder} was graded wrongly.")
    return cpu / bench.size, scores


def _nbgrader(bench: Bench, count: int, expected: Scores) -> float:
    files = {f"submitted/s{n:03}/lab/lab.ipynb": _handed_in(n) for n in range(count)}
    folder = bench.folder({"source/lab/lab.ipynb": _source(), **files})
    timed(*ACTIVATED, "nbgrader", "generate_assignment", "lab", cwd=folder)
    cpu = timed(*ACTIVATED, "nbgrader", "autograde", "lab", cwd=folder).cpu
    query = """
        select a.student_id, c.name, g.auto_score from grade g
        join base_cell c on c.id = g.cell_id
        join submitted_notebook n on n.id = g.notebook_id
        join submitted_assignment a on a.id = n.assignment_id"""
    with closing(sqlite3.connect(folder / "gradebook.db")) as gradebook:
        agreed = [expected[id][name] == score for id, name, score in gradebook.execute(query)]
    if agreed != [True] * count * len(QUESTIONS):
        raise SystemExit(f"nbgrader's scores in {folder} are not ours.")
    return cpu


def _pytest(bench: Bench, count: int, expected: Scores) -> float:
    lean = "-q", "--tb=line", "--disable-plugin-autoload", "-pno:cacheprovider"
    cpu = 0.0
    for student in range(count):
        folder = bench.folder({"lab.py": _script(student), "test_lab.py": _plain_tests()})
        code = int(not all(expected[f"s{student:03}"].values()))
        cpu += timed(PYTHON, "-m", "pytest", *lean, cwd=folder, codes=(code,)).cpu
    return cpu
