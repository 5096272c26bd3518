"""One results folder is one assignment: its settings, and the downloads that join it."""

import shutil
from zipfile import ZipFile

import pytest
from instructor import BLANK, EIGHT, RIGHT, SIX, twin


def attempt(id, day, title="Runs"):
    return f"{title}_{id}_attempt_2026-09-{day}-13-05-00_runs.py"


def test_the_settings_are_stored_and_printed_on_each_run(term):
    term.write({f"class/{attempt('s001', 20)}": RIGHT, f"late/{attempt('s002', 21)}": RIGHT})
    term.write({"book.csv": "id,HW1,HW2\ns001,7,\ns002,3,\n"})
    filling = "--gradebook book.csv --grade-column HW2 --max-points 100"
    term.grade(f"class --due '2026-09-19 11.59pm' --late-penalty 10% --limit output_kb=9 {filling}")
    for said in (term.grade("late"), term.export()):
        for words in ["runs (10 points)", "2026-09-19 23:59", "10% a day", "HW2", "output_kb=9"]:
            assert words in said
    assert term.column("HW2", "book-graded.csv") == {"s001": "90", "s002": "80"}
    assert "book-graded.csv was not updated" in term.export("--gradebook none")


@pytest.mark.parametrize(
    "work", [twin(RIGHT), BLANK + twin(RIGHT), RIGHT + twin(RIGHT), "def other(): pass"]
)
def test_the_next_assignment_is_refused(term, work):
    term.add_second_kata()
    term.hand_in("hw1", s001=RIGHT, s002=SIX, s003=RIGHT)
    term.hand_in("hw2", s001=work, s002=work)
    term.grade("hw1")
    for options in ("", "--kata runs2 --seed 2 --late-penalty 5"):
        term.refuses(term.grade, f"hw2 {options}", "another assignment's download: 2 of 2")


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (attempt("{}", 20), attempt("{}", 27, "Quiz"), "calls it 'Quiz'"),
        (attempt("{}", 20), "S {0}_{0}_assignsubmission_file/runs.py", "comes from Moodle"),
        ("S {0}_{0}_assignsubmission_file/a.py", "S {0}_9{0}_assignsubmission_file/a.py", "other"),
        ("S {0}_{0}_assignsubmission_file/a.py", "T {0}_{0}_assignsubmission_file/a.py", "'T 11'"),
    ],
)
def test_a_platforms_names_give_another_assignment_away(term, first, second, words):
    term.write({f"one/{first.format(id)}": RIGHT for id in (11, 12)})
    term.write({f"two/{second.format(id)}": SIX for id in (11, 12)})
    term.grade("one")
    term.refuses(term.grade, "two", words)
    term.grade("two --same-assignment")
    assert 6 in term.scores().values()


@pytest.mark.parametrize(
    ("size", "anew", "download", "is_refused"),
    [
        (6, 5, "hw2", True),
        (6, 5, "hw1", True),
        (3, 3, "hw2", True),
        (6, 3, "hw2", False),
        (3, 3, "hw1", False),
    ],
)
def test_a_second_assignment_on_the_same_kata_is_no_regrade(term, size, anew, download, is_refused):
    term.hand_in("hw1", **{f"s00{n}": RIGHT for n in range(size)})
    term.grade("hw1")
    term.hand_in(download, **{f"s00{n}": SIX for n in range(anew)})
    if is_refused:
        term.refuses(term.grade, download, f"{anew} of the {size} students .* handed in anew")
    term.grade(download + " --same-assignment" * is_refused)
    assert list(term.scores().values()) == [6] * anew + [10] * (size - anew)
    term.grade(download)


def test_the_same_files_uploaded_again_are_handed_in_anew(term):
    term.write({f"hw{n}/s{id}_{id}_{n}0{id}_runs.py": RIGHT for n in (1, 2) for id in (41, 42, 43)})
    term.grade("hw1")
    term.refuses(term.grade, "hw2", "handed in anew")


def test_one_student_who_works_ahead_is_no_other_assignment(term):
    term.add_second_kata()
    term.hand_in("class", s001=RIGHT, s002=SIX)
    term.hand_in("emailed", s002=RIGHT + twin(RIGHT))
    term.grade("class")
    assert "s002: 6 -> 10" in term.grade("emailed")
    assert term.results()["katas"] == ["runs"]


