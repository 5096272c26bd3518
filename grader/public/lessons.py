"""A kata's lesson, for a reader who has no terminal."""

import mimetypes
import re

from grader.course.model import Kata

# GitHub shows what lies between these comments. A notebook and the site leave it out.
TERMINAL_ONLY = re.compile(r"^<!-- terminal -->$.*?^<!-- /terminal -->$\n?", re.M | re.S)


def lesson_of(kata: Kata) -> str:
    """The Markdown of its README, or only its title if it has none."""
    return kata.lesson.read_text("utf-8-sig") if kata.lesson.exists() else f"# {kata.title}\n"


def without_terminal(lesson: str) -> str:
    return TERMINAL_ONLY.sub("", lesson)


def is_picture(name: str) -> bool:
    return (mimetypes.guess_type(name)[0] or "").startswith("image/")
