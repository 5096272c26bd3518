"""Each platform's own gradebook."""

from datetime import datetime

from gradebook_samples import CANVAS, CLASS, SAMPLE, results_of

from grader.gradebook.worksheet import worksheet_times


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


def test_brightspace_with_campus_ids(check):
    check("Username,K Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator\n#011,<7>,#\n")


def test_blackboard(check):
    sheet = '"Username"\t"Student ID"\t"Kata [Total Pts: 20 Score] |77"\r\n"12"\t"5"\t<20>\r\n'
    check(sheet, "Blackboard", encoding="utf-16")


def test_the_times_in_a_worksheet(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Identifier,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        'Participant 11,Submitted,,20,"Monday, 1 March 2027, 12:05 AM",-\n'
        'Participant 12,"Submitted - Extension granted until: Friday, 5 March 2027, 5:00 PM",,20,'
        "01/03/2027 22:05,-\n"
        "Participant 13,No submission,,20,-,-\n"
    )
    times = worksheet_times(results_of(CLASS, "Moodle"), tmp_path / "a.csv")
    assert times.submitted == {"011": datetime(2027, 3, 1, 0, 5), "12": None}
    assert times.extensions == {"12": datetime(2027, 3, 5, 17)}
    assert worksheet_times(results_of(CLASS), SAMPLE) == ({}, {})
