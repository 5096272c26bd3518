"""`grader check`: one submission, reported for a terminal or a platform."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from grader.course.locate import nearest
from grader.errors import UserError
from grader.files import write
from grader.grading.settings import Settings
from grader.grading.single import grade_one
from grader.records import Results
from grader.reports import platforms
from grader.reports.terminal import student_text
from grader.reports.text import say

FILES: dict[str, tuple[str, Callable[[Results], str | bytes]]] = {
    "junit": ("junit.xml", platforms.junit),
    "gradescope": ("results.json", platforms.gradescope),
    "classroom50": ("result.json", lambda results: platforms.classroom50(results, os.environ)),
    "json": ("results.json", msgspec.json.encode),
}
ALWAYS_EXIT_0 = ("gradescope", "classroom50")  # They take any other code for a broken autograder.


def check(submission: Path, format: str, out: Path | None, **settings: Any) -> int:
    if out and format == "terminal":
        raise UserError("--out needs a --format to write, such as json.")
    chosen = Settings(submission, **settings)
    around = nearest()
    if around and not settings["course"] and around.resolve() != chosen.course.root:
        say(f"note: the bundled course is used. For this one, add --course {around}", sys.stderr)
    results = grade_one(submission, chosen)
    student = results.students[0]
    say("\n".join([student_text(student.exercises), *student.notes, *results.notes]))
    if format == "github":
        folder = os.path.relpath(submission if submission.is_dir() else submission.parent)
        print(end=platforms.github_annotations(results, folder))
        if summary := out or os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(summary).open("a", encoding="utf-8") as file:
                file.write(platforms.github_summary(results))
    elif format in FILES:
        name, render = FILES[format]
        write(out or Path(name), render(results))
    return 0 if student.score == student.max_score or format in ALWAYS_EXIT_0 else 1
