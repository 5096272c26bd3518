"""Messages between the judge and a worker. Each is a length, then that many bytes.

The judge sends two at a time: a program (empty to go on with the last), and a batch of calls.
"""

from typing import IO

READY = b"ready"
LONGEST_REPLY = 12_000_000


def send(stream: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        stream.writelines([len(message).to_bytes(4), message])
    stream.flush()


def receive(stream: IO[bytes], longest: int = 2**32) -> bytes:
    length = int.from_bytes(header := stream.read(4))
    if length > longest:
        raise ValueError("the message is too long")
    if len(header) < 4 or len(message := stream.read(length)) < length:
        raise EOFError
    return message
