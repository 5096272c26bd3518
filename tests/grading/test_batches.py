"""Downloads, worksheets and gradebooks that arrive in awkward orders."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from instructor import EIGHT, RIGHT, SIX

from grader.classroom.store import open_store

DEADLINE = "--due 2027-03-01 --late-penalty 10"


def on_moodle(download, id, name=""):
    return f"{download}/{name or f'S {id}'}_{id}_assignsubmission_file/runs.py"


def worksheet(days):
    """Each participant handed in on that day of March."""
    rows = [f'Participant {id},S {id},,10,"{day} March 2027, 9:00 AM"' for id, day in days.items()]
    return "\n".join(["Identifier,Full name,Grade,Maximum Grade,Last modified (submission)", *rows])


def record_and_page(term, id):
    return term.student(id), (term.out / f"feedback/{id}.html").read_bytes()


@pytest.mark.parametrize(
    ("late", "options"),
    [
        ("late/Runs_12_attempt_2027-03-02-13-05-00_runs.py", ""),
        ("late/sb_LATE_12_9002_runs.py", ""),
        (on_moodle("late", 12), "--gradebook sheet.csv"),
    ],
)
def test_a_batch_with_times_changes_nobody_who_came_before(term, late, options):
    term.write({"class/s001.py": RIGHT, late: RIGHT, "sheet.csv": worksheet({12: 2})})
    term.grade(f"class {DEADLINE}")
    before = record_and_page(term, "s001")
    assert "still on time: s001" in term.grade(f"late {options}")
    term.grade("class")
    assert record_and_page(term, "s001") == before and term.scores()["12"] == 9
    term.write({"emailed/s001.py": SIX})
    assert "s001: 10 -> needs attention" in term.grade("emailed")


def test_an_id_in_another_case_is_asked_about_and_renames_no_page(term):
    term.write({"class/s001.py": RIGHT, "emailed/S001.py": SIX})
    term.grade("class")
    term.refuses(term.grade, "emailed", "S001 is not in the class, but s001 is")
    term.grade("emailed --use S001")
    term.grade("emailed")
    assert len(list((term.out / "feedback").iterdir())) == 2


def test_canvas_attempts_count_by_their_own_order(term):
    term.write({"first/sa_401_9001_runs.py": RIGHT, "second/sa_LATE_401_9101_runs-1.py": SIX})
    term.grade("second --late-penalty 10")
    assert "401 keeps" in term.grade("first")
    assert term.scores() == {"401": 5.4}


@pytest.mark.parametrize("downloads", [("code", "report"), ("report", "code")])
def test_a_report_in_a_later_brightspace_download_does_not_replace_the_code(term, downloads):
    term.write({"code/501-77 - S - Mar 1, 2027 800 PM/runs.py": RIGHT})
    term.write({"report/501-77 - S - Mar 3, 2027 800 PM/report.pdf": "%PDF"})
    for download in downloads * 2:
        term.grade(f"{download} --kata runs {DEADLINE}")
    assert term.scores() == {"501": 10}


def test_half_of_a_students_brightspace_uploads_is_not_graded_as_the_whole(term):
    first, second = RIGHT.split("def longest_run")
    term.write({"one/501-77 - S - Mar 1, 2027 800 PM/first.py": first})
    term.write({"two/501-77 - S - Mar 3, 2027 800 PM/second.py": f"def longest_run{second}"})
    term.grade("one --kata runs")
    term.refuses(term.grade, "two", "an earlier one holds first.py")


def test_the_first_worksheet_does_not_make_a_resubmission_punctual(term):
    term.write({on_moodle("class", id): SIX for id in (11, 12)} | {on_moodle("late", 12): RIGHT})
    term.write({"old.csv": worksheet({11: 1, 12: 1}), "new.csv": worksheet({11: 5, 12: 3})})
    term.grade(f"class {DEADLINE} --gradebook old.csv")
    for line in ("late --gradebook new.csv", "class --gradebook old.csv"):
        term.grade(line)
        assert term.scores() == {"11": 6, "12": 8}


def test_the_stored_worksheet_times_a_newcomer_but_not_a_resubmission(term):
    term.write({on_moodle("class", 11): SIX, "sheet.csv": worksheet({11: 1, 12: 3})})
    term.write({on_moodle("late", id): RIGHT for id in (11, 12)})
    term.grade(f"class {DEADLINE} --gradebook sheet.csv")
    term.grade("late")
    assert term.scores() == {"11": None, "12": 8}


def test_a_moodle_teams_number_is_never_taken_for_a_participants(term):
    term.write({on_moodle("class", 11, "Red Fox"): RIGHT, on_moodle("class", 12, "Blue Jay"): SIX})
    term.write({"people.csv": worksheet({11: 1, 12: 1}), "own.csv": "id,Team,grade\nx,Red Fox,\n"})
    rows = ["Participant 11,S 11,Blue Jay,,10", "Participant 13,S 13,Red Fox,,10"]
    term.write({"teams.csv": "\n".join(["Identifier,Full name,Group,Grade,Maximum Grade", *rows])})
    term.write({"by-id.csv": "id,grade\n11,\n12,\n", "a.csv": "id,points,reason\n11,1,Bonus\n"})

    def addressed():
        with ZipFile(term.out / "feedback-upload.zip") as upload:
            return {name.partition("_assign")[0] for name in upload.namelist()}

    term.grade("class")
    for options in ("", "--id-column Identifier"):
        term.refuses(term.export, f"--gradebook people.csv {options}", "'Red Fox' in the download")
    term.export("--gradebook own.csv")
    assert addressed() == {"Red Fox_11", "Blue Jay_12"}
    for name in ("teams.csv", "by-id.csv"):  # Participant 11 is not in team 11.
        assert "yourself: Red Fox (11)" in term.export(f"--gradebook {name}")
        assert addressed() == {"Blue Jay_12"}
    assert "Counted for Red Fox, and not for participant 11" in term.export("--adjustments a.csv")


def test_nothing_handed_in_is_not_asked_when_it_came(term):
    term.write({"class/sa_401_9001_runs.py": RIGHT, "book.csv": "id,grade\n401,\n402,\n"})
    term.write({"a.csv": "id,score,reason\n402,7,Oral exam\n"})
    term.grade("class --late-penalty 10 --gradebook book.csv --adjustments a.csv")
    assert term.column("grade", "book-graded.csv") == {"401": "10", "402": "7"}


def test_a_grade_that_we_filled_in_long_ago_is_still_our_own(term):
    term.write({"class/s001.py": SIX, "book.csv": "id,grade\ns001,\n"})
    term.grade("class --gradebook book.csv")
    shutil.copy(term.out / "book-graded.csv", term.folder / "book.csv")
    for points in (1, 2):
        term.write({"a.csv": f"id,points,reason\ns001,{points},Appeal\n"})
        term.export("--adjustments a.csv")
    assert term.column("grade", "book-graded.csv") == {"s001": "8"}


def test_gradebooks_of_the_instructors_own(term):
    term.write({"class/s001.py": SIX, "class/s002.py": RIGHT, "class/s003.pdf": "%PDF"})
    term.write({"none.csv": "id,grade\ns003,\n"})
    term.write({"book.csv": "id,HW1 [20 pts],HW2 [5 pts],Status\ns001,,,\ns002,,,Excused\n"})
    term.grade("class")
    term.refuses(term.export, "--gradebook none.csv", "No row")
    term.export("--gradebook book.csv --grade-column HW1")
    assert term.column("HW1 [20 pts]", "book-graded.csv") == {"s001": "12", "s002": ""}


def test_a_changed_course_does_not_ask_for_the_work_of_someone_who_handed_in_none(term):
    term.write({"class/s001.py": RIGHT, "book.csv": "id,grade\ns001,\ns002,\n"})
    term.write({"a.csv": "id,score,reason\ns002,7,Oral exam\n"})
    term.grade("class --gradebook book.csv --adjustments a.csv")
    before = record_and_page(term, "s002")
    assert "Grade it again" not in term.grade("class --limit seconds=3")
    assert record_and_page(term, "s002") == before


def test_the_bundled_course_never_stands_in_for_one_that_has_moved(term):
    term.write({"class/s001.py": RIGHT})
    term.grade("class")
    (term.folder / "course").rename(term.folder / "moved")
    term.refuses(term.grade, "class", "The course is no longer at .*--course")
    term.grade("class --course moved")
    assert "Regraded 0" in term.grade("class")


def test_a_removed_student_stays_out_until_other_work_comes(term):
    term.write({"class/s001.py": SIX, "emailed/S001.py": RIGHT, "emailed/s002.py": RIGHT})
    term.grade("class")
    term.grade("emailed --use S001")
    term.refuses(term.export, "--remove s003", "nobody called 's003'")
    assert "S001: 10 -> no longer in the class" in term.export("--remove S001")
    for line in ("emailed", "emailed --remove S001"):
        assert "removed       S001" in term.grade(line)
        assert term.scores() == {"s001": 6, "s002": 10}
    assert {page.name for page in (term.out / "feedback").iterdir()} == {"s001.html", "s002.html"}

    term.grade("emailed --use S001 --remove s002")
    assert term.scores() == {"s001": 6, "S001": 10}
    term.write({"emailed/s002.py": SIX})
    assert "  removed " not in term.grade("emailed")
    assert term.scores() == {"s001": 6, "S001": 10, "s002": 6}


def test_a_student_is_removed_on_the_first_run_and_can_still_be_given_a_score(term):
    term.write({"class/s001.py": SIX, "class/s002.py": RIGHT})
    term.write({"book.csv": "id,grade\ns001,\ns002,\n", "a.csv": "id,score,reason\ns002,7,Oral\n"})
    term.grade("class --remove s002")
    term.refuses(term.export, "--remove s001", "leave nobody")
    term.grade("class --gradebook book.csv --adjustments a.csv")
    assert term.scores() == {"s001": 6, "s002": 7}


def test_a_table_whose_rows_begin_alike_is_not_moodles_worksheet(term):
    term.write({on_moodle("class", 11): SIX, on_moodle("class", 12): RIGHT})
    term.write({"book.csv": "Course,id,grade\nPhysics,11,\nPhysics,12,\n"})
    term.grade("class --gradebook book.csv")
    assert term.column("grade", "book-graded.csv") == {"11": "6", "12": "10"}


def test_a_canvas_student_who_changes_their_name_is_the_same_student(term):
    term.write({"class/sa_401_9001_runs.py": SIX, "late/sb_401_9101_runs.py": RIGHT})
    term.grade("class")
    term.grade("late")
    assert term.scores() == {"401": 10}


def test_a_command_waits_for_the_desk_to_finish_writing(term, monkeypatch):
    monkeypatch.setattr("grader.classroom.store.SECONDS_TO_WAIT", 600)
    term.write({"class/s001.py": SIX, "a.csv": "id,points,reason\ns001,1,Appeal\n"})
    term.grade("class")
    with ThreadPoolExecutor() as threads, open_store(term.out):
        waiting = threads.submit(term.export, "--adjustments a.csv")
        time.sleep(0.6)
        assert not waiting.done()
    assert "s001: 6 -> 7" in waiting.result()


def test_a_rerun_does_not_undo_the_choice_of_an_earlier_attempt(term):
    name = "{}/Runs_s001_attempt_2027-03-0{}-13-05-00_runs.py".format
    term.write({name("first", 1): RIGHT, name("second", 2): SIX, name("third", 3): EIGHT})
    for line in ("first", "second", "first --use s001", "first", "second"):
        term.grade(line)
    assert term.scores() == {"s001": 10}
    term.grade("third")
    assert term.scores() == {"s001": 8}
