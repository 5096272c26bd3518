"""Every command and its options.

A command is run by a function in a module of this package, which is given the options as keywords
and may return an exit code. A command whose module is absent is not offered: the students' kit
holds only its own.
"""

import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from math import inf
from pathlib import Path
from typing import Any, NoReturn

from grader import __version__


class Option:
    """The arguments of one call to argparse's `add_argument`."""

    def __init__(self, name: str, **settings: Any) -> None:
        self.name = name
        self.settings = settings


@dataclass
class Command:
    name: str
    module: str
    description: str
    """Its first sentence is the summary in `grader --help`."""
    options: list[Option] = field(default_factory=list)
    function: str = ""
    """By default, the command's own name."""


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}. See `{self.prog} --help`.\n")


def _between(low: int, high: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text)
        if not low <= value <= high:
            upper = f"to {high}" if high < inf else "up"
            raise ArgumentTypeError(f"{text} is not from {low} {upper}")
        return value

    return number


def percentage(text: str) -> float:
    return _between(0, 100, float)(text.strip().removesuffix("%"))


def _cores() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(usable) or min(os.cpu_count() or 1, 60)


def _folder(help: str) -> Option:
    return Option("folder", metavar="DIR", type=Path, help=help)


def _switch(name: str, help: str) -> Option:
    return Option(name, action="store_true", help=help)


def _repeatable(name: str, metavar: str, help: str, type: Callable[[str], Any] = str) -> Option:
    return Option(name, metavar=metavar, type=type, action="append", default=[], help=help)


KATA = Option("kata", metavar="KATA", help="such as classifier")
CURRENT_KATA = Option("kata", metavar="KATA", nargs="?", help="default: the one that you are on")
KATAS = _repeatable("--kata", "NAME", "such as classifier; repeat it for several")
RESULTS_FOLDER = _folder("the --out of an earlier `grade`")
COURSE = Option(
    "--course",
    metavar="DIR",
    type=Path,
    help="default: the course that you are in, or else the bundled one",
)
JOBS = Option(
    "--jobs",
    metavar="N",
    type=_between(1, inf),
    default=_cores(),
    help="processes; default: one per core",
)
SEED = Option("--seed", metavar="N", type=_between(0, 2**53), help="fixes the drawn cases")
LIMITS = "seconds, memory_mb, output_kb, scratch_mb, unpacked_mb, files, archive_depth or code_kb"
RUNNING = [
    KATAS,
    COURSE,
    SEED,
    _repeatable("--limit", "NAME=VALUE", f"change {LIMITS}"),
    _switch("--no-sandbox", "run the code with your rights; it is still timed"),
    _switch("--trusted", "the code is your own: confine it only if possible"),
]
PUBLISHING = [
    Option("--due", metavar="TIME", help='the deadline, as in "2027-03-01 23:59", or "none"'),
    Option(
        "--late-penalty", metavar="PERCENT", type=percentage, help="taken off for each day begun"
    ),
    _repeatable(
        "--adjustments",
        "FILE",
        "a table of id, reason, and any of points, score, exercise, due, submitted, excuse_late; "
        "or a marker's marks.jsonl. Files add up, and one given again replaces its own rows",
        Path,
    ),
    _repeatable("--withdraw", "FILE", "take away the rows of an adjustments file", Path),
    _repeatable("--remove", "ID", "take a student out of the class; `grade --use ID` undoes it"),
    Option(
        "--gradebook",
        metavar="FILE",
        type=Path,
        help="your gradebook or roster, as CSV or .xlsx; a filled-in copy goes to DIR. Or none",
    ),
    Option("--id-column", metavar="TITLE", help="the gradebook's column of ids"),
    Option("--grade-column", metavar="TITLE", help="the column to fill in"),
    Option(
        "--max-points",
        metavar="N",
        type=_between(0, inf, float),
        help="full marks there, if it does not say",
    ),
]
FORMATS = ["terminal", "github", "junit", "gradescope", "classroom50", "json"]

FOR_STUDENTS = [
    Command("watch", "student", "Check your work again each time you save."),
    Command(
        "hint",
        "student",
        "Show the next hint for an exercise.",
        [Option("exercise", nargs="?", help="default: the one that you are on")],
    ),
    Command("progress", "student", "List the exercises and your points.", [KATAS]),
    Command("run", "student", "Run your file, blanks and all.", [CURRENT_KATA]),
    Command(
        "shell",
        "student",
        "Open a prompt with your functions and the lesson's data.",
        [CURRENT_KATA],
    ),
    Command(
        "plot",
        "student",
        "Draw a kata's pictures from your own functions.",
        [
            CURRENT_KATA,
            Option(
                "--out",
                metavar="DIR",
                type=Path,
                default="plots",
                help="where the PNG files go; default: plots",
            ),
        ],
    ),
    Command("reset", "student", "Restore a kata's stub, and keep a backup of your work.", [KATA]),
    Command(
        "check",
        "check",
        "Grade one submission, for a terminal or an autograding platform. Exits 0 for full marks "
        "and 1 for less; for gradescope and classroom50, 0 whatever the score, as they require.",
        [
            Option("submission", type=Path, help="a .py file, a notebook, a folder or a zip"),
            Option("--format", choices=FORMATS, default="terminal", help="what else to write"),
            Option(
                "--out",
                metavar="FILE",
                type=Path,
                help="default: junit.xml, results.json or the platform's own",
            ),
            *RUNNING,
        ],
    ),
]

