"""Other ways to grade the class, against the usual first run on scripts."""

import base64
import os
import random
from collections.abc import Iterator

from nbformat import v4

from benchmarks.bench import Bench, Files, as_script, grade
from benchmarks.students import COURSE, KATA, Student
from benchmarks.table import Row

EXPERIMENT = """\
import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
data = load_breast_cancer()
X = np.c_[-np.ones(569), (data.data - data.data.mean(0)) / data.data.std(0)]
weights, losses, errors = train(X, 2 * data.target - 1, np.random.rand(31), 0.1, 20_000)
print(errors[-1])"""
PLOTS = ["%matplotlib inline\nplt.plot(losses)", "plt.plot(errors)", "plt.hist(X @ weights[-1])"]
PICTURE_BYTES = 30_000


def rows(bench: Bench) -> Iterator[Row]:
    students, _, first = usual = bench.usual
    yield Row(f"{bench.size} scripts on all cores, elapsed", first.wall)
    yield from _cores(bench, students)
    each = bench.grade(students, _as_notebook).cpu_each
    what = "notebooks with plots, stored output and top-level training, CPU each"
    yield Row(what, 1000 * each, "ms", each / usual.cpu_each, at_most=2)
    again = grade(students, usual.folder).timing
    if "Regraded 0;" not in again.output:
        raise SystemExit("The rerun graded again. Did the grader or the course change meanwhile?")
    what = "a rerun with nothing changed, elapsed"
    yield Row(what, again.wall, "s", again.wall / first.wall, at_most=0.1)
    every_kata = [f"--kata={kata.name}" for kata in COURSE.katas]
    whole = grade(students, bench.hand_in(students, _as_whole_course), options=every_kata)
    what = f"the whole course ({len(whole.results().katas)} katas, the added ones right)"
    yield Row(f"{what}, elapsed", whole.timing.wall)
    yield Row(f"{what}, CPU each", 1000 * whole.cpu_each, "ms")


def _cores(bench: Bench, students: list[Student]) -> Iterator[Row]:
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]
    pinned = (("taskset", "--cpu-list", ",".join(cores[:count])) for count in (1, 2))
    one, two = (grade(students, bench.hand_in(students), *pin).timing.wall for pin in pinned)
    yield Row("pinned to 1 core", len(students) / one, "a second")
    yield Row(f"pinned to {len(cores)}", len(students) / two, "a second", one / two, at_least=1.8)


def _as_notebook(student: Student) -> Files:
    """Random bytes stand for the stored pictures, which no grader decodes."""
    cells = [v4.new_markdown_cell(f"# {KATA.title}"), *map(v4.new_code_cell, student.cells)]
    cells.append(v4.new_code_cell(EXPERIMENT, outputs=[v4.new_output("stream", text="0.0176\n")]))
    for plot in PLOTS:
        picture = base64.b64encode(random.Random(student.id + plot).randbytes(PICTURE_BYTES))
        output = v4.new_output("display_data", {"image/png": picture.decode()})
        cells.append(v4.new_code_cell(plot, outputs=[output]))
    return {f"{student.id}/{KATA.name}.ipynb": v4.writes(v4.new_notebook(cells=cells))}


def _as_whole_course(student: Student) -> Files:
    solved = {f"{student.id}/{k.stub.name}": k.solution.read_text("utf-8") for k in COURSE.katas}
    return {**solved, **as_script(student)}
