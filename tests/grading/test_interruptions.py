"""Kills and full disks. Only this file's own processes and folders are touched."""

import gc
import os
import random
import resource
import signal
from contextlib import contextmanager

import pytest
from instructor import RIGHT, Desk, assert_error, grader_here
from support import grader, run

from benchmarks.kills import (
    GENERATIONS,
    TARGETS,
    Trial,
    family,
    soon,
    unbroken_outputs,
    write_class,
)
from grader.classroom.pool import run_in_pool


@pytest.fixture(scope="module")
def submissions(tmp_path_factory):
    return write_class(tmp_path_factory.mktemp("kills") / "class", 6)


@pytest.fixture(scope="module")
def unbroken(submissions):
    return unbroken_outputs(submissions)


def under_way(trial, generation=3):
    assert soon(lambda: family(trial.process.pid, generation), 60)
    return trial


@contextmanager
def small_disk(folder, size):
    folder.mkdir(exist_ok=True)
    if os.geteuid() or run("mount", "-t", "tmpfs", "-o", f"size={size}", "none", folder).returncode:
        pytest.skip("only root can mount a small disk")
    try:
        yield lambda size: run("mount", "-o", f"remount,size={size}", folder)
    finally:
        run("umount", "--lazy", folder)


@pytest.mark.parametrize("target", TARGETS)
def test_a_kill_does_no_harm(submissions, unbroken, tmp_path, target):
    trial = under_way(Trial(submissions, tmp_path).start())
    assert trial.strike(target, random.Random(0))
    if target == "Ctrl-C":
        assert trial.finish() == 130 and "Traceback" not in trial.errors
    assert trial.harm(unbroken, must_finish=target in GENERATIONS[1:]) == []


def test_killing_an_unconfined_run_leaves_no_process(submissions, tmp_path):
    trial = under_way(Trial(submissions, tmp_path, "--no-sandbox").start(), 2)
    workers = family(trial.process.pid, 2)
    trial.process.kill()
    trial.finish()
    assert soon(lambda: not any(worker.is_running() for worker in workers))
    assert not trial.survivors()


def test_a_second_run_at_once_is_refused(submissions, unbroken, tmp_path, monkeypatch):
    monkeypatch.setattr("grader.classroom.store.SECONDS_TO_WAIT", 0)
    trial = under_way(Trial(submissions, tmp_path).start())
    trial.process.send_signal(signal.SIGSTOP)
    second = grader_here("grade", submissions, "--out", trial.out)
    trial.process.send_signal(signal.SIGCONT)
    assert trial.finish() == 0 and trial.outputs() == unbroken
    assert_error(second, 2, "Another run is using")


@pytest.mark.parametrize("size", ["8k", "64k"])
def test_a_full_results_disk_does_no_harm(submissions, unbroken, tmp_path, size):
    trial = Trial(submissions, tmp_path)
    with small_disk(trial.out, size) as resize:
        assert trial.start().finish() == 1
        [line] = trial.errors.splitlines()
        assert str(trial.out) in line
        resize("9m")
        assert trial.harm(unbroken) == []


def test_a_disk_that_fills_among_the_pages_does_no_harm(submissions, unbroken, tmp_path):
    trial = Trial(submissions, tmp_path)
    trial.out.mkdir()
    with small_disk(trial.out / "feedback", "20k") as resize:
        assert trial.start().finish() == 1 and "No space left on device" in trial.errors
        assert trial.outputs().keys() < unbroken.keys() and "feedback/s000.html" in trial.outputs()
        resize("9m")
        assert trial.harm(unbroken) == []


def test_a_full_temporary_disk_is_no_students_fault(submissions, unbroken, tmp_path):
    trial = Trial(submissions, tmp_path)
    with small_disk(trial.temporary, "16k") as resize:
        assert trial.start().finish() == 1 and "set TMPDIR" in trial.errors
        resize("200m")
        assert trial.harm(unbroken) == []


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    desk = Desk(tmp_path, {f"s{number:03}.py": "x = 1" for number in range(99)} | {"t.py": RIGHT})
    desk.grade("--kata", "runs")
    before = desk.results()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (16_000, 16_000))

    done = grader("export", desk.out, "--late-penalty", 5, preexec_fn=limit)
    assert_error(done, 1, str(desk.out / "results.json"))
    assert desk.results() == before and not list(desk.out.glob("*.partial"))


def test_the_pool_runs_no_collector_callback_that_could_swallow_its_exit():
    def collect(_):
        gc.collect()
        return "no callback ran"

    parent = os.getpid()

    def end_at_once(*_):
        if os.getpid() != parent and signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
            os._exit(1)

    gc.callbacks.append(end_at_once)
    try:
        assert dict(run_in_pool(collect, {"task": None}, 1)) == {"task": "no callback ran"}
    finally:
        gc.callbacks.remove(end_at_once)
