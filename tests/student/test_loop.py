"""`watch`, `hint`, `progress`, `reset` and `plot`."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest
from support import GRADER, SOLUTION, STUB, copy_course, grader, solution_with

from grader.cli import student
from grader.course.model import load_course
from grader.errors import UserError
from grader.student.tutor import Tutor

WRONG = solution_with("def accuracy(X, w, y): return 100 * np.mean(np.sign(X @ w) == y)")


@pytest.fixture
def kit(tmp_path, monkeypatch):
    """It is also the working folder."""
    monkeypatch.chdir(tmp_path)
    return copy_course(tmp_path, "01_data", "02_classifier", solutions=False)


@pytest.fixture
def printed(capsys):
    """Runs a command in this process, and gives what it printed."""

    def printed(command, *arguments):
        command(*arguments)
        return capsys.readouterr().out

    return printed


def save(kit, source):
    """In one step, so that `watch` never sees half a file."""
    (kit / "saved").write_text(source, "utf-8")
    (kit / "saved").replace(kit / "exercises/02_classifier/classifier.py")


def test_watch_shows_the_current_exercise_after_each_save(kit):
    command = [*GRADER, "watch"]
    with subprocess.Popen(command, cwd=kit, stdout=subprocess.PIPE, encoding="utf-8") as watch:

        def screen_with(text):
            """One save may be reported twice, so screens without the text are passed over."""
            screen = ""
            for line in watch.stdout:
                screen += line
                if "Ctrl-C" in line:
                    if text in screen:
                        return screen
                    screen = ""
            raise AssertionError(f"watch ended before it showed {text!r}")

        giving_up = threading.Timer(120, watch.kill)
        giving_up.start()
        try:
            screen_with("Next: write standardize")
            save(kit, WRONG)
            shown = screen_with("accuracy: ")
            assert "100 times" in shown and "loss" not in shown
            screen_with("100 * np.mean")  # The search adds the line a moment later.
            save(kit, "x = 1\n" * 200_000)
            screen_with("This save cannot be checked: Over the limit")
            save(kit, SOLUTION)
            screen_with("7/12 exercises")
        finally:
            giving_up.cancel()
            if sys.platform == "win32":
                watch.kill()
            else:
                watch.send_signal(signal.SIGINT)
                assert watch.wait(20) == 0


def test_hints_come_one_at_a_time_for_the_current_exercise(kit, printed):
    save(kit, WRONG)
    first, second, third = (printed(student.hint, None) for _ in range(3))
    assert "Hint 1 of" in first and "for accuracy" in first and "Hint 2" not in first
    assert "Hint 2" in second
    assert "every hint" in third
    assert "for train" in printed(student.hint, "train")
    with pytest.raises(UserError, match="no exercise called 'nothing'"):
        student.hint("nothing")


def test_in_a_katas_folder_the_hint_is_for_that_kata(kit, printed, monkeypatch):
    monkeypatch.chdir(kit / "exercises/02_classifier")
    assert "for sigmoid" in printed(student.hint, None)


def test_progress_lists_every_exercise_with_its_points(kit, printed, monkeypatch):
    save(kit, WRONG)
    monkeypatch.chdir(kit / "exercises/01_data")
    shown = printed(student.progress, [])
    assert shown.count("/4") > 4
    assert "classifier: 34/40" in shown
    assert "correlation" in shown


@pytest.mark.parametrize(("count", "place"), [(None, "classifier.py"), (1, "classifier.ipynb")])
def test_a_blank_is_shown_in_the_notebook_only_once_that_has_been_run(kit, count, place):
    course = load_course(kit)
    kata = course.kata("classifier")
    cell = {"cell_type": "code", "source": STUB, "execution_count": count}
    kata.stub.with_suffix(".ipynb").write_text(json.dumps({"cells": [cell]}))
    os.utime(kata.stub, (1, 1))
    assert Tutor(course, kata).result("sigmoid").location.file == place


def test_reset_keeps_every_backup(kit):
    for source in (WRONG, SOLUTION):
        save(kit, source)
        student.reset("classifier")
    assert (kit / "exercises/02_classifier/classifier.py").read_text("utf-8") == STUB
    assert [path.read_text("utf-8") for path in sorted(kit.glob(".kata/*.py"))] == [WRONG, SOLUTION]


def test_plot_draws_what_it_can_and_names_what_is_missing(kit, capsys):
    save(kit, SOLUTION[: SOLUTION.index("def train")])
    assert student.plot("classifier", kit / "plots") == 1
    assert "needs a working train, feature_weights" in capsys.readouterr().out
    [picture] = kit.glob("plots/*")
    assert (picture.name, picture.read_bytes()[1:4]) == ("classifier_sigmoid.png", b"PNG")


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
    done = grader("run")
    assert done.returncode == 1
    assert (
        done.stdout == "top\ngot 3\nLine 7 stops: it reaches the ??? at classifier.py:5.\nafter\n"
    )
    save(kit, SOLUTION + "raise SystemExit")
    assert student.run("classifier") == 0


def test_a_failing_call_can_be_pasted_at_the_prompt_which_has_the_lessons_data(kit, printed):
    save(kit, WRONG)
    shown = printed(student.progress, ["classifier"]).splitlines()
    call, got = (next(s for s in shown if s.startswith(f"  {n} "))[12:] for n in ("call", "got"))
    typed = f"print(f'{{{call}:.4g}}')\nprint(X_real.shape)\n"
    assert f"{got}\n>>> (569, 31)\n" in grader("shell", input=typed).stdout
