"""A course made on the spot, and answers put through its checks in this process."""

from textwrap import dedent

from msgspec.structs import replace
from support import write_files

from grader.checks.attempt import Attempt
from grader.checks.explanation import explain
from grader.checks.suite import Suite
from grader.course.model import load_course
from grader.runtime.replies import Accident, Reply
from grader.runtime.steps import Stepper

HEADER = """\
import numpy as np
from hypothesis import strategies as st
from grader.checks import *
"""


def make_kata(root, solution, checks, points, files=None):
    tables = "".join(f'[exercises."{name}"]\npoints = {n}\n' for name, n in points.items())
    own = {
        "exercises/course.toml": "title = 'A course'",
        "exercises/09_lab/kata.toml": f"title = 'A lab'\n{tables}",
        "exercises/09_lab/test_lab.py": HEADER + dedent(checks),
        "solutions/09_lab/lab.py": dedent(solution),
    }
    return load_course(write_files(root, own | (files or {}))).kata("lab")


def kit_of(kata):
    return Suite(replace(kata, solutions=None), seed=0)


def answering(code):
    exec(dedent(code), scope := {})
    stepper = Stepper(scope)

    def ask(payload):
        reply = Reply()
        try:
            stepper.take(payload, reply)
        except Exception as error:
            name = type(error).__name__
            reply.accident = Accident("raised", f"{name}: {error}", error=name)
        return reply

    return ask


def judge(suite, name, code):
    attempt = Attempt(suite.checklists[name], answering(code))
    result = attempt.score()
    explain(attempt, result, [])
    return result
