"""Messages between the judge and a worker. Each is a length, then that many bytes."""

from typing import IO

import msgspec

from grader.runtime.program import Program

READY = b"ready"
LONGEST_REPLY = 12_000_000


class Request(msgspec.Struct):
    calls: bytes
    program: Program | None = None
    """Given with the first batch of an exercise."""


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(4) + message)
    stream.flush()


def receive(stream: IO[bytes], longest: int = 2**32) -> bytes:
    length = int.from_bytes(header := stream.read(4))
    if length > longest:
        raise ValueError("the message is too long")
    if len(header) < 4 or len(message := stream.read(length)) < length:
        raise EOFError
    return message
