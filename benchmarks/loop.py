"""How long each command keeps someone waiting. Quick ones show the median of five runs."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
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
    yield Row("`grader verify`", timed(GRADER, "verify", cwd=ROOT).wall)


def _solved(bench: Bench) -> Path:
    """A student's copy of the course, with every kata done."""
    folder = bench.folder({})
    shutil.copytree(ROOT / "exercises", folder / "exercises")
    for kata in COURSE.katas:
        shutil.copy(kata.solution, folder / kata.stub.relative_to(COURSE.root))
    return folder


def _watch(course: Path) -> Iterator[Row]:
    waits: dict[bool, list[float]] = {True: [], False: []}
    start = time.perf_counter()
    with subprocess.Popen([GRADER, "watch"], cwd=course, stdout=subprocess.PIPE) as watch:
        try:
            assert watch.stdout is not None
            _all_pass(watch.stdout)
            first = time.perf_counter() - start
            for student in enrol(2 * REPEATS):
                time.sleep(TYPING_SECONDS)
                start = time.perf_counter()
                (course / KATA.stub.relative_to(COURSE.root)).write_text(student.script)
                if _all_pass(watch.stdout) != student.right:
                    raise SystemExit(f"`grader watch` misjudged {student.id}.")
                waits[student.right].append(time.perf_counter() - start)
        finally:
            watch.terminate()
    yield Row("`grader watch`: first screen, course solved", first)
    yield Row("`grader watch`: save to verdict, kata right", median(waits[True]), at_most=0.5)
    yield Row("`grader watch`: save to verdict, one mistake", median(waits[False]), at_most=0.5)


def _all_pass(screens: IO[bytes]) -> bool:
    """Waits for the end of the next screen."""
    screen = b""
    for line in screens:
        screen += line
        if line.startswith(b"Save to check again"):
            return b"Every exercise passes" in screen
    raise SystemExit("`grader watch` stopped.")


def _export(bench: Bench) -> float:
    results = bench.usual.results()
    results.students = [
        replace(results.students[number % bench.size], id=f"s{number:05}")
        for number in range(REPORTED)
    ]
    folder = bench.folder({"results.json": msgspec.json.encode(results).decode()})
    return timed(GRADER, "export", folder, cwd=ROOT).wall
