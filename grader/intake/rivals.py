"""One student's files do different things. Several students' files answer the same exercises."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import PurePosixPath

from grader.course.limits import MB
from grader.intake.names import code_name, is_zip
from grader.intake.part import Part
from grader.intake.tree import UNREADABLE, Entry

FUNCTION = re.compile(rb"\bdef (?!main\b|__)(\w+)\(")
VERSION_NAME = re.compile(r"old|new|final|draft|backup|copy|attempt|version|^v\d|part|src", re.I)
MOST_FILES = 20


def are_rivals(parts: list[Part]) -> bool:
    """Whether these have unrelated names, and yet mostly define the same functions."""
    names = [PurePosixPath(part.file or part.entry.name) for part in parts]
    if len({name.stem[:4].lower() for name in names}) < 2:
        return False
    if any(VERSION_NAME.search(name.stem) for name in names):
        return False
    if sorted(name.suffix for name in names) == [".ipynb", ".py"]:
        return False  # A notebook, and the script that was made from it.
    if all(is_zip(name.name) for name in names):
        return True
    defined = Counter(name for part in parts for name in _functions(part.entry))
    shared = [count for count in defined.values() if 3 * count > 2 * len(parts)]
    return bool(shared) and 2 * sum(shared) >= defined.total()


def _functions(entry: Entry) -> set[bytes]:
    """The names that a file defines, or the first few files of a folder."""
    found: set[bytes] = set()
    waiting, files_read = [entry], 0
    while waiting and files_read < MOST_FILES:
        each = waiting.pop()
        with suppress(*UNREADABLE):
            if each.is_folder:
                waiting += each.wanted(is_all=False)
            elif code_name(each.name) and not each.refusal:
                files_read += 1
                found.update(FUNCTION.findall(each.read(MB)))
    return found
