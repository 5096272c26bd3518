"""The pages, opened from disk in Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from report_samples import (
    CODE,
    DIAGNOSIS,
    HOSTILE,
    failed,
    hostile,
    passed,
    results,
    small_class,
    student,
    ungraded,
)

from grader.records import Excerpt, Location
from grader.reports.folder import write_reports

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=BROWSER, args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report on a phone. A CSP violation, script error or fetch fails the test."""
    page, problems = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request))

    def open_report(record, path="index.html"):
        write_reports(record, tmp_path)
        page.goto((tmp_path / path).as_uri())
        return page

    yield open_report
    page.close()
    assert problems == []


def column(page, number):
    return page.locator(f"td:nth-child({number})").all_inner_texts()


def test_hostile_text_stays_text_and_fits_a_phone(visit):
    page = visit(results(hostile(), ungraded("w" * 300 + "#?%", HOSTILE), notes=[HOSTILE]))
    links = page.eval_on_selector_all("td a", "links => links.map(link => link.href)")
    assert len(links) == 2
    for url in [page.url, *links]:
        page.goto(url)
        assert "<script>window.hacked=1</script><img src=x.png>" in page.inner_text("main")
        assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_class_report(visit):
    page = visit(small_class(notes=["Left out logistic."], sandbox="none"))
    sandbox, attention = page.locator(".alert").all_inner_texts()
    assert "without a sandbox" in sandbox and "s005: work.zip is not a zip file." in attention
    assert "Left out logistic." in page.inner_text("main")
    assert "".join(page.locator(".histogram b").all_inner_texts()) == "0010110001"
    assert page.locator(".rates b").all_inner_texts() == ["75%", "25%", "100%"]
    assert page.locator(".mistake summary").all_inner_texts() == [f"2 × loss_grad {DIAGNOSIS}"]
    assert page.locator(".mistake a").all_inner_texts() == ["s002", "s003"]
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
    assert len(column(page, 1)) == 250


def test_feedback(visit):
    page = visit(small_class(), "feedback/s002.html")
    text = " ".join(page.inner_text("main").split())
    for part in ("7.2 of 16", "-0.8 One day late", "got [-0.2105, -0.2814]", DIAGNOSIS):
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
