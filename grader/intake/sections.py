"""Folders that hold students, rather than being one: a wrapper round the class, or its sections.

To take such a folder for a student would give several people one grade. So a folder that may be
either gets no grade, and if much of the class is like that, the run stops.
"""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.folders import OTHER_GROUPING, Folder, inside, is_letter, is_packed, series_of
from grader.intake.gradescope import METADATA
from grader.intake.layouts import Platform, recognise
from grader.intake.part import Part
from grader.intake.plain import ID_LIKE, as_student, is_work
from grader.intake.rivals import are_alike
from grader.intake.tree import Entry

CLASS_NAME = re.compile(r"(?<![a-z])(class|submissions|students)(?![a-z])", re.I)


class Sections(NamedTuple):
    """Each by the name of its entry."""

    certain: dict[str, list[Entry]]
    """What each section holds."""
    doubts: dict[str, str]
    """Why a folder that may be a section cannot be graded."""


def unwrap(root: Entry, familiar: Collection[str]) -> tuple[list[Entry], list[str]]:
    """The class's entries, and notes. A lone folder or zip is a student unless plainly a class."""
    entries = root.children()
    work = list(islice(filter(is_work, entries), 2))
    if len(work) != 1 or is_packed(work[0]):
        return entries, []
    [only] = work
    layout, named = recognise(entries)
    if named and not (layout == Platform.CANVAS and only.is_folder):
        return entries, []
    inner = inside(only)
    if inner and (only.name == root.name or _is_class(only.name, inner, familiar)):
        return inner + [entry for entry in entries if entry is not only], []
    if sum(map(is_work, inner)) > 1:
        return entries, [f"{only.name} was taken as one student. If it is the class, grade it."]
    return entries, []


def _is_class(name: str, inner: list[Entry], familiar: Collection[str]) -> bool:
    if any(entry.name == METADATA for entry in inner) or recognise(inner)[1]:
        return True
    parts = [as_student(entry) for entry in inner if is_work(entry)]
    if sum(bool(ID_LIKE.fullmatch(part.id)) for part in parts) > 1:
        return True
    if ID_LIKE.fullmatch(name):
        return False
    if are_alike(parts) or CLASS_NAME.search(name):
        return True
    return bool(find_sections(parts, familiar).certain)


def find_sections(loose: list[Part], familiar: Collection[str]) -> Sections:
    """`loose` are the entries that no platform named."""
    folders = [Folder(part, familiar) for part in loose]
    series = _series_of(folders)
    sections = [folder for folder in folders if folder.is_section(series)]
    if not sections and _all_hold_only_ids(folders):
        sections = folders
    certain = {section.entry.name: _students_in(section) for section in sections}

    others = [folder for folder in folders if folder.entry.name not in certain]
    unclear = _unclear(others, beside_sections=bool(sections))
    is_much = sum(folder.people_at_stake for folder in unclear) > len(folders) - len(unclear)
    named_as_groups = [folder for folder in unclear if OTHER_GROUPING.fullmatch(folder.id)]
    if unclear and (sections or is_much or named_as_groups):
        raise UserError((named_as_groups or unclear)[0].doubt())
    return Sections(certain, {folder.entry.name: folder.doubt() for folder in unclear})


def _unclear(folders: list[Folder], beside_sections: bool) -> list[Folder]:
    """Those that may be sections. One that is like a student is one, if most are ordinary."""
    holders = Counter(id for folder in folders for id in set(folder.member_ids))
    suspects, ordinary = [], []
    for folder in folders:
        if folder.may_be_section(holders) or (beside_sections and folder.student_ids):
            suspects.append(folder)
        else:
            ordinary.append(folder)
    if len(suspects) > len(ordinary):
        return suspects
    series = _series_of(ordinary)
    return [folder for folder in suspects if not folder.is_like_a_student(series)]


def _series_of(folders: list[Folder]) -> set[str]:
    return {series_of(folder.id) for folder in folders if ID_LIKE.fullmatch(folder.id)}


def _students_in(section: Folder) -> list[Entry]:
    if is_packed(section.entry):
        raise UserError(f"{section.entry.name} looks like a section. Unpack it first.")
    return inside(section.entry)


def _all_hold_only_ids(folders: list[Folder]) -> bool:
    """As `north/s001`, `north/s002` and `south/s003` do, or `A/s001` and `B/s002`."""
    ids = [id for folder in folders for id in folder.student_ids]
    if len(folders) < 2 or len(ids) != len(set(ids)):
        return False
    for folder in folders:
        if ID_LIKE.fullmatch(folder.id) or not folder.student_ids:
            return False
        if not all(map(ID_LIKE.fullmatch, folder.member_ids)):
            return False
    # With one id each, `ann/s001.py` and `bob/s002.py` are students.
    are_no_people = all(is_letter(f.id) or OTHER_GROUPING.fullmatch(f.id) for f in folders)
    return len(ids) > len(folders) or are_no_people
