"""One student's work, put together from the entries of a download that are theirs."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from grader.intake.names import briefly, code_name
from grader.intake.part import Part
from grader.intake.plain import holds_code
from grader.intake.tree import Place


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
    """Why it cannot be graded."""
    feedback_name: str = ""
    """The name under which the platform takes this student's feedback in a zip, if it does."""
    uploaded: tuple[tuple[str, datetime], ...] = ()
    """When each source arrived, if they came in several uploads."""
    attachment: int = 0
    """Canvas's number for the newest file."""


class _Choice(NamedTuple):
    """Which of a student's parts are graded."""

    parts: list[Part]
    notes: list[str]
    """For the student."""
    doubt: str
    """Why the choice cannot be trusted, if it cannot."""


def assemble(parts: list[Part]) -> Submission:
    """`parts` are all one student's."""
    in_uploads = parts[0].adds and len({(part.time, part.unread_time) for part in parts}) > 1
    graded, notes, doubt = _newest_files(parts) if in_uploads else _latest_attempt(parts)
    several = len(graded) > 1
    if several and not all(part.file for part in graded):
        notes.append(f"Read together: {briefly((part.entry.name for part in graded), 5)}.")
    # A report that follows the code does not make the code late.
    code = [part for part in graded if holds_code(part.entry)] if in_uploads else []
    return Submission(
        id=parts[0].id,
        name=parts[0].name,
        submitted=_last_time(code or graded),
        late=any(part.late for part in graded),
        notes=tuple(notes),
        sources=tuple((p.file or (p.entry.name if several else ""), p.entry.place) for p in graded),
        doubt=doubt or _any_of(part.doubt for part in graded),
        feedback_name=min(graded, key=_suits_feedback).feedback_name,
        uploaded=tuple((part.file, part.time) for part in graded if in_uploads and part.time),
        attachment=max(part.attachment for part in graded),
    )


def _any_of(doubts: Iterable[str]) -> str:
    return next(filter(None, doubts), "")


def _last_time(parts: list[Part]) -> datetime | None:
    if any(part.unread_time for part in parts):
        return None
    return max((part.time for part in parts if part.time), default=None)


def _suits_feedback(part: Part) -> int:
    """Canvas returns feedback as one of the student's own files. The fittest sorts first."""
    suffixes = (".html", ".ipynb", ".py", ".zip", ".txt", ".md")
    name = part.feedback_name.lower()
    return next((i for i, suffix in enumerate(suffixes) if name.endswith(suffix)), len(suffixes))


def _latest_attempt(parts: list[Part]) -> _Choice:
    """For a platform on which each attempt replaces the one before."""
    times = sorted({part.time for part in parts if part.time})
    last = times.pop() if times else None
    latest = [part for part in parts if part.time in (None, last)]
    latest = [part for part in latest if not part.aside] or latest
    earlier = ", ".join(map(str, times))
    notes = [f"Graded the latest attempt ({last}), not the earlier: {earlier}."] if times else []
    return _Choice(latest, notes, _unknown_order(parts))


def _newest_files(uploads: list[Part]) -> _Choice:
    """For a platform on which an upload replaces only the earlier files of the same names."""
    versions = defaultdict(list)
    for upload in uploads:
        for part in _files_of(upload):
            name = re.sub(r" ?\(\d+\)(?=\.)", "", code_name(part.file) or part.file)
            versions[name.casefold()].append(part)
    kept: list[Part] = []
    replaced: list[str] = []
    for same in versions.values():
        last = max((part.time for part in same if part.time), default=None)
        kept += [part for part in same if part.time in (None, last)]
        replaced += [f"{p.file} of {p.time}" for p in same if p.time not in (None, last)]
    times = dict.fromkeys(sorted(str(upload.time or upload.unread_time) for upload in uploads))
    notes = [f"Read the uploads of {briefly(times, 5)} together."]
    if replaced:
        notes.append(f"Not graded, since a later upload replaced it: {briefly(replaced, 5)}.")
    return _Choice(kept or uploads, notes, _any_of(map(_unknown_order, versions.values())))


def _files_of(upload: Part) -> list[Part]:
    if not upload.file and upload.entry.is_folder:
        with suppress(OSError):  # Reading the folder as a whole then reports the cause.
            inside = upload.entry.wanted(is_root=True)
            return [upload._replace(entry=entry, file=entry.name) for entry in inside]
    return [upload]


def _unknown_order(parts: list[Part]) -> str:
    unread = sorted({part.unread_time for part in parts} - {""})
    if unread and (len(unread) > 1 or any(part.time for part in parts)):
        return f"Cannot tell which attempt is the latest: the date {unread[0]!r} is not English."
    return ""
