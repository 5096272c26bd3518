"""Folders that hold students, rather than being one: a wrapper round the class, or its sections.

To take such a folder for a student would give several people one grade. So where the names leave
it open for much of the class, the instructor is asked.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from grader.errors import UserError
from grader.intake.gradescope import METADATA
from grader.intake.layouts import recognise
from grader.intake.names import briefly, code_name, is_zip
from grader.intake.part import Part
from grader.intake.plain import ID_LIKE, holds_code, is_work, names_in, whole
from grader.intake.rivals import VERSION_NAME, are_rivals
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


def unwrap(root: Entry) -> tuple[list[Entry], list[str]]:
    """The class's entries, and notes. A lone folder or zip is a student unless plainly a class."""
    entries = root.children()
    work = [entry for entry in entries if is_work(entry)]
    if len(work) != 1:
        return entries, []
    [only] = work
    layout, named = recognise(entries)
    if named and not (layout == "Canvas" and only.is_folder):
        return entries, []
    inner = _inside(only)
    if inner and (only.name == root.name or _is_class(only.name, inner)):
        return inner + [entry for entry in entries if entry is not only], []
    if sum(map(is_work, inner)) > 1:
        return entries, [f"{only.name} was taken as one student. If it is the class, grade it."]
    return entries, []


def _is_class(name: str, inner: list[Entry]) -> bool:
    if any(entry.name == METADATA for entry in inner) or recognise(inner)[1]:
        return True
    parts = [whole(entry) for entry in inner if is_work(entry)]
    if sum(bool(ID_LIKE.fullmatch(part.id)) for part in parts) > 1:
        return True
    if ID_LIKE.fullmatch(name):
        return False
    return _are_alike(parts) or bool(CLASS_NAME.search(name) or find_sections(parts)[0])


def _are_alike(parts: list[Part]) -> bool:
    """Whether most of these folders hold a script of one name, or are clones."""
    held = Counter(name for part in parts for name in names_in(part.entry))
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

    def is_hardly_one_student(self) -> bool:
        """Of a folder that may be a section. Two files alone may be two versions of one's work."""
        return len(self.members) > 2 or bool(OTHER_GROUPING.fullmatch(self.part.id))

    def may_be_section(self, everywhere: Counter[str]) -> bool:
        """`everywhere` counts the folders that hold each name. Students' own files share names."""
        if len(self.numbered()) > 1:
            return True
        if ID_LIKE.fullmatch(self.part.id):
            return False
        if any(everywhere[m.id] > 1 or VERSION_NAME.search(m.id) for m in self.members):
            return False
        return _are_alike(self.members) or are_rivals(self.members)


def find_sections(loose: list[Part]) -> tuple[dict[str, list[Entry]], list[str]]:
    """What each section holds, by its entry's name, and notes on folders that might be one."""
    folders = [folder for part in loose if (folder := _as_folder(part))]
    series = {_shape(part.id) for part in loose if ID_LIKE.fullmatch(part.id)}
    sections = {f.part.entry.name: f.inner for f in folders if f.is_section(series)}
    others = [folder for folder in folders if folder.part.entry.name not in sections]
    if len(others) == len(loose) > 1 and _all_hold_only_ids(others):
        return {folder.part.entry.name: folder.inner for folder in others}, []

    everywhere = Counter(id for folder in folders for id in {m.id for m in folder.members})
    unclear = [f for f in others if f.may_be_section(everywhere) or (sections and f.numbered())]
    if len(loose) == 1:
        unclear = [folder for folder in unclear if folder.is_hardly_one_student()]
    # Students often send two files that overlap, and seldom two folders.
    at_stake = sum(1 if all(m.file for m in f.members) else len(f.members) for f in unclear)
    is_much = at_stake > len(loose) - len(unclear)
    grouped = [folder for folder in unclear if OTHER_GROUPING.fullmatch(folder.part.id)]
    if unclear and (sections or is_much or grouped):
        first = (grouped or unclear)[0]
        raise UserError(
            f"Cannot tell whether {first.part.entry.name} is one student or several: it holds "
            f"{briefly((member.entry.name for member in first.members), 3)}. If several, rename "
            "it like `section A`. If one, leave only the work to be graded in it."
        )
    names = [folder.part.entry.name for folder in unclear]
    note = f"Each taken as one student, though it may hold several: {', '.join(names)}."
    return sections, [note] if names else []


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
