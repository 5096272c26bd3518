"""One student's results in the formats of GitHub Actions, GitLab, Gradescope and Classroom 50."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath
from textwrap import indent
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.errors import UserError
from grader.records import (
    ExerciseResult,
    Exercises,
    Location,
    Points,
    Results,
    StudentResult,
    Suspect,
)
from grader.reports.terminal import exercise_line, failure_text, student_text
from grader.reports.text import VERDICTS, is_mistake, log_safe, number, one_line, printable, rule

MOST_ANNOTATIONS = 10
MOST_SUMMARY_CHARACTERS = 250_000  # within GitHub's 1 MiB at four bytes each
NOT_GRADED = "Not graded"
JUNIT_TAGS = {"failed": "failure", "not_started": "skipped", "unmarked": "skipped"}
CLASSROOM50_VARIABLES = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
}


def github_summary(results: Results) -> str:
    """Students' text goes in an indented code block, which nothing inside it can close."""
    (student,) = results.students
    graded = student.status != "needs_attention"
    title = _standing(student) if graded else NOT_GRADED
    body = _noted(student_text(student.exercises) if graded else "", results)
    return f"## {title}\n\n{indent(body, '    ')}"[:MOST_SUMMARY_CHARACTERS] + "\n"


def github_annotations(results: Results, prefix: str) -> str:
    commands = []
    for name, result in _cases(results).items():
        if is_mistake(result):
            properties = {"title": f"{name}: {rule(result)}"}
            if place := next(iter(result.suspects), result.location):
                properties |= _position(place, prefix)
            listed = ",".join(f"{key}={_escape(value, ':,')}" for key, value in properties.items())
            commands.append(f"::error {listed}::{_escape(failure_text(name, result))}\n")
    notice = f"::notice::{_escape(notes)}\n" if (notes := _noted("", results)) else ""
    return "".join(commands[:MOST_ANNOTATIONS]) + notice


def _position(place: Location, prefix: str) -> dict[str, str]:
    """GitHub counts columns from 1, includes the last, and takes them only within one line."""
    position = {"file": str(PurePosixPath(prefix, place.file))}
    if place.cell is not None:  # a cell's line is no line of the notebook's file
        return position
    position["line"] = str(place.line)
    if isinstance(place, Suspect):
        position["endLine"] = str(place.end_line)
        if place.end_line == place.line:
            last = max(place.end_column, place.column + 1)
            position |= {"col": str(place.column + 1), "endColumn": str(last)}
    return position


def junit(results: Results) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=one_line(results.course))
    for name, result in _cases(results).items():
        case = SubElement(suite, "testcase", classname=result.kata, name=name)
        if result.status != "passed":
            tag = JUNIT_TAGS.get(result.status, "error")
            problem = SubElement(case, tag, message=one_line(rule(result)))
            problem.text = _noted(_text(name, result), results)
    SubElement(suite, "system-out").text = _noted("", results)
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib |= {key: str(len(suite.findall(f".//{tag}"))) for key, tag in counted.items()}
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root).decode()}\n'


def gradescope(results: Results) -> str:
    """Gradescope insists on a score, so ungraded work gets a 0 that says it is no grade."""
    (student,) = results.students
    tests = []
    for name, result in _cases(results).items():
        test: dict[str, object] = {"name": name}
        if result.status != "unmarked":  # With no score, it is shown as neither right nor wrong.
            status = "passed" if result.status == "passed" else "failed"
            test |= {"score": result.score, "max_score": result.max_score, "status": status}
        shown = {"output": _text(name, result), "output_format": "text", "visibility": "visible"}
        tests.append(test | shown)
    output = _noted(_standing(student) if student.status == "unmarked" else "", results)
    report = {"score": _earned(student), "output": output, "output_format": "text", "tests": tests}
    return json.dumps(report, indent=2)


def classroom50(results: Results, environ: Mapping[str, str]) -> str:
    """Ungraded work is 0 out of 0, as in the platform's own error results. So is unmarked work.

    It takes only whole numbers. Where there are fractions, all points are given in tenths or
    hundredths, which keeps the share exact.
    """
    if missing := [name for name in CLASSROOM50_VARIABLES.values() if not environ.get(name)]:
        raise UserError(f"Not set: {', '.join(missing)}. Classroom 50's runner sets these.")
    cases = _cases(results)
    marked = [result for result in cases.values() if result.status != "unmarked"]
    amounts = [amount for result in marked for amount in (result.score, result.max_score)]
    factor = next((n for n in (1, 10) if all(round(a * n, 6) % 1 == 0 for a in amounts)), 100)
    scaled = f"\n\nPoints are multiplied by {factor} here." if factor > 1 else ""
    tests: list[dict[str, Any]] = [
        {
            "test-name": name,
            "passed": result.status == "passed",
            "score": 0 if result.status == "unmarked" else round(result.score * factor),
            "max-score": 0 if result.status == "unmarked" else round(result.max_score * factor),
            "output": _noted(_text(name, result), results) + scaled,
        }
        for name, result in cases.items()
    ]
    report = {
        "schema": "classroom50/result/v1",
        **{key: environ[name] for key, name in CLASSROOM50_VARIABLES.items()},
        "review": environ.get("REVIEW_URL") or environ["COMMIT_URL"],
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(test["score"] for test in tests),
        "max-score": sum(test["max-score"] for test in tests),
        "tests": tests,
    }
    return json.dumps(report, indent=2)


def _earned(student: StudentResult) -> Points:
    """The score or, while some exercises wait for a person, what the others have earned."""
    if student.status != "unmarked":
        return student.score or 0
    return round(sum(r.score for r in student.exercises.values() if r.status != "unmarked"), 6)


def _standing(student: StudentResult) -> str:
    standing = f"{number(_earned(student))} of {number(student.max_score)} points"
    waiting = sum(r.max_score for r in student.exercises.values() if r.status == "unmarked")
    if student.status == "unmarked":
        return f"{standing} so far, with {number(waiting)} still to be marked by a person"
    return standing


def _cases(results: Results) -> Exercises:
    """The exercises or, for ungraded work, one failing case that gives the cause."""
    (student,) = results.students
    if student.status != "needs_attention":
        return student.exercises
    lines = ["this needs attention, and any 0 shown is not a grade", *student.notes]
    return {NOT_GRADED: ExerciseResult("error", 0, 0, "\n".join(lines), None, "grader")}


def _text(name: str, result: ExerciseResult) -> str:
    if result.status == "unmarked":
        return one_line(f"{name}: {VERDICTS[result.status]} ({number(result.max_score)} points)")
    return failure_text(name, result) if is_mistake(result) else exercise_line(name, result)


def _noted(text: str, results: Results) -> str:
    """`text`, then the notes on the student and the run that it does not already hold."""
    notes = map(printable, [*results.students[0].notes, *results.notes])
    return "\n\n".join([text, *(note for note in notes if note not in text)]).strip()


def _escape(text: str, also: str = "") -> str:
    return log_safe(text).translate({ord(char): f"%{ord(char):02X}" for char in f"%\n{also}"})
