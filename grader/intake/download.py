"""Who is in a class, and which entries of the download are theirs."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UserError
from grader.intake.gradescope import METADATA
from grader.intake.layouts import GIT_CLASSROOM, Platform, recognise
from grader.intake.names import briefly, is_zip
from grader.intake.part import Part
from grader.intake.plain import as_student, is_work, names_in, odd_ones
from grader.intake.sections import find_sections, unwrap
from grader.intake.submission import Submission, assemble
from grader.intake.tree import UNREADABLE, Entry, Place, cause, class_zip, on_disk


@dataclass(frozen=True)
class Download:
    layout: str
    submissions: list[Submission]
    notes: list[str]
    assignment: str = ""
    """The platform's title or number for the assignment, if the names agree on one."""


@dataclass
class _Entries:
    """The entries of a class or a section, by what is known of their owners."""

    layout: str
    named: list[Part]
    """Named by the platform."""
    loose: list[Part]
    """Taken for students by their file names."""
    strays: list[str]
    notes: list[str]


def open_class(path: Path, familiar: Collection[str] = ()) -> Download:
    """`familiar` names are those of katas and exercises. A file called so names no student."""
    try:
        root = on_disk(path.resolve())
        if not root.is_folder and (root.refusal or not is_zip(root.name)):
            raise UserError(f"{path} is not a folder or a zip. For one file, use `grader check`.")
        entries, notes = unwrap(root if root.is_folder else class_zip(root.place[0]), familiar)
    except UNREADABLE as error:
        raise UserError(f"Cannot read {path}: {cause(error)}") from error
    found = _classify(entries, familiar)
    students = defaultdict(list)
    for part in found.named + found.loose:
        students[part.id].append(part)
    if not students:
        holds = f"only {briefly(found.strays, 5)}" if found.strays else "nothing"
        raise UserError(f"No submissions in {path}: it holds {holds}.")
    submissions = [assemble(students[id]) for id in sorted(students)]
    layout = GIT_CLASSROOM if not found.named and _are_clones(found.loose) else found.layout
    return Download(layout, submissions, notes + found.notes + _ownerless(found), _title(found))


def one_submission(path: Path) -> Submission:
    try:
        entry = on_disk(path.resolve())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from error
    return assemble([as_student(entry)])


def _classify(entries: list[Entry], familiar: Collection[str]) -> _Entries:
    layout, named = recognise(entries)
    claimed: set[Place] = {part.entry.place for part in named}
    rest = [entry for entry in entries if entry.place not in claimed and entry.name != METADATA]
    loose = [as_student(entry) for entry in rest if is_work(entry)]
    claimed = {part.entry.place for part in loose}
    strays = [entry.name for entry in rest if entry.place not in claimed]
    sections, doubts = find_sections(loose, familiar)
    loose = [
        part._replace(doubt=doubts.get(part.entry.name, ""))
        for part in loose
        if part.entry.name not in sections
    ]
    found = _Entries(layout, named, loose, strays, notes=list(doubts.values()))
    if sections:
        found.notes.append(f"Taken as sections, with students inside: {', '.join(sections)}.")
    for name, inner in sections.items():
        _add_section(found, name, _classify(inner, familiar))
    return found


def _add_section(found: _Entries, name: str, section: _Entries) -> None:
    """Stops at an id that is in two sections, unless one platform gave it in both."""
    if found.named and section.named and found.layout != section.layout:
        raise UserError(
            f"{name} is a download from {section.layout}, and the rest from {found.layout}. "
            "Their ids may clash, so grade them apart."
        )
    taken = {part.id for part in found.named + found.loose}
    clashes = taken & {part.id for part in section.loose}
    clashes |= {part.id for part in found.loose} & {part.id for part in section.named}
    if clashes:
        raise UserError(
            f"{briefly(sorted(clashes), 5)} is both in {name} and elsewhere in the class. If that "
            "is two students, rename one. If it is one, keep their work in one place."
        )
    if section.named:
        found.layout = section.layout
    found.named += section.named
    found.loose += section.loose
    found.strays += [f"{name}/{stray}" for stray in section.strays]
    found.notes += section.notes


def _are_clones(parts: list[Part]) -> bool:
    return 2 * sum(".git" in names_in(part.entry) for part in parts) >= len(parts)


def _title(found: _Entries) -> str:
    """What the platform calls the assignment. Stops if one student's work is for several."""
    if found.layout == Platform.GRADESCOPE:
        path, keys = found.named[0].entry.place
        numbers = re.findall(r"assignment_\d+(?=_export)", "/".join([path.as_posix(), *keys]))
        return str(numbers[-1]) if numbers else ""
    titles = defaultdict(set)
    for part in found.named:
        titles[part.id].add(part.assignment)
    for id, own in titles.items():
        if len(own) > 1:
            raise UserError(
                f"The download has work of {id} for several assignments: {', '.join(sorted(own))}."
                " Grade each assignment's download apart."
            )
    everyone = {part.assignment for part in found.named}
    return everyone.pop() if len(everyone) == 1 else ""


def _ownerless(found: _Entries) -> list[str]:
    """Notes on the entries that are nobody's, or that may have been taken for a student."""
    notes = []
    if found.strays:
        notes.append(f"Left out, as no student's work: {', '.join(found.strays)}.")
    if found.named and found.loose:
        names = ", ".join(part.entry.name for part in found.loose)
        notes.append(f"Not named by {found.layout}, so taken as students by file name: {names}.")
    elif odd := odd_ones(found.loose):
        notes.append(
            f"Loose, so taken as students by file name, though unlike the others: {', '.join(odd)}."
            " If one belongs to a student, put it with their work."
        )
    return notes
