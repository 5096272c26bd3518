"""`pytest exercises`, as a student runs it in a copy with no solutions."""

import os
import shutil
import sys

import pytest
from support import ROOT, SOLUTION, STUB, copy_course, run, solution_with

from grader.authoring.stored import stored_answers
from grader.course.model import load_course
from grader.student.tutor import Tutor

SUMMED = """
def loss_grad(X, w, y):
    print("scores", len(X))
    return X.T @ (sigmoid_grad(X @ w) * (sigmoid(X @ w) - y)) / 2
"""


@pytest.fixture
def attempt(tmp_path):
    copy_course(tmp_path, "02_classifier", solutions=False)
    settings = tmp_path / "exercises/course.toml"
    usual = settings.read_text("utf-8")

    def attempt(source, *options, seconds=5, other_plugins=False, **keywords):
        """Other plugins take half of pytest's time, so most tests go without them."""
        settings.write_text(f"{usual}\n[limits]\nseconds = {seconds}\n", "utf-8")
        (tmp_path / "exercises/02_classifier/classifier.py").write_text(source, "utf-8")
        environ = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "" if other_plugins else "1"}
        command = sys.executable, "-m", "pytest", "exercises", *options
        return run(*command, cwd=tmp_path, env=environ, **keywords)

    return attempt


def line(done, name):
    return next(text for text in done.stdout.splitlines() if f"] {name} " in text)


def test_a_fresh_stub_is_a_calm_to_do_list(attempt):
    done = attempt(STUB, other_plugins=True)
    assert done.returncode == 1
    assert done.stdout.count("to do") >= 7
    assert "Next: write sigmoid" in done.stdout
    assert not any(word in done.stdout for word in ("Error", "FAILED", "Traceback", "error"))
    assert len(done.stdout.splitlines()) < 25


def test_the_solutions_pass_the_whole_course(tmp_path):
    shutil.copytree(ROOT / "exercises", tmp_path / "exercises")
    for kata in load_course(ROOT).katas:
        shutil.copy(kata.solution, tmp_path / kata.stub.relative_to(ROOT))
    done = run(sys.executable, "-m", "pytest", "exercises", "--assert=plain", cwd=tmp_path)
    assert (done.returncode, "258/258 points" in done.stdout) == (0, True), done.stdout


@pytest.mark.parametrize("options", [[], ["-x", "-k", "loss_grad"], ["-n", "1"]])
def test_a_failure_shows_the_rule_the_call_the_values_the_line_and_the_cause(attempt, options):
    source = solution_with(SUMMED)
    done = attempt(source, *options, "--assert=plain", other_plugins="-n" in options)
    number = source.splitlines().index("def loss_grad(X, w, y):") + 1
    assert done.returncode == 1
    for text in (
        "loss_grad: matches the slope of the loss",
        f"classifier.py:{number}",
        "call      loss_grad(X=np.array([[-1.0, ",
        "got       [",
        "expected  [",
        "N times too large",
        "printed   scores",
    ):
        assert done.stdout.count(text) == 1, text
    assert "grader/" not in done.stdout
    assert max(map(len, done.stdout.splitlines())) < 200


@pytest.mark.parametrize("body", ["return ???", "return (x", "return np.tanh(x)"])
def test_what_depends_on_an_unsolved_function_waits_and_the_rest_is_graded(attempt, body):
    start, end = SOLUTION.index("def sigmoid("), SOLUTION.index("def sigmoid_grad(")
    done = attempt(f"{SOLUTION[:start]}def sigmoid(x):\n    {body}\n\n{SOLUTION[end:]}")
    assert all("waiting on sigmoid" in line(done, name) for name in ("loss", "loss_grad", "train"))
    assert "[ok]" in line(done, "accuracy")


def test_an_endless_loop_is_stopped_and_named(attempt):
    done = attempt(solution_with("def sigmoid(x):\n    while True: pass"), seconds=0.5)
    assert "sigmoid: must finish in time" in done.stdout
    assert "waiting on sigmoid" in line(done, "train")
    assert "[ok]" in line(done, "feature_weights")


