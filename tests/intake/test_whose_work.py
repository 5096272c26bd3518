"""Nobody is merged, split or dropped: sections, look-alike names, uploads, groups."""

from datetime import UTC, datetime

import psutil
import pytest
from packing import tar_bytes, write_tree, zip_bytes

from grader.course.limits import Limits
from grader.errors import NeedsAttention, UserError
from grader.intake import open_class, read_files

UUID = "3f2a9c1e-7b4d-4e0a-9c55-0d1e2f3a4b5c"
EXPORT = """\
submission_1:
  :submitters:
  - :name: Student 1
    :sid: '0071'
    :email: s1@example.org
  - :name: Student 2
    :sid: 0072
    :email: s2@example.org
  :created_at: 2027-03-01 22:05:00.861687000 -08:00
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: 0.0
submission_2:
  :submitters:
  - :name: Student 3
    :sid:
    :email: s3@example.org
  :created_at: 2027-03-02 10:00:00.000000000 Z
submission_3:
  :submitters:
  - :name: Student 4
    :sid: '0074'
"""


@pytest.fixture(params=[False, True], ids=["folder", "zip"])
def opened(request, tmp_path):
    """Opens a class of these entries. Given names in a string, each file holds its own name."""

    def open_entries(entries):
        files = {name: name for name in entries.split()} if isinstance(entries, str) else entries
        return open_class(write_tree(files, tmp_path / "download", zipped=request.param))

    return open_entries


def ids(download):
    return " ".join(submission.id for submission in download.submissions)


def files_of(submission):
    return read_files(submission, Limits()).files


@pytest.mark.parametrize(
    ("entries", "students"),
    [
        ("SectionA/s001/k.py SectionA/s002/k.py SectionB/s003/k.py", "s001 s002 s003"),
        ("sec_1/ab.py sec_1/cd.py sec_2/ef.py", "ab cd ef"),
        ("Monday/s001.py Monday/s002.py Friday/s003.py", "s001 s002 s003"),
        ("s001.py s002.py extra/s003.py extra/s004.py", "s001 s002 s003 s004"),
        ("hw/SectionA/ab/k.py hw/SectionB/cd/k.py", "ab cd"),
        ("A/a_51_901_k.py A/c_52_902_k.py B/e_53_903_k.py B/g_54_904_k.py", "51 52 53 54"),
        ("ab/old/k.py ab/new/k.py cd/draft/k.py cd/final/k.py", "ab cd"),
        ("ab/q1/k.py ab/q2/k.py cd/q1/k.py cd/q2/k.py", "ab cd"),
        ("s001/s001.py s001/s002.py s003/s003.py", "s001 s003"),
        ("s001/ab_501_9001_k.py s002/k.py", "s001 s002"),
        ("group1/k.py group1/helpers.py group2/k.py", "group1 group2"),
        ("ab/k.py cd/k.py ef/20270301/k.py ef/20270302/k.py", "ab cd ef"),
        ("sec_1_101_k.py sec_1_102_k.py sec_2_103_k.py", "sec_1_101_k sec_1_102_k sec_2_103_k"),
        ("s001.py s002.py late/s003.py", "s001 s002 s003"),
        ("A/s001/k.py B/s002/k.py", "s001 s002"),
        ("ab/s001.py cd/s002.py", "ab cd"),
        ("student_1_101_k.py student_1_102_helpers.py student_2_103_k.py", "1 2"),
        ("ab_501_9001_k.py ab_501_9002_a.py ab_501_9003_b.py", "501"),
        ("group1_501_9001_k.py group1_501_9002_a.py group2_502_9003_k.py", "501 502"),
    ],
)
def test_the_right_students(opened, entries, students):
    assert ids(opened(entries)) == students


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ("A/ab/k.py A/cd/k.py B/ef/k.py B/gh/k.py", "whether A is one student or several"),
        ("101/s001.py 101/s002.py 102/s003.py 102/s004.py", "whether 101 is one student"),
        ("SectionA/s001.py SectionA/s002.py Evening/s003.py", "whether Evening is one student"),
        ("SectionA/s001.py SectionB/s001.py", "s001 is both in SectionB and elsewhere"),
        ("lab_1_1001_ab.py lab_1_1002_cd.py lab_2_1003_ef.py", "whose lab_1_1001_ab.py is"),
        ("ml_2027_1001_ab.py ml_2027_1002_cd.py", "whose ml_2027_1001_ab.py is"),
    ],
)
def test_or_a_stop_that_names_the_cause(opened, entries, cause):
    with pytest.raises(UserError, match=cause):
        opened(entries)


