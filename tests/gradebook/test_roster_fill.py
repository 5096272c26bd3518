"""Filling in gradebooks. In each sheet, <text> marks a cell that starts blank and gets `text`."""

import io
import re
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Protection

from grader.errors import UserError
from grader.files import Decoded
from grader.gradebook.roster import fill
from grader.gradebook.sheets import TextSheet
from grader.gradebook.worksheet import worksheet_times
from grader.records import Absentee, Results, StudentResult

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
        source = tmp_path / "in.csv"
        source.write_bytes(FILLED.sub("", sheet).encode(encoding))
        filled = fill(results_of(students, layout), source, **options)
        assert filled.data == FILLED.sub(r"\1", sheet).encode(encoding)
        return "\n".join(filled.lines)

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


TEAMS = [("11", "Team A", 40), ("12", "Team B", 36), ("Default group", "Default group", 20)]
WORKSHEET = """Identifier,Full name,Group,Grade,Maximum Grade,Grade can be changed
Participant 11,Student 11,Team_B,<18>,20.00,Yes
Participant 12,Student 12,Team_A,<20>,20.00,Yes
Participant 13,Student 13,Team_A,<20>,20.00,Yes
Participant 14,Student 14,Team_A,,20.00,No
Participant 15,Student 15,Team_C,,20.00,Yes
Participant 16,Student 16,Default group,<10>,20.00,Yes
"""


@pytest.mark.parametrize("options", [{}, {"id_column": "Identifier"}, {"id_column": "Group"}])
def test_every_member_of_a_moodle_team_gets_its_grade(check, options):
    report = check(WORKSHEET, "Moodle", TEAMS, **options)
    assert "Locked or excused in the gradebook, so left as they were (1): Participant 14" in report


def test_teams_and_locks_in_another_language(check):
    sheet = "ID,Vollständiger Name,Gruppe,Bewertung,Bestwertung,Änderbar\n"
    rows = WORKSHEET.partition("\n")[2].replace("Participant ", "Teilnehmer/in")
    check(sheet + rows.replace("Yes", "Ja").replace("No", "Nein"), "Moodle", TEAMS)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (WORKSHEET.replace("Team_", "Pair ").replace("Default", "No"), "is not 'Student 11'"),
        ("id,grade\n11,\n12,\n", "For teams, give this assignment's own worksheet"),
        (WORKSHEET.replace("Team_C", "Team A"), "more than one team is called"),
    ],
)
def test_a_teams_number_is_never_taken_for_a_participants(check, sheet, cause):
    with pytest.raises(UserError, match=cause):
        check(sheet, "Moodle", TEAMS)


def test_teams_in_a_table_of_ones_own(check):
    sheet = "id,team,grade\ns001,red,<30>\ns002,blue,<40>\ns003,red,<30>\n"
    check(sheet, students=[("red", "", 30), ("blue", "", 40)])


def test_brightspace_names_that_begin_with_the_campus_id(check):
    students = [("501", "12 - Élève Ü", 35), ("502", "99 - Student 9", 1)]
    assert "matched on 'OrgDefinedId'" in check(BRIGHTSPACE, "Brightspace", students)
    check(BRIGHTSPACE, "Brightspace", students, id_column="name")


def test_brightspace_matches_by_name_only_when_asked_and_never_namesakes(check):
    with pytest.raises(UserError, match="--id-column name"):
        check(BRIGHTSPACE, "Brightspace")
    assert "12 Student 2" in check(BRIGHTSPACE, "Brightspace", id_column="name")
    twins = [("1", "Élève Ü", 1), ("2", "Élève Ü", 2)]
    with pytest.raises(UserError, match="No row"):
        check(BRIGHTSPACE, "Brightspace", twins, id_column="name")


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


@pytest.mark.parametrize("cell", ["EX", "Excused", "Incomplete", "n/a"])
def test_a_word_in_a_cell_stays(check, cell):
    assert "left as they were (1): 011." in check(f"id,grade\n011,{cell}\n12,<40>\n")


def test_another_grade_is_replaced_only_in_a_named_column_or_if_it_was_ours(tmp_path):
    source = tmp_path / "a.csv"
    source.write_text("id,grade\n011,-\n12,33\n")
    with pytest.raises(UserError, match="line 3: 'grade' already holds 33 for 12"):
        fill(results_of(CLASS), source)
    for options in ({"grade_column": "grade"}, {"before": {"12": [20, 33]}}):
        filled = fill(results_of(CLASS), source, **options)
        assert filled.data.split() == [b"id,grade", b"011,35", b"12,40"]
        assert "Had another grade, now replaced (1): 12 (33 to 40)." in filled.lines


