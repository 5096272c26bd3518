"""One student's results in the formats of GitHub Actions, GitLab, Gradescope and Classroom 50."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath
from textwrap import indent
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.errors import UserError
from grader.records import ExerciseResult, Exercises, Results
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


def github_summary(results: Results) -> str:
    """Students' text goes in an indented code block, which nothing inside it can close."""
    (student,) = results.students
    graded = student.status == "graded"
    title = f"{number(student.score)} of {student.max_score} points" if graded else NOT_GRADED
    body = _noted(student_text(student.exercises) if graded else "", results)
    return f"## {title}\n\n{indent(body, '    ')}"[:MOST_SUMMARY_CHARACTERS] + "\n"


def github_annotations(results: Results, prefix: str) -> str:
    commands = []
    for name, result in _cases(results).items():
        if is_mistake(result):
            properties = {"title": f"{name}: {rule(result)}"}
            if place := result.location:
                properties["file"] = str(PurePosixPath(prefix, place.file))
                if place.cell is None:  # a cell's line is no line of the notebook's file
                    properties["line"] = str(place.line)
            listed = ",".join(f"{key}={_escape(value, ':,')}" for key, value in properties.items())
            commands.append(f"::error {listed}::{_escape(failure_text(name, result))}\n")
    notice = f"::notice::{_escape(notes)}\n" if (notes := _noted("", results)) else ""
    return "".join(commands[:MOST_ANNOTATIONS]) + notice


def junit(results: Results) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=one_line(results.course))
    for name, result in _cases(results).items():
        case = SubElement(suite, "testcase", classname=result.kata, name=name)
        if result.status != "passed":
            tag = {"failed": "failure", "not_started": "skipped"}.get(result.status, "error")
            problem = SubElement(case, tag, message=one_line(rule(result)))
            problem.text = _noted(_text(name, result), results)
    SubElement(suite, "system-out").text = _noted("", results)
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib |= {key: str(len(suite.findall(f".//{tag}"))) for key, tag in counted.items()}
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root).decode()}\n'


def gradescope(results: Results) -> str:
    """Gradescope insists on a score, so ungraded work gets a 0 that says it is no grade."""
    tests = [
        {"name": name, "score": result.score, "max_score": result.max_score}
        | {"status": "passed" if result.status == "passed" else "failed"}
        | {"output": _text(name, result), "output_format": "text", "visibility": "visible"}
        for name, result in _cases(results).items()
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
        "score": sum(result.score for result in cases.values()),
        "max-score": sum(result.max_score for result in cases.values()),
        "tests": [
            {"test-name": name, "passed": result.status == "passed", "score": result.score}
            | {"max-score": result.max_score, "output": _noted(_text(name, result), results)}
            for name, result in cases.items()
        ],
    }
    return json.dumps(report, indent=2)


def _cases(results: Results) -> Exercises:
    """The exercises or, for ungraded work, one failing case that gives the cause."""
    (student,) = results.students
    if student.status == "graded":
        return student.exercises
    lines = ["this needs attention, and any 0 shown is not a grade", *student.notes]
    return {NOT_GRADED: ExerciseResult("error", 0, 0, "\n".join(lines), None, "grader")}


def _text(name: str, result: ExerciseResult) -> str:
    return failure_text(name, result) if is_mistake(result) else exercise_line(name, result)


def _noted(text: str, results: Results) -> str:
    """`text`, then the notes on the student and the run that it does not already hold."""
    notes = map(printable, [*results.students[0].notes, *results.notes])
    return "\n\n".join([text, *(note for note in notes if note not in text)]).strip()


def _escape(text: str, also: str = "") -> str:
    return log_safe(text).translate({ord(char): f"%{ord(char):02X}" for char in f"%\n{also}"})
