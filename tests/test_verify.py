"""`grader verify` fails each kind of unsound course, and says why."""

import shutil

import pytest
from support import ROOT, grader, write_files

from grader.authoring import verify as verifying
from grader.authoring.advice import advice_on
from grader.authoring.mutants import mutants
from grader.authoring.stored import stored_answers
from grader.checks import suite
from grader.checks.recorder import write_recording
from grader.course.model import load_course
from grader.course.stubs import write_stubs
from grader.sandbox.sandboxes import can_confine

CHECKS, SETTINGS = "exercises/01_runs/test_runs.py", "exercises/01_runs/kata.toml"
SOLUTION, ANSWERS = "solutions/01_runs/runs.py", "solutions/01_runs/answers/answers.toml"
CONFINED = can_confine()
LISTED = '[[equivalent]]\nmutant = "{}"\nreason = "none"\n[[right]]'
SAME_AND_LATER = """
import pandas as pd
from hypothesis import strategies as st
from grader.checks import Exercise, expect

run_lengths, longest_run = Exercise("run_lengths"), Exercise("longest_run")
longest_run.given(st.text("ab"), cases=9)

@run_lengths.check(st.text("ab"), cases=3)
def test_empty(text):
    "finds no run in no text"
    expect(run_lengths("a" * longest_run(text[:0])))

@longest_run.check()
def test_ties():
    "is sorted"
    expect(longest_run("a"), pd.Series({"c": 2, "b": 1, "a": 1}))

@longest_run.check()
def test_ties_by_label():
    "is sorted, and then by label"
    expect(longest_run("a"), pd.Series({"c": 2, "a": 1, "b": 1}))
"""
ONE_HOT = """
@longest_run.check(st.integers(0, 2))
def test_one_hot(n):
    "has a single 1"
    expect(longest_run("a" * n), [float(n == place) for place in range(3)])
"""


@pytest.fixture
def course(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "examples/sequences", tmp_path / "course", ignore=ignored)


def edit(course, file, old, new):
    text = (course / file).read_text("utf-8")
    assert old in text
    (course / file).write_text(text.replace(old, new), "utf-8")


def verify(root):
    course = load_course(root)
    return verifying.verify(course, course.katas[0], 0, 1, confined=CONFINED)


def test_a_course_in_the_first_releases_style_is_sound(course):
    done = grader("verify", cwd=course)
    assert (done.returncode, done.stdout[:11]) == (0, "runs: sound")
    assert "advice" not in done.stdout


def test_each_fault_is_found(course):
    edit(course, SOLUTION, "The length", "A length")
    edit(course, CHECKS, "longest_run(text), fits[-1]", 'longest_run("a"), 1')
    edit(course, ANSWERS, "text.strip()", "text")
    edit(course, ANSWERS, "The function returns None", "sign")
    edit(course, ANSWERS, "len(m[0])", "len(m[1])")
    problems = "\n".join(verify(course).problems)
    assert "runs.stub does not match the solution" in problems
    assert '0 -> 1": it passes (line ' in problems
    assert "strips the text first): it passes" in problems
    assert "should hold 'sign'" in problems
    assert "right answer 1" in problems


def test_a_mutant_that_fails_is_not_equivalent(course):
    edit(course, ANSWERS, "[[right]]", LISTED.format("longest_run: 0 -> 1"))
    done = grader("verify", "--course", course, "--jobs", 1)
    assert done.returncode == 1 and "NOT SOUND" in done.stdout and "but fails" in done.stdout


def test_a_solution_that_fails_is_the_only_thing_tried(course):
    edit(course, SOLUTION, "default=0", "default=5")
    [problem] = verify(course).problems
    assert problem.startswith("the solution: longest_run does not pass")


def test_what_only_helps_students_is_advice(course):
    edit(course, SETTINGS, 'hints = ["`run', '# ["`run')
    (course / ANSWERS).write_text('[[equivalent]]\nmutant = "x"\nreason = "none"')
    report = verify(course)
    assert report.problems == []
    assert report.advice == [
        "longest_run has no hints",
        "run_lengths, longest_run have no stored wrong answer",
        'the listed mutant "x" is not made',
    ]


