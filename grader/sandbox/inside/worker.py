"""The process in which a student's code runs. It answers calls until the judge hangs up."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from grader.runtime.calls import Caller
from grader.runtime.program import Program
from grader.sandbox import wire

PROGRAMS = msgspec.msgpack.Decoder(Program)


def serve(requests: IO[bytes], replies: IO[bytes], output_limit: int) -> None:
    scratch, threads = Path.cwd(), threading.active_count()
    wire.send(replies, wire.READY)
    with suppress(EOFError):
        while True:
            if encoded := wire.receive(requests):
                program = PROGRAMS.decode(encoded)
                for file, data in program.data.items():
                    _lay_out(scratch, file, data)
                caller = Caller(program, scratch, output_limit)
            reply = caller(wire.receive(requests))
            reply.untidy = threading.active_count() > threads or any(scratch.iterdir())
            wire.send(replies, msgspec.msgpack.encode(reply))


def _lay_out(scratch: Path, file: str, data: bytes) -> None:
    """Put a handed-in file where code may look: beside `__file__`, or in the working folder."""
    parts = Path(file).parts
    for start in range(len(parts)):
        with suppress(OSError):
            path = scratch.joinpath(*parts[start:])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


def main() -> None:
    """An unconfined worker, for systems without a sandbox. It talks over stdin and stdout."""
    import psutil

    output_limit, judge = map(int, sys.argv[1:])
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)

    def die_with_judge(parent: psutil.Process) -> None:
        with suppress(psutil.Error):
            while parent.status() != psutil.STATUS_ZOMBIE:
                threading.Event().wait(0.2)
        os._exit(1)

    threading.Thread(target=die_with_judge, args=[psutil.Process(judge)], daemon=True).start()
    serve(requests, replies, output_limit)
