"""`python -m benchmarks [SECTION]...` prints a Markdown table for each section."""

import compileall
import os
import platform
import tempfile
from argparse import ArgumentParser
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks import browser, classes, desk, floor, lab, loop, peers, scale, switching
from benchmarks.bench import Bench
from benchmarks.students import ROOT
from benchmarks.table import HEADER

USUAL = {
    "floor": floor,
    "peers": peers,
    "class": classes,
    "switching": switching,
    "lab": lab,
    "loop": loop,
}
SECTIONS = USUAL | {"browser": browser, "desk": desk, "scale": scale}


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    packages = (f"{name} {version(name)}" for name in ("gradient-kata", "numpy", "hypothesis"))
    return (
        f"{next(models, platform.machine())}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Linux {platform.release()}, "
        f"load {os.getloadavg()[0]:.1f} at the start. "
        f"Python {platform.python_version()}, {', '.join(packages)}. One BLAS thread."
    )


def main() -> None:
    """Time the grader. A missed target is shown in the table; a wrong grade stops the run."""
    parser = ArgumentParser(description=main.__doc__)
    parser.add_argument(
        "sections", nargs="*", help=f"{', '.join(SECTIONS)}; default: the first six"
    )
    parser.add_argument(
        "--students", type=int, default=200, help="scale grades 5 and 50 times that"
    )
    sections, students = vars(parser.parse_args()).values()
    if set(sections) - SECTIONS.keys() or students < 4:
        parser.error("name sections from the list, and at least 4 students")
    print(machine())
    compileall.compile_dir(ROOT / "grader", quiet=1)  # As installing it would.
    with tempfile.TemporaryDirectory(prefix="benchmarks-") as folder:
        bench = Bench(Path(folder), students)
        for name in sections or USUAL:
            print(f"\n### {name}\n\n{SECTIONS[name].__doc__}\n\n{HEADER}", flush=True)
            for row in SECTIONS[name].rows(bench):
                print(row, flush=True)


main()
