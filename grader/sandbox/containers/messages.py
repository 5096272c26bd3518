"""What the judge and the sandbox in a container say: each method of a host and its namespaces.

All of it is plain data, so the judge need trust the container no more than it does a worker.
"""

from typing import Literal

import msgspec
from msgspec import Struct

from grader.records import Tier
from grader.runtime.edits import Edit
from grader.runtime.program import Program, Statement


class KeepFiles(Struct, tag=True):
    """A submission's files cross once, however many programs have them."""

    key: int
    files: dict[str, bytes]


class KeepProgram(Struct, tag=True):
    key: int
    program: Program
    files: int


class Open(Struct, tag=True):
    namespace: int
    program: int


class Renew(Struct, tag=True):
    namespace: int


class Forget(Struct, tag=True):
    pass


class Run(Struct, tag=True):
    namespace: int
    statements: list[Statement]


class Ask(Struct, tag=True):
    namespace: int
    steps: bytes


class TryEdit(Struct, tag=True):
    namespace: int
    edit: Edit


class NextStudent(Struct, tag=True):
    """Everything that was kept is dropped."""


Notice = KeepFiles | KeepProgram | Open | Renew | Forget
"""These get no answer, which spares a round trip."""
Question = Run | Ask | TryEdit | NextStudent


class Ready(Struct, tag=True):
    """The greeting, and the answer to `NextStudent`."""

    tier: Tier


class Failed(Struct, tag=True):
    """The last words of the sandbox, in the place of an answer."""

    error: Literal["UserError", "GraderFault", "OSError"]
    text: str


REQUESTS = msgspec.msgpack.Decoder(Notice | Question)
