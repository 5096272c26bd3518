"""Whose each row is: ids, names and teams."""

import pytest
from gradebook_samples import BRIGHTSPACE

from grader.errors import UserError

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


def test_a_row_of_sums_is_no_student(check):
    assert "Filled 1 of 1 rows" in check("id,grade\n12,<40>\nTotal,=SUM(B2)\nMean,900\n")
    check("x,name,id,grade\n-,Student,12,<40>\n-,Sum,011,<35>\n")
