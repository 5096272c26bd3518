"""Which cells are filled in, and what is asked first."""

import pytest
from gradebook_samples import CANVAS, CLASS, SAMPLE, filled_in

from grader.errors import UserError
from grader.records import Absentee


@pytest.mark.parametrize("cell", ["EX", "Excused", "Incomplete", "n/a"])
def test_a_word_in_a_cell_stays(check, cell):
    assert "left as they were (1): 011." in check(f"id,grade\n011,{cell}\n12,<40>\n")


def test_another_grade_is_replaced_only_in_a_named_column_or_if_it_was_ours(tmp_path):
    source = tmp_path / "a.csv"
    source.write_text("id,grade\n011,-\n12,33\n")
    with pytest.raises(UserError, match="line 3: 'grade' already holds 33 for 12"):
        filled_in(CLASS, source)
    for options in ({"grade_column": "grade"}, {"former_scores": {"12": [20, 33]}}):
        filled = filled_in(CLASS, source, **options)
        assert filled.data.split() == [b"id,grade", b"011,35", b"12,40"]
        assert "Had another grade, now replaced (1): 12 (33 to 40)." in filled.lines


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


def test_the_sample():
    filled = filled_in([("s020", "", 30)], SAMPLE)
    assert filled.data.decode().splitlines()[-1] == "s020,Student 020,B,75,100"
    assert (filled.name, filled.absent[0]) == ("roster-graded.csv", Absentee("s001", "Student 001"))
