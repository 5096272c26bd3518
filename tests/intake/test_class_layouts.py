"""Who is in a download."""

import multiprocessing
import pickle
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from packing import LAYOUTS, pack, write_tree, zip_bytes

from grader.course.limits import Limits
from grader.errors import NeedsAttention, UserError
from grader.intake import one_submission, open_class, read_files

CLASS = {"007": {"kata.py": b"a", "02_data.csv": b"1"}, "1002": {"Mein Kätzchen.ipynb": b"b"}}


def files_of(submission):
    return read_files(submission, Limits()).files


def contents(download):
    return {submission.id: files_of(submission) for submission in download.submissions}


@pytest.fixture(params=[False, True], ids=["folder", "zip"])
def opened(request, tmp_path):
    """Opens a class of these entries. Given only names, each file holds its own name."""

    def open_entries(entries):
        files = entries if isinstance(entries, dict) else {name: name for name in entries}
        return open_class(write_tree(files, tmp_path / "download", zipped=request.param))

    return open_entries


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_files(tmp_path, layout, zipped):
    download = open_class(pack(layout, CLASS, tmp_path / "hw", zipped=zipped))
    assert download.layout == layout
    assert contents(pickle.loads(pickle.dumps(download))) == CLASS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_class_may_be_wrapped_in_a_folder(tmp_path, layout):
    pack(layout, CLASS, tmp_path / "outer" / "ml_2026_2_work", zipped=False)
    write_tree({"__MACOSX/._x": "", ".DS_Store": ""}, tmp_path / "outer")
    assert contents(open_class(tmp_path / "outer")) == CLASS


def test_a_folder_may_hold_only_the_download(tmp_path):
    pack("Canvas", CLASS, tmp_path / "hw", zipped=True)
    assert contents(open_class(tmp_path)) == CLASS


@pytest.mark.parametrize(
    ("entries", "ids"),
    [
        (["s001/kata.py"], ["s001"]),
        (["s001/kata1.py", "s001/kata2.py"], ["s001"]),
        (["s001/old/kata.py", "s001/new/kata.py"], ["s001"]),
        (["ab/01_first/first.py", "ab/02_second/second.py"], ["ab"]),
        (["hw/ab/kata.py", "hw/cd/kata.py"], ["ab", "cd"]),
        (["submissions/ab.py", "submissions/cd.py"], ["ab", "cd"]),
        (["download/ab.py"], ["ab"]),
        (["ab_2026_10_hw.py", "cd_2026_10_hw.py"], ["ab_2026_10_hw", "cd_2026_10_hw"]),
        (["hw_1_2026_ab.py", "hw_1_2026_cd.py"], ["hw_1_2026_ab", "hw_1_2026_cd"]),
        (["a.b.PY", "c.d/x.py", "e.py.txt", "f.pdf", "g.tar.gz"], ["a.b", "c.d", "e", "f", "g"]),
    ],
)
def test_plain_ids(opened, entries, ids):
    download = opened(entries)
    assert (download.layout, [each.id for each in download.submissions]) == ("plain", ids)


def test_entries_with_one_id_are_one_student(opened):
    entries = {"s1.py": "a", "s1.ipynb": "b", "s2/k.py": "c", "s2.zip": zip_bytes({"k.py": "d"})}
    assert contents(opened(entries)) == {
        "s1": {"s1.py": b"a", "s1.ipynb": b"b"},
        "s2": {"s2/k.py": b"c", "s2.zip/k.py": b"d"},
    }


def test_what_is_no_students_is_named(opened):
    download = opened(["s1.py", "s2.py", "README.pdf", "env/pyvenv.cfg", "x.csv", "Thumbs.db"])
    assert download.notes == ["Left out, as no student's work: README.pdf, env, x.csv."]


def test_an_environment_is_a_student_only_if_code_lies_beside_its_own_folders(opened):
    conda = ["env/conda-meta/history", "env/lib/os.py", "env/ssl/cacert.pem"]
    download = opened([*conda, "s1/pyvenv.cfg", "s1/exercises/01_first/k.py", "s2.py"])
    assert [each.id for each in download.submissions] == ["s1", "s2"]


