"""One built site, served from a subfolder and used in Chromium as a student would use it."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOT, SOLUTION, STUB, copy_course, grade, grader, solution_with

from grader.course.variants import with_answer

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome on PATH")
RUNS = (ROOT / "examples/sequences/solutions/01_runs/runs.py").read_text("utf-8")
SUMMED = solution_with("""
    def loss_grad(X, w, y):
        print("<b>here</b>")
        return X.T @ (sigmoid_grad(X @ w) * (sigmoid(X @ w) - y)) / 2
""")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return copy_course(tmp_path_factory.mktemp("course"), "02_classifier")


@pytest.fixture(scope="module")
def own_course(tmp_path_factory):
    """An instructor's kata with a hidden check. It is so small that its time limit can be short."""
    folder = copy_course(tmp_path_factory.mktemp("own"))
    for side in ("exercises", "solutions"):
        shutil.copytree(ROOT / "examples/sequences" / side / "01_runs", folder / side / "01_runs")
    with (folder / "exercises/course.toml").open("a") as settings:
        settings.write("\n[limits]\nseconds = 0.5\n")
    return folder


@pytest.fixture(scope="module")
def address(course, own_course, tmp_path_factory):
    """The bundled classifier's site. The other lies within it, at `own/`."""
    host = tmp_path_factory.mktemp("host")
    for folder, source in {"my course": course, "my course/own": own_course}.items():
        done = grader("site", host / folder, "--course", source)
        assert done.returncode == 0, done.stderr
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=host)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/my%20course/"
        server.shutdown()


@pytest.fixture(scope="module")
def context(address):
    """A script error, a missing file or a request to another host fails the module."""
    problems = []

    def on_request(request):
        if not request.url.startswith((address, "blob:", "data:")):
            problems.append(request.url)

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=BROWSER, args=flags)
        context = browser.new_context(reduced_motion="reduce")
        context.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("request", on_request)
        context.on("response", lambda r: r.status < 400 or problems.append(r.url))
        yield context
    assert problems == []


@pytest.fixture(scope="module")
def page(context, address):
    return started(context.new_page(), address)


@pytest.fixture(scope="module")
def own_page(context, address):
    return started(context.new_page(), f"{address}own/")


@pytest.fixture(scope="module")
def graded(course, tmp_path_factory):
    files = {"summed/classifier.py": SUMMED, "solved/classifier.py": SOLUTION}
    return grade(tmp_path_factory.mktemp("class"), files, "--course", course)


def started(page, address):
    page.goto(address)
    page.get_by_role("link", name="Start").click()
    return settled(page)


def settled(page):
    page.wait_for_selector("body[data-python=idle]")
    return page


def code_in(page):
    return page.evaluate("ace.edit('editor').getValue()")


def write(page, code):
    page.click("#editor")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)


def check(page, code):
    """The exercises that do not pass, each with its state."""
    page.click("[data-panel=checks]")
    write(page, code)
    page.keyboard.press("Control+Enter")
    return unsolved(page)


def unsolved(page):
    buttons = settled(page).locator("#exercises button:not(.passed)").all()
    return {b.get_attribute("data-exercise"): b.get_attribute("class") for b in buttons}


def enter(page, code):
    page.click("[data-panel=console]")
    page.fill("#prompt", code)
    page.keyboard.press("Enter")
    return settled(page).locator("#transcript pre").last.inner_text()


