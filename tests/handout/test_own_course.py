"""An instructor's own course: starting it, setting its rules, and handing it out."""

import re
import shutil
import tomllib

import pytest
from handout_support import RUNS, contents, edit, must, own_course
from support import GRADER, ROOT, grade, grader, lost, write_files

from grader.authoring.bundles import classroom50, gradescope
from grader.authoring.kit import write_kit
from grader.authoring.scaffold import scaffold
from grader.checks.recorder import record, write_recording
from grader.course.model import load_course
from grader.errors import UserError
from grader.files import files_in
from grader.public.engine import engine_imports
from grader.public.imports import imported_by


@pytest.fixture
def course(tmp_path):
    return own_course(tmp_path)


def hand_out(root, folder, *names):
    course = load_course(root)
    write_kit(course, course.select(names), folder, notebooks=False)
    return contents(folder)


def test_a_new_kata_in_an_empty_folder_is_sound(tmp_path):
    must(*GRADER, "new", "vectors", cwd=tmp_path)
    assert must(*GRADER, "verify", cwd=tmp_path).startswith("vectors: sound")


def test_a_new_kata_joins_a_course_that_allows_no_library(course):
    before = contents(course)
    must(*GRADER, "new", "stacks", cwd=course / "exercises")
    assert before.items() <= contents(course).items()
    assert (course / "exercises/02_stacks/stacks.py").is_file()
    verdicts = [line.partition(";")[0] for line in must(*GRADER, "verify", cwd=course).splitlines()]
    assert verdicts == ["runs: sound", "stacks: sound"]


@pytest.mark.parametrize("name", ["runs", "Two words", "../up", "test_it", "conftest", ""])
def test_a_name_that_would_not_work_is_refused(course, name):
    before = contents(course)
    with pytest.raises(UserError):
        scaffold(name, course)
    assert contents(course) == before


def test_its_points_limits_and_imports_hold(course, tmp_path):
    edit(course / "exercises/01_runs/kata.toml", "points = 4", "points = 15")
    edit(course / "exercises/course.toml", "seconds = 2", "seconds = 0.5")
    answers = {
        "right.py": RUNS,
        "endless.py": RUNS[: RUNS.index("def longest_run")]
        + "def longest_run(text):\n    while True: pass",
        "library.py": RUNS.replace("return max(", "import numpy; return numpy.int64(0) + max("),
    }
    students = grade(tmp_path, answers, "--course", course)
    assert students["right"]["score"] == 21
    assert "after 0.5 s" in students["endless"]["exercises"]["longest_run"]["message"]
    assert lost(students["library"]) == {"longest_run": "failed"}
    assert "numpy" in students["library"]["exercises"]["longest_run"]["message"]


def test_a_hidden_check_shows_only_its_title_and_verdict(course, tmp_path):
    edit(course / "solutions/01_runs/test_private.py", '"  777 "', '"  ☂☂☂ "')
    edit(course / "solutions/01_runs/test_private.py", '"7"', '"☂"')
    echoes = """
import sys
from itertools import groupby

def run_lengths(text):
    print(text)
    vars(sys).setdefault("seen", []).insert(0, text)
    with open("seen", "w", encoding="utf-8") as file:
        file.write(text)
    return [(letter, len(list(run))) for letter, run in groupby(text.strip())]

def longest_run(text):
    import glob
    seen = vars(sys).get("seen", []) + [open(name).read() for name in glob.glob("seen")]
    raise ValueError([text for text in seen if not text.isascii()])  # as only the hidden one is
"""
    results = grade(tmp_path, {"s001.py": echoes}, "--course", course)["s001"]["exercises"]
    title = "treats spaces and digits like any other character"
    assert results["run_lengths"]["score"] == 4
    assert results["run_lengths"]["hidden"] == [{"title": title, "points": 2, "passed": False}]
    assert "ValueError: []" in results["longest_run"]["message"]
    (page,) = (path.read_text("utf-8") for path in tmp_path.glob("out/feedback/*.html"))
    assert title in page and "☂" not in page + str(results)


def test_a_kit_tells_the_weight_of_the_checks_that_it_lacks(course, tmp_path):
    kit = hand_out(course, tmp_path / "kit")
    assert b"2 of them from your instructor's own checks" in kit["exercises/01_runs/runs.py"]
    write_files(tmp_path / "kit", {"exercises/01_runs/runs.py": RUNS})
    done = grader("check", ".", "--course", ".", cwd=tmp_path / "kit")
    assert done.returncode == 0
    assert "8/8 points" in done.stdout and "worth 2 more points" in done.stdout


