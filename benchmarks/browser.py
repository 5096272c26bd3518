"""The site in Chromium, from loopback. Every kata is solved there, downloaded and graded."""

import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import msgspec
from playwright.sync_api import Page, sync_playwright

from benchmarks.bench import GRADER, Bench
from benchmarks.students import COURSE, ROOT
from benchmarks.table import Row
from benchmarks.timing import timed
from grader.course.model import Kata
from grader.records import Results

READING_SECONDS = 2
REPEATS = 3


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def rows(bench: Bench) -> Iterator[Row]:
    folder = bench.folder({})
    timed(GRADER, "site", folder / "site", cwd=ROOT)  # The first build may have to fetch.
    yield Row("`grader site`, parts cached", timed(GRADER, "site", folder / "site", cwd=ROOT).wall)
    size = sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file())
    yield Row("the site's size", size / 1e6, "MB")

    lessons, firsts, laters = [], [], []
    with _served(folder / "site") as address, sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=chromium)
        for kata in COURSE.katas:
            with browser.new_page() as page:  # with an empty cache
                page.set_default_timeout(180_000)
                start = time.perf_counter()
                page.goto(f"{address}/{kata.folder.name}/", wait_until="domcontentloaded")
                lessons.append(time.perf_counter() - start)
                page.wait_for_selector("#verdict h3")
                firsts.append(time.perf_counter() - start)
                time.sleep(READING_SECONDS)
                laters.append(median(_solve(page, kata, again) for again in range(REPEATS)))
                with page.expect_download() as download:
                    page.click("#download")
                download.value.save_as(folder / "class/s001" / download.value.suggested_filename)
    _confirm_grade(folder)
    yield Row("opening a kata to its lesson, median kata", median(lessons))
    for which, pick in (("median", median), ("slowest", max)):
        yield Row(f"opening a kata to its first verdict, {which} kata", pick(firsts), at_most=5)
        yield Row(f"Check to a whole kata's verdicts, {which} kata", pick(laters), at_most=0.3)


@contextmanager
def _served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _solve(page: Page, kata: Kata, blank_lines: int) -> float:
    """Seconds to check the solution. The blank lines make it a file that has not been seen."""
    page.click("#editor")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(kata.solution.read_text("utf-8") + "\n" * blank_lines)
    start = time.perf_counter()
    page.keyboard.press("Control+Enter")
    page.wait_for_function("document.body.dataset.python == 'idle'")
    seconds = time.perf_counter() - start
    if page.inner_text("#points") != f"{kata.points} of {kata.points}":
        raise SystemExit(f"The site misjudged {kata.name}: {page.inner_text('#verdict')}")
    return seconds


def _confirm_grade(folder: Path) -> None:
    katas = [f"--kata={kata.name}" for kata in COURSE.katas]
    timed(GRADER, "grade", "class", "--out", "out", "--course", ROOT, *katas, cwd=folder)
    results = msgspec.json.decode((folder / "out/results.json").read_bytes(), type=Results)
    if [student.score for student in results.students] != [sum(k.points for k in COURSE.katas)]:
        raise SystemExit("The downloaded files did not get the site's score.")
