"""The zip that returns feedback through a platform."""

import ast
import io
from zipfile import ZipFile

import nbformat
import pytest
from packing import write_tree
from report_samples import DIAGNOSIS, STORABLE, failed, hostile, results, student, write_reports

from grader.intake import open_class
from grader.reports.upload import describe, feedback_zip


def class_of(tmp_path, *names):
    """Results for a download with these entries, in which everyone made the same mistake."""
    download = open_class(write_tree(dict.fromkeys(names, ""), tmp_path))
    students = [
        student(who.id, {"loss_grad": failed()}, name=who.name, feedback_name=who.feedback_name)
        for who in download.submissions
    ]
    return results(*students, layout=download.layout)


def zipped(record, folder):
    write_reports(record, folder / "out")
    return feedback_zip(record, folder / "out")


def unpacked(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_on_canvas_the_content_suits_the_students_own_file(tmp_path):
    record = class_of(
        tmp_path,
        "a_501_9000_data.csv",
        "a_501_9001_k-1.py",
        "b_2_LATE_502_9002_k.ipynb",
        "c_503_9003_work.zip",
        "d_504_9004_report.pdf",
    )
    upload = zipped(record, tmp_path)
    files = unpacked(upload)
    assert list(files) == ["a_501_9001_k-1.py", "b_LATE_502_9002_k.ipynb", "c_503_9003_work.zip"]
    script, notebook, archive = files.values()
    assert DIAGNOSIS in script.decode() and "Score: 0 of 8 points" in script.decode()
    cells = nbformat.reads(notebook.decode(), 4)
    nbformat.validate(cells)
    assert DIAGNOSIS in cells.cells[0].source
    assert DIAGNOSIS in unpacked(archive)["feedback.html"].decode()
    assert describe(record).endswith("Send these their pages yourself: d (504).")
    assert zipped(record, tmp_path) == upload


def test_hostile_text_stays_a_comment(tmp_path):
    who = hostile(STORABLE)
    who.feedback_name = "a_1_2_k.py"
    [script] = unpacked(zipped(results(who, layout="Canvas"), tmp_path)).values()
    assert b"window.hacked" in script and ast.parse(script).body == []


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        ("A B_7_assignsubmission_file/k.py", "A B_7_assignsubmission_file_/feedback.html"),
        ("A_B_7_assignsubmission_file_k.py", "A B_7_assignsubmission_file_/feedback.html"),
        ("Team A_7_assignsubmission_file/k.py", "Team A_7_assignsubmission_file_/feedback.html"),
        ("5-77 - A B - Mar 1, 2027 800 PM/k.py", "5-77 - A B/feedback.html"),
    ],
)
def test_moodle_and_brightspace_get_the_page(tmp_path, entry, name):
    files = unpacked(zipped(class_of(tmp_path, entry), tmp_path))
    assert list(files) == [name] and DIAGNOSIS in files[name].decode()
