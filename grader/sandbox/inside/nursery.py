"""A fresh interpreter with an empty environment, which forks a zygote for each judge.

So the libraries are imported once, however many cores there are.
"""

import gc
import os
import shutil
import socket
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import msgspec

from grader.course.limits import Limits

ALWAYS = ["grader.sandbox.inside.zygote", "numpy.ma"]  # `np.unique` would import it in each worker.


def main() -> None:
    control, home = socket.socket(fileno=0), Path(sys.argv[1])
    gc.disable()  # Until a zygote has frozen what is imported, none of which is garbage.
    for name in ALWAYS:
        with suppress(Exception):  # A zygote meets it again, and has a judge to tell.
            import_module(name)
    os.umask(0o022)
    while (message := socket.recv_fds(control, 4096, 1))[0]:
        with socket.socket(fileno=message[1][0]) as judge:
            if not os.fork():
                os.dup2(os.open(os.devnull, os.O_RDONLY), control.detach())
                _become_zygote(judge, home, msgspec.json.decode(message[0], type=Limits))
    with suppress(ChildProcessError):
        while True:
            os.wait()
    shutil.rmtree(home, ignore_errors=True)
    os._exit(0)


def _become_zygote(judge: socket.socket, home: Path, limits: Limits) -> NoReturn:
    try:
        from grader.sandbox.inside import zygote

        home.mkdir(0o700, exist_ok=True)
        zygote.serve(judge, Path(tempfile.mkdtemp(dir=home)), limits)
    except Exception as error:
        judge.send(msgspec.json.encode(str(error) or repr(error)))
    finally:
        os._exit(0)
