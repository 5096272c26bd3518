"""Grading with the sandbox in a container.

A stand-in for podman runs the built engine as a plain process, so most of these are quick. The
real one is used if GRADER_BASE_IMAGE names an image with this Python, pip and libseccomp2.
"""

import json
import os
import sys
from contextlib import closing

import pytest
from small_course import SMALL
from support import ROOT, SOLUTION, grader, solution_with, students_in, write_files

from grader.course.limits import Limits
from grader.errors import GraderFault, UserError
from grader.runtime.program import Program
from grader.sandbox import launchers
from grader.sandbox.containers import image
from grader.sandbox.sandboxes import Sandboxes

STAND_IN = f"""#!{sys.executable}
import os, pathlib, shutil, sys
home, (verb, *rest) = pathlib.Path(__file__).parent, sys.argv[1:]
with open(home / "calls", "a") as calls:
    print(verb, *rest, file=calls)
if (home / f"no {{verb}}").exists():
    sys.exit(f"{{verb}} went wrong")
if verb == "image":
    sys.exit(not (home / rest[-1]).exists())
if verb == "build":
    shutil.copytree(rest[-1], home / rest[-2])
if verb == "run":
    os.chdir(home / rest[-1])
    os.execv(sys.executable, [sys.executable, "-m", "grader.sandbox.containers.server"])
"""
READS_A_FILE_OF_OURS = f"""
def accuracy(X, w, y):
    try:
        return len(open({__file__!r}).read())
    except OSError:
        raise ValueError("it is hidden")
"""
CLASS = {
    "s001.py": SOLUTION,
    "s002.py": solution_with("def sigmoid(x): return np.tanh(x)"),
    "s003.py": solution_with("def accuracy(X, w, y):\n    while True: pass"),
    "s004.py": solution_with(READS_A_FILE_OF_OURS),
    "s005/classifier.py": solution_with("def accuracy(X, w, y): return int(open('n.txt').read())"),
    "s005/n.txt": "42",
    "s006.py": solution_with("def accuracy(X, w, y): return np.sum(np.sign(X @ w) == y)"),
}
OPTIONS = [*SMALL, "--seed", 1, "--limit", "seconds=1"]


def install_stand_in(folder, name="podman"):
    write_files(folder, {name: STAND_IN})
    (folder / name).chmod(0o755)
    return folder / name


def calls(runner):
    return [line.split() for line in runner.with_name("calls").read_text().splitlines()]


def graded(folder, out, **variables):
    environment = {k: v for k, v in os.environ.items() if k != image.RUNNER} | variables
    done = grader(
        "grade", folder / "class", "--out", folder / out, *OPTIONS, env=environment, timeout=900
    )
    assert done.returncode == 0, done.stderr
    assert json.loads((folder / out / "results.json").read_bytes())["sandbox"] != "none"
    return {id: student["exercises"] for id, student in students_in(folder / out).items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("containers")
    write_files(folder / "class", CLASS)
    return folder


@pytest.fixture(scope="module")
def native(folder):
    results = graded(folder, "native")
    statuses = [exercises["accuracy"]["status"] for exercises in results.values()]
    assert statuses == ["passed", "passed", "timeout", "error", "failed", "failed"]
    return results


@pytest.fixture
def on_a_mac(tmp_path, monkeypatch):
    """Whose only programs are those that a test puts in its folder."""
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(image.RUNNER, raising=False)


def test_results_are_the_same_from_one_image_with_no_network_and_no_folder(folder, native):
    runner = install_stand_in(folder / "bin")
    assert graded(folder, "relayed", GRADER_CONTAINER=str(runner)) == native
    environment = os.environ | {image.RUNNER: runner}
    checked = grader("check", folder / "class/s002.py", *SMALL, env=environment)
    assert (checked.returncode, "36/40" in checked.stdout, checked.stderr) == (1, True, "")

    assert [call[0] for call in calls(runner)].count("build") == 1
    runs = [call for call in calls(runner) if call[0] == "run"]
    assert len(runs) >= 2
    assert all("--network=none" in call and "/" not in "".join(call) for call in runs)


@pytest.mark.skipif(not os.environ.get(image.BASE_IMAGE), reason="needs GRADER_BASE_IMAGE")
def test_results_are_the_same_in_a_real_container(folder, native):
    runner = os.environ.get(image.RUNNER, "podman")
    assert graded(folder, "contained", GRADER_CONTAINER=runner) == native


def test_the_image_has_the_courses_libraries_and_nothing_else_of_it():
    files = image.build_files(["scipy.special", "sklearn.tree", "json"])
    names = {line.split("==")[0] for line in files["requirements.txt"].decode().splitlines()}
    assert {"numpy", "scipy", "scikit-learn", "matplotlib"} <= names
    assert not {"json", "flask", "pandas"} & names
    assert {name.split("/")[0] for name in files} == {"Dockerfile", "requirements.txt", "grader"}
    assert all(
        f'"{line};' in (ROOT / "pyproject.toml").read_text() for line in image.LINUX_REQUIREMENTS
    )


def test_podman_is_used_when_docker_is_not_running_and_new_libraries_make_a_new_image(
    on_a_mac, tmp_path, monkeypatch
):
    install_stand_in(tmp_path / "a", "docker").with_name("no info").touch()
    podman = install_stand_in(tmp_path / "b")
    monkeypatch.setenv("PATH", f"{tmp_path / 'a'}:{tmp_path / 'b'}")
    said = []
    first, second = (image.image_for(allowed, said.append) for allowed in ([], ["scipy"]))
    assert image.is_wanted()
    assert (first.runner, len(said)) == (str(podman), 2)
    assert first.tag != second.tag


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        (None, "Install Docker or podman"),
        ("info", "podman is installed, but not running: info went wrong"),
        ("build", "(?s)could not be built.*build went wrong"),
    ],
)
def test_without_an_image_the_error_names_the_cause(broken, words, on_a_mac, tmp_path):
    if broken:
        install_stand_in(tmp_path).with_name(f"no {broken}").touch()
    with pytest.raises(UserError, match=words):
        image.image_for([], print)


def test_a_container_that_stops_is_the_graders_fault_and_not_the_students(tmp_path):
    runner = install_stand_in(tmp_path)
    runner.with_name("no run").touch()
    sandboxes = Sandboxes(Limits(), True, image.Image(str(runner), "tag"))
    fault = pytest.raises(GraderFault, match="container stopped: run went wrong")
    with fault, closing(sandboxes), sandboxes.lend() as sandbox:
        sandbox.open(Program(file="nothing.py", statements=[])).run([])


def test_without_libseccomp_the_advice_is_to_install_it(monkeypatch):
    assert "libseccomp2" not in str(launchers.cannot_confine("no Landlock"))
    monkeypatch.setattr(launchers, "find_library", lambda name: None)
    advice = str(launchers.cannot_confine("no library"))
    assert "install libseccomp2" in advice
    assert "container" not in advice
