"""Marking in Chromium, against a real desk."""

import shutil
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from desk_support import grades, marking_form, post, sample_class, save, serving
from playwright.sync_api import expect
from report_samples import STORABLE, hostile, results

from grader.desk.state import handle
from grader.records import Policy

ROOT = Path(__file__).parents[2]
GRADER = [sys.executable, "-m", "grader"]


@pytest.fixture
def folder(tmp_path):
    return save(sample_class(), tmp_path / "out")


def press(page, *keys):
    """The last key leads to a new page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_event("load"):
        page.keyboard.press(keys[-1])


def click(page, name, role="button"):
    with page.expect_event("load"):
        page.get_by_role(role, name=name).first.click()


def add_item(page, points, words):
    page.keyboard.press("r")
    page.keyboard.type(points)
    page.keyboard.press("Tab")
    page.keyboard.type(words)
    press(page, "Enter")


def give(page, points, comment=""):
    page.keyboard.press("p")
    page.keyboard.type(points)
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    page.keyboard.type(comment)
    press(page, "Enter")


def open_answer(page, desk, id, exercise):
    page.goto(f"{desk.address}mark?exercise={exercise}&student={handle(id)}&alone=1")


def decide(page, title, value, reason):
    form = page.locator(f"form[aria-label='{title}']")
    if not form.is_visible():
        page.get_by_text(title, exact=True).click()
    form.locator("[name=value]").fill(value)
    form.locator("[name=reason]").fill(reason)
    press(page, "Enter")


def test_written_answers_are_marked_from_the_keyboard_with_a_rubric(page, folder):
    with serving(folder) as desk:
        page.goto(desk.address)
        assert "5 answers in 3 groups" in page.inner_text(".progress >> nth=0")
        click(page, "why", "link")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Not saved. Give this answer points")
        add_item(page, "-1", "No reason given")
        page.keyboard.press("1")
        add_item(page, "0", "Right")
        assert page.inner_text("#total") == "4 / 5"  # The tick outlived the reload.
        page.keyboard.press("1")
        for _ in range(2):
            is_formula = page.locator("#answer math").count()
            press(page, "2" if is_formula else "1", "Enter")
        assert "Magic." in page.inner_text("#answer")
        press(page, "0", "Enter")
        assert "all marked" in page.inner_text(".progress >> nth=0")

        click(page, "why", "link")
        page.get_by_text("Change an item").click()
        page.locator(".item [name=points]").first.fill("-2.5")
        press(page, "Enter")
    assert list(grades(folder, "why").values()) == ["5", "5", "0", "2.5", "2.5", ""]
    assert grades(folder)["s005"] == "10.5"
    page.goto((folder / "feedback/s004.html").as_uri())
    assert page.inner_text(".remarks") == "-2.5 No reason given"


def test_a_group_is_marked_at_once_less_one_member_and_undone(page, folder):
    with serving(folder) as desk:
        page.goto(desk.address + "mark?exercise=loss_grad")
        assert page.inner_text("#members h2") == "3 answers with the same outputs"
        for _ in range(3 + page.locator(".members button").all_text_contents().index("s002")):
            page.keyboard.press("l")
        expect(page.locator("#answer")).to_contain_text("return second")
        page.keyboard.press("x")
        give(page, "6", "Divide by N.")
        assert "return second" in page.inner_text("#answer") and page.is_hidden("#members")
        give(page, "1")
        press(page, "u")
        assert "Undone loss_grad for s002: score set to 1" in page.inner_text("footer")
        assert "return second" in page.inner_text("#answer") and page.input_value("#score") == ""
        press(page, "f", "j")  # Moving on saves.
        assert "return fourth" in page.inner_text("#answer")
        click(page, "Nothing")
        assert "of 5 · 1 left" in page.inner_text(".steps")
        click(page, "History", "link")
        entries = page.locator(".entries li").all_inner_texts()
        assert "undone by ta1" in entries[1] and "for 2 students: score set to 6" in entries[2]
        assert f"ta1, {datetime.now():%Y}-" in entries[2]
    assert list(grades(folder, "loss_grad").values()) == ["6", "8", "6", "0", "8", ""]
    assert "Divide by N." in (folder / "feedback/s003.html").read_text("utf-8")
    assert "Divide by N." not in (folder / "feedback/s002.html").read_text("utf-8")


def test_a_group_by_failing_check_shows_each_mistake_and_can_leave_one_out(page, folder):
    with serving(folder) as desk:
        page.goto(f"{desk.address}mark?exercise=loss_grad")
        click(page, "Failing check")
        assert page.locator(".mistakes b").all_inner_texts() == ["3 ×", "1 ×"]
        page.locator(".mistakes button").last.click()
        expect(page.locator("#answer")).to_contain_text("fourth")
        page.locator(".mistakes input").first.uncheck()
        give(page, "2")
    assert list(grades(folder, "loss_grad").values()) == ["0", "0", "0", "2", "8", ""]


def test_an_ungraded_student_an_extension_and_an_override(page, tmp_path):
    record = sample_class()
    record.policy = Policy(due=datetime(2027, 3, 1, 23, 59), late_penalty=10)
    record.students[4].submitted = datetime(2027, 3, 3, 9)
    with serving(save(record, tmp_path)) as desk:
        page.goto(desk.address)
        click(page, "s006", "link")
        assert "return 'misnamed'" in page.inner_text(".code")
        decide(page, "Set the score", "7", "Read by hand")
        decide(page, "Set the score", "9", "Read again")
        assert "Needs attention" in page.inner_text(".alert")  # The download has no time for it.
        decide(page, "Say when it was submitted", "2027-03-01 12:00", "By email")
        click(page, "Students", "link")
        page.fill("[type=search]", "s005")
        click(page, "s005", "link")
        click(page, "Mark why", "link")
        give(page, "4")
        click(page, "Mark loss_grad", "link")
        give(page, "6", "It uses a banned shortcut.")
        assert page.inner_text(".figure b") == "8"
        decide(page, "Give an extension", "2027-03-04", "Illness")
    assert [grades(tmp_path)[id] for id in ("s005", "s006")] == ["10", "9"]
    changes = "loss_grad marked 6, from 8 | Illness (Extension to 2027-03-04 23:59)"
    assert grades(tmp_path, "changes")["s005"] == changes


def test_a_second_tab_makes_a_conflict_and_overwrites_nothing(page, context, folder):
    with serving(folder) as desk, context.new_page() as other:
        open_answer(page, desk, "s003", "why")
        other.goto(page.url)
        give(other, "2")
        page.bring_to_front()
        give(page, "4")
        conflict = page.inner_text(".alert")
        assert "disagree" in conflict and "set to 2" in conflict and "set to 4" in conflict
        give(page, "3")
    assert grades(folder)["s003"] == "3"


def test_an_assistants_file_is_merged_and_its_conflicts_are_shown(page, folder, tmp_path):
    def mark(desk, id, points):
        post(desk, "save_mark", marking_form(desk, "why", id, score=points))

    copy = shutil.copytree(folder, tmp_path / "copy")
    with serving(copy, "ta2") as desk:
        mark(desk, "s003", "1")
        mark(desk, "s004", "5")
    with serving(folder) as desk:
        mark(desk, "s003", "2")
        desk.publisher.close()  # It would compete with `export` for the folder.
        merging = [*GRADER, "export", folder, "--adjustments", copy / "marks.jsonl"]
        subprocess.run(merging, check=True, capture_output=True)
        assert [grades(folder)[id] for id in ("s003", "s004")] == ["", "5"]
        page.goto(desk.address)
        assert "disagree" in page.inner_text("#attention")
        open_answer(page, desk, "s003", "why")
        assert "ta1" in page.inner_text(".alert") and "ta2" in page.inner_text(".alert")
        give(page, "1.5")
    assert grades(folder)["s003"] == "1.5"


def test_hidden_names_are_on_no_page(page, tmp_path):
    record = sample_class()
    for student in record.students:
        student.name, student.files = "Secret", ["secret.py"]
        student.notes.append("secret.py was used.")
    with serving(save(record, tmp_path)) as desk:
        page.goto(desk.address + "mark?exercise=loss_grad")
        assert "Secret" in page.inner_text("main")
        click(page, "Hide names")
        give(page, "1")
        student = page.get_attribute("#answer a", "href").rpartition("/")[2]
        for path in ("", "students", "history", "mark?exercise=why", student):
            page.goto(desk.address + path)
            shown = page.inner_text("main").lower()
            assert "secret" not in shown.replace(str(tmp_path).lower(), "") and "s00" not in shown


def test_hostile_text_stays_text_and_fits_a_phone(page, tmp_path):
    student = hostile(STORABLE)
    with serving(save(results(student), tmp_path)) as desk:
        page.goto(desk.address + "students")
        link = page.get_attribute("td a", "href").rpartition("/")[2]
        page.goto(desk.address + "mark?exercise=loss_grad")
        add_item(page, "1", "<img src=x.png>")
        press(page, "1", "Enter")
        marking = [f"mark?exercise={name}" for name in student.exercises]
        for path in ("", "students", "history", link, *marking):
            page.goto(desk.address + path)
            assert "<script>window.hacked=1</script>" in page.text_content("main")
            assert page.evaluate("window.hacked") is None
            assert page.locator("img:not([src^='data:image/']), [href^=javascript]").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") == 375, path
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [9]


def test_a_class_goes_from_its_download_to_the_gradebook(page, tmp_path):
    """With the real commands, through a kill and a regrade in which one answer has changed."""
    course = ROOT / "examples/sequences"
    solution = (course / "solutions/01_runs/runs.py").read_text("utf-8")
    rest = solution.replace("def longest_run(", "def unused(")

    def hand_in(id, body):
        (tmp_path / "class").mkdir(exist_ok=True)
        answer = f"\n\ndef longest_run(text):\n    return {body}\n" if body else ""
        (tmp_path / f"class/{id}.py").write_text(rest + answer if body else solution, "utf-8")

    def grade():
        options = ["--out", "out", "--course", course, "--gradebook", "roster.csv"]
        subprocess.run([*GRADER, "grade", "class", *options], cwd=tmp_path, check=True)

    def review():
        command = [*GRADER, "review", "out", "--no-browser", "--marker", "ta1"]
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)

    for id, body in {"s001": "0", "s002": "int()", "s003": ""}.items():
        hand_in(id, body)
    (tmp_path / "roster.csv").write_text("id,grade\ns001,\ns002,\ns003,\n")
    grade()
    automatic = float(grades(tmp_path / "out")["s001"])
    with review() as desk:
        try:
            page.goto(desk.stdout.readline().split()[-1])
            click(page, "longest_run", "link")
            assert page.inner_text("#members h2") == "2 answers with the same outputs"
            give(page, "1.5", "The right type.")
        finally:
            desk.kill()

    hand_in("s002", "1")
    grade()
    with review() as desk:
        try:
            page.goto(desk.stdout.readline().split()[-1])
            assert "s002: The answer to longest_run has changed" in page.inner_text("#flagged")
            click(page, "longest_run", "link")
            assert page.input_value("#score") == "1.5"
            give(page, "0.5")
            assert page.locator("#flagged").count() == 0
        finally:
            desk.send_signal(signal.SIGINT)
        assert "up to date" in desk.stdout.read() and desk.wait() == 0
    filled = grades(tmp_path / "out", "grade", "roster-graded.csv")
    assert list(map(float, filled.values())) == [automatic + 1.5, automatic + 0.5, 10]
