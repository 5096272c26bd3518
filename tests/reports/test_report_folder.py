import csv
import re
from datetime import datetime

import pytest
from report_samples import (
    SEED,
    STORABLE,
    awaiting,
    failed,
    hostile,
    passed,
    results,
    small_class,
    student,
    ungraded,
    write_reports,
)

from grader.records import Mark, ScoreChange
from grader.reports.columns import COLUMNS, Column


def sheet(folder):
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_grades(tmp_path):
    write_reports(small_class(), tmp_path)
    assert (tmp_path / "grades.csv").read_text("utf-8").splitlines() == [
        "id,name,status,score,max_score,raw_score,sigmoid,loss_grad,train,notes,"
        "submitted,due,days_late,changes,flags",
        "s001,Élève_2 Ü,graded,16,16,16,4,8,4,,,,0,,",
        "s002,,graded,7.2,16,8,4,0,4,,,,0,One day late (-0.8),",
        "s003,,graded,8,16,8,4,0,4,,,,0,,",
        "s004,,graded,4,16,4,0,0,4,,,,0,,",
        "s005,,needs_attention,,20,,,,,work.zip is not a zip file.,,,0,,",
    ]


def test_dates_changes_and_flags(tmp_path):
    marked = failed(score=3, mark=Mark("failed", 0, stale=True))
    changed = student("a", {"f": marked}, flags=["old.rar was not opened."], days_late=1)
    changed.handed_in, changed.due = datetime(2027, 3, 5, 9), datetime(2027, 3, 4, 23, 59)
    changed.changes = [
        ScoreChange(0, "Illness", "Extension to 2027-03-04"),
        ScoreChange(2, "Bonus"),
    ]
    write_reports(results(changed), tmp_path)
    assert list(sheet(tmp_path)[0].values())[-5:] == [
        "2027-03-05 09:00",
        "2027-03-04 23:59",
        "1",
        "f marked 3, from 0 | Illness (Extension to 2027-03-04) | Bonus (+2)",
        "old.rar was not opened. | The answer to f has changed since it was marked.",
    ]


def test_an_unmarked_answer_is_blank_and_not_zero(tmp_path):
    write_reports(results(awaiting("a")), tmp_path)
    (row,) = sheet(tmp_path)
    assert [row[title] for title in ("score", "raw_score", "why", "sigmoid")] == ["", "", "", "4"]


def test_one_entry_adds_a_column_to_both_the_spreadsheet_and_the_page(tmp_path):
    COLUMNS.append(Column(lambda each: each.id.upper(), in_csv="loud", on_page="Loud id"))
    try:
        write_reports(small_class(), tmp_path)
    finally:
        COLUMNS.pop()
    assert sheet(tmp_path)[1]["loud"] == "S002"
    assert '<td data-label="Loud id">S002' in (tmp_path / "index.html").read_text("utf-8")


def test_students_may_differ_in_exercises_and_one_may_be_called_score(tmp_path):
    both = student("a", {"score": passed(score=1), "f": passed()})
    write_reports(results(both, student("b", {"g": passed()})), tmp_path)
    cells = [(row["score"], row["score points"], row["g"]) for row in sheet(tmp_path)]
    assert cells == [("5", "1", ""), ("4", "", "4")]


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_is_a_formula(tmp_path, separator):
    texts = ["=1", "+1", "-1", "@A1", " =1", "\t=1", "\n=1", "\r=1", "a;=1", 'a;"=1', "a,=1"]
    students = [student(text, {}, name=text, notes=[text]) for text in texts]
    write_reports(results(hostile(STORABLE), *students), tmp_path)
    with (tmp_path / "grades.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter=separator))
    assert len(rows) == len(texts) + 2
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


def test_every_id_gets_its_own_safe_page(tmp_path):
    ids = ["s001", "a.b-c", "../x", "/x", "..\\x", "..", "", "CON", "nul.txt", "COM¹", "a:b", "a?b"]
    ids += ["Bob", "bob", "é", "e\u0301", "学" * 300, "x" * 300, "x" * 301, "s001\n", "\ud800"]
    write_reports(results(*map(ungraded, ids)), tmp_path / "out")
    pages = [path for path in tmp_path.rglob("*.html") if path.name != "index.html"]
    assert {path.parent for path in pages} == {tmp_path / "out" / "feedback"}
    assert len({path.name.casefold() for path in pages}) == len(ids)
    assert {path.name for path in pages if "~" not in path.name} == {
        "s001.html",
        "a.b-c.html",
        "bob.html",
    }
    assert all(re.fullmatch(r"\w[\w.~-]{,60}", path.name) for path in pages)


def test_a_feedback_page_holds_only_its_own_student(tmp_path):
    write_reports(small_class(notes=["For the instructor"]), tmp_path)
    page = (tmp_path / "feedback" / "s002.html").read_text("utf-8")
    assert "One day late" in page
    for private in ("s001", "s003", "s005", str(SEED), "For the instructor", "href", "<script"):
        assert private not in page


@pytest.mark.parametrize("students", [[], [ungraded("s001")]])
def test_a_class_with_no_grades_has_no_average(tmp_path, students):
    write_reports(results(*students), tmp_path)
    assert len(sheet(tmp_path)) == len(students)
    assert "median" not in (tmp_path / "index.html").read_text("utf-8")
