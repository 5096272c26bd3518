"""Folders that hold students, rather than being one: a wrapper round the class, or its sections.

To take such a folder for a student would give several people one grade. So a folder that may be
either gets no grade, and if much of the class is like that, the run stops.

Throughout, `familiar` names are the course's katas and exercises, after which students name files.
"""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.gradescope import METADATA
from grader.intake.layouts import Platform, recognise
from grader.intake.names import briefly, code_name, is_zip
from grader.intake.part import Part
from grader.intake.plain import ID_LIKE, holds_code, is_work, names_in, whole
from grader.intake.rivals import are_rivals, owner_named
from grader.intake.tree import UNREADABLE, Entry, class_zip

CLASS_NAME = re.compile(r"(?<![a-z])(class|submissions|students)(?![a-z])", re.I)
SECTION_NAME = re.compile(
    r"(section|sec(?![a-z]{2})|cohort|tutorial|recitation|submissions|students)(\w{0,3}|[\W_].*)",
    re.I,
)
OTHER_GROUPING = re.compile(
    r"(lab|tut|group|class|period|hw|homework|assignment|late|emailed|morning|afternoon|evening"
    r"|(mon|tues|wednes|thurs|fri)day)[\W_]*\w{0,2}",
    re.I,
)
IN_ANY_PACKAGE = {"__init__.py", "conftest.py"}


def unwrap(root: Entry, familiar: Collection[str]) -> tuple[list[Entry], list[str]]:
    """The class's entries, and notes. A lone folder or zip is a student unless plainly a class."""
    entries = root.children()
    work = [entry for entry in entries if is_work(entry)]
    if len(work) != 1:
        return entries, []
    [only] = work
    layout, named = recognise(entries)
    if named and not (layout == Platform.CANVAS and only.is_folder):
        return entries, []
    inner = _inside(only)
    if inner and (only.name == root.name or _is_class(only.name, inner, familiar)):
        return inner + [entry for entry in entries if entry is not only], []
    if sum(map(is_work, inner)) > 1:
        return entries, [f"{only.name} was taken as one student. If it is the class, grade it."]
    return entries, []


def _is_class(name: str, inner: list[Entry], familiar: Collection[str]) -> bool:
    if any(entry.name == METADATA for entry in inner) or recognise(inner)[1]:
        return True
    parts = [whole(entry) for entry in inner if is_work(entry)]
    if sum(bool(ID_LIKE.fullmatch(part.id)) for part in parts) > 1:
        return True
    if ID_LIKE.fullmatch(name):
        return False
    if _are_alike(parts) or CLASS_NAME.search(name):
        return True
    return bool(find_sections(parts, familiar).certain)


def _are_alike(parts: list[Part]) -> bool:
    """Whether most of these folders hold a script of one name, or are clones."""
    held = Counter(name for part in parts for name in names_in(part.entry) - IN_ANY_PACKAGE)
    counts = [count for name, count in held.items() if name == ".git" or code_name(name)]
    return 2 * max(counts, default=0) > len(parts) > 1


def _inside(entry: Entry) -> list[Entry]:
    """What a folder or a zip on disk holds."""
    is_zip_on_disk = is_zip(entry.name) and not (entry.is_folder or entry.member or entry.refusal)
    with suppress(*UNREADABLE):
        inner = (class_zip(entry.place[0]) if is_zip_on_disk else entry).children()
        if is_zip_on_disk and [each.name for each in inner] == [whole(entry).id]:
            return inner[0].children()
        return inner
    return []


def _shape(id: str) -> str:
    """What ids of one series share: `s001` and `s042` are both `s999`."""
    return re.sub(r"\d", "9", id.lower())


