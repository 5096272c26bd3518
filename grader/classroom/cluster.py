"""Grades on a Dask cluster. Workers need the grader installed, and no shared files."""

import logging
import socket
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue

from distributed import Client, Future, Worker, WorkerPlugin, get_worker
from distributed.comm.addressing import get_address_host_port
from distributed.exceptions import WorkerStartTimeoutError
from msgspec.structs import replace

from grader.classroom.pool import Outcomes
from grader.classroom.store import grading_files
from grader.course.model import load_course
from grader.errors import GraderFault, UserError
from grader.files import engine_digest, write
from grader.grading.judge import Judge, grade_packed
from grader.sandbox.sandboxes import Sandboxes

IN_FLIGHT = 256
SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 30


class Delivery(WorkerPlugin):
    """Brings the course and the cases to each worker, also to one that joins or restarts."""

    def __init__(self, judge: Judge, confined: bool, out: Path) -> None:
        # One name for each results folder, so a resumed run replaces what a killed one left.
        self.name = f"grader {socket.gethostname()} {out.resolve().as_uri()}"
        self._engine, self._confined = engine_digest(), confined
        self._files = grading_files(judge.course, judge.katas)
        self._settings = judge.course.limits, judge.seed, judge.cases

    def setup(self, worker: Worker) -> None:
        if self._engine != engine_digest():
            raise UserError(f"The worker at {worker.address} has another version of the grader.")
        # Dask purges this folder after a worker that was killed.
        self._folder = tempfile.TemporaryDirectory(dir=worker.local_directory)
        root = Path(self._folder.name)
        for name, data in self._files.items():
            write(root / name, data)
        limits, seed, cases = self._settings
        course = replace(load_course(root), limits=limits)
        self.judge = Judge(course, course.katas, seed, cases)
        self.sandboxes = Sandboxes(limits, self._confined)

    def teardown(self, worker: Worker) -> None:
        if hasattr(self, "sandboxes"):
            self.sandboxes.close()
            self._folder.cleanup()


def _grade(plugin: str, packed: bytes | None) -> bytes:
    delivery = get_worker().plugins[plugin]
    assert isinstance(delivery, Delivery)
    return grade_packed(delivery.judge, delivery.sandboxes, packed)


def run_on_cluster(
    address: str, delivery: Delivery, tasks: Mapping[str, bytes | None]
) -> Outcomes[bytes]:
    logging.disable(logging.ERROR)  # Dask logs a traceback for what it also raises.
    try:
        get_address_host_port(address)  # Given a malformed address, a Client hangs at exit.
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, SECONDS_WITHOUT_WORKERS)
            client.register_plugin(delivery)
            yield from _outcomes(client, delivery.name, tasks)
        except UserError:
            raise
        except Exception as error:
            cause = error if client.status == "running" else "its scheduler has gone"
            if isinstance(error, WorkerStartTimeoutError):
                cause = f"it has had no workers for {SECONDS_WITHOUT_WORKERS} s"
            raise GraderFault(
                f"The cluster at {address} failed: {cause}. Run the same command to resume."
            ) from error
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(delivery.name)


def _outcomes(client: Client, plugin: str, tasks: Mapping[str, bytes | None]) -> Outcomes[bytes]:
    waiting = iter(tasks)
    finished: SimpleQueue[Future[bytes]] = SimpleQueue()
    keys: dict[Future[bytes], str] = {}
    while True:
        for key in islice(waiting, IN_FLIGHT - len(keys)):
            future = client.submit(_grade, plugin, tasks[key], pure=False)
            future.add_done_callback(finished.put)
            keys[future] = key
        if not keys:
            return
        try:
            future = finished.get(timeout=1)
        except Empty:  # Dask itself would wait for ever.
            client.wait_for_workers(1, SECONDS_WITHOUT_WORKERS)
        else:
            failed = future.status == "error"
            yield keys.pop(future), future.exception() if failed else future.result()
