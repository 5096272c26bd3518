"""Messages between the judge and a worker. Each is a length, then that many bytes.

The judge sends a request, and the worker answers it. It may send notices before the answer.
"""

from typing import IO

import msgspec
from msgspec import Struct

from grader.records import Location
from grader.runtime.edits import Edit, Tried
from grader.runtime.program import Program, Statement
from grader.runtime.replies import Accident, Reply

READY = b"ready"
LONGEST_REPLY = 64_000_000
CARRY_ON = b""
"""The judge's answer to `Importing`, unless it replaces the worker."""


class Open(Struct, tag=True):
    """Start on a new program, with none of its statements run yet."""

    program: Program
    """It has its files only for a worker's first program."""


class Run(Struct, tag=True):
    statements: list[Statement]
    skipped: list[Location]
    """Statements, in any module, that are known not to finish."""


class Ask(Struct, tag=True):
    steps: bytes


class TryEdit(Struct, tag=True):
    edit: Edit


Request = Open | Run | Ask | TryEdit


class Opened(Struct, tag=True):
    tidy: bool
    """False if an earlier program left threads or files, which must not trouble this one."""


class Ran(Struct, tag=True):
    accidents: list[Accident | None]


class Answered(Struct, tag=True):
    reply: Reply


class Edited(Struct, tag=True):
    tried: list[Tried]


class Starting(Struct, tag=True):
    """A notice that a top-level statement begins. If it never ends, the judge knows which it is."""

    statement: Location


class Importing(Struct, tag=True):
    """A notice that a module is wanted which is not loaded, and may lie behind the wall."""

    module: str


Answer = Opened | Ran | Answered | Edited
REQUESTS = msgspec.msgpack.Decoder(Request)
FROM_WORKER = msgspec.msgpack.Decoder(Answer | Starting | Importing)
encode = msgspec.msgpack.encode


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(4) + message)  # In one piece, to wake the reader once.
    stream.flush()


def receive(stream: IO[bytes], longest: int = 2**32) -> bytes:
    length = int.from_bytes(header := stream.read(4))
    if length > longest:
        raise ValueError("the message is too long")
    if len(header) < 4 or len(message := stream.read(length)) < length:
        raise EOFError
    return message
