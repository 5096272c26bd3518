"""nbgrader, Otter and pytest on a sample of the same class, with every process counted. So that a
small sample does not count against a peer, its start-up is spread over the whole class, as ours
is. nbgrader sets the goal, so it takes turns with us, and each round gives a ratio of its own.
A cold run is the median of three on one right submission; nbgrader's is `autograde` alone."""

import sys
from collections.abc import Callable, Iterator
from importlib.metadata import version
from statistics import median
from typing import NamedTuple

from benchmarks.bench import GRADER, Bench
from benchmarks.peers.runs import PYTHON, VENV, nbgrader, otter, pytest
from benchmarks.students import KATA, ROOT, Student
from benchmarks.table import Row
from benchmarks.timing import Timing, timed

PINS = {"nbgrader": "0.9.6", "otter-grader": "7.0.0"}
SHARED = ("numpy", "scipy", "pytest", "hypothesis")
OTHERS = {
    f"Otter {PINS['otter-grader']}, 20 asserts": otter,
    f"pytest {version('pytest')} + Hypothesis, up to 1,050 cases": pytest,
}
SAMPLE = 14
"""Seven right submissions, and one with a mistake in each function."""
ROUNDS = 3
REPEATS = 3

Peer = Callable[[Bench, list[Student]], list[Timing]]


class Start(NamedTuple):
    """What a peer takes over one submission."""

    cpu: float
    wall: float


def rows(bench: Bench) -> Iterator[Row]:
    install()
    students = bench.usual.students
    one = next(student for student in students if student.right and "scipy" not in student.script)
    starts = {peer: _start(bench, peer, one) for peer in (nbgrader, *OTHERS.values())}
    yield from _against_nbgrader(bench, starts[nbgrader])
    for name, peer in OTHERS.items():
        theirs = _cpu_each(bench, peer, students[:SAMPLE], starts[peer])
        what = f"{name}: CPU each, from a sample of {SAMPLE}, and our share of that"
        yield Row(what, 1000 * theirs, "ms", bench.usual.cpu_each / theirs)
    work = bench.folder({KATA.stub.name: one.script}) / KATA.stub.name
    cold = median(timed(GRADER, "check", work, cwd=ROOT).wall for _ in range(REPEATS))
    fastest = min(start.wall for start in starts.values())
    yield Row("`grader check`: cold, against the fastest peer", cold, "s", cold / fastest, 1)


def install() -> None:
    pins = PINS | {name: version(name) for name in SHARED}
    wanted = (f"{name}=={pin}" for name, pin in pins.items())
    timed(sys.executable, "-m", "venv", VENV, cwd=ROOT)
    timed(PYTHON, "-m", "pip", "install", "ipykernel", *wanted, cwd=ROOT)


def _against_nbgrader(bench: Bench, start: Start) -> Iterator[Row]:
    students, size = bench.usual.students, min(2 * SAMPLE, bench.size)
    rounds = []
    for number in range(ROUNDS):
        first = number * size % (bench.size - size + 1)
        theirs = _cpu_each(bench, nbgrader, students[first : first + size], start)
        ours = bench.grade(students).cpu_each
        rounds.append((ours / theirs, ours))
        what = f"round {number + 1}: nbgrader {PINS['nbgrader']}, 20 asserts, {size} submissions"
        yield Row(f"{what}: CPU each, and our share of that", 1000 * theirs, "ms", ours / theirs)
    ratio, ours = sorted(rounds)[ROUNDS // 2]
    yield Row("`grader grade`: CPU each in the median round", 1000 * ours, "ms", ratio, at_most=0.1)


def _start(bench: Bench, peer: Peer, student: Student) -> Start:
    runs = [peer(bench, [student]) for _ in range(REPEATS)]
    cpu = median(sum(step.cpu for step in steps) for steps in runs)
    return Start(cpu, median(steps[0].wall for steps in runs))


def _cpu_each(bench: Bench, peer: Peer, sample: list[Student], start: Start) -> float:
    """As it would be in the whole class."""
    whole = sum(step.cpu for step in peer(bench, sample))
    further = (whole - start.cpu) / (len(sample) - 1)
    return (start.cpu + further * (bench.size - 1)) / bench.size