FOR_INSTRUCTORS = [
    Command(
        "grade",
        "instructor",
        "Grade a class, and write its grades, feedback pages and report. One results folder is "
        "one assignment, whose settings stay until an option changes them. Run it again to "
        "resume, to regrade what has changed, or to add a late batch.",
        [
            Option(
                "download",
                metavar="CLASS",
                type=Path,
                help="a folder or zip of submissions, as downloaded",
            ),
            Option(
                "--out",
                metavar="DIR",
                type=Path,
                required=True,
                help="where the results and reports go",
            ),
            JOBS,
            *RUNNING,
            *PUBLISHING,
            _switch("--same-assignment", "take a download that looks like another assignment's"),
            _repeatable("--use", "ID", "grade this download's work, though other has come since"),
            Option("--scheduler", metavar="ADDRESS", help="grade on this private Dask cluster"),
        ],
    ),
    Command(
        "review",
        "review",
        "Mark written answers, give partial credit and settle disputes, in your browser.",
        [
            RESULTS_FOLDER,
            Option("--marker", metavar="NAME", help="who is marking; default: your login name"),
            Option(
                "--port",
                metavar="N",
                type=_between(0, 65535),
                default=0,
                help="default: any free one",
            ),
            _switch("--no-browser", "only print the address"),
        ],
    ),
    Command(
        "export",
        "instructor",
        "Adjust scores or fill in a gradebook, without regrading. Every report is written again "
        "from DIR's results.json. Settings that you leave out stay.",
        [RESULTS_FOLDER, *PUBLISHING],
    ),
]

FOR_AUTHORS = [
    Command(
        "handout",
        "author",
        "Write the students' kit, which holds no solutions.",
        [
            _folder("a new or empty folder"),
            _switch("--notebooks", "add each kata as a notebook"),
            KATAS,
            COURSE,
        ],
    ),
    Command(
        "site",
        "site",
        "Write the course as a static web site, on which students work in their browser. It "
        "holds no solutions.",
        [_folder("a new folder, or a site written earlier"), KATAS, COURSE],
    ),
    Command(
        "bundle",
        "author",
        "Build an autograder for Gradescope or Classroom 50. Gradescope's zip holds the solutions, "
        "to carry credit. Classroom 50's folder is public, and holds none: commit it as "
        "CLASSROOM/autograders/ASSIGNMENT in your classroom50 repository.",
        [
            Option("platform", choices=["gradescope", "classroom50"], help="where it will run"),
            Option(
                "out", type=Path, help="a new zip for Gradescope; a new folder for Classroom 50"
            ),
            KATAS,
            COURSE,
        ],
    ),
    Command(
        "new",
        "author",
        "Start a kata of your own, which passes `grader verify` as it is.",
        [
            Option("name", help="the kata's name, such as vectors"),
            Option(
                "--course",
                metavar="DIR",
                type=Path,
                help="default: the course that you are in, or a new one here",
            ),
        ],
    ),
    Command(
        "import",
        "importing",
        "Make a kata from an nbgrader source notebook or an Otter master. The data and modules "
        "beside it come along.",
        [
            Option("notebook", metavar="NOTEBOOK", type=Path, help="the one with the solutions"),
            Option(
                "--course",
                metavar="DIR",
                type=Path,
                required=True,
                help="the course to add it to, which is made if need be",
            ),
            Option("--kata", metavar="NAME", help="default: from the notebook's name"),
        ],
        function="import_notebook",
    ),
    Command(
        "stubs",
        "author",
        "Write the stubs and recordings again, after an edit to a solution or its checks.",
        [KATAS, COURSE],
    ),
    Command(
        "verify",
        "author",
        "Prove that a course is sound. Stubs must match and score 0, solutions and stored right "
        "answers must pass, stored wrong answers must be caught and named, and every mutant of a "
        "solution must fail.",
        [KATAS, COURSE, SEED, JOBS],
    ),
]

COMMANDS = [*FOR_STUDENTS, *FOR_INSTRUCTORS, *FOR_AUTHORS]


def make_parser() -> ArgumentParser:
    """Its result names the `module` and the function (`command`) to run, beside the options."""
    purpose = "Gradient Kata: learn by making checks pass, and grade a class in a sandbox."
    parser = Parser("grader", description=purpose, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"grader {__version__}")
    subparsers = parser.add_subparsers(title="Commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        if not find_spec(f"grader.cli.{command.module}"):
            continue
        summary = command.description.partition(". ")[0].removesuffix(".")
        subparser = subparsers.add_parser(
            command.name, help=summary, description=command.description, allow_abbrev=False
        )
        subparser.set_defaults(module=command.module, command=command.function or command.name)
        for option in command.options:
            subparser.add_argument(option.name, **option.settings)
    return parser
