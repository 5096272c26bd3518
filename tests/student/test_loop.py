"""`watch`, `hint`, `progress`, `reset` and `plot`."""

import signal
import subprocess
import sys

import pytest
from support import GRADER, ROOT, SOLUTION, STUB, copy_course, grader, solution_with

from grader.course.model import load_course
from grader.student.pictures import pictures
from grader.student.tutor import Tutor

WRONG = solution_with("def accuracy(X, w, y): return 100 * np.mean(np.sign(X @ w) == y)")


@pytest.fixture
def kit(tmp_path):
    return copy_course(tmp_path, "01_data", "02_classifier", solutions=False)


def save(kit, source):
    (kit / "exercises/02_classifier/classifier.py").write_text(source, "utf-8")


def test_watch_shows_the_current_exercise_after_each_save(kit):
    command = [*GRADER, "watch"]
    with subprocess.Popen(command, cwd=kit, stdout=subprocess.PIPE, encoding="utf-8") as watch:

        def screen():
            lines = [watch.stdout.readline()]
            while lines[-1] and "Ctrl-C" not in lines[-1]:
                lines.append(watch.stdout.readline())
            return "".join(lines)

        try:
            assert "Next: write standardize" in screen()
            save(kit, WRONG)
            shown = screen()
            assert "accuracy: " in shown
            assert "100 times" in shown
            assert "loss" not in shown
            assert "100 * np.mean" in screen()  # The search adds the line a moment later.
            save(kit, SOLUTION)
            assert "7/12 exercises" in screen()
        finally:
            if sys.platform == "win32":
                watch.kill()
            else:
                watch.send_signal(signal.SIGINT)
                assert watch.wait(20) == 0


def test_hints_come_one_at_a_time_for_the_current_exercise(kit):
    save(kit, WRONG)
    first, second, third = (grader("hint", cwd=kit).stdout for _ in range(3))
    assert "Hint 1 of" in first
    assert "for accuracy" in first
    assert "Hint 2" not in first
    assert "Hint 2" in second
    assert "every hint" in third
    assert "for train" in grader("hint", "train", cwd=kit).stdout
    assert grader("hint", "nothing", cwd=kit).returncode == 2


def test_progress_lists_every_exercise_with_its_points(kit):
    save(kit, WRONG)
    shown = grader("progress", cwd=kit / "exercises/01_data").stdout
    assert shown.count("/4") > 4
    assert "classifier: 34/40" in shown
    assert "correlation" in shown


def test_reset_keeps_every_backup(kit):
    for source in (WRONG, SOLUTION):
        save(kit, source)
        assert grader("reset", "classifier", cwd=kit).returncode == 0
    assert (kit / "exercises/02_classifier/classifier.py").read_text("utf-8") == STUB
    assert [path.read_text("utf-8") for path in sorted(kit.glob(".kata/*.py"))] == [WRONG, SOLUTION]


def test_plot_draws_what_it_can_and_names_what_is_missing(kit):
    assert "needs a working train" in grader("plot", "classifier", cwd=kit).stdout
    save(kit, SOLUTION[: SOLUTION.index("def feature_weights")])
    done = grader("plot", "classifier", cwd=kit)
    assert (done.returncode, "needs a working feature_weights" in done.stdout) == (1, True)
    assert {path.read_bytes()[1:4] for path in kit.glob("plots/*")} == {b"PNG"}


@pytest.mark.parametrize("kata", load_course(ROOT).katas, ids=lambda kata: kata.name)
def test_every_picture_is_drawn_from_the_solution_and_labelled(kata):
    tutor = Tutor(load_course(ROOT), kata, {kata.stub.name: kata.solution.read_bytes()})
    figures = dict(pictures(tutor))
    assert figures
    for figure in figures.values():
        assert not isinstance(figure, str), figure
        assert figure.get_suptitle()
        labels = [axes.get_xlabel() or axes.get_ylabel() for axes in figure.axes]
        assert any(labels) or figure.get_supxlabel()


def test_outside_a_course_the_error_says_where_to_go(tmp_path):
    done = grader("progress", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


HALF_WRITTEN = """import numpy as np
print("top")
def sigmoid(x):
    print("got", x)
    return ???
def loss(X, w, y): return 42
sigmoid(3)
print("after")
"""


def test_run_goes_up_to_a_blank_names_it_and_carries_on(kit):
    save(kit, HALF_WRITTEN)
    done = grader("run", cwd=kit)
    assert done.returncode == 1
    assert (
        done.stdout == "top\ngot 3\nLine 7 stops: it reaches the ??? at classifier.py:5.\nafter\n"
    )
    save(kit, SOLUTION + "raise SystemExit")
    assert grader("run", "classifier", cwd=kit).returncode == 0


def test_a_failing_call_can_be_pasted_at_the_prompt_which_has_the_lessons_data(kit):
    save(kit, WRONG)
    shown = grader("progress", "--kata", "classifier", cwd=kit).stdout.splitlines()
    call, got = (next(s for s in shown if s.startswith(f"  {n} "))[12:] for n in ("call", "got"))
    typed = f"print(f'{{{call}:.4g}}')\nprint(X_real.shape)\n"
    assert f"{got}\n>>> (569, 31)\n" in grader("shell", cwd=kit, input=typed).stdout
