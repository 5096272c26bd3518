"""Loads a submission in this process and calls each answer once, far faster than grading it."""

import re
import textwrap
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from support import ROOT, SOLUTION

from grader.course.model import load_course
from grader.runtime.arguments import encode_calls
from grader.runtime.calls import Caller
from grader.source.answers import Sources

COURSE = load_course(ROOT)
KATA = COURSE.kata("classifier")
NAMES = list(KATA.exercises)
X = np.array([[-1, 0.5], [-1, -2.0], [-1, 3.0]])
W, Y = np.array([0.3, 0.8]), np.array([1, 1, -1])
ARGUMENTS = dict.fromkeys(NAMES, (X, W, Y)) | {
    "sigmoid": (X,),
    "sigmoid_grad": (X,),
    "train": (X, Y, W, 0.5, 3),
    "feature_weights": (W, ["area"]),
}


def answers(files):
    files = files if isinstance(files, dict) else {"classifier.py": files}
    encoded = {name: d.encode() if isinstance(d, str) else d for name, d in files.items()}
    return Sources(encoded, COURSE).answers([KATA])


def call(program, name):
    return Caller(program, Path("work"), 1000)(encode_calls([ARGUMENTS[name]]))


SOLVED = {name: answer.program for name, answer in answers(SOLUTION).items()}
EXPECTED = {name: np.frombuffer(call(program, name).numbers) for name, program in SOLVED.items()}


def _fault(program, name):
    reply = call(program, name)
    if reply.accident:
        return reply.accident.kind
    got = np.frombuffer(reply.numbers)
    return (
        None if got.shape == EXPECTED[name].shape and np.allclose(got, EXPECTED[name]) else "wrong"
    )


def faults(files, *, carry=True):
    """For each exercise that is not right, even at a second try, what became of the first."""
    found = answers(files)
    faulty = {name: "absent" for name in NAMES if name not in found}
    for name, answer in found.items():
        fault = _fault(answer.program, name) if answer.program else "blank"
        if fault and carry and (second := answer.second_try):
            filled = {
                n: replace(s, program=SOLVED[s.exercise]) for n, s in second.stand_ins.items()
            }
            fault = _fault(replace(second, stand_ins=filled), name) and fault
        if fault or answer.rivals:
            faulty[name] = "ambiguous" if answer.rivals else fault
    return faulty


def span(name, source=SOLUTION):
    """Where a function starts and ends."""
    return re.search(rf"^def {name}\(.*?(?=\n\n\n\S|\n\Z)", source, re.M | re.S).span()


def replacing(name, code, source=SOLUTION):
    start, end = span(name, source)
    return source[:start] + textwrap.dedent(code).strip("\n") + source[end:]
