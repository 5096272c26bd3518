"""Running again into the same folder, and `grader export`."""

import shutil

import pytest
from instructor import CHECKS, EIGHT, RIGHT, SIX, Desk, InProcess, assert_error, grader_here
from support import students_in, write_files

from grader.classroom.store import JOURNAL

CLASS = {"s001.py": RIGHT, "s002.py": SIX, "s003.py": EIGHT}


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    desk = InProcess(tmp_path_factory.mktemp("graded"), CLASS)
    desk.grade()
    return desk.out


@pytest.fixture
def desk(graded_once, tmp_path):
    shutil.copytree(graded_once, tmp_path / "out")
    return InProcess(tmp_path, CLASS)


def test_only_a_changed_submission_is_regraded(desk):
    before = desk.results()
    desk.edit("course/exercises/01_runs/README.md", "e", "E")
    said = desk.grade()
    assert "Regraded 0;" in said and "moved" not in said and desk.results() == before
    write_files(desk.work, {"s002.py": RIGHT})
    said = desk.grade()
    assert "Regraded 1;" in said and "Scores that moved:\n  s002: 6 -> 10\n" in said
    assert said.count("->") == 1


@pytest.mark.parametrize(
    ("file", "old", "new", "moved"),
    [
        ("course/solutions/01_runs/test_private.py", '"  777 "), [(" ", 2), ("7", 3), (" ", 1)]',
         '"7"), [("7", 1)]', "s003: 8 -> 10"),
        ("course/solutions/01_runs/runs.py", "letter", "character", ""),
        ("course/exercises/course.toml", "seconds = 2", "seconds = 3", ""),
    ],
)  # fmt: skip
def test_a_changed_course_regrades_all_and_flags_an_absent_score(desk, file, old, new, moved):
    desk.edit(file, old, new)
    (desk.work / "s001.py").unlink()
    said = desk.grade()
    assert "Regraded 2;" in said and moved in said
    assert desk.column("score")["s001"] == "10" and "have changed" in desk.column("notes")["s001"]


def test_another_version_regrades_all(desk):
    import grader as package

    shutil.copytree(package.__path__[0], desk.folder / "new/grader")
    desk.edit("new/grader/__init__.py", package.__version__, "99.0")
    assert "Regraded 3;" in Desk.attempt(desk, cwd=desk.folder / "new").stdout
    assert desk.results()["version"] == "99.0"


def test_the_seed_is_random_for_a_new_folder_and_the_cases_are_reused(desk):
    first, desk.out = desk.results()["seed"], desk.folder / "second"
    drawn = desk.folder / "drawn"
    telling = f"st.text('ab').map(lambda text: open({str(drawn)!r}, 'w').close() or text[:9])"
    desk.edit(CHECKS, 'st.text("ab", max_size=12)', telling)
    desk.grade()
    second = desk.results()["seed"]
    drawn.unlink()
    write_files(desk.work, {"s004.py": RIGHT})
    assert "Regraded 1;" in desk.grade()
    assert not drawn.exists() and first != second == desk.results()["seed"]
    assert "Regraded 4;" in desk.grade("--seed", second + 1)
    assert drawn.exists()


def test_an_absent_student_and_the_seed_outlive_the_journal(desk):
    seed = desk.results()["seed"]
    (desk.work / "s002.py").unlink()
    assert "kept from an earlier run: s002." in desk.grade()
    before = desk.results()
    (desk.out / JOURNAL).write_text("damaged" * 100)
    assert_error(desk.attempt(), 2, "Delete it")
    (desk.out / JOURNAL).unlink()
    desk.grade()
    assert desk.results() == before and before["seed"] == seed
    assert desk.scores() == {"s001": 10, "s002": 6, "s003": 8}
    write_files(desk.work, {"s002.py": SIX})
    desk.grade()
    assert students_in(desk.out)["s002"]["notes"] == []


def test_the_policy_outlives_a_regrade_and_export_needs_no_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "Kata_{}_attempt_2026-09-20-13-05-00_runs.py".format
    desk = InProcess(tmp_path, {name("s001"): RIGHT, name("s002"): SIX})
    sheets = {"extra.csv": "id,points,reason\ns002,1,Found a typo\n"}
    write_files(tmp_path, sheets | {"roster.csv": "id,grade\ns001,\ns002,\n"})
    desk.grade("--due", "2026-09-19", "--late-penalty", 10, "--adjustments", tmp_path / "extra.csv")
    assert desk.scores() == {"s001": 9, "s002": 6.4}
    write_files(desk.work, {name("s002"): EIGHT})
    assert "s002: 6.4 -> 8.2" in desk.grade()
    shutil.rmtree(desk.work)
    shutil.rmtree(tmp_path / "course")

    def export(*options):
        done = grader_here("export", "out", *options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    filling = "--gradebook", "roster.csv", "--max-points", 100
    assert "s001: 9 -> 5" in export("--late-penalty", 50, *filling)
    assert desk.column("grade", "roster-graded.csv") == {"s001": "50", "s002": "50"}
    export("--due", "none")
    assert desk.column("grade", "roster-graded.csv") == {"s001": "100", "s002": "90"}
    export("--withdraw", "extra.csv")
    assert desk.column("grade", "roster-graded.csv") == {"s001": "100", "s002": "80"}
    assert_error(grader_here("export", tmp_path), 2, "holds no results.json")
