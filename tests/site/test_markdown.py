"""Lessons and written answers as HTML."""

import pytest

from grader.reports.markdown import to_html


def test_maths_becomes_mathml_and_prices_do_not():
    page = to_html("It costs $5 and $6, or $\\sigma^2 < 1$.\n\n$$\n\\frac{a}{b}\n$$")
    assert "It costs $5 and $6" in page
    assert "<msup><mi>σ</mi><mn>2</mn></msup><mo>&lt;</mo>" in page
    assert '<math display="block"><mrow><mfrac>' in page


@pytest.mark.parametrize("layout", ["$$\n{}\n$$", "```math\n{}\n```"])
def test_aligned_equations_become_rows(layout):
    page = to_html(layout.format(r"\begin{aligned} a &= b \\ c &= d \end{aligned}"))
    assert page.count("<mtr>") == 2 and "&amp;" not in page


def test_a_prime_is_not_raised_twice():
    assert "<mrow><mi>f</mi><mi>′</mi></mrow>" in to_html("$f'(x)$")


def test_a_broken_formula_is_shown_as_typed():
    assert '<code class="latex">&lt;a^</code>' in to_html("$<a^$")


@pytest.mark.parametrize(
    "text",
    [
        "<script>go()</script>",
        "| a |\n|--:|\n| 1 |",
        r"$\text{<script>go()</script>}$",
        r"$\text{&lt;script&gt;}$",
        r"$\href{javascript:go()}{x}$ $\style{position:fixed}{x}$",
        "[x](https://example.org) ![y](https://example.org/y.png)",
    ],
)
def test_text_stays_text(text):
    page = to_html(text)
    assert not [part for part in ("<script", "href=", "style=", "src=", "</a>") if part in page]


def test_the_caller_gives_the_addresses():
    page = to_html(
        "[a](a.md) [b](b.md) ![c](c.png) ![d](d.png)",
        link={"a.md": "a.html"}.get,
        picture={"d.png": "pictures/d.png"}.get,
    )
    assert page == '<p><a href="a.html">a</a> b (b.md) c <img src="pictures/d.png" alt="d" /></p>\n'


def test_an_environment_needs_no_dollars():
    assert to_html("\\begin{align}\na &= b \\\\ c &= d\n\\end{align}").count("<mtr>") == 2


@pytest.mark.parametrize(
    "latex", [r"\def\a{\a\a}\a", r"\newcommand{\a}{b}\a", "{" * 5000 + "}" * 5000]
)
def test_a_formula_that_could_take_for_ever_is_shown_as_typed(latex):
    assert f'<code class="latex">{latex}</code>' in to_html(f"${latex}$")