def test_canvas_names(opened):
    download = opened(
        [
            "student_10001_7000001_kata-1.py",
            "student_LATE_10002_7000002_kata.py",
            "élève_ü_2_10003_7000003_kata.py",
            "student4_10004_7000004_20261234_02_kata.py",
            "student_5_10005_text.html",
            "LATE_anon_aB3x9_7000006_kata.py",
            "by email.py",
        ]
    )
    assert [(s.id, s.name, s.late, s.sources[0][0]) for s in download.submissions] == [
        ("10001", "student", False, "kata.py"),
        ("10002", "student", True, "kata.py"),
        ("10003", "élève_ü_2", False, "kata.py"),
        ("10004", "student4", False, "20261234_02_kata.py"),
        ("10005", "student_5", False, "text.html"),
        ("aB3x9", "", True, "kata.py"),
        ("by email", "", False, "by email.py"),
    ]
    assert "by email.py" in download.notes[0]


def test_moodle_names(opened):
    one, two, text = opened(
        [
            "Student_1_assignsubmission_file_/a.py",
            "Student_1_assignsubmission_onlinetext_/onlinetext.html",
            "Student_2_assignsubmission_file__b.py",
            "Student_3_assignsubmission_onlinetext/onlinetext.html",
        ]
    ).submissions
    assert [list(files_of(one)), list(files_of(two))] == [["a.py"], ["_b.py"]]
    with pytest.raises(NeedsAttention, match=r"onlinetext\.html"):
        files_of(text)


def test_blackboard_grades_the_latest_attempt_whole(opened):
    receipt_only, twice = opened(
        {
            "Kata_2_st_2_attempt_2026-09-19-08-00-00_old.py": "",
            "Kata_2_st_2_attempt_2026-09-20-08-00-00_new.py": "",
            "Kata_2_st_2_attempt_2026-09-20-08-00-00.txt": "Name: Élève 2 (st_2)\r\n",
            "Kata_2_st_1_attempt_2026-09-20-09-00-00.txt": "Name: Student 1 (st_1)\n",
        }
    ).submissions
    assert (twice.id, twice.name, list(files_of(twice))) == ("st_2", "Élève 2", ["new.py"])
    assert "2026-09-19 08:00:00" in twice.notes[0]
    with pytest.raises(NeedsAttention, match="receipt"):
        files_of(receipt_only)


def test_brightspace_hours_are_not_padded(opened):
    first, second = opened(
        [
            "11-9 - Student - One - Sep 20, 2026 105 PM/kata.py",
            "11-9 - Student - One - Sep 20, 2026 1005 PM/kata.py",
            "12-9 - Student - 3 September, 2026 1205 AM - a - b.py",
        ]
    ).submissions
    assert (first.name, first.submitted) == ("Student - One", datetime(2026, 9, 20, 22, 5))
    assert second.submitted == datetime(2026, 9, 3, 0, 5)
    assert b"1005 PM" in files_of(first)["kata.py"]
    assert list(files_of(second)) == ["a - b.py"]


def test_attempts_of_unknown_order_are_flagged(opened):
    [student] = opened(
        ["1-9 - S - 3 août 2026 1205/a.py", "1-9 - S - 4 août 2026 1205/a.py"]
    ).submissions
    assert student.submitted is None
    with pytest.raises(NeedsAttention, match="which attempt is the latest"):
        files_of(student)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing", "No such file"),
        ("empty", "holds nothing"),
        ("other", "only a.csv"),
        ("cut.zip", "not a zip"),
        ("one.py", "grader check"),
    ],
)
def test_an_unusable_class_is_refused(tmp_path, name, cause):
    files = {"empty/.DS_Store": "", "other/a.csv": "", "cut.zip": "PK", "one.py": ""}
    with pytest.raises(UserError, match=cause):
        open_class(write_tree(files, tmp_path) / name)


def test_one_submission(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree({"a.py": "a", "b.zip": zip_bytes({"c.py": "c"})}, tmp_path / "s1"))
    here = Path()
    found = [one_submission(here / name) for name in (".", "a.py", "b.zip")]
    assert [(each.id, list(files_of(each))) for each in found] == [
        ("s1", ["a.py", "b.zip/c.py"]),
        ("a", ["a.py"]),
        ("b", ["c.py"]),
    ]
    with pytest.raises(UserError, match="No such file"):
        one_submission(here / "missing")


def test_a_class_zip_is_indexed_once(tmp_path, monkeypatch):
    path = pack("Moodle", CLASS, tmp_path / "hw", zipped=True)
    download = open_class(path)
    monkeypatch.delattr(zipfile.ZipFile, "__init__")
    assert contents(download) == CLASS


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_forked_readers_do_not_disturb_each_other(tmp_path):
    students = {str(id): {"k.py": str(id).encode() * 50} for id in range(1000, 1400)}
    download = open_class(pack("Canvas", students, tmp_path / "hw", zipped=True))
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert pool.map(files_of, download.submissions, 5) == list(students.values())
