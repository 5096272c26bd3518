"""Who is in a class, and which entries of the download are theirs."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.errors import UserError
from grader.intake.layouts import Part, recognise
from grader.intake.names import ENVIRONMENT_MARKS, TOOL_FOLDER, briefly, code_name, is_zip
from grader.intake.tree import LINK, UNREADABLE, Entry, Place, cause, class_zip, on_disk

OTHER_WORK = re.compile(r"(.+?)\.(pdf|docx?|odt|rar|7z|tgz|tar(\.\w+)?)", re.I)
HANDOUT = re.compile(r"readme|syllabus|instructions|assignment|rubric|handout|notes", re.I)
CLASS_NAME = re.compile(r"(?<![a-z])(class|submissions|students)(?![a-z])", re.I)
ID_LIKE = re.compile(r"[a-z]?\d{3,}|student.?\d+", re.I)


@dataclass(frozen=True)
class Submission:
    id: str
    name: str
    submitted: datetime | None
    late: bool
    notes: tuple[str, ...]
    sources: tuple[tuple[str, Place], ...]
    """Each file or folder: the student's name for it (empty for a wrapper), and where it is."""
    doubt: str = ""


@dataclass(frozen=True)
class Download:
    layout: str
    submissions: list[Submission]
    notes: list[str]


def open_class(path: Path) -> Download:
    try:
        root = on_disk(path.resolve())
        if not root.is_folder and (root.refusal or not is_zip(root.name)):
            raise UserError(f"{path} is not a folder or a zip. For one file, use `grader check`.")
        entries, notes = _unwrap(root if root.is_folder else class_zip(root.place[0]))
    except UNREADABLE as error:
        raise UserError(f"Cannot read {path}: {cause(error)}") from error
    layout, parts = recognise(entries)
    claimed = {part.entry.place for part in parts}
    loose = [_whole(entry) for entry in entries if entry.place not in claimed and _is_work(entry)]
    claimed |= {part.entry.place for part in loose}
    strays = [entry.name for entry in entries if entry.place not in claimed]
    if strays:
        notes.append(f"Left out, as no student's work: {', '.join(strays)}.")
    if parts and loose:
        names = ", ".join(part.entry.name for part in loose)
        notes.append(f"Not named by {layout}, so taken as students by file name: {names}.")
    if not parts and loose and 2 * sum(".git" in _names(p.entry) for p in loose) >= len(loose):
        layout = "git classroom"
    students = defaultdict(list)
    for part in parts + loose:
        students[part.id].append(part)
    if not students:
        holds = f"only {briefly(strays, 5)}" if strays else "nothing"
        raise UserError(f"No submissions in {path}: it holds {holds}.")
    return Download(layout, [_submission(students[id]) for id in sorted(students)], notes)


def one_submission(path: Path) -> Submission:
    try:
        entry = on_disk(path.resolve())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from error
    return _submission([_whole(entry)])


def _names(folder: Entry) -> set[str]:
    """An unreadable folder is still a student: reading its files reports the cause."""
    with suppress(OSError):
        return {entry.name for entry in folder.children()}
    return set()


def _whole(entry: Entry) -> Part:
    """An entry that is all one student's, whose id is its name without the extension."""
    if entry.is_folder:
        return Part(entry, entry.name, "")
    other = OTHER_WORK.fullmatch(entry.name)
    stem = other[1] if other else Path(code_name(entry.name) or entry.name).stem
    return Part(entry, stem, "" if is_zip(entry.name) else entry.name)


def _is_work(entry: Entry) -> bool:
    """Whether an entry that no platform named could be a student's."""
    name = entry.name
    if TOOL_FOLDER.fullmatch(name):
        return False
    if entry.refusal:
        return entry.refusal == LINK
    if entry.is_folder:
        return not _names(entry) & ENVIRONMENT_MARKS or _holds_code(entry)
    is_document = OTHER_WORK.fullmatch(name) and not HANDOUT.match(name)
    return bool(code_name(name) or is_zip(name) or is_document)


def _holds_code(entry: Entry) -> bool:
    with suppress(OSError):
        return bool(code_name(entry.name)) or any(map(_holds_code, entry.wanted(is_all=True)))
    return False


def _unwrap(root: Entry) -> tuple[list[Entry], list[str]]:
    """The class's entries. A lone folder or zip is a student unless it plainly holds a class."""
    entries = root.children()
    work = [entry for entry in entries if _is_work(entry)]
    layout, named = recognise(entries)
    if len(work) != 1 or (named and not (layout == "Canvas" and work[0].is_folder)):
        return entries, []
    [only] = work
    with suppress(*UNREADABLE):
        zipped = is_zip(only.name) and not (only.is_folder or only.member or only.refusal)
        inner = (class_zip(only.place[0]) if zipped else only).children()
        if inner and (only.name == root.name or _holds_class(only.name, inner)):
            return inner + [entry for entry in entries if entry is not only], []
        if sum(map(_is_work, inner)) > 1:
            return entries, [f"{only.name} was taken as one student. If it is the class, grade it."]
    return entries, []


def _holds_class(name: str, inner: list[Entry]) -> bool:
    parts = [_whole(entry) for entry in inner if _is_work(entry)]
    if recognise(inner)[1] or sum(bool(ID_LIKE.fullmatch(part.id)) for part in parts) > 1:
        return True
    held = Counter(name for part in parts for name in _names(part.entry))
    alike = any(
        2 * n > len(parts) > 1 for key, n in held.items() if key == ".git" or code_name(key)
    )
    return not ID_LIKE.fullmatch(name) and (alike or bool(CLASS_NAME.search(name)))


def _submission(parts: list[Part]) -> Submission:
    times = sorted({part.time for part in parts if part.time})
    submitted = times.pop() if times else None
    latest = [part for part in parts if part.time in (None, submitted)]
    latest = [part for part in latest if not part.aside] or latest
    notes = []
    if times:
        earlier = ", ".join(map(str, times))
        notes.append(f"Graded the latest attempt ({submitted}), not the earlier: {earlier}.")
    several = len(latest) > 1
    if several and not all(part.file for part in latest):
        notes.append(f"Read together: {briefly((part.entry.name for part in latest), 5)}.")
    sources = tuple((p.file or (p.entry.name if several else ""), p.entry.place) for p in latest)
    late = any(part.late for part in latest)
    unread = sorted({part.unread_time for part in parts} - {""})
    doubt = ""
    if unread and (submitted or unread[1:]):
        doubt = f"Cannot tell which attempt is the latest: the date {unread[0]!r} is not English."
    return Submission(parts[0].id, parts[0].name, submitted, late, tuple(notes), sources, doubt)
