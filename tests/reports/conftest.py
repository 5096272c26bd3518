import shutil

import pytest
from playwright.sync_api import sync_playwright

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("needs Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=BROWSER, args=["--disable-background-networking"]
        )


@pytest.fixture(scope="module")
def context(browser):
    context = browser.new_context(viewport={"width": 375, "height": 700})
    context.set_default_timeout(15_000)
    return context


@pytest.fixture
def page(context):
    """A phone's screen. A script error, or anything that a page's policy blocks, fails the test."""
    page, problems = context.new_page(), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    yield page
    page.close()
    assert [problem for problem in problems if "status of 4" not in str(problem)] == []