@dataclass
class _Folder:
    """A folder or zip of the download that may be a section."""

    part: Part
    inner: list[Entry]
    members: list[Part]
    """What would be students, if it were one."""

    def numbered(self) -> list[str]:
        """The members named like ids, of another series than its own name."""
        ids = {member.id for member in self.members if ID_LIKE.fullmatch(member.id)}
        return sorted(id for id in ids if _shape(id) != _shape(self.part.id))

    def is_section(self, series: set[str]) -> bool:
        """`series` has the shapes of the ids that stand beside it."""
        with suppress(UserError):
            people = {part.id for part in recognise(self.inner)[1]}
            if len(people) > 1 and not ID_LIKE.fullmatch(self.part.id):
                return True
        if SECTION_NAME.fullmatch(self.part.id):
            return bool(self.inner)
        if re.search(r"\d{3}", self.part.id):
            return False
        enough = 1 if OTHER_GROUPING.fullmatch(self.part.id) else 2
        return sum(_shape(id) in series for id in self.numbered()) >= enough

    def may_be_section(self, everywhere: Counter[str], familiar: Collection[str]) -> bool:
        """`everywhere` counts the folders that hold each name. Students' own files share names."""
        if len(self.numbered()) > 1:
            return True
        if ID_LIKE.fullmatch(self.part.id):
            return False
        if any(member.file and member.id in familiar for member in self.members):
            return False  # A kata's own file lies here, so the rest is that student's project.
        rare = [member for member in self.members if everywhere[member.id] == 1]
        if len(self.members) < 2 or not rare:
            return False
        familiar = [*familiar, self.part.id]
        owned = {owner: each for each in self.members if (owner := owner_named(each, familiar))}
        return _are_alike(list(owned.values())) or are_rivals(rare, familiar)

    def doubt(self) -> str:
        return (
            f"Cannot tell whether {self.part.entry.name} is one student or several: it holds "
            f"{briefly((member.entry.name for member in self.members), 3)}. If several, rename "
            "it like `section A`. If one, leave only the work to be graded in it."
        )


class Sections(NamedTuple):
    """Each by the name of its entry."""

    certain: dict[str, list[Entry]]
    """What each section holds."""
    doubts: dict[str, str]
    """Why a folder that may be a section cannot be graded."""


def find_sections(loose: list[Part], familiar: Collection[str]) -> Sections:
    folders = [folder for part in loose if (folder := _as_folder(part))]
    series = Counter(_shape(part.id) for part in loose if ID_LIKE.fullmatch(part.id))
    sections = {f.part.entry.name: f.inner for f in folders if f.is_section(set(series))}
    others = [folder for folder in folders if folder.part.entry.name not in sections]
    if len(others) == len(loose) > 1 and _all_hold_only_ids(others):
        return Sections({folder.part.entry.name: folder.inner for folder in others}, {})

    everywhere = Counter(id for folder in folders for id in {m.id for m in folder.members})
    unclear = [
        folder
        for folder in others
        if folder.may_be_section(everywhere, familiar) or (sections and folder.numbered())
    ]
    # Students often send two files that overlap, and seldom two folders.
    at_stake = sum(1 if all(m.file for m in f.members) else len(f.members) for f in unclear)
    is_much = at_stake > len(loose) - len(unclear)
    grouped = [folder for folder in unclear if OTHER_GROUPING.fullmatch(folder.part.id)]
    if unclear and (sections or is_much or grouped):
        raise UserError((grouped or unclear)[0].doubt())
    # One with an id like those of plain students is a student too.
    series -= Counter(_shape(folder.part.id) for folder in unclear)
    doubts = {f.part.entry.name: f.doubt() for f in unclear if _shape(f.part.id) not in series}
    return Sections(sections, doubts)


def _as_folder(part: Part) -> _Folder | None:
    entry = part.entry
    if entry.member and is_zip(entry.name) and SECTION_NAME.fullmatch(part.id):
        raise UserError(f"{entry.name} looks like a section. Unpack the zip that holds it first.")
    inner = _inside(entry)
    if not inner or any(each.name == ".git" for each in inner):
        return None
    members = [whole(each) for each in inner if is_work(each) and holds_code(each)]
    return _Folder(part, inner, members)


def _all_hold_only_ids(folders: list[_Folder]) -> bool:
    """As `Monday/s001`, `Monday/s002` and `Friday/s003` do."""
    ids = [id for folder in folders for id in folder.numbered()]
    return len(folders) < len(ids) == len(set(ids)) and all(
        not ID_LIKE.fullmatch(folder.part.id)
        and folder.members
        and all(ID_LIKE.fullmatch(member.id) for member in folder.members)
        for folder in folders
    )
