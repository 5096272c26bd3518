"""The marking desk. In a class of 300, each student gets each exercise of the classifier kata wrong
with a chance of 1 in 5. The wrong answer is drawn evenly from the model-written `blind.toml`, and
has a line of the student's own. Pages are timed through HTTP, on that class copied up to 5,000
students, each with a written answer."""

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
from grader.course.variants import with_answer
from grader.desk.groups import Grouping, State
from grader.desk.server import Server
from grader.desk.state import Cohort
from grader.records import ExerciseResult, Written

CHANCE = 0.2
WRONG = read_toml(KATA.solution.parent / "answers/blind.toml", Stored).wrong


def rows(bench: Bench) -> Iterator[Row]:
    mistakes = [_mistakes(number) for number in range(3 * bench.size // 2)]
    out = _graded_class(bench, mistakes)
    distinct = {code for own in mistakes for code in own.values()}
    yield Row(f"{len(mistakes)} students: different wrong answers", len(distinct), "answers")
    cohort = Cohort(out)
    for grouping in (Grouping.OUTPUTS, Grouping.CHECK):
        groups = [g for answers in cohort.exercises.values() for g in answers.groups(grouping)]
        sizes = [len(group.members) for group in groups if group.state is State.FAILING]
        what = f"{sum(sizes)} failing answers, grouped by {grouping.value}"
        yield Row(what, len(sizes), "decisions", at_most=40)
    large = 25 * bench.size
    yield from _pages(_enlarged(out, bench.folder({}), large), large)


def _mistakes(student: int) -> dict[str, str]:
    """The student's code for each exercise that they get wrong."""
    draw, found = random.Random(student), {}
    for name in KATA.exercises:
        choices = [wrong.code for wrong in WRONG if wrong.exercise == name]
        if choices and draw.random() < CHANCE:
            found[name] = draw.choice(choices)
    return found


def _graded_class(bench: Bench, mistakes: list[dict[str, str]]) -> Path:
    files = {}
    for number, own in enumerate(mistakes):
        script = KATA.solution.read_text("utf-8")
        for code in own.values():
            script = with_answer(script, code.replace("):\n", f"):\n    mine_{number} = None\n", 1))
        files[f"s{number:03}/{KATA.stub.name}"] = script
    folder = bench.folder(files, "class")
    timed(GRADER, "grade", "class", "--out", "out", "--seed", "1", "--course", ROOT, cwd=folder)
    return folder / "out"


def _enlarged(out: Path, folder: Path, size: int) -> Path:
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


def _pages(folder: Path, size: int) -> Iterator[Row]:
    start = time.perf_counter()
    server = Server(folder, "benchmark", port=0)
    yield Row(f"{size:,} students: opening the desk", time.perf_counter() - start)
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
        mark("loss")
        start = time.perf_counter()
    finally:
        server.stop()
        serving.join()
    yield Row("stopping the desk, which writes what is left to write", time.perf_counter() - start)


def _timed(what: str, action: Callable[[], object]) -> Row:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return Row(f"{what}, median of 5", 1000 * median(times), "ms")
