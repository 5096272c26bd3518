"""Large classes of distinct submissions. Memory is sampled ten times a second over the grader's
whole process tree; summed PSS counts a page that forks share only once."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from benchmarks.bench import Bench, grade
from benchmarks.students import enrol
from benchmarks.table import Row


def rows(bench: Bench) -> Iterator[Row]:
    paces = []
    for size in (5 * bench.size, 50 * bench.size):
        students, samples = enrol(size), []
        with ThreadPoolExecutor(1) as thread:
            run = thread.submit(grade, students, bench.hand_in(students))
            while wait([run], timeout=0.1).not_done:
                samples.append(_megabytes())
        graded, (pss, rss) = run.result(), map(max, zip(*samples, strict=True))
        paces.append(graded.cpu_each)
        yield Row(f"{size:,}: elapsed", graded.timing.wall)
        yield Row(f"{size:,}: CPU each", 1000 * paces[-1], "ms")
        yield Row(f"{size:,}: peak of summed PSS", pss, "MB", at_most=500)
        yield Row(f"{size:,}: largest RSS", rss, "MB")
    small, large = paces
    yield Row("CPU each, the larger class against the smaller", 1000 * large, "ms", large / small)


def _megabytes() -> tuple[float, float]:
    pss = rss = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            pss, rss = pss + memory.pss, max(rss, memory.rss)
    return pss / 1e6, rss / 1e6
