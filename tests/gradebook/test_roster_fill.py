"""Filling in gradebooks. In each sheet, <text> marks a cell that starts blank and gets `text`."""

import re
from pathlib import Path

import pytest

from grader.errors import UserError
from grader.gradebook.roster import fill
from grader.records import Results, StudentResult

SAMPLE = Path(__file__).parents[2] / "examples" / "roster.csv"
CLASS = [("011", "Élève Ü", 35), ("12", "Student 2", 40), ("13", "Student 3", None)]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Kata 2 (51),Kata 20 (52),Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,5.00,(read only)
"Ü, Élève",011,12,e1,A,<8.75>,1.00,20.00
"2, Student",12,011,s2,A,<10>,,
"3, Student",13,77,s3,A,,,
"4, Student",14,78,s4,A,3.00,,
"""
BRIGHTSPACE = """OrgDefinedId,Last Name,First Name,K Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator
#12,Ü,Élève,<7>,#
#011,2,Student,,#
#13,2,Student,,#
"""  # noqa: E501
FILLED = re.compile(r"<([\d.,\"]+)>")


def results_of(students, layout="plain"):
    graded = [
        StudentResult(id, "needs_attention" if score is None else "graded", score, 40, name=name)
        for id, name, score in students
    ]
    about = {"seed": 1, "version": "", "course": "", "katas": [], "sandbox": "none"}
    return Results(**about, layout=layout, students=graded)


@pytest.fixture
def check(tmp_path):
    def check_sheet(sheet, layout="plain", students=CLASS, encoding="utf-8", **options):
        source, target = tmp_path / "in.csv", tmp_path / "out.csv"
        source.write_bytes(FILLED.sub("", sheet).encode(encoding))
        lines = fill(results_of(students, layout), source, target, **options)
        assert target.read_bytes() == FILLED.sub(r"\1", sheet).encode(encoding)
        return "\n".join(lines)

    return check_sheet


def test_canvas(check):
    report = check(CANVAS, "Canvas", [*CLASS, ("99", "Student 9", 1)], grade_column="kata 2")
    assert "Canvas gradebook: matched on 'ID', grades under 'Kata 2 (51)', out of 10." in report
    assert "Filled 2 of 4" in report
    assert "Need attention, so left as they were (1): 13." in report
    assert "Only in the gradebook, so left as they were (1): 14." in report
    assert "in the gradebook (1): 99 Student 9." in report


def test_moodle_takes_nothing_above_its_maximum(check):
    sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 12,Student 2,<20>,20.00\n"
    assert "Held to the maximum" in check(sheet, "Moodle", [("12", "Student 2", 42)])


def test_moodle_in_another_language(check):
    sheet = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar\n"
    sheet += 'Teilnehmer/in011,"Élève Ü",-,<"87,5">,"100,00",Ja\n'
    check(sheet + 'Teilnehmer/in13,"Student 3",-,,"100,00",Ja\n', "Moodle")


def test_moodle_group_ids_are_not_taken_for_participants(check):
    sheet = "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Student 1,Team B,,9\n"
    with pytest.raises(UserError, match="groups"):
        check(sheet, "Moodle", [("1", "Team A", 0), ("2", "Team B", 40)])


def test_brightspace_matches_by_name_only_when_asked_and_never_namesakes(check):
    with pytest.raises(UserError, match="--id-column name"):
        check(BRIGHTSPACE, "Brightspace")
    assert "12 Student 2" in check(BRIGHTSPACE, "Brightspace", id_column="name")
    twins = [("1", "Élève Ü", 1), ("2", "Élève Ü", 2)]
    check(FILLED.sub("", BRIGHTSPACE), "Brightspace", twins, id_column="name")


def test_brightspace_with_campus_ids(check):
    check("Username,K Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator\n#011,<7>,#\n")


def test_blackboard(check):
    sheet = '"Username"\t"Student ID"\t"Kata [Total Pts: 20 Score] |77"\r\n"12"\t"5"\t<20>\r\n'
    check(sheet, "Blackboard", encoding="utf-16")


@pytest.mark.parametrize(
    "sheet",
    [
        "Username,Softmax 2 [Total Pts: 20 Score] |77\n12,<20>\n",
        "Username,Lab 2 out of 7 [Total Pts: 20 Score] |77\n12,<20>\n",
        "Username,Max 2 Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator\n#12,<8>,#\n",
        "id,Softmax 2,max points\n12,<100>,100\n",
        "id,Softmax 2 (max. 10)\n12,<10>\n",
    ],
)
def test_a_number_in_the_assignments_name_is_not_its_maximum(check, sheet):
    check(sheet, grade_column=sheet.splitlines()[0].split(",")[1])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_everything_else_is_kept_byte_for_byte(check, end, bom, encoding):
    sheet = 'sep=;\nKata 2\n\n"Note"; ID ;Grade / 10;x\n"é;""\n";011;<8,75>; 1,50 \n;;;\n5";12;<10>'
    check(bom + sheet.replace("\n", end), encoding=encoding)


def test_named_columns_and_maximum(check):
    sheet = "Nr,Matrikel,Note\n12,011,<17.5>\n011,11,\n"
    check(sheet, id_column="matrikel", grade_column="Note", max_points=20)


def test_an_excused_grade_stays_and_a_replaced_one_is_reported(tmp_path):
    (tmp_path / "a.csv").write_text("id,grade\n011,EX\n12,3\n")
    lines = fill(results_of(CLASS), tmp_path / "a.csv", tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == "id,grade\n011,EX\n12,40\n"
    assert "Had another grade, now replaced (1): 12." in lines


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        (CANVAS, {}, r"--grade-column one of: 'Kata 2 \(51\)', 'Kata 20 \(52\)'\."),
        (CANVAS, {"grade_column": "Kata 2"}, "--id-column one of: 'ID', 'SIS User ID'"),
        ("id,grade\n12,\n", {"id_column": "login"}, "no such id column"),
        ("id,grade\n12,\n", {"grade_column": "id"}, "cannot be both"),
        ("id,grade\n12,\n", {"max_points": 0}, "--max-points"),
        ("id,grade\n10,\n11,\n12,\n", {}, "No id column"),
        ("Username,K Points Grade,End-of-Line Indicator\n#12,,#\n", {}, "--max-points"),
    ],
)
def test_doubt_is_a_question(check, tmp_path, sheet, options, message):
    with pytest.raises(UserError, match=message):
        check(sheet, **options)
    assert not (tmp_path / "out.csv").exists()


def test_the_source_is_never_overwritten(tmp_path):
    (tmp_path / "a.csv").write_text("id,grade\n12,\n")
    with pytest.raises(UserError, match="new file"):
        fill(results_of(CLASS), tmp_path / "a.csv", tmp_path / ".." / tmp_path.name / "a.csv")


def test_the_sample(tmp_path):
    fill(results_of([("s020", "", 30)]), SAMPLE, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[-1] == "s020,Student 020,B,75,100"