@pytest.mark.parametrize(
    ("title", "grade"),
    [
        ("Score (10 points)", 10),
        ("Score [10 pts]", 10),
        ("Grade /20", 20),
        ("Grade (0-100)", 100),
        ("Grade (%)", 100),
        ("Marks (max marks: 15)", 15),
        ("Score (40)", 40),
        ("HW 2", 40),
    ],
)
def test_the_scale_in_a_title(check, title, grade):
    check(f"id,{title}\n12,<{grade}>\n", grade_column=title)


@pytest.mark.parametrize(
    "sheet",
    [
        "id,a,b\nMax points,5,10\n12,3,<10>\n",
        "id,a,b\n12,3,<10>\nOut of,5,10\n",
        "SID,a,a - Max Points,b,b - Max Points\n12,3,5,<10>,10\n",
        "id,a,max,b,max\n12,3,5,<10>,10\n",
    ],
)
def test_the_scale_in_a_row_or_a_column(check, sheet):
    check(sheet, grade_column="b")


@pytest.mark.parametrize(
    "sheet",
    [
        'id,other,grade / 10\n011,"7,5",<"8,75">\n',
        "id;other;grade / 10\n011;7.5;<8.75>\n",
        "id;section;grade / 10\n011;1.2;<8,75>\n",
        "id\tother\tgrade / 10\n011\t1.5\t<8,75>\n13\t\t2,5\n",
    ],
)
def test_the_files_own_decimal_mark(check, sheet):
    check(sheet, students=CLASS[:1])


@pytest.mark.parametrize(
    ("sheet", "students"),
    [
        ("id,grade\n71,<1>\n72.0,<2>\n", [("0071", "", 1), ("0072", "", 2)]),
        ("id,grade\n0071,<1>\n71,\n", [("0071", "", 1)]),
        (
            "id,grade\n71,\n5,<3>\n6,<4>\n",
            [("071", "", 1), ("0071", "", 2), ("5", "", 3), ("6", "", 4)],
        ),
        ("id,grade\nAB,<1>\n", [("ab", "", 1)]),
        ("id,grade\nAB,\nab,<1>\n", [("ab", "", 1)]),
        ("id,grade\nAB,<2>\nab,<1>\n", [("ab", "", 1), ("AB", "", 2)]),
    ],
)
def test_case_and_leading_zeros_are_overlooked_only_where_that_is_safe(check, sheet, students):
    check(sheet, students=students)


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        (CANVAS, {}, r"--grade-column one of: 'Kata 2 \(51\)', 'Kata 20 \(52\)'\."),
        (CANVAS, {"grade_column": "Kata 2"}, "--id-column one of: 'ID', 'SIS User ID'"),
        ("id,grade\n12,\n", {"id_column": "login"}, "no such id column"),
        ("id,grade\n12,\n", {"grade_column": "id"}, "cannot be both"),
        ("id,grade\n12,\n", {"max_points": 0}, "--max-points"),
        ("id,grade\n10,\n12,\n14,\n", {}, "No id column"),
        ("id,grade\n10,\n", {"id_column": "id"}, "No row of .* could be filled"),
        ("id,grade\n12,EX\n", {}, "No row of .* could be filled.*Excused"),
        ("id,grade\n12,\n12,\n", {}, "line 3: '12' is on line 2 too"),
        ("id,HW1,HW2,Total\n12,9,,\n", {}, "may be the sum.*'HW1', 'HW2'"),
        ("id,HW1,Total\n12,9,=B2\n", {"grade_column": "Total"}, "holds a formula"),
        ("id,Score (10)\n12,\n", {}, "Cannot tell what .* is out of"),
        ("id,Score (10%)\n12,\n", {}, "Cannot tell what .* is out of"),
        ("id,grade\n12,\n011,\n14,85\n", {}, "its best grade is 85"),
        ("id,grade\n12,\n011,\n14,B+\n", {}, "it holds 'B\\+'"),
        ("id;a;b;grade / 10\n011;1.5;1,5;\n", {}, "both as 1.5 and as 1,5"),
        (CANVAS, {"grade_column": "Final Score", "id_column": "ID"}, "works out"),
        ("Username,Total [Total Pts: up to 9 Score] |7\n12,\n", {}, "no such grade column"),
        ("Username,K Points Grade,End-of-Line Indicator\n#12,,#\n", {}, "--max-points"),
    ],
)
def test_doubt_is_a_question(check, sheet, options, message):
    with pytest.raises(UserError, match=message):
        check(sheet, **options)


