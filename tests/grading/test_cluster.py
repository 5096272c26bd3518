"""`--scheduler`, on a real Dask cluster that listens on loopback only."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from instructor import RIGHT, Desk, assert_error
from support import students_in

from benchmarks.kills import Trial, family, soon, unbroken_outputs, write_class

PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
        assert soon(lambda: file.exists() and file.read_text().endswith("}"), 60)
        self.address = json.loads(file.read_text())["address"]
        self.workers = [
            self._start("worker", self.address, "--no-nanny", "--nthreads", n) for n in (1, 2)
        ]
        assert soon(lambda: (folder / "log").read_text().count("Registered to") == 2, 60)

    def _start(self, *arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *map(str, arguments), *PRIVATE],
            cwd=self.folder,
            env=os.environ | {"TMPDIR": str(self.folder)},
            stderr=self._stack.enter_context((self.folder / "log").open("a")),
        )
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process

    def busy(self):
        return [worker for worker in self.workers if family(worker.pid, 3)]

    def leftovers(self):
        zygotes = [zygote for w in self.workers if w.poll() is None for zygote in family(w.pid, 1)]
        return zygotes + list(self.folder.glob("grader-*"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The tests share it, and the last two take it apart."""
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture(scope="module")
def submissions(tmp_path_factory):
    return write_class(tmp_path_factory.mktemp("spread") / "class", 18)


@pytest.fixture(scope="module")
def local(submissions):
    return unbroken_outputs(submissions)


def test_every_listener_is_on_loopback(cluster):
    for process in [cluster.scheduler, *cluster.workers]:
        sockets = psutil.Process(process.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_workers_are_confined_and_need_no_shared_course(cluster, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("0")
    peeks = RIGHT.replace("default=0", f"default=int(open({str(secret)!r}).read())")
    desk = Desk(tmp_path, {"s001.py": RIGHT, "s002.py": peeks})
    # Only the grader has the course at this path: for any other process it leads elsewhere.
    if os.geteuid() or not shutil.which("unshare"):
        pytest.skip("only root can hide the course from the workers")
    hidden = tmp_path / "hidden"
    hidden.mkdir()
    script = 'mount -t tmpfs none hidden && cp -r course/* hidden && rm -r course && exec "$@"'
    command = [sys.executable, "-m", "grader", "grade", "class", "--out=out", "--course=hidden"]
    command += ["--scheduler", cluster.address]
    subprocess.run(["unshare", "-m", "sh", "-c", script, "-", *command], cwd=tmp_path, check=True)
    assert not any(hidden.iterdir())
    assert desk.scores() == {"s001": 10, "s002": 6} and desk.results()["sandbox"] != "none"
    assert "PermissionError" in students_in(desk.out)["s002"]["exercises"]["longest_run"]["message"]
    assert soon(lambda: not cluster.leftovers())


def test_a_killed_grader_resumes_and_clears_the_workers(cluster, submissions, local, tmp_path):
    trial = Trial(submissions, tmp_path, "--scheduler", cluster.address).start()
    assert soon(cluster.busy, 60)
    trial.process.kill()
    assert trial.harm(local) == []
    assert soon(lambda: not cluster.leftovers())


def test_grades_equal_the_local_ones_when_a_worker_is_killed(cluster, submissions, local, tmp_path):
    trial = Trial(submissions, tmp_path, "--scheduler", cluster.address).start()
    assert soon(lambda: family(cluster.workers[1].pid, 3), 60)
    cluster.workers.pop().kill()
    assert trial.finish() == 0, trial.errors
    assert trial.outputs() == local
    assert soon(lambda: not cluster.leftovers())


def test_a_scheduler_that_dies_is_a_clear_error(cluster, submissions, tmp_path):
    trial = Trial(submissions, tmp_path, "--scheduler", cluster.address).start()
    assert soon(cluster.busy, 60)
    cluster.scheduler.kill()
    assert trial.finish() == 1 and trial.outputs() == {}
    [line] = trial.errors.splitlines()
    assert f"The cluster at {cluster.address} failed" in line


@pytest.mark.parametrize("scheme", ["tcp", "misspelt"])
def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        done = Desk(tmp_path, {"s001.py": RIGHT}).attempt("--scheduler", address)
    assert_error(done, 2, f"Cannot reach a Dask scheduler at {address}")
