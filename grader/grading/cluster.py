"""Runs the marker on a Dask cluster. Workers need the grader installed, and no shared files."""

import secrets
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from distributed import Client, Future, Worker, WorkerPlugin, as_completed, get_worker
from msgspec.structs import replace

from grader.course.model import load_course
from grader.errors import UserError
from grader.grading.judge import Scheme
from grader.grading.marker import Marker
from grader.grading.store import course_files, engine_digest

IN_FLIGHT = 256


class Delivery(WorkerPlugin):
    """Brings the course and the cases to each worker, also to one that joins or restarts."""

    def __init__(self, scheme: Scheme, confined: bool) -> None:
        self.name = f"grader-{secrets.token_hex(8)}"
        self._engine, self._confined = engine_digest(), confined
        self._files = dict(course_files(scheme.course, scheme.katas))
        self._settings = scheme.course.limits, scheme.seed, scheme.cases

    def setup(self, worker: Worker) -> None:
        if self._engine != engine_digest():
            raise UserError(f"The worker at {worker.address} has another version of the grader.")
        # Dask purges this folder after a worker that was killed.
        self._folder = tempfile.TemporaryDirectory(dir=worker.local_directory)
        root = Path(self._folder.name)
        for name, data in self._files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
        limits, seed, cases = self._settings
        course = replace(load_course(root), limits=limits)
        scheme = Scheme(course, course.katas, seed, cases)
        scheme.suites  # noqa: B018  # Loaded once, before threads share it.
        self.marker = Marker(scheme, self._confined)

    def teardown(self, worker: Worker) -> None:
        if hasattr(self, "marker"):
            self.marker.close()
            self._folder.cleanup()


def _mark(plugin: str, work: list[bytes]) -> bytes:
    delivery = get_worker().plugins[plugin]
    assert isinstance(delivery, Delivery)
    return delivery.marker(work)


def spread_over(
    address: str, scheme: Scheme, confined: bool, tasks: Mapping[str, list[bytes]]
) -> Iterator[tuple[str, bytes | BaseException]]:
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            raise UserError(f"The scheduler at {address} has no workers.")
        delivery, waiting = Delivery(scheme, confined), iter(tasks)
        keys: dict[Future[bytes], str] = {}
        finished = as_completed(loop=client.loop)

        def submit(key: str | None) -> None:
            if key is not None:
                future = client.submit(_mark, delivery.name, tasks[key], pure=False, retries=1)
                keys[future] = key
                finished.add(future)

        try:
            client.register_plugin(delivery)
            for _ in range(IN_FLIGHT):
                submit(next(waiting, None))
            for future in finished:
                yield keys.pop(future), future.exception() or future.result()
                submit(next(waiting, None))
        finally:
            if client.status == "running":
                client.cancel(list(keys))
                client.unregister_worker_plugin(delivery.name)