def load(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.click("#load")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
    expect(page.locator("#notice")).to_contain_text(name)
    return settled(page).inner_text("#notice")


def test_the_lesson_is_typeset_beside_a_list_of_things_to_do(page):
    assert set(check(page, STUB).values()) == {"todo"}
    assert page.locator("#lesson math").count() > 20
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert "grader watch" not in page.inner_text("#lesson")
    page.click("[data-exercise=loss]")
    assert page.evaluate("ace.edit('editor').getSelectedText()") == "???"


def test_a_mistake_is_told_as_the_class_grader_tells_it(page, graded):
    assert check(page, SUMMED) == {"loss_grad": "mistake", "train": "waiting"}
    result = graded["summed"]["exercises"]["loss_grad"]
    told = page.inner_text("#verdict")
    assert result["failure"]["rule"] in told and result["diagnosis"].replace("`", "") in told
    assert "<b>here</b>" in told
    page.click("#hint")
    page.click("#hint")
    assert re.findall(r"Hint (\d)", page.inner_text("#verdict")) == ["1", "2"]
    got = page.locator("#verdict dd").nth(1).inner_text()
    page.get_by_text("try it").click()
    first_number = re.search(r"-?\d\.\d\d", got)[0]
    assert first_number in settled(page).locator("#transcript pre").last.inner_text()


def test_the_place_of_a_small_slip_is_underlined(page):
    slip = SOLUTION.replace("(sigmoid(scores) - y)", "(sigmoid(scores) + y)")
    assert check(page, slip) == {"loss_grad": "mistake", "train": "waiting"}
    underlined = """Object.values(ace.edit("editor").session.getMarkers())
        .filter((marker) => marker.clazz == "suspect")
        .map((marker) => ace.edit("editor").session.getTextRange(marker.range))"""
    assert page.evaluate(underlined) == ["+"]


def test_a_package_that_the_browser_lacks_is_named(page):
    uses = "def accuracy(X, w, y):\n    from scipy.special import expit\n    return expit(0)"
    assert check(page, solution_with(uses)) == {"accuracy": "waiting", "train": "waiting"}
    assert "The browser lacks scipy." in page.inner_text("#verdict")


def test_a_solved_kata_downloads_and_gets_the_same_score(page, graded):
    assert check(page, SOLUTION) == {}
    assert page.inner_text("#points") == "40 of 40"
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.suggested_filename == "classifier.py"
    assert download.value.path().read_bytes() == SOLUTION.encode()
    assert graded["solved"]["score"] == 40


def test_the_boundary_follows_the_students_train_and_the_step_size(page):
    def ending():
        settled(page)
        line = page.locator("#scenes .moving .line.ink").get_attribute("d")
        return float(re.search(r"loss is (\d\.\d+)", page.inner_text(".caption"))[1]), line

    check(page, SOLUTION)
    page.click("[data-panel=scenes]")
    usual = ending()
    page.locator("[name=step_size]").press("Home")
    crawling = ending()
    assert crawling[0] > 2 * usual[0] and crawling[1] != usual[1]
    page.get_by_label("Moment").press("Home")
    assert page.inner_text(".caption").startswith("Step 0:")
    write(page, STUB)
    page.click("#check")
    expect(page.locator(".caption")).to_contain_text("needs a working train")


def test_a_half_written_file_runs_and_the_prompt_has_its_functions(page):
    write(page, STUB.replace("return ???", "return np.tanh(x / 2)", 1) + "print('hello')\n1 / 0\n")
    page.click("#run")
    printed = settled(page).inner_text("#transcript")
    assert "hello" in printed and "ZeroDivisionError" in printed
    assert enter(page, "sigmoid(X @ w).round(4)") == "array([ 0.7616,  0.2449, -0.4621])"
    assert "???" in enter(page, "loss(X, w, y)")
    assert "The browser lacks" in enter(page, "from scipy.special import expit; expit(0)")


def test_two_tabs_follow_each_other_and_neither_loses_work(page):
    other = page.context.new_page()
    other.route("**/worker.js", lambda route: route.abort())  # Saving needs no Python.
    other.goto(page.url)
    write(other, "# from the second tab")
    page.wait_for_function("ace.edit('editor').getValue() == '# from the second tab'")
    other.close()
    # A tab hears nothing of its own writes, so this is what a tab that had been asleep would find.
    page.evaluate("""
        const key = Object.keys(localStorage).find((key) => key.endsWith("classifier:work"));
        localStorage.setItem(key, JSON.stringify("# unseen"));
        ace.edit("editor").insert("x");
    """)
    page.click("#versions")
    page.locator("#kept > div", has_text="written in another tab").get_by_text("Restore").click()
    assert code_in(settled(page)) == "# unseen"


def test_starting_again_and_loading_keep_what_they_replace(page):
    write(page, "# mine")
    page.click("#versions")
    page.click("#reset")
    assert code_in(settled(page)) == STUB
    write(page, "# mine too")
    assert "Loaded" in load(page, "a (1).py", SOLUTION.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (code_in(page), page.inner_text("#points")) == (SOLUTION, "40 of 40")
    assert "not UTF-8" in load(page, "wide.py", STUB.encode("utf-16"))
    assert "choose a .py file" in load(page, "classifier.ipynb", b"{}")
    assert code_in(page) == SOLUTION
    page.click("#versions")
    assert {"# mine", "# mine too"} <= set(page.locator("#kept pre").all_text_contents())
    page.keyboard.press("Escape")


def test_a_phone_shows_the_lesson_or_the_code_at_its_own_width(page):
    usual = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 700})
    for side, shown, hidden in [("Lesson", "#reading", "#bench"), ("Code", "#bench", "#reading")]:
        page.get_by_role("button", name=side, exact=True).click()
        assert page.is_visible(shown) and page.is_hidden(hidden)
        assert page.evaluate(f"document.querySelector('{shown}').scrollWidth") == 360
    page.set_viewport_size(usual)


def test_an_instructors_own_kata_is_checked_without_its_hidden_check(own_page, context, address):
    assert check(own_page, RUNS) == {}
    assert own_page.inner_text("#points") == "8 of 8"
    with context.new_page() as home:
        home.goto(f"{address}own/")
        expect(home.locator("[data-kata=runs] .points")).to_have_text("8 of 8")


def test_an_endless_loop_costs_one_exercise(own_page):
    endless = with_answer(RUNS, "def longest_run(text):\n    while True: pass")
    assert check(own_page, endless) == {"longest_run": "mistake"}
    assert "Does a loop never end?" in own_page.inner_text("#verdict")
    assert own_page.inner_text("#points") == "4 of 8"


def test_a_loop_that_python_cannot_interrupt_is_stopped_too(own_page):
    stuck = with_answer(RUNS, "def longest_run(text): return sum(iter(int, 1))")
    assert list(check(own_page, stuck)) == ["longest_run"]
    assert "longest_run must finish in time" in own_page.inner_text("#verdict")
    assert check(own_page, RUNS) == {}


def test_work_outlasts_a_reload_in_the_middle_of_a_loop(own_page):
    endless = f"{RUNS}while True: pass\n"
    write(own_page, endless)
    own_page.click("#run")
    own_page.reload()
    assert code_in(own_page) == endless
    assert unsolved(own_page) == {}