def test_advice_names_cases_that_never_vary_and_a_check_that_uses_a_later_exercise(course):
    (course / CHECKS).write_text(SAME_AND_LATER)
    (course / SETTINGS).write_text(
        "title = 'Runs'\n[exercises]\nrun_lengths.points = 1\nlongest_run.points = 1"
    )
    for hidden in (course / SOLUTION).parent.glob("test_*.py"):
        hidden.unlink()
    [kata] = load_course(course).katas
    advice = "\n".join(advice_on(suite.Suite(kata, 0), stored_answers(kata)))
    assert "every case of run_lengths expects the same value" in advice
    assert "the checks of run_lengths use longest_run" in advice
    assert "of longest_run" not in advice
    assert "test_ties expects a sorted Series with ties" in advice and advice.count("ties,") == 1


def test_arrays_of_the_same_few_numbers_do_vary(course):
    checks = (course / CHECKS).read_text("utf-8").partition("@")[0] + ONE_HOT
    write_files(course, {CHECKS: checks, SETTINGS: "title = 'x'\nexercises.longest_run.points = 1"})
    (course / SOLUTION).with_name("test_private.py").unlink()
    [kata] = load_course(course).katas
    assert "same value" not in "".join(advice_on(suite.Suite(kata, 0), stored_answers(kata)))


def test_a_recording_must_follow_the_checks_and_the_solution(course):
    def drift():
        return [problem for problem in verify(course).problems if "recorded_runs" in problem]

    edit(course, CHECKS, "longest_run(text), fits[-1]", "longest_run(text)")
    assert "is missing" in drift()[0]
    write_recording(load_course(course).katas[0])
    edit(course, SOLUTION, "default=0", "default=5")
    assert "does not match the solution in test_longest_run" in drift()[0]
    edit(course, CHECKS, "max_size=12", "max_size=11")
    assert "older than the checks" in drift()[0]


def test_a_library_that_the_checks_lack_is_named_before_their_recording_is_read(tmp_path):
    hidden = write_files(tmp_path, {"pandas.py": "raise ModuleNotFoundError('No pandas')"})
    done = grader("verify", "--course", ROOT / "examples/rentals", cwd=hidden)
    assert "test_rentals.py does not load" in done.stderr and "Traceback" not in done.stderr


def test_only_what_an_edit_could_change_is_graded_again(course, monkeypatch):
    graded = set()

    def run_in_pool(function, tasks, jobs, real=verifying.run_in_pool):
        graded.update(name for _, names in tasks.values() for name in names)
        return real(function, tasks, jobs)

    verify(course)
    monkeypatch.setattr(verifying, "run_in_pool", run_in_pool)
    assert verify(course).problems == [] and not graded
    edit(course, CHECKS, "longest_run(text), fits[-1]", 'longest_run("a"), 1')
    assert verify(course).problems and graded == {"longest_run"}


def test_an_edit_draws_only_its_own_exercises_cases_again(course, monkeypatch):
    drawn = []

    def explore(check, seed, visit, real=suite.explore):
        drawn.append(check.exercise)
        real(check, seed, visit)

    write_recording(load_course(course).katas[0])
    monkeypatch.setattr(suite, "explore", explore)
    edit(course, CHECKS, "longest_run(text), fits[-1]", "longest_run(text)")
    write_recording(load_course(course).katas[0])
    assert set(drawn) == {"longest_run"}


def test_a_variables_idle_mutant_never_holds_the_right_value(course):
    code = "low = {}\n# BEGIN SOLUTION\nlow['a'] = 'right'\n# END SOLUTION\n"
    (course / SOLUTION).write_text(code.replace("low", "longest_run"))
    (course / SETTINGS).write_text("title = 'Runs'\nexercises.longest_run.points = 1")
    [kata] = load_course(course).katas
    sources = [mutant.source() for mutant in mutants(kata, kata.solution.read_text())]
    assert sources and not any("right" in source for source in sources)


def test_mutants_spare_printing_and_given_code_but_every_exercise_gets_some(course):
    (course / SOLUTION).write_text("""
def run_lengths(text):
    given = len(text) + 1
    # BEGIN SOLUTION
    percent = 100 * given
    if given % 10 == 0:
        print(percent / 2)
    return text.split()
    # END SOLUTION

# BEGIN SOLUTION
longest_run = -max([])
# END SOLUTION
""")
    [kata] = load_course(course).katas
    write_stubs(kata)
    assert [mutant.label for mutant in mutants(kata, kata.solution.read_text())] == [
        "run_lengths: only returns None",
        "run_lengths: only returns 0",
        "run_lengths: only returns text",
        "longest_run: -max([]) -> max([])",
        "longest_run: is always None",
        "longest_run: is always 0",
    ]
