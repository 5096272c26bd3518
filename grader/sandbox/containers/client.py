"""The judge's end: a host like `Sandbox`, which passes each call on to the one in a container."""

import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from grader.course.limits import Limits
from grader.errors import GraderFault, UserError
from grader.runtime.edits import Edit, Tried
from grader.runtime.program import Program, Statement
from grader.runtime.replies import Accident, Reply
from grader.sandbox import wire
from grader.sandbox.containers import messages
from grader.sandbox.containers.image import Image, last_lines

Expected = TypeVar("Expected")
# With these, root can put a worker behind the wall where there is no Landlock, and clear up after.
CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID", "SYS_CHROOT"]
OPTIONS = [
    "--rm",
    "--interactive",
    "--pull=never",
    "--network=none",
    "--log-driver=none",  # A log would keep every reply.
    "--security-opt=no-new-privileges",
    "--cap-drop=ALL",
    *(f"--cap-add={name}" for name in CAPABILITIES),
]
ANSWERS = msgspec.msgpack.Decoder(wire.Answer | messages.Ready | messages.Failed)
ERRORS = {"UserError": UserError, "GraderFault": GraderFault, "OSError": OSError}
SECONDS_TO_END = 4


class ContainedSandbox:
    def __init__(self, limits: Limits, image: Image) -> None:
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [image.runner, "run", *OPTIONS, image.tag],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._numbers = count()
        self._sent: dict[int, object] = {}
        """The programs and files that the container has, each under its `id`."""
        try:
            self.tier = self.ask(limits, messages.Ready).tier
        except BaseException:
            self.close()
            raise

    def open(self, program: Program) -> "ContainedNamespace":
        files = program.files
        if id(files) not in self._sent:
            self.tell(messages.KeepFiles(id(files), files))
        if id(program) not in self._sent:
            self.tell(messages.KeepProgram(id(program), replace(program, files={}), id(files)))
        self._sent |= {id(files): files, id(program): program}
        number = next(self._numbers)
        self.tell(messages.Open(number, id(program)))
        return ContainedNamespace(self, number)

    def forget(self) -> None:
        self.tell(messages.Forget())

    def next_student(self) -> None:
        self._sent.clear()
        self.ask(messages.NextStudent(), messages.Ready)

    def close(self) -> None:
        """The container ends when its input does, as it also would if this process were killed."""
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        try:
            self._process.wait(SECONDS_TO_END)
        except subprocess.TimeoutExpired:  # It is still timing an answer, and will end after that.
            self._process.kill()
            self._process.wait()
        self._complaints.close()

    def tell(self, message: messages.Notice | messages.Question | Limits) -> None:
        with suppress(OSError):  # A container that has ended is found out by reading.
            wire.send(self._requests, wire.encode(message))

    def ask(self, question: messages.Question | Limits, expected: type[Expected]) -> Expected:
        self.tell(question)
        try:
            answer = ANSWERS.decode(wire.receive(self._replies, 2 * wire.LONGEST_REPLY))
        except (EOFError, ValueError, msgspec.DecodeError):
            answer = None
        if isinstance(answer, expected):
            return answer
        if isinstance(answer, messages.Failed):
            raise ERRORS[answer.error](answer.text)
        self._complaints.seek(0)
        cause = last_lines(self._complaints.read(), 5) or "it was killed, or ran out of memory"
        raise GraderFault(f"The sandbox's container stopped: {cause}")


class ContainedNamespace:
    def __init__(self, sandbox: ContainedSandbox, number: int) -> None:
        self._sandbox, self._number = sandbox, number

    def renew(self) -> None:
        self._sandbox.tell(messages.Renew(self._number))

    def run(self, statements: Sequence[Statement]) -> list[Accident | None]:
        return self._sandbox.ask(messages.Run(self._number, list(statements)), wire.Ran).accidents

    def ask(self, steps: bytes) -> Reply:
        return self._sandbox.ask(messages.Ask(self._number, steps), wire.Answered).reply

    def try_edit(self, edit: Edit) -> list[Tried]:
        return self._sandbox.ask(messages.TryEdit(self._number, edit), wire.Edited).tried
