"""The one way to reach a student's code: a namespace that can be asked.

    namespace = host.open(program)
    reply = namespace.ask(steps.encode_calls("sigmoid", [(x,)]))

The sandbox is one host, and the student's own process, in a terminal or a browser, is the other.
Each has its own way of stopping a loop.
"""

from collections.abc import Sequence
from typing import Protocol

from grader.runtime.edits import Edit, Tried
from grader.runtime.program import Program, Statement
from grader.runtime.replies import Accident, Reply


class Namespace(Protocol):
    """The globals that a program leaves. If they are lost, the program is run again."""

    def ask(self, steps: bytes) -> Reply:
        """Take some steps: get a name or an attribute, call, keep a result or send it back."""

    def run(self, statements: Sequence[Statement]) -> list[Accident | None]:
        """Run more statements, and say what became of each. One that fails is skipped."""

    def try_edit(self, edit: Edit) -> list[Tried]:
        """Take some steps while one function has another body, for each of several bodies."""

    def renew(self) -> None:
        """Start a new allowance of time for `ask`, as for the next question."""


class Host(Protocol):
    def open(self, program: Program) -> Namespace:
        """Nothing runs until the namespace is used."""

    def forget(self) -> None:
        """Let nothing that has been run or asked so far be seen by what runs next."""
