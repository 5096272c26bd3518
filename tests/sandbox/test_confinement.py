"""Each probe is stopped on every tier, and gets through once its guards are taken out."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from probes import PROBES
from small_course import SMALL
from support import GRADER, ROOT, run, solution_with, students_in, write_files
from systems import NO_LANDLOCK, ORDINARY_USER, as_root, without

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is Linux's")
SCRIPT = Path(__file__).with_name("probes.py")

# guard: (its file, its text, what takes its place)
GUARDS = {
    "walls": ("inside/zygote.py", "self.walls.enter()", "os.chdir(self.walls.scratch)"),
    "filter": ("inside/zygote.py", "self.filter.install()", "pass"),
    "limits": ("inside/zygote.py", "resource.setrlimit(kind, (most, most))", "pass"),
    "capabilities": ("inside/zygote.py", "syscalls.drop_capabilities()", "pass"),
    "descriptors": ("inside/zygote.py", "os.closerange(low + 1, high)", "pass"),
    "wipe": ("inside/zygote.py", "if self.walls.scratch.stat().st_mtime:", "if False:"),
    "environment": ("launchers.py", "env=environment", "env={**os.environ, **environment}"),
    "watchdog": ("watchdog.py", "self._inspect(watch, process)", "None"),
    "restart": ("session.py", "self.connection.stop()", "pass"),
}


def probe(prefix, *names, **options):
    done = run(*prefix, sys.executable, SCRIPT, ROOT, *names, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("prefix", "tier"),
    [
        pytest.param([], "landlock", id="this user"),
        pytest.param(NO_LANDLOCK, "unprivileged user", id="root without Landlock", marks=as_root),
    ],
)
def test_no_probe_gets_through(prefix, tier):
    assert probe(prefix) == {"tier": tier, "through": [], "ordinary code works": True}


@as_root
def test_no_probe_gets_through_as_an_ordinary_user():
    assert probe(ORDINARY_USER) == {"tier": "landlock", "through": [], "ordinary code works": True}


@pytest.mark.parametrize("guards", sorted({guards for guards, _ in PROBES.values()}))
def test_probes_get_through_without_their_guards(guards, tmp_path):
    if "capabilities" in guards and os.geteuid():
        pytest.skip("Yama stops an ordinary user before any guard of ours")
    shutil.copytree(ROOT / "grader", tmp_path / "grader")
    for guard in guards.split():
        file, old, new = GUARDS[guard]
        path = tmp_path / "grader/sandbox" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
    names = [name for name, (own, _) in PROBES.items() if own == guards]
    assert probe([], *names, env={**os.environ, "PYTHONPATH": str(tmp_path)})["through"] == names


LATE_IMPORTS = """
from numpy import *  # Its optional imports need no classmate to have loaded them.
import fractions, statistics
import scipy as sp
from tqdm import tqdm

def sigmoid(x):
    from numpy.polynomial import Polynomial
    for _ in tqdm(range(statistics.mode([1]))):
        return Polynomial([-1, 2])(sp.special.expit(x)) * float(fractions.Fraction(1))
"""


@pytest.mark.parametrize(
    ("prefix", "options", "tier"),
    [
        pytest.param([], [], "landlock"),
        pytest.param(NO_LANDLOCK, [], "unprivileged user", marks=as_root),
        pytest.param(without(444, "chroot"), ["--no-sandbox"], "none"),
        pytest.param(without(444, "chroot"), ["--trusted"], "none"),
    ],
)
def test_every_tier_gives_the_same_grades_and_is_recorded(prefix, options, tier, tmp_path):
    wrong = solution_with("def sigmoid(x): return np.tanh(x)")
    files = {"s001.py": solution_with(LATE_IMPORTS), "s002.py": wrong}
    out = tmp_path / "out"
    folder = write_files(tmp_path / "class", files)
    done = run(*prefix, *GRADER, "grade", folder, "--out", out, *SMALL, *options)
    assert done.returncode == 0, done.stderr
    assert [student["score"] for student in students_in(out).values()] == [40, 36]
    assert json.loads((out / "results.json").read_bytes())["sandbox"] == tier
    assert ("without a sandbox" in done.stdout) == (tier == "none")


@pytest.mark.parametrize("command", ["grade", "check"])
def test_with_no_way_to_confine_nothing_is_run(command, tmp_path):
    marker = tmp_path / "ran"
    work = {"s001.py": solution_with(f"def sigmoid(x): open({str(marker)!r}, 'w')")}
    options = ["--out", tmp_path / "out"] if command == "grade" else []
    folder = write_files(tmp_path / "class", work)
    done = run(*without(444, "chroot"), *GRADER, command, folder, *SMALL, *options)
    assert done.returncode == 2
    assert all(way in done.stderr for way in ("Linux", "WSL", "container", "--no-sandbox"))
    assert not marker.exists()
