"""Runs a notebook's own solution and its blank version, and says what is wrong with its tests."""

from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec

import msgspec
from msgspec.structs import replace

from grader.course.model import Course, Kata
from grader.files import write
from grader.notebooks.kata_grader import NotebookGrader
from grader.notebooks.masters import public_copy, without_secrets
from grader.notebooks.runs import Run
from grader.sandbox.sandboxes import Sandboxes

LONGEST_SECONDS = 80
DISTRIBUTIONS = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "mpl_toolkits": "matplotlib",
    "pylab": "matplotlib",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


@dataclass
class Findings:
    seconds: float
    """The time limit that the solution needs, with as much again to spare."""
    tests: int = 0
    passed: int = 0
    problems: list[str] = field(default_factory=list)
    """Why it cannot be graded yet."""
    advice: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return f"the solution passes {self.passed} of {self.tests} tests"


def examine(course: Course, kata: Kata, *, confined: bool, record: bool = False) -> Findings:
    """With `record`, the public tests are written out for the kit."""
    seconds = course.limits.seconds
    while True:
        halved = replace(course, limits=replace(course.limits, seconds=seconds / 2))
        grader = NotebookGrader(kata, halved, seed=0)
        with closing(Sandboxes(halved.limits, confined)) as sandboxes, sandboxes.lend() as host:
            solved = grader.run_solution(host)
            if _ran_out_of_time(solved) and seconds < LONGEST_SECONDS:
                seconds *= 4
                continue
            host.next_student()
            blank = grader.run_blank(host)
        break
    if record:
        public = msgspec.json.encode(without_secrets(grader.terms.source))
        write(public_copy(kata.folder), public)
    findings = Findings(course.limits.seconds if _ran_out_of_time(solved) else seconds)
    _add_missing_packages(findings, kata)
    _add_tests(findings, grader, solved, blank)
    return findings


def _ran_out_of_time(run: Run) -> bool:
    accidents = [*run.accidents.values(), *(tried.outcome.accident for tried in run.tried.values())]
    return any(accident and accident.kind == "timeout" for accident in accidents)


def _add_missing_packages(findings: Findings, kata: Kata) -> None:
    for name in kata.allowed_imports:
        if find_spec(name.partition(".")[0]) is None:
            findings.problems.append(
                f"The notebook imports {name}, which is not installed. Install it with "
                f"`pip install {DISTRIBUTIONS.get(name, name)}` or, if it is a module of yours, "
                "put it beside the notebook."
            )


def _add_tests(findings: Findings, grader: NotebookGrader, solved: Run, blank: Run) -> None:
    numbers = [cell.number for cell in grader.master.cells if not cell.is_withheld]
    for place, accident in solved.accidents.items():
        is_own_copy = place.file == grader.kata.stub.name and place.cell
        cell = numbers[place.cell - 1] if is_own_copy and place.cell else place.cell
        findings.advice.append(
            f"cell {cell} fails in the solution: {accident.text} {accident.blocked}".strip()
        )
    for test in grader.master.tests:
        tried, name = solved.tried[test.title], f"{test.title} (cell {test.cell})"
        findings.tests += 1
        findings.passed += tried.share == 1
        if failure := tried.outcome.failure:
            rows = "".join(f"\n{label:<10}{text}" for label, text in failure.rows())
            findings.problems.append(f"The solution fails {name}.{rows}")
        if blank.tried[test.title].share and test.points:
            findings.advice.append(
                f"The blank version passes {name}, so it earns points for nothing."
            )
        elif blank.tried[test.title].share:
            findings.advice.append(f"The blank version passes {name}, which has no points.")
