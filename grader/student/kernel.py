"""Checks what a notebook's kernel holds now, rather than what is saved."""

import json
from pathlib import Path
from typing import Any

from grader.course.definitions import Kind
from grader.course.model import Course, Kata
from grader.runtime.imports import is_refused
from grader.runtime.program import Program
from grader.runtime.replies import Accident
from grader.source.answers import Answers
from grader.source.candidates import Candidate
from grader.student.host import OwnProcess, Session
from grader.student.stopwatch import Stopwatch
from grader.student.tutor import Tutor, own_files


class Kernel(OwnProcess):
    """An answer that needs the code at the top level is taken from the kernel, which has run it."""

    def __init__(self, course: Course, kata: Kata, shell: Any) -> None:
        super().__init__(course.limits, kata.folder, Stopwatch, quiet=True)
        self._shell = shell
        self.to_run_afresh: list[Program] = []
        """Programs that are run as the grader would, since the kernel's state would mislead."""

    def load(self, program: Program) -> tuple[Session, list[Accident | None]]:
        if not program.whole or program in self.to_run_afresh:
            return super().load(program)
        session = Session(program, self)
        session.program = program
        names = {name: value for name, value in self._shell.user_ns.items() if name[:2] != "__"}
        session.interpreter.globals.update(names)
        return session, []


class KernelTutor(Tutor):
    """Reads the cells that the kernel has run as a notebook, in which cell n is `In [n]`."""

    def __init__(self, course: Course, kata: Kata, shell: Any) -> None:
        cells = [{"source": source} for source in shell.history_manager.input_hist_raw[1:]]
        history = {f"{kata.name}.ipynb": json.dumps({"cells": cells}).encode()}
        files = beside_the_notebook(course, kata) | history
        self._kernel = Kernel(course, kata, shell)
        super().__init__(course, kata, files, host=self._kernel)

    def answers(self, name: str) -> Answers:
        """Only the latest: it is the one that the student is asking about."""
        found = super().answers(name)
        if not found.definitions:
            return found
        latest = max(found.definitions[0], key=lambda moment: moment.end)
        if _would_mislead(latest) and latest.whole_program not in self._kernel.to_run_afresh:
            self._kernel.to_run_afresh.append(latest.whole_program)
        return Answers([[latest]], False, found.template)

    def find_mistake(self, name: str) -> None:
        """Not in a variable: working it out again could change the data in the kernel."""
        if self.kata.exercises[name].kind is not Kind.VARIABLE:
            super().find_mistake(name)


def _would_mislead(answer: Candidate) -> bool:
    """Whether the kernel has reused its name, or lets it use a library that the grader refuses."""
    allowed = [*answer.run.project.allowed_imports, "grader", *answer.run.links]
    imported = [each.full_name for statement in answer.reached for each in statement.imports]
    is_reused = answer.end < len(answer.run.timeline.statements)
    return is_reused or any(is_refused(name, allowed) for name in imported)


def beside_the_notebook(course: Course, kata: Kata) -> dict[str, bytes]:
    """The student's modules and data, but no other copy of their answers."""
    files = own_files(course, kata)
    if not Path.cwd().is_relative_to(course.root):  # A lone notebook keeps its course elsewhere.
        files |= {path.name: path.read_bytes() for path in Path.cwd().glob("*.py")}
    files.pop(kata.stub.name, None)
    return {name: data for name, data in files.items() if not name.endswith(".ipynb")}
