"""Grades a submission by the product's own rule, in this process and on one case an exercise."""

import re
import textwrap
from pathlib import Path

from small_course import FOLDER
from support import SOLUTION

from grader.checks.suite import Suite
from grader.course.limits import Limits
from grader.course.model import load_course
from grader.grading.scoring import Scoring
from grader.grading.solutions import Solutions
from grader.source.work import read_work
from grader.student.host import OwnProcess
from grader.student.stopwatch import Stopwatch

COURSE = load_course(FOLDER)
COURSE.limits = Limits(seconds=1)
KATA = COURSE.kata("classifier")
NAMES = list(KATA.exercises)
SUITE, SOLUTIONS = Suite(KATA, seed=0), Solutions(COURSE)


def work_of(files):
    files = files if isinstance(files, dict) else {"classifier.py": files}
    encoded = {name: d.encode() if isinstance(d, str) else d for name, d in files.items()}
    return read_work(encoded, COURSE)


def scoring(files, *, carry=True):
    host = OwnProcess(COURSE.limits, Path("work"), Stopwatch, quiet=True)
    return Scoring(work_of(files), COURSE, SUITE, host, SOLUTIONS if carry else None)


def faults(files, *, carry=True):
    """For each exercise that is not right, even at a second try, what became of the first."""
    scored = scoring(files, carry=carry)
    lost = [name for name, result in scored.results().items() if result.status != "passed"]
    return {name: _fault(scored, name) for name in lost}


def _fault(scored, name):
    if not (tried := scored.first_try(name)):
        return "blank" if scored.answers(name).template else "absent"
    if tried.accident and tried.accident.kind == "unfinished":
        return "blank" if tried.candidate.definition.is_draft else "unfinished"
    return tried.accident.kind if tried.accident else "wrong"


def span(name, source=SOLUTION):
    """Where a function starts and ends."""
    return re.search(rf"^def {name}\(.*?(?=\n\n\n\S|\n\Z)", source, re.M | re.S).span()


def replacing(name, code, source=SOLUTION):
    start, end = span(name, source)
    return source[:start] + textwrap.dedent(code).strip("\n") + source[end:]
