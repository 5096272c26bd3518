"""The marking desk. Each of 300 students gets each exercise of the classifier kata wrong with a
chance of 1 in 5, with an answer from the model-written `blind.toml`, and with code of their own.
Pages are timed through HTTP, on that class copied up to 5,000 students, with a written answer."""

import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import urlopen

import msgspec
from msgspec.structs import replace

from benchmarks.bench import GRADER, Bench
from benchmarks.students import KATA, ROOT
from benchmarks.table import Row
from benchmarks.timing import timed
from grader.authoring.stored import Stored
from grader.classroom.publishing import republish
from grader.course.model import read_toml
from grader.desk.groups import Grouping, State
from grader.desk.server import Server
from grader.desk.state import Cohort
from grader.records import ExerciseResult, Written

STUDENTS, LARGE = 300, 5000
CHANCE = 0.2
WRONG = read_toml(KATA.solution.parent / "answers/blind.toml", Stored).wrong
# How likely the first, second, third... stored mistake in an exercise is.
Weight = Callable[[int], float]
SPREADS: dict[str, Weight] = {"by Zipf's law": lambda rank: 1 / rank, "equally": lambda rank: 1}


def rows(bench: Bench) -> Iterator[Row]:
    for spread, weight in SPREADS.items():
        out = graded_class(bench, weight)
        cohort = Cohort(out)
        for grouping in (Grouping.OUTPUTS, Grouping.CHECK):
            groups = [g for answers in cohort.exercises.values() for g in answers.groups(grouping)]
            sizes = [len(group.members) for group in groups if group.state is State.FAILING]
            what = f"{sum(sizes)} failing answers, drawn {spread}, grouped by {grouping.value}"
            yield Row(what, len(sizes), "decisions", at_most=40)
    yield from _pages(enlarged(out, bench.folder({}), LARGE))


def graded_class(bench: Bench, weight: Weight) -> Path:
    files = {f"s{n:03}/{KATA.stub.name}": _script(n, weight) for n in range(STUDENTS)}
    folder = bench.folder(files, "class")
    timed(GRADER, "grade", "class", "--out", "out", "--seed", "1", "--course", ROOT, cwd=folder)
    return folder / "out"


def _script(number: int, weight: Weight) -> str:
    draw = random.Random(number)
    parts = [KATA.solution.read_text("utf-8")]
    for name in KATA.exercises:
        mistakes = [wrong.code for wrong in WRONG if wrong.exercise == name]
        if mistakes and draw.random() < CHANCE:
            weights = [weight(rank) for rank in range(1, len(mistakes) + 1)]
            (code,) = draw.choices(mistakes, weights)
            # The right definition is put out of reach, since the best of several would count.
            parts[0] = parts[0].replace(f"def {name}(", f"def _unused_{number}_{len(parts)}(")
            parts.append(code.replace("):\n", f"):\n    mine_{number} = None\n", 1))
    return "\n\n".join(parts)


def enlarged(out: Path, folder: Path, size: int) -> Path:
    results = Cohort(out).results
    originals, results.students = results.students, []
    for number in range(size):
        student = originals[number % len(originals)]
        answer = Written("Why?", f"Answer {number}: $w - \\eta \\nabla L(w)$ goes downhill. " * 8)
        why = ExerciseResult("unmarked", 0, 5, "", None, KATA.name, written=answer)
        exercises = student.exercises | {"why": why}
        results.students.append(replace(student, id=f"s{number:05}", exercises=exercises))
    (folder / "results.json").write_bytes(msgspec.json.encode(results))
    republish(folder)
    return folder


def _pages(folder: Path) -> Iterator[Row]:
    start = time.perf_counter()
    server = Server(folder, "benchmark", port=0)
    yield Row(f"{LARGE:,} students: opening the desk", time.perf_counter() - start)
    serving = threading.Thread(target=server.serve)
    serving.start()

    def fetch(path: str, form: list[tuple[str, str]] | None = None) -> str:
        with urlopen(server.address + path, urlencode(form).encode() if form else None) as reply:
            return str(reply.read().decode())

    def mark(exercise: str) -> None:
        members = re.findall(r'name="member" value="(.+?)"', fetch(f"mark?exercise={exercise}"))
        form = [("exercise", exercise), ("score", "1"), ("comment", "Nearly.")]
        fetch("save_mark", form + [("member", member) for member in members])

    try:
        yield _timed("the to-do page", lambda: fetch(""))
        yield _timed("the list of students", lambda: fetch("students"))
        yield _timed("showing and marking a written answer", lambda: mark("why"))
        yield _timed("showing and marking a group of failing code", lambda: mark("loss_grad"))
    finally:
        server.stop()
        serving.join()
    start = time.perf_counter()
    republish(folder)
    yield Row("writing every view, in the background", time.perf_counter() - start)


def _timed(what: str, action: Callable[[], object]) -> Row:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return Row(f"{what}, median of 5", 1000 * median(times), "ms")
