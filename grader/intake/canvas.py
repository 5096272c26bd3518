"""Canvas's names, `<name>[_LATE]_<user id>_<attachment id>_<file>`, and their look-alikes."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.names import code_name, is_tar, is_zip
from grader.intake.part import Part
from grader.intake.plain import holds_code
from grader.intake.rivals import are_rivals
from grader.intake.tree import Entry

IDS = re.compile(r"(?=_(\d+)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html)$))")
ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:\d+_(.+)|((?:text|link)\.html))")
QUIZ = re.compile(r"(.*?)(\d+)_question_\d+_\d+_(.+)")
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
RENAMED = re.compile(rf"(.+?)(?:-{UUID}|-[1-9]\d?)+((?:\.\w+)+)")
COURSEWORK = re.compile(
    r"(sec|sect|section|hw|homework|lab|assignment|kata|week|class|course|ex|exercise|ps|pset)"
    r"[\W_]*(\d*|[a-z])",
    re.I,
)
YEAR = re.compile(r"20[2-4]\d")


class _Upload(NamedTuple):
    part: Part
    attachment: str


def canvas(entries: list[Entry]) -> list[Part]:
    """Other files have numbers in their names too, so a third of the entries must fit."""
    certain: list[Part] = []
    others: list[Entry] = []
    for entry in entries:
        if match := QUIZ.fullmatch(entry.name):  # A quiz takes no feedback in bulk.
            certain.append(Part(entry, match[2], match[3], match[1].strip("_")))
        elif match := ANONYMOUS.fullmatch(entry.name):
            certain.append(Part(entry, match[2], match[3] or match[4], late=bool(match[1])))
        else:
            others.append(entry)
    likely = _consistent(_uploads(others))
    if 3 * len(certain + likely) < len(entries) or (not certain and _only_looks_alike(likely)):
        return []
    return _as_students_named_them(certain + likely)


def _uploads(entries: list[Entry]) -> list[_Upload]:
    readings = [(entry, list(IDS.finditer(entry.name))) for entry in entries]
    widths = Counter((len(m[0][1]), len(m[0][2])) for _, m in readings if len(m) == 1 and m[0][2])
    usual = max(widths, key=widths.__getitem__, default=None)
    uploads = []
    for entry, matches in readings:
        if not matches:
            continue
        match = _likeliest(matches, usual)
        head, user, attachment = entry.name[: match.start()], match[1], match[2]
        name, file = head.removesuffix("_LATE"), match[3] or match[4]
        part = Part(entry, user, file, name, late=name != head)
        if attachment:
            # Canvas takes the first two numbers that stand between underscores for the ids.
            words = [word for word in head.split("_") if not word.isdigit()] or ["student"]
            feedback_name = "_".join([*words, user, attachment, file])
            part = part._replace(feedback_name=feedback_name, attachment=int(attachment[:18]))
        uploads.append(_Upload(part, attachment or entry.name))
    return uploads


def _likeliest(matches: list[re.Match[str]], usual: tuple[int, int] | None) -> re.Match[str]:
    """A name may end in a number and a file may start with one, so three can stand in a row.

    `usual` is how many digits the user and attachment ids have in the rest of the download.
    """
    first, *others = matches
    flagged = first.string[: first.start()].endswith("_LATE")
    if flagged or not others or others[0].start() != first.end(1):
        return first
    if usual is None or not others[0][2]:
        return others[0] if len(first[1]) < 3 or not others[0][2] else first
    return min(matches[:2], key=lambda m: abs(len(m[1]) - usual[0]) + abs(len(m[2]) - usual[1]))


def _consistent(uploads: list[_Upload]) -> list[Part]:
    """On Canvas a user has one name and attachments differ, unlike in `ab_2026_10_work.py`."""
    names = defaultdict(set)
    for upload in uploads:
        names[upload.part.id].add(upload.part.name)
    kept = [upload for upload in uploads if len(names[upload.part.id]) == 1]
    attachments = {upload.attachment for upload in kept}
    return [upload.part for upload in kept] if 2 * len(attachments) > len(uploads) else []


def _only_looks_alike(parts: list[Part]) -> bool:
    """In `sec_1_1001_hw.py` the "user" is a section, and the "attachment" is the student.

    Stops if it cannot be told whether the names are of that kind.
    """
    if len(parts) < 2 or any(part.late or re.search(UUID, part.file) for part in parts):
        return False
    users = {part.id for part in parts}
    copies = Counter((part.id, part.file) for part in parts)
    with_copies = {id for (id, _), count in copies.items() if count > 1}
    is_odd = len({part.name for part in parts}) == 1 or all(int(id) < 10 for id in users)
    is_coursework = all(COURSEWORK.fullmatch(p.name) or YEAR.fullmatch(p.id) for p in parts)
    # Canvas gives no two of a user's files one name.
    if 2 * len(with_copies) > len(users) or (with_copies and (is_odd or is_coursework)):
        return True
    if (is_odd and is_coursework) or _users_may_be_several(parts, is_odd):
        raise UserError(
            f"Cannot tell whose {parts[0].entry.name} is: it is named like a file of Canvas's "
            f"user {parts[0].id}, but that may be a number that several students share. Name each "
            "student's file or folder by their id alone."
        )
    return False


def _users_may_be_several(parts: list[Part], one_is_enough: bool) -> bool:
    """Whether each "user", or else one, has files of several owners on the same exercises."""
    by_user = defaultdict(list)
    for part in parts:
        if holds_code(part.entry):
            by_user[part.id].append(part)
    if sum(map(len, by_user.values())) < 3:  # These may well be two versions of one's work.
        return False
    rivalries = map(are_rivals, by_user.values())
    return any(rivalries) if one_is_enough else len(by_user) > 1 and all(rivalries)


def _as_students_named_them(parts: list[Part]) -> list[Part]:
    """Canvas adds `-1` or a UUID to a resubmitted file's name, which would break its imports."""
    originals = [RENAMED.sub(r"\1\2", part.file) for part in parts]
    claims = Counter((part.id, original) for part, original in zip(parts, originals, strict=True))
    named = []
    for part, original in zip(parts, originals, strict=True):
        if original == part.file or claims[part.id, original] > 1:
            named.append(part)
            continue
        named.append(part._replace(file=original))
        if not (code_name(original) or is_zip(original) or is_tar(original)):
            named.append(part)  # `fold-1.csv` may be the very name that the code opens.
    return named
