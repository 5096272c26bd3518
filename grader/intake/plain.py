"""Entries that no platform named: each is one student's, whose id is its name."""

import re
from contextlib import suppress
from pathlib import Path

from grader.intake.names import ENVIRONMENT_MARKS, TOOL_FOLDER, code_name, is_tar, is_zip
from grader.intake.part import Part
from grader.intake.tree import LINK, Entry

OTHER_WORK = re.compile(r"(.+?)\.(pdf|docx?|odt|rar|7z|tgz|tar(\.\w+)?)", re.I)
TEXT = re.compile(r"(.+)\.(html?|txt|rtf|md)", re.I)
HANDOUT = re.compile(r"readme|syllabus|instructions|assignment|rubric|handout|notes", re.I)
ID_LIKE = re.compile(r"[a-z]{0,3}\d{3,}|student.?\d+|s\d+", re.I)


def as_student(entry: Entry) -> Part:
    """An entry that is all one student's, whose id is its name without the extension."""
    if entry.is_folder:
        return Part(entry, entry.name, "")
    other = OTHER_WORK.fullmatch(entry.name)
    stem = other[1] if other else Path(code_name(entry.name) or entry.name).stem
    return Part(entry, stem, "" if is_zip(entry.name) or is_tar(entry.name) else entry.name)


def is_work(entry: Entry) -> bool:
    """Whether an entry could be a student's."""
    name = entry.name
    if TOOL_FOLDER.fullmatch(name):
        return False
    if entry.refusal:
        return entry.refusal == LINK
    if entry.is_folder:
        return not names_in(entry) & ENVIRONMENT_MARKS or holds_code(entry)
    if code_name(name) or is_zip(name):
        return True
    if text := TEXT.fullmatch(name):
        return bool(ID_LIKE.fullmatch(text[1]))
    return bool(OTHER_WORK.fullmatch(name)) and not HANDOUT.match(name)


def names_in(folder: Entry) -> set[str]:
    """An unreadable folder is still a student: reading its files reports the cause."""
    with suppress(OSError):
        return folder.names()
    return set()


def holds_code(entry: Entry) -> bool:
    """Whether it is or holds a script, a notebook, or an archive that might hold one."""
    if not entry.is_folder:
        return bool(code_name(entry.name) or is_zip(entry.name) or is_tar(entry.name))
    with suppress(OSError):
        return any(map(holds_code, entry.wanted(is_root=True)))
    return False


def odd_ones(parts: list[Part]) -> list[str]:
    """The names of loose files that are unlike the students' entries, as `helpers.py` would be."""
    numbered = [part for part in parts if ID_LIKE.fullmatch(part.id)]
    wrappers = [part for part in parts if not part.file]
    usual = next((kind for kind in (numbered, wrappers) if 2 * len(kind) >= len(parts)), parts)
    students = {part.id for part in usual}
    return [part.entry.name for part in parts if part.file and part.id not in students]
