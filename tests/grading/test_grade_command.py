"""One run of `grader grade`: its errors, its outputs, and what it leaves alone."""

import os
import sys

import pytest
from instructor import (
    BLANK,
    CHECKS,
    EIGHT,
    RIGHT,
    SIX,
    Desk,
    InProcess,
    assert_error,
    contents,
    grader_here,
    twin,
)
from support import STUB, run, students_in, write_files


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("missing --out out", "Cannot read missing"),
        ("empty --out out", "No submissions"),
        ("class --out out --kata nope", "no kata called 'nope'"),
        ("class --out out", "--kata"),
        ("class --out class/new/out", "must lie outside"),
        ("class --out link/out", "must lie outside"),
        ("feedback --out .", "where the feedback pages go"),
        ("class", "required: --out"),
        ("class --out out --jobs 0", "--jobs: 0 is not from 1 up"),
        ("class --out out --late-penalty nan", "nan is not from 0 to 100"),
        ("class --out out --no-sand", "unrecognized arguments: --no-sand"),
        ("class --out file/out", "Cannot make a folder"),
    ],
)
def test_a_wrong_call_is_one_line_and_exit_2(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"class/s001.py": STUB, "feedback/s001.py": STUB, "file": ""})
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to("class")
    assert_error(grader_here("grade", *arguments.split()), 2, words)
    assert list(contents(tmp_path / "class")) == ["s001.py"]
    assert not list(tmp_path.rglob("results.json"))


@pytest.mark.parametrize("name", ["results.json", "grades.csv", "index.html", "feedback/s001.html"])
def test_a_foreign_file_is_not_overwritten_even_after_a_failed_run(tmp_path, name):
    desk = InProcess(tmp_path, {"s001.py": BLANK})
    assert_error(desk.attempt(), 2, "--kata")
    write_files(desk.out, {name: b'{"mine": "\xff"}'})
    assert_error(desk.attempt("--kata", "runs"), 2, name)
    assert (desk.out / name).read_bytes() == b'{"mine": "\xff"}'


def test_the_class_and_other_files_are_left_alone(tmp_path):
    desk = Desk(tmp_path, {"s001/runs.py": RIGHT})
    names = ["notes.txt", "feedback/notes.html", "feedback/s002.html", "roster-graded.csv"]
    mine = dict.fromkeys(names, b"mine")
    write_files(desk.out, mine)
    before = contents(desk.work)
    desk.grade(cwd=desk.work)
    assert contents(desk.work) == before
    write_files(tmp_path, {"roster.csv": "id,grade\ns001,\n", "class/s002/runs.py": RIGHT})
    assert_error(desk.attempt(), 2, "s002.html")
    refused = grader_here("export", desk.out, "--gradebook", tmp_path / "roster.csv")
    assert_error(refused, 2, "roster-graded.csv")
    assert mine.items() <= contents(desk.out).items()


def test_results_follow_the_contract_and_attention_is_never_a_zero(tmp_path):
    files = {"s001.py": RIGHT, "s002.py": SIX, "s003.py": BLANK, "s004.py": EIGHT}
    files |= {"s005.zip": "no zip", "s006.py": "x = 1", "s007/work.pdf": "%PDF"}
    desk = InProcess(tmp_path, files)
    write_files(tmp_path, {"roster.csv": "id,grade\n" + "".join(f"s00{n},\n" for n in range(1, 8))})
    desk.grade("--seed", 0, "--gradebook", tmp_path / "roster.csv")
    assert (desk.results()["format"], desk.results()["seed"]) == (1, 0)
    assert list(desk.scores().values()) == [10, 6, 0, 8, None, None, None]
    for column in [("score",), ("raw_score",), ("grade", "roster-graded.csv")]:
        assert list(desk.column(*column).values()) == ["10", "6", "0", "8", "", "", ""]
    for id, student in students_in(desk.out).items():
        assert student["status"] == ("graded" if id < "s005" else "needs_attention")
        assert student["max_score"] == 10 and bool(student["notes"]) == (id >= "s005")
        assert len(student["exercises"]) == (2 if id < "s005" else 0)
        for exercise in student["exercises"].values():
            assert exercise.keys() >= {"status", "score", "max_score", "message", "diagnosis"}
        assert (desk.out / f"feedback/{id}.html").is_file()


