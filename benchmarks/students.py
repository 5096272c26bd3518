"""A class of distinct submissions to the classifier kata, the same in every run."""

import random
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from grader.course.model import load_course

ROOT = Path(__file__).parents[1]
COURSE = load_course(ROOT)
KATA = COURSE.kata("classifier")
ANSWERS = tomllib.loads(Path(__file__).with_name("answers.toml").read_text())
MISTAKES = [(name, bodies["wrong"][turn]) for turn in (0, 1) for name, bodies in ANSWERS.items()]


class Student(NamedTuple):
    id: str
    cells: list[str]
    right: bool

    @property
    def script(self) -> str:
        return "\n\n\n".join(self.cells) + "\n"


def enrol(count: int, *, mistakes: bool = True) -> list[Student]:
    """With `mistakes`, every second student makes one."""
    return [_student(number, right=not (mistakes and number % 2)) for number in range(count)]


def _student(number: int, *, right: bool) -> Student:
    choose = random.Random(number).choice
    bodies = {name: choose(styles["right"]) for name, styles in ANSWERS.items()}
    if not right:
        bodies.update([MISTAKES[number // 2 % len(MISTAKES)]])
    cells = ["import numpy as np"]
    for name, spec in KATA.exercises.items():
        body = re.sub(r"\bout\b", f"out_{number}", f"{bodies[name]}\nreturn out")
        cells.append(f"def {name}({', '.join(spec.parameters)}):\n{indent(body, '    ')}")
    return Student(f"s{number:05}", cells, right)


def confirm(grader: str, students: list[Student], full_marks: Mapping[str, bool]) -> None:
    """A time counts only if the grading was real."""
    if wrong := [student.id for student in students if full_marks.get(student.id) != student.right]:
        raise SystemExit(f"{grader} misjudged or left out {', '.join(wrong)}.")
