"""`grader verify` fails each kind of unsound course, and says why."""

import shutil

import pytest
from support import ROOT, grader

CHECKS, SETTINGS = "exercises/01_runs/test_runs.py", "exercises/01_runs/kata.toml"
SOLUTION, ANSWERS = "solutions/01_runs/runs.py", "solutions/01_runs/answers/answers.toml"
LISTED = '[[equivalent]]\nmutant = "{}"\nreason = "none"\n[[right]]'
FAULTS = {
    "drift": (SOLUTION, "The length", "A length", "does not match the solution"),
    "no hints": (SETTINGS, 'hints = ["`run', '# ["`run', "longest_run has no hints"),
    "wrong solution": (SOLUTION, "default=0", "default=5", "the solution: longest_run does not"),
    "weak check": (
        CHECKS,
        "longest_run(text), fits[-1]",
        'longest_run("a"), 1',
        '0 -> 1": it pass',
    ),
    "wrong passes": (ANSWERS, "text.strip()", "text", "strips the text first): it passes"),
    "other diagnosis": (ANSWERS, "The function returns None", "sign", "should hold 'sign'"),
    "right fails": (ANSWERS, "len(m[0])", "len(m[1])", "right answer 1"),
    "not equivalent": (ANSWERS, "[[right]]", LISTED.format("longest_run: 0 -> 1"), "but fails"),
    "no such mutant": (ANSWERS, "[[right]]", LISTED.format("x"), '"x" is not made'),
}


def test_the_example_course_is_sound():
    done = grader("verify", cwd=ROOT / "examples/sequences")
    assert (done.returncode, done.stdout[:11]) == (0, "runs: sound")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found(fault, tmp_path):
    file, old, new, said = FAULTS[fault]
    course = shutil.copytree(ROOT / "examples/sequences", tmp_path / "course")
    text = (course / file).read_text("utf-8")
    assert old in text
    (course / file).write_text(text.replace(old, new), "utf-8")
    done = grader("verify", "--course", course, "--jobs", 1)
    assert (done.returncode, said in done.stdout) == (1, True), done.stdout
