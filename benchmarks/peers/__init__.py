"""nbgrader, Otter and pytest on a sample of the same class, with every process counted. So that a
small sample does not count against a peer, its start-up is spread over the whole class, as ours
is. A cold run is the median of three on one right submission; nbgrader's is `autograde` alone."""

import sys
from collections.abc import Iterator
from importlib.metadata import version
from statistics import median

from benchmarks.bench import GRADER, Bench
from benchmarks.peers.runs import PYTHON, VENV, nbgrader, otter, pytest
from benchmarks.students import KATA, ROOT
from benchmarks.table import Row
from benchmarks.timing import timed

PINS = {"nbgrader": "0.9.6", "otter-grader": "7.0.0"}
SHARED = ("numpy", "scipy", "pytest", "hypothesis")
PEERS = {
    f"nbgrader {PINS['nbgrader']}, 20 asserts": nbgrader,
    f"Otter {PINS['otter-grader']}, 20 asserts": otter,
    f"pytest {version('pytest')} + Hypothesis, up to 1,050 cases": pytest,
}
SAMPLES = {nbgrader: 56, otter: 14, pytest: 14}
"""Each 14 are seven right, and one with a mistake in each function. The goal is set by nbgrader."""
REPEATS = 3


def rows(bench: Bench) -> Iterator[Row]:
    install()
    yield from _speeds(bench)


def install() -> None:
    pins = PINS | {name: version(name) for name in SHARED}
    wanted = (f"{name}=={pin}" for name, pin in pins.items())
    timed(sys.executable, "-m", "venv", VENV, cwd=ROOT)
    timed(PYTHON, "-m", "pip", "install", "ipykernel", *wanted, cwd=ROOT)


def _speeds(bench: Bench) -> Iterator[Row]:
    students = bench.usual.students
    one = next(student for student in students if student.right and "scipy" not in student.script)
    paces, colds = [], []
    for name, peer in PEERS.items():
        sample = students[: SAMPLES[peer]]
        whole = sum(step.cpu for step in peer(bench, sample))
        singles = [peer(bench, [one]) for _ in range(REPEATS)]
        first = median(sum(step.cpu for step in steps) for steps in singles)
        further = (whole - first) / (len(sample) - 1)
        paces.append((first + further * (bench.size - 1)) / bench.size)
        colds.append(median(steps[0].wall for steps in singles))
        yield Row(f"{name}: CPU each, from a sample of {len(sample)}", 1000 * paces[-1], "ms")
        yield Row(f"{name}: cold, elapsed", colds[-1])
    each = bench.usual.cpu_each
    what = f"`grader grade`: CPU each in a class of {bench.size}, against the fastest peer"
    yield Row(what, 1000 * each, "ms", each / min(paces), at_most=0.1)
    work = bench.folder({KATA.stub.name: one.script}) / KATA.stub.name
    cold = median(timed(GRADER, "check", work, cwd=ROOT).wall for _ in range(REPEATS))
    yield Row("`grader check`: cold, against the fastest peer", cold, "s", cold / min(colds), 1)