def test_two_started_katas_are_asked_about(term):
    term.add_second_kata()
    term.hand_in("class", s001=RIGHT, s002=RIGHT + twin(RIGHT))
    term.refuses(term.grade, "class", r"runs \(2 of 2\), runs2 \(1 of 2\).*--kata")
    assert not term.out.exists()
    term.grade("class --kata runs")
    said = term.grade("class --kata runs --kata runs2")
    assert "s001: 10 -> 10, now out of 20, not 10" in said and "s002: 10 -> 20" in said


def test_a_late_batch_changes_nobody_else_and_outlives_a_rerun(term):
    term.hand_in("class", s001=RIGHT, s002=SIX, s004=SIX)
    term.write({"class/s003/work.pdf": "%PDF"})
    term.hand_in("emailed", s003=RIGHT, s004=EIGHT, s005=SIX)
    term.grade("class")

    def others():
        pages = [(term.out / f"feedback/{id}.html").read_bytes() for id in ("s001", "s002")]
        return pages, term.student("s001"), term.student("s002")

    before = others()
    assert "New in the class: s005 (6)" in term.grade("emailed")
    shutil.copytree(term.folder / "class", term.folder / "class (1)")
    for download in ("class", "'class (1)'", "emailed", "class"):
        assert "Scores that moved" not in term.grade(download)
        assert term.scores() == {"s001": 10, "s002": 6, "s003": 10, "s004": 8, "s005": 6}
        assert others() == before
    assert "s004: 8 -> 6" in term.grade("class --use s004")
    assert "s004 keeps" in term.grade("emailed")


def test_the_later_attempt_counts_in_either_order(term):
    term.write({f"late/{attempt('s001', 22)}": SIX, f"late/{attempt('s002', 22)}": SIX})
    term.write({f"early/{attempt('s001', 20)}": RIGHT, f"early/{attempt('s003', 20)}": RIGHT})
    term.grade("late")
    assert "s001 keeps" in term.grade("early")
    assert term.scores() == {"s001": 6, "s002": 6, "s003": 10}


def test_changed_points_reach_the_batches_that_are_not_named(term):
    term.hand_in("class", s001=RIGHT)
    term.hand_in("emailed", s002=RIGHT)
    term.hand_in("lost", s003=RIGHT)
    for download in ("class", "emailed", "lost"):
        term.grade(download)
    shutil.rmtree(term.folder / "lost")
    term.edit("course/exercises/01_runs/kata.toml", "points = 4", "points = 5")
    assert "s003: 10 -> needs attention" in term.grade("class")
    assert term.scores() == {"s001": 11, "s002": 11, "s003": None}
    assert "earned 10 of 10" in term.column("notes")["s003"]


def test_a_term_that_is_copied_elsewhere_uses_its_own_files(term, monkeypatch, tmp_path_factory):
    term.hand_in("class", s001=RIGHT)
    term.write({"a.csv": "id,points,reason\ns001,1,Bonus\n"})
    term.grade("class --adjustments a.csv")
    assert str(term.folder) not in (term.out / "results.json").read_text("utf-8")
    term.folder = shutil.copytree(term.folder, tmp_path_factory.mktemp("copy") / "term")
    term.out = term.folder / "out"
    monkeypatch.chdir(term.folder)
    term.write({"a.csv": "id,points,reason\ns001,2,Larger bonus\n"})
    assert str(term.folder / "course") in term.grade("class --adjustments a.csv")
    assert term.scores() == {"s001": 12}


@pytest.mark.parametrize("name", ["grades.csv", "book-graded.csv", "feedback/s001.html"])
def test_what_a_person_typed_is_never_overwritten(term, name):
    term.hand_in("class", s001=RIGHT)
    term.write({"book.csv": "id,grade\ns001,\ns002,\n"})
    term.grade("class --gradebook book.csv")
    (term.out / name).write_bytes((term.out / name).read_bytes() + b"s009,7\n")
    term.refuses(term.grade, "class --gradebook book.csv", "was edited")
    term.refuses(term.export, "--gradebook book.csv --late-penalty 5", "was edited")
    if name == "book-graded.csv":
        assert "not filled in again" in term.export()
    (term.out / name).rename(term.out / "mine")
    term.export()
    assert b"s009" not in (term.out / name).read_bytes()


