"""What the sections share: a scratch folder, and a checked run of `grader grade`."""

import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.students import KATA, ROOT, Student, confirm, enrol
from benchmarks.timing import Timing, timed
from grader.records import Results

GRADER = Path(sys.executable).with_name("grader")
Files = Mapping[str, str]


class Graded(NamedTuple):
    students: list[Student]
    folder: Path
    """Holds `class` and `out`."""
    timing: Timing

    @property
    def cpu_each(self) -> float:
        return self.timing.cpu / len(self.students)

    def results(self) -> Results:
        return msgspec.json.decode((self.folder / "out/results.json").read_bytes(), type=Results)


def as_script(student: Student) -> Files:
    return {f"{student.id}/{KATA.stub.name}": student.script}


def grade(
    students: list[Student], folder: Path, *prefix: str, options: Sequence[str] = ()
) -> Graded:
    command = [str(GRADER), "grade", "class", "--out", "out", "--seed", "1", *options]
    graded = Graded(students, folder, timed(*prefix, *command, "--course", ROOT, cwd=folder))
    marks = {s.id: s.score == s.max_score for s in graded.results().students if s.score}
    confirm("grader", students, marks)
    return graded


@dataclass
class Bench:
    scratch: Path
    size: int

    def folder(self, files: Files, under: str = "") -> Path:
        """A new folder, in which nothing can be cached."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, text in files.items():
            path = folder / under / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        return folder

    def hand_in(
        self, students: list[Student], form: Callable[[Student], Files] = as_script
    ) -> Path:
        return self.folder({n: text for s in students for n, text in form(s).items()}, "class")

    def grade(
        self, students: list[Student], form: Callable[[Student], Files] = as_script
    ) -> Graded:
        return grade(students, self.hand_in(students, form))

    @cached_property
    def usual(self) -> Graded:
        """The run that the others are compared with: scripts, half of them with a mistake."""
        return self.grade(enrol(self.size))
