"""One student's results in the formats of GitHub Actions, GitLab, Gradescope and Classroom 50."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath
from textwrap import indent
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.errors import UserError
from grader.records import ExerciseResult, Results
from grader.reports.terminal import exercise_line, failure_text, student_text
from grader.reports.text import is_mistake, log_safe, number, one_line, printable, rule

MOST_ANNOTATIONS = 10
MOST_SUMMARY_CHARACTERS = 250_000  # within GitHub's 1 MiB at four bytes each
NOT_GRADED = "Not graded"
CLASSROOM50_VARIABLES = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
}


class Case(NamedTuple):
    name: str
    result: ExerciseResult
    text: str


def github_summary(results: Results) -> str:
    """Students' text goes in an indented code block, which nothing inside it can close."""
    (student,) = results.students
    graded = student.status == "graded"
    title = f"{number(student.score)} of {student.max_score} points" if graded else NOT_GRADED
    body = _noted(student_text(student.exercises) if graded else "", results)
    return f"## {title}\n\n{indent(body, '    ')}"[:MOST_SUMMARY_CHARACTERS] + "\n"


def github_annotations(results: Results, prefix: str) -> str:
    commands = []
    for name, result, text in _cases(results):
        if is_mistake(result):
            properties = {"title": f"{name}: {rule(result)}"}
            if place := result.location:
                properties["file"] = str(PurePosixPath(prefix, place.file))
                if place.cell is None:  # a cell's line is no line of the notebook's file
                    properties["line"] = str(place.line)
            listed = ",".join(f"{key}={_escape(value, ':,')}" for key, value in properties.items())
            commands.append(f"::error {listed}::{_escape(text)}\n")
    notice = f"::notice::{_escape(notes)}\n" if (notes := _noted("", results)) else ""
    return "".join(commands[:MOST_ANNOTATIONS]) + notice


def junit(results: Results) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=one_line(results.course))
    for name, result, text in _cases(results):
        case = SubElement(suite, "testcase", classname=result.kata, name=name)
        if result.status != "passed":
            tag = {"failed": "failure", "not_started": "skipped"}.get(result.status, "error")
            SubElement(case, tag, message=one_line(rule(result))).text = _noted(text, results)
    SubElement(suite, "system-out").text = _noted("", results)
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib |= {key: str(len(suite.findall(f".//{tag}"))) for key, tag in counted.items()}
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root).decode()}\n'


def gradescope(results: Results) -> str:
    """Gradescope insists on a score, so ungraded work gets a 0 that says it is no grade."""
    tests = [
        {"name": name, "score": result.score, "max_score": result.max_score}
        | {"status": "passed" if result.status == "passed" else "failed"}
        | {"output": text, "output_format": "text", "visibility": "visible"}
        for name, result, text in _cases(results)
    ]
    report = {"score": results.students[0].score or 0, "output": _noted("", results)}
    return json.dumps(report | {"output_format": "text", "tests": tests}, indent=2)


def classroom50(results: Results, environ: Mapping[str, str]) -> str:
    """Ungraded work is 0 out of 0, as in the platform's own error results."""
    if missing := [name for name in CLASSROOM50_VARIABLES.values() if not environ.get(name)]:
        raise UserError(f"Not set: {', '.join(missing)}. Classroom 50's runner sets these.")
    cases = _cases(results)
    report = {
        "schema": "classroom50/result/v1",
        **{key: environ[name] for key, name in CLASSROOM50_VARIABLES.items()},
        "review": environ.get("REVIEW_URL") or environ["COMMIT_URL"],
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(case.result.score for case in cases),
        "max-score": sum(case.result.max_score for case in cases),
        "tests": [
            {"test-name": name, "passed": result.status == "passed", "score": result.score}
            | {"max-score": result.max_score, "output": _noted(text, results)}
            for name, result, text in cases
        ],
    }
    return json.dumps(report, indent=2)


def _cases(results: Results) -> list[Case]:
    """A case for each exercise or, for ungraded work, one failing case that gives the cause."""
    (student,) = results.students
    if student.status != "graded":
        advice = "this needs attention, and any 0 shown is not a grade"
        result = ExerciseResult("error", 0, 0, "\n".join([advice, *student.notes]), None, "grader")
        return [Case(NOT_GRADED, result, failure_text(NOT_GRADED, result))]
    return [
        Case(name, result, (failure_text if is_mistake(result) else exercise_line)(name, result))
        for name, result in student.exercises.items()
    ]


def _noted(text: str, results: Results) -> str:
    """`text`, then the notes on the student and the run that it does not already hold."""
    notes = map(printable, [*results.students[0].notes, *results.notes])
    return "\n\n".join([text, *(note for note in notes if note not in text)]).strip()


def _escape(text: str, also: str = "") -> str:
    return log_safe(text).translate({ord(char): f"%{ord(char):02X}" for char in f"%\n{also}"})
