"""The pages, opened from disk in Chromium."""

from datetime import datetime

import pytest
from playwright.sync_api import expect
from report_samples import (
    CODE,
    DIAGNOSIS,
    HOSTILE,
    STORABLE,
    awaiting,
    failed,
    hostile,
    passed,
    results,
    small_class,
    student,
    to_do,
    ungraded,
    write_reports,
)

from grader.records import Absentee, CheckResult, Excerpt, Location, ScoreChange, Suspect


@pytest.fixture
def visit(page, tmp_path):
    def open_report(record, path="index.html"):
        write_reports(record, tmp_path)
        page.goto((tmp_path / path).as_uri())
        return page

    return open_report


def column(page, number):
    return page.locator(f".students td:nth-child({number})").all_inner_texts()


def test_hostile_text_stays_text_and_fits_a_phone(visit):
    page = visit(results(hostile(STORABLE), ungraded("w" * 300 + "#?%", HOSTILE), notes=[HOSTILE]))
    links = page.eval_on_selector_all("td a", "links => links.map(link => link.href)")
    assert len(links) == 2
    for url in [page.url, *links]:
        page.goto(url)
        assert "<script>window.hacked=1</script><img src=x.png>" in page.inner_text("main")
        assert page.evaluate("window.hacked") is None
        assert page.locator("img:not([src^='data:image/']), [href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_class_report(visit):
    page = visit(small_class(notes=["Left out logistic."], sandbox="none"))
    sandbox, attention = page.locator(".alert").all_inner_texts()
    assert "without a sandbox" in sandbox and "s005: work.zip is not a zip file." in attention
    assert "Left out logistic." in page.inner_text("main")
    assert "".join(page.locator(".histogram b").all_inner_texts()) == "0010110001"
    assert page.locator(".rates b").all_inner_texts() == ["75%", "25%", "100%"]
    causes = page.locator(".cause summary").all_text_contents()
    assert causes == [f"2 × {DIAGNOSIS}", "1 × Waiting on sigmoid", "1 × Not started"]
    assert page.locator(".cause a").all_text_contents() == ["s002", "s003", "s004", "s004"]
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_sort_and_search(visit):
    page = visit(small_class())
    ascending = ["needs attention", "4 / 16", "7.2 / 16", "8 / 16", "16 / 16"]
    page.get_by_role("button", name="Score").click()
    assert column(page, 2) == ascending
    page.keyboard.press("Enter")
    assert column(page, 2) == ascending[::-1]
    page.fill("input", "ELEVE")
    assert column(page, 1) == ["Élève_2 Ü (s001)"]
    page.fill("input", "sigmoid loss_grad")
    assert column(page, 1) == ["s004"]


def test_a_large_class_is_searched_and_printed_whole(visit):
    page = visit(results(*(student(f"s{n}", {"f": passed()}) for n in range(250))))
    assert page.inner_text("output") == "Showing 100 of 250"
    page.fill("input", "s249")
    assert column(page, 1) == ["s249"]
    page.fill("input", "")
    page.evaluate("addEventListener('beforeprint', () => { window.printed = body.rows.length })")
    page.pdf()
    assert page.evaluate("window.printed") == 250
    page.click("#all")
    assert page.locator(":focus").inner_text() == "s100"
    page.get_by_role("button", name="Student").click()
    assert len(column(page, 1)) == 250


def test_back_returns_to_the_same_search_order_and_place(visit):
    names = {f"s{n}": "Patel" if n % 2 else "Other" for n in range(240)}
    page = visit(results(*(student(id, {"f": passed()}, name=names[id]) for id in names)))
    page.keyboard.press("Tab")
    page.keyboard.type("patel")
    page.get_by_role("button", name="Student").dblclick()
    page.click("#all")
    link = page.get_by_role("link", name="(s21)")
    link.scroll_into_view_if_needed()
    rows, place = column(page, 1), page.evaluate("scrollY")
    assert len(rows) == 120 and rows[0] == "Patel (s239)" and place > 1000
    link.click()
    page.wait_for_url("**/s21.html")
    page.go_back()
    assert (page.input_value("input"), column(page, 1)) == ("patel", rows)
    expect(link).to_be_in_viewport()
    assert page.evaluate("scrollY") == place


def test_search_finds_names_as_people_type_them(visit):
    typed = {
        "lukasz": "Łukasz",
        "soren": "Søren",
        "YILDIZ": "Yıldız",
        "gross": "Groß",
        "o'neil": "O’Neil",
        "d’arc": "D'Arc",
        "Patel, Asha": "Asha Patel",
        "ravi rao": "Rao, Ravi",
    }
    people = [student(f"s{n}", {}, name=name) for n, name in enumerate(typed.values())]
    lost = {"loss": passed(), "loss_grad": failed()}, {"loss": failed(), "loss_grad": passed()}
    page = visit(results(*people, student("x1", lost[0]), student("x2", lost[1])))
    for query, name in [*typed.items(), ("loss", "x2"), ("loss_grad", "x1")]:
        page.fill("input", query)
        assert [found.partition(" (")[0] for found in column(page, 1)] == [name]


def test_a_filtered_printout_starts_with_the_table_and_says_so(visit):
    page = visit(small_class())
    page.fill("input", "s002")
    page.emulate_media(media="print")
    assert page.locator("h2:visible").all_inner_texts() == ["Students"]
    assert "Showing 1 of 1 that match “s002”, out of 5" in page.inner_text("main")


def test_right_to_left_names_keep_their_place_in_a_list(visit):
    people = [student(f"{n}", {"f": failed()}, name=name) for n, name in enumerate("אבג")]
    links = visit(results(*people)).locator("#near-zero a").all()
    edges = [link.bounding_box()["x"] for link in links]
    assert len(edges) == 3 and edges == sorted(edges)


def test_the_worst_exercise_comes_first_and_nobody_is_left_out(visit):
    people = [
        student(f"s{n}", {"a": failed(diagnosis=f"`x{n}`") if n else passed(), "b": to_do("trees")})
        for n in range(20)
    ]
    page = visit(results(*people, absent=[Absentee("s900")]))
    assert page.locator(".reteach h2").first.inner_text() == "To reteach in trees"
    assert page.locator(".cause summary code").count() == 19
    assert page.locator("#near-zero a").count() == 19
    assert page.inner_text("#absent li") == "s900"


def test_the_dark_theme_is_not_printed(visit):
    page = visit(small_class())
    ink = "getComputedStyle(document.body).color"
    light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != light
    page.emulate_media(media="print")
    assert page.evaluate(ink) == light


def test_feedback(visit):
    page = visit(small_class(), "feedback/s002.html")
    text = " ".join(page.inner_text("main").split())
    for part in (
        "7.2 of 16",
        "Raw score 8 One day late -0.8 Score 7.2",
        "got [-0.2105, -0.2814]",
        DIAGNOSIS,
    ):
        assert part in text
    assert "tried again with a correct loss_grad" in text
    numbers = page.eval_on_selector_all(".code > *", "lines => lines.map(l => l.dataset.line)")
    assert numbers == ["36", "40", "▶ 41"]
    assert page.inner_text("mark") == CODE.splitlines()[-1]


def test_only_the_named_cell_is_marked(visit):
    code = [Excerpt(Location("a.ipynb", 1, cell), f"x = {cell}\f\ny = {cell}") for cell in (1, 2)]
    result = failed(code=code, location=Location("a.ipynb", 2, cell=2))
    page = visit(results(student("s001", {"f": result})), "feedback/s001.html")
    assert page.locator("mark").all_inner_texts() == ["y = 2"]
    assert "a.ipynb, cell 2, line 2" in page.inner_text("main")


def test_feedback_settles_a_dispute(visit):
    checks = [CheckResult("is odd", 0, True), CheckResult("is stable", 4, True)]
    right = passed(code=[Excerpt(Location("mine.py", 3), "def f(): return 1")], checks=checks)
    ill = ScoreChange(0, "Illness", "Extension to 2027-03-04 23:59")
    record = student("s001", dict.fromkeys("fghi", right), changes=[ill], files=["mine.py"])
    record.handed_in, record.due = datetime(2027, 3, 3, 9), datetime(2027, 3, 4, 23, 59)
    page = visit(results(record), "feedback/s001.html")
    page.locator(".contents a").last.click()
    page.click(":target summary")
    text = " ".join(page.inner_text("main").split())
    assert "Submitted 2027-03-03 09:00 · due 2027-03-04 23:59" in text
    assert "Raw score 16 Illness Extension to 2027-03-04 23:59 Score 16" in text
    assert "Handed in: 1 file mine.py" in text
    assert "def f(): return 1 is odd passed, required is stable passed, 4 of 4 points" in text


def test_suspects_are_underlined(visit):
    code = [Excerpt(Location("a.py", 1), "def f(σ):\n\treturn (σ <\n\t\t1) + 2")]
    suspects = [
        Suspect("a.py", 2, column=9, end_line=3, end_column=3),
        Suspect("b.py", 1, column=0, end_line=1, end_column=3),
    ]
    record = results(student("s001", {"f": failed(code=code, suspects=suspects)}))
    assert visit(record, "feedback/s001.html").locator("pre u").all_inner_texts() == ["σ <", "1"]


def test_a_written_answer_has_its_maths_and_no_score_yet(visit):
    page = visit(results(awaiting("s001", r"As $\frac{a}{b}$ falls")), "feedback/s001.html")
    assert page.locator("math mfrac").count() == 1
    assert "Not fully marked yet" in page.inner_text("main")
    assert page.locator(".figure").count() == 0


def test_ungraded_work_is_shown_as_it_was_read(visit):
    record = ungraded("s001")
    record.texts = {"notes.txt": "def misnamed(): pass"}
    page = visit(results(record), "feedback/s001.html")
    assert page.inner_text(".code") == "def misnamed(): pass"
