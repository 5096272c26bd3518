"""A term that version 1.0.0 left: its course, two downloads, and the results with their journal."""

import json
from pathlib import Path
from zipfile import ZipFile

import msgspec
import pytest
from instructor import grader_here
from support import students_in

from grader.classroom import marks

SCORES = {"s001": 10, "s002": 6.3, "s003": 7.2, "s004": None, "s005": 8}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ZipFile(Path(__file__).with_name("version_1_0.zip")) as archive:
        archive.extractall(tmp_path)
    assert scores(tmp_path) == SCORES and (tmp_path / "out/.journal.sqlite").is_file()
    return tmp_path


def scores(folder):
    return {id: student["score"] for id, student in students_in(folder / "out").items()}


def unmoved(folder, line):
    done = grader_here(*line.split())
    assert done.returncode == 0, done.stderr
    assert "Scores that moved" not in done.stdout and scores(folder) == SCORES


def test_it_exports_whole_and_keeps_what_may_have_been_typed(folder):
    before = students_in(folder / "out")
    filled = folder / "out/roster-graded.csv"
    as_filled = filled.read_bytes()
    filled.write_bytes(as_filled.replace(b"s004,,", b"s004,55,"))
    unmoved(folder, "export out --gradebook roster.csv")
    for id, student in students_in(folder / "out").items():
        for field in ("status", "raw_score", "exercises", "submitted"):
            assert student[field] == before[id][field]
    assert filled.read_bytes() == as_filled
    assert b"s004,55," in next(folder.glob("out/replaced/roster-graded*")).read_bytes()


def test_it_regrades_to_the_same_scores_with_its_adjustments_given_again(folder):
    unmoved(folder, "grade class --out out --course course --adjustments adjustments.csv")
    unmoved(folder, "grade emailed --out out")


def test_an_extension_that_waived_the_canvas_flag_still_does(folder):
    path = folder / "out/results.json"
    stored = json.loads(path.read_bytes()) | {"layout": "Canvas"}
    for student in stored["students"]:
        student |= {"submitted": None, "late": student["id"] == "s003"}
    path.write_bytes(msgspec.json.encode(stored))
    assert marks.load(folder / "out").results.students[2].score == 8


def test_moodle_work_that_it_took_as_on_time_still_is(folder):
    path = folder / "out/results.json"
    stored = json.loads(path.read_bytes()) | {"layout": "Moodle"}
    for student in stored["students"]:
        student["submitted"] = None
    path.write_bytes(msgspec.json.encode(stored))
    students = marks.load(folder / "out").results.students
    assert [student.id for student in students if student.score is None] == ["s004"]


def test_a_result_that_it_noted_as_outdated_is_still_known_to_be(folder):
    path = folder / "out/results.json"
    stored = json.loads(path.read_bytes())
    stored["students"][0]["notes"] = [
        "The katas, checks or limits have changed since it was graded."
    ]
    path.write_bytes(msgspec.json.encode(stored))
    students = marks.load(folder / "out").results.students
    assert [student.id for student in students if student.outdated] == ["s001"]