def test_text_that_would_not_be_written_back_as_it_was_is_refused(tmp_path):
    data = b"id,grade\n12,\n"
    sheet = TextSheet(tmp_path, data + b"\xfa\x6c", Decoded("other", "cp932", False), ",")
    with pytest.raises(UserError, match="Save it as CSV UTF-8"):
        sheet.encode()


def test_a_row_of_sums_is_no_student(check):
    assert "Filled 1 of 1 rows" in check("id,grade\n12,<40>\nTotal,=SUM(B2)\nMean,900\n")
    check("x,name,id,grade\n-,Student,12,<40>\n-,Sum,011,<35>\n")


def test_the_sample():
    filled = fill(results_of([("s020", "", 30)]), SAMPLE)
    assert filled.data.decode().splitlines()[-1] == "s020,Student 020,B,75,100"
    assert (filled.name, filled.absent[0]) == ("roster-graded.csv", Absentee("s001", "Student 001"))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook_keeps_its_formulas_formats_and_other_sheets(tmp_path):
    source = tmp_path / "term.xlsx"
    rows = [["Spring"], ["ID", "HW (10 points)", "Total"], [11, None, "=B3*2"], ["12", None, None]]
    book = workbook(source, About=[["Read me"]], Marks=rows)
    book["Marks"]["B4"].number_format = "0%"
    book.save(source)
    filled = fill(results_of(CLASS), source, grade_column="HW (10 points)")
    saved = openpyxl.load_workbook(io.BytesIO(filled.data))
    assert (filled.name, saved["About"]["A1"].value) == ("term-graded.xlsx", "Read me")
    assert list(saved["Marks"].values)[2:] == [(11, 8.75, "=B3*2"), ("12", 1, None)]
    with pytest.raises(UserError, match="line 3: 'Total' holds a formula"):
        fill(results_of(CLASS), source, grade_column="Total")


def test_a_protected_cell_stays_and_a_sheet_is_never_guessed(tmp_path):
    source, rows = tmp_path / "term.xlsx", [["id", "grade"], ["011"], ["12"]]
    book = workbook(source, HW1=rows, HW2=rows)
    book["HW2"].protection.sheet = True
    book["HW2"]["B3"].protection = Protection(locked=False)
    book.save(source)
    with pytest.raises(UserError, match="several sheets: 'HW1', 'HW2'"):
        fill(results_of(CLASS), source)
    saved = openpyxl.load_workbook(
        io.BytesIO(fill(results_of(CLASS), source, grade_column="HW2!grade").data)
    )
    assert [[row[1] for row in sheet.values] for sheet in saved] == [
        ["grade", None, None],
        ["grade", None, 40],
    ]


@pytest.mark.parametrize(
    "data", [b"PK\3\4 cut short", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99)]
)
def test_a_damaged_or_old_workbook_is_refused(tmp_path, data):
    (tmp_path / "a.xlsx").write_bytes(data)
    with pytest.raises(UserError, match=r"Save it as CSV or \.xlsx"):
        fill(results_of(CLASS), tmp_path / "a.xlsx")


def test_the_times_in_a_worksheet(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Identifier,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        'Participant 11,Submitted,,20,"Monday, 1 March 2027, 12:05 AM",-\n'
        'Participant 12,"Submitted - Extension granted until: Friday, 5 March 2027, 5:00 PM",,20,'
        "01/03/2027 22:05,-\n"
        "Participant 13,No submission,,20,-,-\n"
    )
    times = worksheet_times(results_of(CLASS, "Moodle"), tmp_path / "a.csv")
    assert times.known == {"011": datetime(2027, 3, 1, 0, 5)}
    assert times.unread == {"12": "01/03/2027 22:05"}
    assert times.extensions == {"12": datetime(2027, 3, 5, 17)}
    assert worksheet_times(results_of(CLASS), SAMPLE) == ({}, {}, {})
