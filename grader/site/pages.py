"""The site's HTML: a home page, and for each kata its lesson beside an editor."""

import posixpath
from urllib.parse import unquote, urlsplit

import jinja2

from grader.course.model import Course, Kata
from grader.public import Files
from grader.public.course import path_of
from grader.public.lessons import is_picture, lesson_of, without_terminal
from grader.reports.markdown import to_html

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.site"), undefined=jinja2.StrictUndefined, autoescape=True
)


def pages(course: Course, public: Files, lacking: list[str]) -> Files:
    """`course` is the students' copy, and `public` holds its files.

    The site has the layout of `exercises/`, so a lesson's own addresses keep their meaning.
    """
    home = TEMPLATES.get_template("home.html").render(
        course=course, katas=course.katas, lacking=lacking, root=""
    )
    files = {"index.html": home.encode()}
    for kata in course.katas:
        files |= _kata_page(course, kata, public)
    pictures = {name: content for name, content in public.items() if is_picture(name)}
    return files | {name.removeprefix("exercises/"): data for name, data in pictures.items()}


def _kata_page(course: Course, kata: Kata, public: Files) -> Files:
    """The page, and the files that its lesson links to."""
    files = {}
    lessons = {path_of(k, name): k for k in course.katas for name in ("README.md", "")}

    def link(address: str) -> str | None:
        parts = urlsplit(address)
        if parts.scheme or parts.netloc or not parts.path:
            return address
        path = posixpath.normpath(path_of(kata, unquote(parts.path)))
        if other := lessons.get(path) or lessons.get(f"{path}/"):
            return parts._replace(path=f"../{other.folder.name}/index.html").geturl()
        if path not in public:
            return None
        files[path.removeprefix("exercises/")] = public[path]
        return address

    text = without_terminal(lesson_of(kata))
    lesson = to_html(text, picture=lambda address: address, link=link, trusted=True)
    place = course.katas.index(kata)
    before = course.katas[place - 1] if place else None
    after = next(iter(course.katas[place + 1 :]), None)
    settings = {
        "name": kata.name,
        "file": kata.stub.name,
        "stub": kata.clean_stub.read_text("utf-8"),
        "exercises": list(kata.exercises),
        "katas": [other.name for other in course.katas],
        "has_scenes": kata.support("live").exists(),
        "next": after and {"title": after.title, "address": f"../{after.folder.name}/index.html"},
    }
    page = TEMPLATES.get_template("kata.html").render(
        course=course,
        kata=kata,
        lesson=lesson,
        before=before,
        after=after,
        settings=settings,
        root="../",
    )
    return files | {f"{kata.folder.name}/index.html": page.encode()}