def test_an_edited_record_is_kept_aside(term):
    term.hand_in("class", s001=SIX)
    term.grade("class")
    term.edit("out/results.json", '"status":"graded","score":6', '"status":"graded","score":9')
    assert "s001: 9 -> 6" in term.export()
    [kept] = (term.out / "replaced").iterdir()
    assert '"score":9' in kept.read_text("utf-8")


def test_a_spreadsheet_that_is_open_stops_the_run_before_anything_changes(term):
    term.hand_in("class", s001=RIGHT)
    term.grade("class")
    term.hand_in("class", s002=SIX)
    term.write({"out/~$grades.csv": ""})
    term.refuses(term.grade, "class", "grades.csv is open")


def test_canvas_is_not_left_to_take_the_penalty_again_unsaid(term):
    term.write({"class/sa_LATE_401_9001_runs.py": RIGHT, "class/sb_402_9002_runs.py": RIGHT})
    assert "twice" not in term.grade("class")
    assert "Canvas will take it twice" in term.export("--late-penalty 10")
    assert term.scores() == {"401": 9, "402": 10}


def test_moodles_worksheet_gives_the_times(term):
    term.write({f"class/S {id}_{id}_assignsubmission_file/runs.py": RIGHT for id in (11, 12)})
    rows = [
        "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)",
        'Participant 11,S 11,,10.00,"Saturday, 19 September 2026, 11:58 PM"',
        'Participant 12,S 12,,10.00,"Monday, 21 September 2026, 12:05 AM"',
    ]
    term.write({"sheet.csv": "\n".join(rows)})
    assert "grading worksheet as --gradebook" in term.grade(
        "class --due 2026-09-19 --late-penalty 10"
    )
    assert term.scores() == {"11": None, "12": None}
    term.export("--gradebook sheet.csv")
    (term.folder / "sheet.csv").unlink()
    term.grade("class")
    assert term.scores() == {"11": 10, "12": 8}
    with ZipFile(term.out / "feedback-upload.zip") as upload:
        page = upload.read("S 12_12_assignsubmission_file_/feedback.html")
    assert page == (term.out / "feedback/12.html").read_bytes()
    rows[0] += ",Status"
    rows[2] += ',"Submitted - Extension granted until: Sunday, 20 September 2026, 11:59 PM"'
    term.write({"sheet.csv": "\n".join(rows)})
    assert "12: 8 -> 9" in term.export("--gradebook sheet.csv")
    term.hand_in("emailed", **{"11": SIX})
    assert "11: 10 -> needs attention" in term.grade("emailed --gradebook sheet.csv")


def test_a_newer_gradebook_is_filled_in_the_same_column_on_its_own_scale(term):
    term.hand_in("class", s001=SIX)
    term.write({"a.csv": "id,grade\ns001,\n", "b.csv": "id,score,grade\ns001,3,\n"})
    term.write({"c.csv": "id,grade,max points\ns001,,20\n"})
    term.grade("class --gradebook a.csv --max-points 100")
    for name, grade in [("b", "60"), ("c", "12")]:
        term.export(f"--gradebook {name}.csv")
        assert term.column("grade", f"{name}-graded.csv") == {"s001": grade}


def test_gradescopes_times_need_a_deadline_with_a_zone(term):
    export = "assignment_7_export"
    entry = "submission_{0}:\n  :submitters:\n  - :sid: 's00{0}'\n  :created_at: {1} Z\n".format
    times = entry(1, "2026-09-20 03:30:00.000000000") + entry(2, "2026-09-20 04:30:00.000000000")
    term.write({f"{export}/submission_metadata.yml": times})
    term.hand_in(export, submission_1=RIGHT, submission_2=RIGHT)
    term.grade(f"{export} --late-penalty 10")
    term.refuses(term.export, "--due 2026-09-19", "offset from UTC")
    term.export("--due '2026-09-19 23:59 -04:00'")
    assert term.scores() == {"s001": 10, "s002": 9}