@pytest.mark.parametrize(
    "names",
    [
        "A/ab.py A/cd.py B/ef.py B/gh.py",
        "A/ab.py A/cd.py A/ef.ipynb",
        "A/1.py A/2.py B/3.py B/4.py",
        "X/a/k.py X/b/k.py Y/c/k.py Y/d/k.py",
        "L1/ab/k.py L1/cd/k.py L2/ab/k.py L2/ef/k.py",
        "upload/ab.py upload/cd.ipynb",
        "upload/oldab.py upload/newcd.py",
        "upload/abcd1.py upload/abcd2.py",
        "upload/student_a.py upload/student_b.py",
        "upload/s001_hw.py upload/s002_hw.py",
        "upload/ab_final.py upload/cd.py",
        "A/ab.py A/cd.py A/k2.py B/ef.py B/gh.py B/k2.py",
        "A/ab/one.py A/cd/two.py B/ef/three.py",
        "A/ab.zip A/cd.zip B/ef.zip B/gh.zip",
        "ML101-A/ab/k.py ML101-A/cd/k.py ML101-B/ef/k.py",
        "ab.py cd.py ef.py late/gh.py late/ij.py",
        "g1/ab.py g1/cd.py g2/ab.py g2/ef.py",
        "g1/1.py g1/2.py g2/1.py g2/2.py g3/1.py g3/2.py",
        "x/a.py x/b.py",
        "cs229/ab.py cs229/cd.py",
        "101/ab.py 101/cd.py 102/ef.py 102/gh.py",
        "S1/ab/k.py S1/cd/k.py S2/ef/k.py S2/gh/k.py",
        "A/week1/ab.py A/week1/cd.py B/week1/ef.py B/week1/gh.py",
        "ml_229_1001_ab.py ml_229_1002_cd.py ml_229_1003_ef.py",
        "am_11_1001_ab.py am_11_1002_cd.py pm_12_1003_ef.py pm_12_1004_gh.py",
    ],
)
def test_files_that_answer_the_same_exercise_may_be_several_students(opened, names):
    with pytest.raises(UserError, match="Cannot tell"):
        opened(dict.fromkeys(names.split(), "def loss(w): pass"))


@pytest.mark.parametrize(
    ("names", "students"),
    [
        ("s001/ab.py s001/cd.py", "s001"),
        ("ab/draft.py ab/final.py", "ab"),
        ("ab/a.py ab/b.py cd/k.py", "ab cd"),
        ("101/ab.py 101/cd.py 102/k.py 103/k.py", "101 102 103"),
        ("ab/fit.py ab/plot.py cd/fit.py cd/plot.py", "ab cd"),
        ("ab/fit.py ab/play.py cd/fit.py ef/fit.py", "ab cd ef"),
    ],
)
def test_one_students_versions_stop_nothing(opened, names, students):
    download = opened(dict.fromkeys(names.split(), "def loss(w): pass"))
    assert ids(download) == students and not any(map(is_doubted, download.submissions))


def test_a_katas_own_file_does_not_make_a_section_a_student(tmp_path):
    names = ["A/runs.py", "A/ab.py", "A/cd.py", "B/runs.py", "B/ef.py", "B/gh.py"]
    with pytest.raises(UserError, match="Cannot tell whether A"):
        open_class(write_tree(dict.fromkeys(names, "def loss(w): pass"), tmp_path), ["runs"])


@pytest.mark.parametrize("names", ["s001.py s002.py", "ab.py cd.py"])
@pytest.mark.parametrize(("suffix", "pack"), [(".zip", zip_bytes), (".tar.gz", tar_bytes)])
def test_a_section_in_an_archive_within_the_download_is_no_student(tmp_path, names, suffix, pack):
    archive = pack(dict.fromkeys(names.split(), b"def loss(w): pass"))
    with pytest.raises(UserError, match=f"north{suffix}"):
        open_class(write_tree({f"north{suffix}": archive}, tmp_path / "hw", zipped=True))