def test_the_katas_that_half_started_count_and_an_absent_score_is_not_mixed_in(term):
    term.add_second_kata()
    files = {"s001/runs.py": RIGHT, "s001/runs2.py": twin(SIX), "s002.py": RIGHT}
    write_files(term.work, files | {"s003.py": BLANK, "s004.py": BLANK})
    assert "runs (2 of 4). Left out: runs2 (1 of 4)" in term.grade("class")
    assert list(term.scores().values()) == [10, 10, 0, 0]
    (term.work / "s002.py").unlink()
    term.grade("class --kata runs2")
    assert term.results()["katas"] == ["runs2"]
    assert list(term.scores().values()) == [6, None, None, None]
    assert "It earned 10 of 10" in term.column("notes")["s002"]


def test_outputs_are_the_same_on_one_overloaded_core(tmp_path):
    busy = RIGHT.replace("    return max", "    sum(range(100_000))\n    return max")
    endless = RIGHT.replace("    return max", "    while True: pass\n    return max")
    desk = Desk(tmp_path, {f"s00{n}.py": busy for n in range(3)} | {"s006.py": endless})
    options, core = ("--seed", 1, "--limit", "seconds=0.5"), {min(os.sched_getaffinity(0))}
    desk.grade(*options, "--jobs", 1)
    assert list(desk.scores().values()) == [10] * 3 + [6]
    alone, desk.out = desk.results(), tmp_path / "crowded"
    desk.grade(*options, "--jobs", 5, preexec_fn=lambda: os.sched_setaffinity(0, core))
    assert desk.results() == alone


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        ("longest_run(text), fits[99]", "IndexError"),
        ("longest_run(text).then(lambda n: 1 / 0, '', shape=()), fits[-1]", "ZeroDivisionError"),
        ("longest_run(text), fits[-1] + 1", "The solution to longest_run does not pass"),
    ],
)
def test_a_bug_in_a_check_is_exit_1_and_no_grade(tmp_path, bug, words):
    desk = InProcess(tmp_path, {"s001.py": RIGHT})
    desk.edit(CHECKS, "longest_run(text), fits[-1]", bug)
    for _ in range(2):
        done = desk.attempt()
        assert done.returncode == 1 and words in done.stderr.splitlines()[0]
        assert not list(desk.out.glob("[!.]*"))


@pytest.mark.parametrize("bug", ["1 / 0", "__import__('os')._exit(1)"])
def test_a_bug_that_one_answer_reaches_costs_nobody_points(tmp_path, bug):
    desk = InProcess(
        tmp_path, {"s001.py": RIGHT, "s002.py": RIGHT.replace("default=0", "default=-1")}
    )
    step = f"longest_run(text).then(lambda n: n if n >= 0 else {bug}, '', shape=()), fits"
    desk.edit(CHECKS, "longest_run(text), fits", step)
    assert_error(desk.attempt(), 1, "1 not graded. The grader itself failed")
    assert desk.scores() == {"s001": 10, "s002": None}


def test_an_allowed_library_that_is_not_installed_is_no_students_fault(tmp_path):
    uses = "import absent_library\n" + RIGHT.replace("default=0", "default=absent_library.ZERO")
    desk = InProcess(tmp_path, {"s001.py": uses, "s002.py": RIGHT})
    (tmp_path / "course/exercises/course.toml").write_text(
        'title = "Runs"\nallowed_imports = ["absent_library"]'
    )
    assert_error(desk.attempt(), 1, "No module named 'absent_library'")
    assert desk.scores() == {"s001": None, "s002": 10}


def test_a_pool_that_cannot_fork_gives_the_same_grades(tmp_path):
    """As on macOS and Windows, where everything that a process needs is pickled."""
    desk = InProcess(tmp_path, {"s001.py": RIGHT, "s002.py": SIX})
    code = (
        "import multiprocessing, grader.cli, grader.classroom.pool as pool\n"
        "pool.CONTEXT = multiprocessing.get_context('spawn'); grader.cli.main()"
    )
    options = "class", "--out=out", "--course=course", "--no-sandbox"
    done = run(sys.executable, "-c", code, "grade", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert desk.scores() == {"s001": 10, "s002": 6}
