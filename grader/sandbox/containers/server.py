"""The container's first process. It lends a sandbox to the judge, and ends with its input."""

import sys
from contextlib import closing, suppress

import msgspec
from msgspec.structs import replace

from grader.course.limits import Limits
from grader.errors import GraderFault, UserError
from grader.runtime.namespace import Host, Namespace
from grader.runtime.program import Program
from grader.sandbox import wire
from grader.sandbox.containers import messages
from grader.sandbox.sandboxes import Sandboxes


def main() -> None:
    try:
        with suppress(EOFError):
            _serve(msgspec.msgpack.decode(wire.receive(sys.stdin.buffer), type=Limits))
    except UserError as error:
        _answer(messages.Failed("UserError", str(error)))
    except GraderFault as error:
        _answer(messages.Failed("GraderFault", str(error)))
    except OSError as error:
        _answer(messages.Failed("OSError", f"In the sandbox's container: {error}"))


def _serve(limits: Limits) -> None:
    with closing(Sandboxes(limits, confined=True)) as sandboxes:
        while True:
            with sandboxes.lend() as sandbox:
                _answer(messages.Ready(sandbox.tier))
                _serve_one_student(sandbox)


def _serve_one_student(host: Host) -> None:
    files: dict[int, dict[str, bytes]] = {}
    programs: dict[int, Program] = {}
    namespaces: dict[int, Namespace] = {}
    while True:
        match request := messages.REQUESTS.decode(wire.receive(sys.stdin.buffer)):
            case messages.KeepFiles():
                files[request.key] = request.files
            case messages.KeepProgram():
                programs[request.key] = replace(request.program, files=files[request.files])
            case messages.Open():
                namespaces[request.namespace] = host.open(programs[request.program])
            case messages.Renew():
                namespaces[request.namespace].renew()
            case messages.Forget():
                host.forget()
            case messages.Run():
                _answer(wire.Ran(namespaces[request.namespace].run(request.statements)))
            case messages.Ask():
                _answer(wire.Answered(namespaces[request.namespace].ask(request.steps)))
            case messages.TryEdit():
                tried = namespaces[request.namespace].try_edit(request.edit)
                _answer(wire.Edited(tried))
            case messages.NextStudent():
                return


def _answer(message: msgspec.Struct) -> None:
    wire.send(sys.stdout.buffer, wire.encode(message))


if __name__ == "__main__":
    main()
