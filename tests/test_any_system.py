"""What must work alike on Linux, macOS and Windows, as a user would run it."""

import os
import sys

import pytest
from small_course import SMALL
from support import (
    SOLUTION,
    copy_course,
    grade,
    grader,
    lost,
    run,
    solution_with,
    write_files,
)

PRINTS_SIGMA = solution_with("def sigmoid(x):\n    print('σ of', x)\n    return np.tanh(x)")
WINDOWS_PIPES = os.environ | {"PYTHONIOENCODING": "cp1252"}
CLASS = {
    "s001.py": SOLUTION,
    "s002.py": PRINTS_SIGMA,
    "s003.py": solution_with("def accuracy(X, w, y):\n    while True: pass"),
    "s004.py": solution_with("def accuracy(X, w, y):\n    import os; os._exit(0)"),
}
OPTIONS = [*SMALL, "--trusted", "--limit", "seconds=1", "--jobs", 2]


@pytest.mark.parametrize("command", [["pytest", "exercises"], ["grader", "progress"]])
def test_piped_output_keeps_its_greek_and_its_lines(command, tmp_path):
    kit = copy_course(tmp_path, "02_classifier", solutions=False)
    write_files(kit, {"exercises/02_classifier/classifier.py": PRINTS_SIGMA})
    shown = run(sys.executable, "-m", *command, cwd=kit, env=WINDOWS_PIPES).stdout
    assert "\n  printed   σ of" in shown
    assert "\\u03c3" not in shown


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("élèves")
    return folder, grade(folder, CLASS, *OPTIONS)


def test_a_trusted_class_gets_its_grades(graded):
    assert [lost(student) for student in graded[1].values()] == [
        {},
        {"sigmoid": "failed"},
        {"accuracy": "timeout"},
        {"accuracy": "error"},
    ]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows holds an open file")
def test_grades_that_excel_holds_stop_the_run_and_nothing_changes(graded):
    import _winapi as windows

    def reports():
        files = [path for path in out.rglob("[!.]*") if path.is_file()]
        return {path: path.read_bytes() for path in files}

    out = graded[0] / "out"
    before = reports()
    late = write_files(graded[0] / "late", {"s005.py": SOLUTION})
    # Excel lets others read a CSV file and no more, and leaves no lock file beside it.
    access, share = windows.GENERIC_READ | windows.GENERIC_WRITE, 1
    excel = windows.CreateFile(
        str(out / "grades.csv"), access, share, 0, windows.OPEN_EXISTING, 0, 0
    )
    try:
        refused = grader("grade", late, "--out", out, *OPTIONS)
    finally:
        windows.CloseHandle(excel)
    assert (refused.returncode, "such as Excel" in refused.stderr) == (2, True)
    assert reports() == before
    assert grader("grade", late, "--out", out, *OPTIONS).returncode == 0
    assert "s005" in (out / "grades.csv").read_text("utf-8")