def test_a_class_of_zips_is_not_held_open(tmp_path):
    write_tree({f"s{n:03}.zip": zip_bytes({"k.py": ""}) for n in range(100)}, tmp_path)
    before, seen = psutil.Process().num_fds(), []

    class Familiar(list):
        def __contains__(self, name):
            seen.append(psutil.Process().num_fds())

    assert len(open_class(tmp_path, Familiar()).submissions) == 100
    assert max(seen) - before < 50


def is_doubted(submission):
    return "one student or several" in submission.doubt


@pytest.mark.parametrize(
    ("inside", "is_unclear"),
    [
        ("gh/k.py ij/k.py", True),
        ("gh.py ij.py", True),
        ("s001.py s002.py", True),
        ("gh_runs.py ij_runs.py", True),
        ("runs.py gh.py", False),
        ("runs2.py gh.py gh_v2.py", False),
        ("a.py b.py myWork.ipynb", False),
        ("more_gh.py more.py", False),
        ("gh/__init__.py ij/__init__.py", None),
    ],
)
def test_one_unclear_folder_gets_no_grade_and_stops_nobody(tmp_path, inside, is_unclear):
    code = "" if is_unclear is None else "def loss(w): pass"
    names = ["ab/k.py", "cd/k.py", "ef/k.py", *(f"more/{name}" for name in inside.split())]
    download = open_class(write_tree(dict.fromkeys(names, code), tmp_path), ["runs"])
    assert list(map(is_doubted, download.submissions)) == [False] * 3 + [bool(is_unclear)]


def test_a_folder_with_an_id_like_the_others_is_a_student(opened):
    download = opened("s001/k.py s002/k.py s003/k.py s004/ml101.py s004/ml102.py")
    assert not any(map(is_doubted, download.submissions))


@pytest.mark.parametrize(
    "files",
    [
        {"ab.py": "def loss(): 1", "cd.py": "".join(f"def {n}(): 1\n" for n in ["loss", *"abcd"])},
        dict.fromkeys(["ab.ipynb", "cd.ipynb"], '{"grade_id": "cell-1"}'),
    ],
)
def test_one_exercise_in_common_is_enough_to_ask(tmp_path, files):
    write_tree(files, tmp_path / "upload")
    with pytest.raises(UserError, match="Cannot tell whether upload"):
        open_class(tmp_path, ["loss"])


def test_files_that_do_different_things_are_one_students(opened):
    assert ids(opened({f"ab/{n}.py": f"def {n}(): pass" for n in ("fit", "load", "plot")})) == "ab"


def test_a_download_for_each_section(tmp_path):
    zips = {
        f"{section}.zip": zip_bytes({f"S_{id}_assignsubmission_file/k.py": id for id in students})
        for section, students in {"morning": "12", "evening": "34"}.items()
    }
    download = open_class(write_tree(zips, tmp_path))
    assert (download.layout, ids(download)) == ("Moodle", "1 2 3 4")
    assert [files_of(each)["k.py"] for each in download.submissions] == [b"1", b"2", b"3", b"4"]


@pytest.mark.parametrize(
    ("entries", "loose"),
    [
        ("s001.py s002.py helpers.py", "helpers.py"),
        ("ab/k.py cd/k.py k.py", "k.py"),
        ("s001/k.py s002/k.py s001_extra.ipynb", "s001_extra.ipynb"),
        ("SectionA/s001.py SectionA/list.csv SectionB/s002.py", "SectionA/list.csv"),
    ],
)
def test_what_may_be_nobodys_is_reported(opened, entries, loose):
    assert any(f": {loose}." in note for note in opened(entries).notes)


def test_a_student_who_sent_only_a_web_page_is_in_the_class(opened):
    download = opened("s001.py s002.html index.html")
    assert ids(download) == "s001 s002"
    with pytest.raises(NeedsAttention, match=r"s002\.html"):
        files_of(download.submissions[1])


def test_canvas_files_get_their_own_names_back(opened):
    names = [f"k-{UUID}.py", "helpers-2.py", "fold-1.csv", "try-1.py", "try-2.py"]
    [student] = opened({f"ab_401_900{i}_{n}": n for i, n in enumerate(names)}).submissions
    expected = ["fold-1.csv", "fold.csv", "helpers.py", "k.py", "try-1.py", "try-2.py"]
    assert sorted(files_of(student)) == expected
    assert student.feedback_name == f"ab_401_9000_k-{UUID}.py"


