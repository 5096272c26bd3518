"""How long each command keeps someone waiting. Quick ones show the median of five runs."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from queue import Queue
from statistics import median
from threading import Thread
from typing import IO

import msgspec
from msgspec.structs import replace

from benchmarks.bench import GRADER, Bench
from benchmarks.students import COURSE, KATA, ROOT, enrol
from benchmarks.table import Row
from benchmarks.timing import timed

REPEATS = 5
REPORTED = 5000
TYPING_SECONDS = 1


def rows(bench: Bench) -> Iterator[Row]:
    seconds = median(timed(GRADER, "--help", cwd=ROOT).wall for _ in range(REPEATS))
    yield Row("`grader --help`", seconds, at_most=0.2)
    yield from _watch(_solved(bench))
    solved = _solved(bench)
    for target in ("exercises", f"exercises/{KATA.folder.name}"):
        run = timed(sys.executable, "-m", "pytest", target, cwd=solved)
        yield Row(f"`pytest {target}`, solved", run.wall)
    yield Row(f"`grader plot {KATA.name}`", timed(GRADER, "plot", KATA.name, cwd=solved).wall)
    yield Row("`grader handout`", timed(GRADER, "handout", bench.folder({}), cwd=ROOT).wall)
    yield Row(f"`grader export`: report and pages for {REPORTED:,} students", _export(bench))
    yield from _verify(bench)


def _verify(bench: Bench) -> Iterator[Row]:
    course = bench.folder({})
    for side in ("exercises", "solutions"):
        shutil.copytree(ROOT / side, course / side, ignore=shutil.ignore_patterns("__pycache__"))
    command = GRADER, "verify", "--kata", KATA.name
    yield Row(f"`grader verify --kata {KATA.name}`, cold", timed(*command, cwd=course).wall)
    checks = course / KATA.support("test").relative_to(COURSE.root)
    before, after = checks.read_text("utf-8").split("MODELS, cases=30")
    checks.write_text(f"{before}MODELS, cases=31{after}", "utf-8")
    yield Row(
        "`grader stubs` after an edit to one check",
        timed(GRADER, "stubs", "--kata", KATA.name, cwd=course).wall,
    )
    yield Row("`grader verify` after that", timed(*command, cwd=course).wall, at_most=3)


def _solved(bench: Bench) -> Path:
    """A student's copy of the course, with every kata done."""
    folder = bench.folder({})
    shutil.copytree(ROOT / "exercises", folder / "exercises")
    for kata in COURSE.katas:
        shutil.copy(kata.solution, folder / kata.stub.relative_to(COURSE.root))
    return folder


def _watch(course: Path) -> Iterator[Row]:
    waits: dict[bool, list[float]] = {True: [], False: []}
    searches: list[float] = []
    screens: Queue[tuple[float, bytes]] = Queue()
    start = time.perf_counter()
    with subprocess.Popen([GRADER, "watch"], cwd=course, stdout=subprocess.PIPE) as watch:
        Thread(target=_collect, args=(watch.stdout, screens), daemon=True).start()
        try:
            first = screens.get(timeout=60)[0] - start
            time.sleep(TYPING_SECONDS)
            for student in enrol(2 * REPEATS):
                start = time.perf_counter()
                (course / KATA.stub.relative_to(COURSE.root)).write_text(student.script)
                shown, screen = screens.get(timeout=60)
                if (b"Every exercise passes" in screen) != student.right:
                    raise SystemExit(f"`grader watch` misjudged {student.id}.")
                waits[student.right].append(shown - start)
                time.sleep(TYPING_SECONDS)
                while not screens.empty():
                    searches.append(screens.get()[0] - start)
        finally:
            watch.terminate()
    yield Row("`grader watch`: first screen, course solved", first)
    yield Row("`grader watch`: save to verdict, kata right", median(waits[True]), at_most=0.5)
    yield Row("`grader watch`: save to verdict, one mistake", median(waits[False]), at_most=0.5)
    yield Row("`grader watch`: save to the underlined place", median(searches), at_most=0.5)


def _collect(output: IO[bytes], screens: Queue[tuple[float, bytes]]) -> None:
    """Each screen, with the time at which it was complete."""
    screen = b""
    for line in output:
        screen += line
        if line.startswith(b"Save to check again"):
            screens.put((time.perf_counter(), screen))
            screen = b""


def _export(bench: Bench) -> float:
    results = bench.usual.results()
    results.students = [
        replace(results.students[number % bench.size], id=f"s{number:05}")
        for number in range(REPORTED)
    ]
    folder = bench.folder({"results.json": msgspec.json.encode(results).decode()})
    return timed(GRADER, "export", folder, cwd=ROOT).wall
