"""Markdown with `$...$` and `$$...$$` maths as HTML that needs no script.

The text may be a student's, so by default nothing in it becomes markup: HTML is shown as text.
"""

import html
import re
from collections.abc import Callable
from functools import cache
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

Address = Callable[[str], str | None]
"""From an address as it was written to the one that the page may use, or None if there is none."""

# LaTeX can also ask for `href`, `style` and `class`, which would reach outside the formula.
MATH_ATTRIBUTES = {
    *("accent", "columnalign", "depth", "display", "displaystyle", "fence", "form", "height"),
    *("largeop", "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits"),
    *("rspace", "scriptlevel", "separator", "stretchy", "width"),
}
# A few nested macros expand to more than any machine can hold.
DEFINES_MACRO = re.compile(r"\\(?:[egx]?def|let|(?:re)?new\w+|provide\w+|Declare\w+)(?![a-z])")


def nowhere(_address: str) -> None:
    """The `Address` of a page that loads nothing and links to nothing."""


def to_html(
    text: str, *, picture: Address = nowhere, link: Address = nowhere, trusted: bool = False
) -> str:
    """A picture or link that is given no address is shown as its words.

    An instructor's text is `trusted`: its HTML is kept, and its headings get GitHub's ids.
    """
    parser = _parser(trusted)
    tokens = parser.parse(text)
    for token in tokens:
        if token.type == "fence" and token.info.strip() == "math":  # GitHub's other spelling
            token.type = "math_block"
        if style := token.attrs.pop("style", None):  # A page's policy may forbid inline styles.
            token.attrs["align"] = str(style).removeprefix("text-align:")
        if token.children:
            token.children = _readdressed(token.children, picture, link)
    return str(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser(trusted: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": trusted}).enable(["table", "strikethrough"])
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,  # As on GitHub, so that "$5 and $6" is no formula.
        double_inline=True,
        renderer=lambda latex, options: mathml(latex, block=options["display_mode"]),
    )
    parser.use(amsmath_plugin, renderer=lambda latex: mathml(latex, block=True))
    if trusted:
        parser.use(anchors_plugin, max_level=3)
    parser.parse("text")  # It sorts its rules on first use, which the desk's threads could race to.
    return parser


def mathml(latex: str, *, block: bool) -> str:
    """A formula that cannot be read is shown as it was typed."""
    as_typed = f'<code class="latex">{html.escape(latex)}</code>'
    if DEFINES_MACRO.search(latex):
        return as_typed
    # latex2mathml knows this environment only by its other name.
    known = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
    try:
        formula = convert_to_element(known, display="block" if block else "inline")
        for part in formula.iter():
            part.attrib = {name: v for name, v in part.attrib.items() if name in MATH_ATTRIBUTES}
            part.text = html.unescape(part.text or "")  # Symbols come as character references.
        for power in formula.iter("msup"):
            if set(power[-1].text or "?") <= set("′″‴"):  # A prime's glyph is raised already.
                power.tag, power[-1].tag = "mrow", "mi"
        return ElementTree.tostring(formula, encoding="unicode", short_empty_elements=False)
    except Exception:  # latex2mathml's errors have no common base.
        return as_typed


def _readdressed(tokens: list[Token], picture: Address, link: Address) -> list[Token]:
    kept = []
    unlinked = None  # the address of the link that we are inside, if it is to be shown as text
    for token in tokens:
        if token.type == "image":
            if address := picture(str(token.attrs["src"])):
                token.attrs["src"] = address
            else:
                token = _words(token.content)
        elif token.type == "link_open":
            if address := link(str(token.attrs["href"])):
                token.attrs["href"] = address
            else:
                unlinked, token = token.attrs["href"], _words("")
        elif token.type == "link_close" and unlinked is not None:
            unlinked, token = None, _words("" if token.info == "auto" else f" ({unlinked})")
        kept.append(token)
    return kept


def _words(text: str) -> Token:
    return Token("text", "", 0, content=text)