def test_canvas_quiz_uploads(opened):
    download = opened(
        "one_student501_question_77_9001_k.py one_student501_question_78_9002_helpers-1.py "
        "two-b_student502_question_77_9003_k.py"
    )
    assert (download.layout, ids(download)) == ("Canvas", "501 502")
    assert list(files_of(download.submissions[0])) == ["k.py", "helpers.py"]


@pytest.mark.parametrize("joint", ["/", " - "])
def test_a_brightspace_upload_adds_files_and_replaces_its_namesakes(opened, joint):
    uploads = [("800", "k.py"), ("800", "helpers.py"), ("900", "k.py"), ("1000", "report.pdf")]
    entries = {f"501-77 - S - Mar 1, 2027 {at} PM{joint}{file}": at for at, file in uploads}
    download = opened(entries)
    [student] = download.submissions
    found = read_files(student, Limits())
    assert found.files == {"k.py": b"900", "helpers.py": b"800", "report.pdf": b"1000"}
    assert found.times["k.py"] - found.times["helpers.py"] == 3600
    assert (student.submitted, download.assignment) == (datetime(2027, 3, 1, 21), "77")
    assert "k.py of 2027-03-01 20:00" in student.notes[1]


@pytest.mark.parametrize(
    ("entry", "name", "time"),
    [
        ("5-7 - s005 Student A-B - Mar 1, 2027 1005 PM/k.py", "s005 Student A-B", (3, 1, 22, 5)),
        ("5-7 - 00123456 - S- 1 March, 2027 1005 PM - k.py", "00123456 - S", (3, 1, 22, 5)),
        ("5-7 - Student - Mar 1, 2027 105 p.m./k.py", "Student", (3, 1, 13, 5)),
        ("5-7 - Student - 2027-03-01 2205/k.py", "Student", (3, 1, 22, 5)),
        ("5-7 - Student - 01.03.2027 2205/k.py", "Student", None),
    ],
)
def test_brightspace_name_forms(opened, entry, name, time):
    [student] = opened({entry: ""}).submissions
    assert (student.id, student.name, list(files_of(student))) == ("5", name, ["k.py"])
    assert student.submitted == (time and datetime(2027, *time))


def test_two_assignments_in_one_download_are_refused(opened):
    with pytest.raises(UserError, match="several assignments: 77, 78"):
        opened({f"5-{folder} - S - Mar 1, 2027 105 PM/k.py": "" for folder in (77, 78)})


def test_gradescope_gives_a_groups_work_to_every_member(opened):
    files = {"submission_metadata.yml": EXPORT, "submission_1/k.py": "1", "submission_2/k.py": "2"}
    download = opened({f"assignment_9_export/{name}": text for name, text in files.items()})
    assert (download.layout, download.assignment) == ("Gradescope", "assignment_9")
    assert (ids(download), download.notes) == ("0071 0072 0074 s3@example.org", [])
    first, second, missing, third = download.submissions
    assert [files_of(each)["k.py"] for each in (first, second, third)] == [b"1", b"1", b"2"]
    assert second.submitted == datetime(2027, 3, 2, 6, 5, 0, 861687, UTC)
    assert third.submitted == datetime(2027, 3, 2, 10, tzinfo=UTC)
    with pytest.raises(NeedsAttention, match="submission_3, which is not in the export"):
        files_of(missing)


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        (EXPORT.replace("0072", "0071"), "the same id, 0071"),
        (EXPORT.replace("0074", "0071"), "and Student 4 the same id"),
        ("a: [", "Cannot read submission_metadata.yml"),
        ("- a", "does not list submissions"),
    ],
)
def test_gradescope_metadata_that_cannot_be_trusted(opened, metadata, cause):
    with pytest.raises(UserError, match=cause):
        opened({"submission_metadata.yml": metadata, "submission_1/k.py": ""})


@pytest.mark.parametrize("id", ["sec4", "Seck"])
def test_a_student_whose_name_begins_like_a_sections_is_a_student(opened, id):
    download = opened(f"{id}/hw1.py abc4/hw1.py sec_B/ann.py sec_B/bob/hw1.py")
    assert {each.id for each in download.submissions} == {id, "abc4", "ann", "bob"}
