"""A look inside a folder or archive of a download, to see whether it holds one student or several.

Throughout, `familiar` names are the course's katas and exercises, after which students name files.
"""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from io import BytesIO

from grader.course.limits import MB
from grader.errors import UserError
from grader.intake.layouts import recognise
from grader.intake.names import briefly, is_tar, is_zip
from grader.intake.part import Part
from grader.intake.plain import ID_LIKE, as_student, holds_code, is_work
from grader.intake.rivals import are_alike, are_rivals, is_label, owner_named
from grader.intake.tars import TarRepacker
from grader.intake.tree import UNREADABLE, Entry, class_zip, unzip

SECTION_NAME = re.compile(
    r"(section|cohort|tutorial|recitation|submissions|students)(\w{0,3}|[\W_].*)", re.I
)
SECTION_OR_PERSON = re.compile(r"sec(?![a-z]{2})(\w{0,3}|[\W_].*)", re.I)
"""`sec4` may be a user name, and `Seck` a family's."""
OTHER_GROUPING = re.compile(
    r"(lab|tut|group|class|period|hw|homework|assignment|late|emailed|morning|afternoon|evening"
    r"|(mon|tues|wednes|thurs|fri)day)[\W_]*\w{0,2}",
    re.I,
)
PERSONAL_ID = re.compile(r"[a-z]{0,3}\d{5,}|student.?\d+|s\d\d+", re.I)
"""Unlike `cs229`, `101` or `S1`, this is no course's or section's number."""
LARGEST_ARCHIVE = 100 * MB
MOST_WRAPPERS = 3


def series_of(id: str) -> str:
    """What ids of one series share: `s001` and `s042` are both `s999`."""
    return re.sub(r"\d", "9", id.lower())


def is_letter(name: str) -> bool:
    return len(name) == 1 and name.isalpha()


def is_packed(entry: Entry) -> bool:
    """Whether it is an archive that must be unpacked to be read: a tar, or a zip in a zip."""
    is_inner_zip = is_zip(entry.name) and entry.member is not None
    return not entry.is_folder and (is_inner_zip or is_tar(entry.name))


def inside(entry: Entry) -> list[Entry]:
    """What a folder or archive holds. Nothing if it is another kind of file, or unreadable."""
    with suppress(*UNREADABLE):
        if entry.is_folder:
            return entry.children()
        if not entry.refusal and (is_zip(entry.name) or is_tar(entry.name)):
            found = _opened(entry).children()
            is_wrapped = [each.name for each in found] == [as_student(entry).id]
            return found[0].children() if is_wrapped else found
    return []


def _opened(archive: Entry) -> Entry:
    if not is_packed(archive):
        return class_zip(archive.place[0])
    copy = BytesIO()
    if is_tar(archive.name):
        TarRepacker(LARGEST_ARCHIVE).repack(archive, copy)
    else:
        copy.write(archive.read(min(archive.size, LARGEST_ARCHIVE)))
    return unzip(archive.place[0], copy)


def _unwrapped(entry: Entry) -> list[Entry]:
    """As `inside`, below folders that only wrap the rest."""
    found = inside(entry)
    for _ in range(MOST_WRAPPERS):
        if len(found) != 1 or ID_LIKE.fullmatch(as_student(found[0]).id):
            break
        found = inside(found[0]) or found
    return found


def _members(entries: list[Entry]) -> list[Part]:
    """What would be the students, if these entries were a section's."""
    return [as_student(entry) for entry in entries if is_work(entry) and holds_code(entry)]


class Folder:
    """An entry that no platform named. Only names are kept, so that no archive stays open."""

    def __init__(self, part: Part, familiar: Collection[str]) -> None:
        self.entry, self.id, self._familiar = part.entry, part.id, familiar
        self._is_personal = bool(PERSONAL_ID.fullmatch(self.id))
        if self._is_personal:
            found = [] if is_packed(self.entry) else inside(self.entry)
        else:
            found = _unwrapped(self.entry)
        if any(each.name == ".git" for each in found):  # A clone is one student's.
            found = []
        members = _members(found)
        self.is_empty = not found
        self.member_ids = [member.id for member in members]
        ids = {id for id in self.member_ids if ID_LIKE.fullmatch(id)}
        self.student_ids = sorted(id for id in ids if series_of(id) != series_of(self.id))
        """The members that are named like students, and not like the folder itself."""
        self._names = [member.entry.name for member in members]
        has_owners = self.student_ids or any(owner_named(each, familiar) for each in members)
        self._is_named_as_section = SECTION_NAME.fullmatch(self.id) or (
            SECTION_OR_PERSON.fullmatch(self.id) and has_owners
        )
        self._has_kata_file = any(member.file and member.id in familiar for member in members)
        self._has_lettered_file = any(member.file and is_letter(member.id) for member in members)
        self._is_download = not ID_LIKE.fullmatch(self.id) and _are_a_download(found)

    def is_section(self, series: Collection[str]) -> bool:
        """Whether it surely holds students. `series` are those of the ids that stand beside it."""
        if self._is_download or self._is_named_as_section:
            return not self.is_empty
        if re.search(r"\d{3}", self.id):
            return False
        enough = 1 if OTHER_GROUPING.fullmatch(self.id) else 2
        return sum(series_of(id) in series for id in self.student_ids) >= enough

    def may_be_section(self, holders: Counter[str]) -> bool:
        """Whether it holds several ids, or work of several owners on the same exercises.

        `holders` says how many folders of the download hold a member of each name. A name that
        many hold is the assignment's, like `train.py`, and no person's.
        """
        if len(self.student_ids) > 1:
            return True
        familiar = [*self._familiar, self.id]
        has_own_name = any(holders[id] == 1 or is_label(id) for id in self.member_ids)
        if self._is_personal or len(self.member_ids) < 2 or not has_own_name:
            return False
        members = _members(_unwrapped(self.entry))
        by_owner = {owner: each for each in members if (owner := owner_named(each, familiar))}
        unusual = [each for each in members if holders[each.id] < 3 or is_label(each.id)]
        return are_alike(list(by_owner.values())) or are_rivals(unusual, familiar)

    def is_like_a_student(self, series: Collection[str]) -> bool:
        """Whether, in a class of ordinary students, it is one more who sent several versions.

        It has an id of their `series`, or the kata's own file, or files called `a.py` and `b.py`.
        """
        if series_of(self.id) in series:
            return True
        return len(self.student_ids) < 2 and (self._has_kata_file or self._has_lettered_file)

    def doubt(self) -> str:
        return (
            f"Cannot tell whether {self.entry.name} is one student or several: it holds "
            f"{briefly(self._names, 3)}. If several, rename it like `section A`. If one, leave "
            "only the work to be graded in it."
        )

    @property
    def people_at_stake(self) -> int:
        """Students often send two files that overlap, and seldom two folders."""
        are_scripts = all(name.lower().endswith((".py", ".ipynb")) for name in self._names)
        return 1 if are_scripts else len(self._names)


def _are_a_download(entries: list[Entry]) -> bool:
    """Whether a platform named them, for more than one person."""
    with suppress(UserError):
        return len({part.id for part in recognise(entries)[1]}) > 1
    return False
