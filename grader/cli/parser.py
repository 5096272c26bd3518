"""Every command and its options.

Each is run by the function of its name in the named module, which may return an exit code.
"""

import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from importlib.util import find_spec
from math import inf
from pathlib import Path
from typing import Any, NoReturn

from grader import __version__

Option = tuple[str, dict[str, Any]]


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}. See `{self.prog} --help`.\n")


def _option(usage: str, help: str, type: Any = None, **settings: Any) -> Option:
    """`usage` is its name, then what stands for its value."""
    name, _, metavar = usage.partition(" ")
    settings |= {"help": help, "metavar": metavar, "type": type}
    return name, {key: value for key, value in settings.items() if value not in (None, "")}


def _between(low: int, high: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise ArgumentTypeError(
                f"{text} is not from {low} {f'to {high}' if high < inf else 'up'}"
            )
        return kind(text)

    return number


def _cores() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(usable) or min(os.cpu_count() or 1, 60)


KATA = _option("kata KATA", "such as classifier")
KATAS = _option(
    "--kata NAME", "such as classifier; repeat it for several", action="append", default=[]
)
COURSE = _option(
    "--course DIR", "default: the course that you are in, or else the bundled one", Path
)
JOBS = _option("--jobs N", "processes; default: one per core", _between(1, inf), default=_cores())
SEED = _option("--seed N", "fixes the drawn cases", _between(0, 2**53))
LIMITS = "seconds, memory_mb, output_kb, scratch_mb, unpacked_mb, files, archive_depth or code_kb"
RUNNING = [
    KATAS,
    COURSE,
    SEED,
    _option("--limit NAME=VALUE", f"change {LIMITS}", action="append", default=[]),
    _option(
        "--no-sandbox", "run the code with your rights; it is still timed", action="store_true"
    ),
    _option("--trusted", "the code is your own: confine it only if possible", action="store_true"),
]
PUBLISHING = [
    _option("--due TIME", 'the deadline, as in "2027-03-01 23:59", or "none"'),
    _option("--late-penalty PERCENT", "taken off for each day begun", _between(0, 100, float)),
    _option("--adjustments CSV", "columns: id, reason, and any of points, due, excuse_late", Path),
    _option("--gradebook CSV", "your gradebook or roster; a filled-in copy goes to DIR", Path),
    _option("--id-column TITLE", "the gradebook's column of ids"),
    _option("--grade-column TITLE", "the column to fill in"),
    _option("--max-points N", "full marks there, if it does not say", _between(0, inf, float)),
]
FORMATS = ["terminal", "github", "junit", "gradescope", "classroom50", "json"]

COMMANDS: dict[str, tuple[str, list[Option]]] = {
    "student.watch": ("Check your work again each time you save.", []),
    "student.hint": (
        "Show the next hint for an exercise.",
        [_option("exercise", "default: the one that you are on", nargs="?")],
    ),
    "student.progress": ("List the exercises and your points.", [KATAS]),
    "student.plot": (
        "Draw a kata's pictures from your own functions.",
        [
            KATA,
            _option("--out DIR", "where the PNG files go; default: plots", Path, default="plots"),
        ],
    ),
    "student.reset": ("Restore a kata's stub, and keep a backup of your work.", [KATA]),
    "check.check": (
        "Grade one submission, for a terminal or an autograding platform. Exits 0 for full marks "
        "and 1 for less; for gradescope and classroom50, 0 whatever the score, as they require.",
        [
            _option("submission", "a .py file, a notebook, a folder or a zip", Path),
            _option("--format", "what else to write", choices=FORMATS, default="terminal"),
            _option("--out FILE", "default: junit.xml, results.json or the platform's own", Path),
            *RUNNING,
        ],
    ),
    "instructor.grade": (
        "Grade a class, and write its grades, feedback pages and report. Without --kata, the katas "
        "that at least half of the class started are counted. Run it again to resume, or to "
        "regrade only what has changed.",
        [
            _option("download CLASS", "a folder or zip of submissions, as downloaded", Path),
            _option("--out DIR", "where the results and reports go", Path, required=True),
            JOBS,
            *RUNNING,
            *PUBLISHING,
            _option("--scheduler ADDRESS", "grade on this private Dask cluster"),
        ],
    ),
    "instructor.export": (
        "Adjust scores or fill in a gradebook, without regrading. Every report is written again "
        "from DIR's results.json. Settings that you leave out stay.",
        [_option("folder DIR", "the --out of an earlier `grade`", Path), *PUBLISHING],
    ),
    "author.handout": (
        "Write the students' kit, which holds no solutions.",
        [
            _option("folder DIR", "a new or empty folder", Path),
            _option("--notebooks", "add each kata as a notebook", action="store_true"),
            KATAS,
            COURSE,
        ],
    ),
    "author.bundle": (
        "Build an autograder for Gradescope or Classroom 50. Gradescope's zip holds the solutions, "
        "to carry credit. Classroom 50's folder is public, and holds none: commit it as "
        "CLASSROOM/autograders/ASSIGNMENT in your classroom50 repository.",
        [
            _option("platform", "where it will run", choices=["gradescope", "classroom50"]),
            _option("out", "a new zip for Gradescope; a new folder for Classroom 50", Path),
            KATAS,
            COURSE,
        ],
    ),
    "author.new": (
        "Start a kata of your own, which passes `grader verify` as it is.",
        [
            _option("name", "the kata's name, such as vectors"),
            _option("--course DIR", "default: the course that you are in, or a new one here", Path),
        ],
    ),
    "author.stubs": ("Write the stubs again from the solutions.", [KATAS, COURSE]),
    "author.verify": (
        "Prove that a course is sound. Stubs must match and score 0, solutions and stored right "
        "answers must pass, stored wrong answers must be caught and named, and every mutant of a "
        "solution must fail.",
        [KATAS, COURSE, SEED, JOBS],
    ),
}


def make_parser() -> ArgumentParser:
    purpose = "Gradient Kata: learn by making checks pass, and grade a class in a sandbox."
    parser = Parser("grader", description=purpose, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"grader {__version__}")
    commands = parser.add_subparsers(
        title="Commands", dest="command", metavar="COMMAND", required=True
    )
    for function, (text, options) in COMMANDS.items():
        module, name = function.split(".")
        if find_spec(f"grader.cli.{module}"):  # The students' kit has only its own.
            summary = text.partition(". ")[0].removesuffix(".")
            command = commands.add_parser(name, help=summary, description=text, allow_abbrev=False)
            command.set_defaults(module=module)
            for flag, settings in options:
                command.add_argument(flag, **settings)
    return parser