def test_a_kit_holds_and_needs_only_what_its_katas_do(course, tmp_path):
    def needs(kit):
        return " ".join(tomllib.loads(kit["pyproject.toml"].decode())["project"]["dependencies"])

    scaffold("stacks", course)
    edit(course / "exercises/02_stacks/test_stacks.py", "spread = ", "import sklearn\nspread = ")
    edit(course / "exercises/course.toml", "[]", '["yaml"]')
    runs = hand_out(course, tmp_path / "runs", "runs")
    assert not [name for name in runs if "stacks" in name]
    assert "pyyaml" in needs(runs) and "scikit-learn" not in needs(runs)
    assert "scikit-learn" in needs(hand_out(course, tmp_path / "both"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"exercises/01_runs/runs (copy).py": RUNS}, "defines run_lengths"),
        ({"exercises/try.ipynb": '["x = 1\\ndef longest_run (t):"]'}, "defines longest_run"),
        ({"exercises/notes.txt": "longest_run = lambda text: 3"}, "defines longest_run"),
        (
            {"solutions/01_runs/runs.py": RUNS.replace("SOLUTION", "", 2)},
            "run_lengths in .* needs",
        ),
        ({"solutions/01_runs/runs.py": RUNS.replace("END", "Begin", 1)}, "SOLUTION"),
        ({"exercises/course.toml": "title='x'\nallowed_imports=['absent.part']"}, "lists absent"),
    ],
)
def test_a_kit_that_would_leak_or_not_work_is_refused(course, tmp_path, files, cause):
    with pytest.raises(UserError, match=cause):
        hand_out(write_files(course, files), tmp_path / "kit")
    assert not (tmp_path / "kit").exists()


@pytest.mark.parametrize("target", ["work", "work/mine.txt"])
def test_nothing_is_overwritten(course, tmp_path, target):
    write_files(tmp_path / "work", {"mine.txt": "mine"})
    done = grader("handout", tmp_path / target, cwd=course)
    assert done.returncode == 2 and str(tmp_path / target) in done.stderr
    loaded = load_course(course)
    for build in (gradescope, classroom50):
        with pytest.raises(UserError):
            build(loaded, loaded.katas, tmp_path / target)
    assert contents(tmp_path / "work") == {"mine.txt": b"mine"}


def test_a_fresh_clone_of_an_empty_repository_takes_a_kit(course, tmp_path):
    write_files(tmp_path / "clone", {".git/HEAD": "ref: refs/heads/main\n"})
    assert {".git/HEAD", "README.md"} <= hand_out(course, tmp_path / "clone").keys()


def test_a_kit_holds_only_the_students_side_of_the_engine(course, tmp_path):
    kit = hand_out(course, tmp_path / "kit")
    packages = {name.split("/")[2] for name in kit if name.startswith(".engine/")}
    assert {"student", "checks", "sandbox"} <= packages
    assert not packages & {"authoring", "classroom", "desk"}
    assert not [name for name in kit if "reports/templates" in name]
    needs = " ".join(tomllib.loads(kit["pyproject.toml"].decode())["project"]["dependencies"])
    assert "pyseccomp" in needs
    assert not re.findall("flask|jinja2|markdown|openpyxl|scipy", needs)


def test_the_quick_reading_of_the_engines_imports_misses_none():
    engine = files_in(ROOT / "grader", lambda path: path.suffix == ".py")
    for name, source in engine.items():
        assert engine_imports({name: source}) >= imported_by({name: source}), name


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("solutions/01_network/network.py", "np.random.randn(hidden)", "np.random.rand(hidden)"),
        ("exercises/01_network/activations.py", "return ", "return 2 * "),
    ],
    ids=["solution", "given file"],
)
def test_a_kit_never_holds_results_from_before_an_edit(tmp_path, file, old, new):
    course = shutil.copytree(ROOT / "examples/network", tmp_path / "network")
    [kata] = load_course(course).katas
    write_recording(kata)
    edit(course / file, old, new)
    handed_out = hand_out(course, tmp_path / "kit")["exercises/01_network/recorded_network.bin"]
    assert handed_out == record(kata).as_bytes() != kata.recording.read_bytes()


def test_a_katas_folder_opens_by_naming_the_file_to_edit(course, tmp_path):
    lesson = hand_out(course, tmp_path / "kit")["exercises/01_runs/README.md"].decode()
    assert "Edit only [`runs.py`](runs.py)" in lesson.split("\n")[1]
    assert lesson.endswith((course / "exercises/01_runs/README.md").read_text("utf-8"))


def test_a_kit_runs_under_pytest_though_its_course_has_no_conftest(course, tmp_path):
    (course / "exercises/conftest.py").unlink()
    assert b"grader.student.plugin" in hand_out(course, tmp_path / "kit")["exercises/conftest.py"]