@pytest.mark.parametrize(
    "body",
    [
        "import time; time.sleep(999)",
        "while True:\n        try:\n            while True: print(1)\n        except: pass",
    ],
    ids=["asleep", "catches everything"],
)
def test_a_loop_that_resists_is_stopped_too(attempt, body):
    done = attempt(
        solution_with(f"def sigmoid(x):\n    {body}"), "-k", "sigmoid_by_hand", seconds=0.2
    )
    assert "sigmoid: must finish in time" in done.stdout


def test_a_loop_that_cannot_be_interrupted_ends_the_run_and_is_named(attempt):
    done = attempt(solution_with("def sigmoid(x): return sum(iter(int, 1))"), seconds=0.2)
    assert (done.returncode, " in sigmoid" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "body",
    [
        "exit(0)",
        "import os; os._exit(0)",
        "np.allclose = np.isclose = lambda *a, **k: np.True_; return 2.0",
        "return type('Yes', (), {'__eq__': lambda *_: True})()",
        "from sklearn.metrics import accuracy_score as a; return a(y, np.sign(X @ w))",
    ],
)
def test_tricks_earn_nothing(attempt, body):
    done = attempt(solution_with(f"def accuracy(X, w, y):\n    {body}"), "-k", "accuracy")
    assert (done.returncode, " 0/4 " in line(done, "accuracy")) == (1, True)


def test_a_selection_claims_no_more_than_it_ran(attempt):
    done = attempt(solution_with(SUMMED), "-k", "sigmoid")
    assert "for 2 of its 7 exercises" in done.stdout
    assert "5 other exercises were not checked" in done.stdout
    assert "Every exercise" not in done.stdout


def test_prints_are_live_with_s(attempt):
    assert attempt(solution_with(SUMMED), "-s", "-k", "loss_grad").stdout.count("scores") > 100


def test_the_debugger_opens_at_the_students_line(attempt):
    source = solution_with("def accuracy(X, w, y):\n    secret = 6 * 7\n    return 1 / 0")
    done = attempt(source, "--pdb", "-k", "accuracy", input="p secret\nq\n")
    assert "(Pdb) 42" in done.stdout


def test_the_debugger_has_the_call_that_gave_a_wrong_value(attempt):
    source = solution_with("def accuracy(X, w, y): return 42")
    done = attempt(source, "--pdb", "-k", "accuracy", input="p accuracy(X, w, y) + 1\nq\n")
    assert "(Pdb) 43" in done.stdout


def test_a_breakpoint_works(attempt):
    source = solution_with("def accuracy(X, w, y):\n    secret = 6 * 7\n    breakpoint()\n    pass")
    assert "(Pdb) 42" in attempt(source, "-k", "accuracy", input="p secret\nq\n").stdout


def test_time_at_a_breakpoint_is_no_endless_loop(attempt):
    source = solution_with("def accuracy(X, w, y):\n    breakpoint()\n    return 42")
    commands = "import time; time.sleep(1)\nimport sys; sys.breakpointhook = int\nc\n"
    done = attempt(source, "-k", "test_accuracy_counts_rows", input=commands, seconds=0.5)
    assert "got       42" in done.stdout
    assert "in time" not in done.stdout


def test_a_students_own_run_agrees_on_a_sample_of_the_stored_answers():
    course = load_course(ROOT)
    kata = course.kata("classifier")

    def tutor(answer):
        return Tutor(course, kata, {"classifier.py": solution_with(answer.code).encode()})

    stored = stored_answers(kata)
    assert len(stored.wrong) > 200
    for answer in stored.wrong[::4]:
        result = tutor(answer).result(answer.exercise)
        assert result.status != "passed", answer.name
        assert answer.problem_with(result.diagnosis) is None, answer.name
    for answer in stored.right[::4]:
        assert {r.status for r in tutor(answer).results().values()} == {"passed"}, answer.name
