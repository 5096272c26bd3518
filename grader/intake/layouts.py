"""How each platform names the entries of a bulk download."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix
from typing import NamedTuple

from dateutil.parser import parse

from grader.files import decode
from grader.intake.tree import UNREADABLE, Entry

CANVAS = re.compile(r"(?=_(\d+)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html)$))")
CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:\d+_(.+)|((?:text|link)\.html))")
MOODLE = re.compile(r"(.*?)_(\d+)_assignsubmission_([a-z]+)_?(.*)")
BLACKBOARD = re.compile(r"(.+?_.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
BRIGHTSPACE = re.compile(
    r"(\d+)-\d+ - (.+?) - ([^-]*?\d{4}),? (\d\d?)[:_]?(\d\d)\s?([AP]M)?(?: - (.+))?"
)


class Part(NamedTuple):
    """An entry of the download, and whose it is."""

    entry: Entry
    id: str
    file: str
    """The student's own name for it; empty if it only wraps their files."""
    name: str = ""
    time: datetime | None = None
    late: bool = False
    aside: bool = False
    """A receipt or online text, which matters only when there is nothing else."""
    unread_time: str = ""


def canvas(entries: list[Entry]) -> Iterator[Part]:
    readings = [(entry, list(CANVAS.finditer(entry.name))) for entry in entries]
    widths = Counter((len(m[0][1]), len(m[0][2])) for _, m in readings if len(m) == 1 and m[0][2])
    usual = max(widths, key=widths.__getitem__, default=None)
    parts, uploads = [], set()
    for entry, matches in readings:
        if match := CANVAS_ANONYMOUS.fullmatch(entry.name):
            yield Part(entry, match[2], match[3] or match[4], late=bool(match[1]))
        elif matches:
            match = _canvas_ids(matches, usual)
            head, file = entry.name[: match.start()], match[3] or match[4]
            name = head.removesuffix("_LATE")
            parts.append(Part(entry, match[1], file, name, late=name != head))
            uploads.add(match[2] or entry.name)
    # Names such as alice_2026_10_work.py only look like Canvas's: their "ids" repeat.
    one_name_each = len({(part.id, part.name) for part in parts}) == len({p.id for p in parts})
    # In hw_2_1001_work.py the "attachment" is the student, so one "id" would own the whole class.
    one_owner = len({part.id for part in parts}) == 1 and len(parts) > 1
    is_class = one_owner and (len(parts) > 2 or parts[0].file == parts[1].file)
    if one_name_each and 2 * len(uploads) > len(parts) and not is_class:
        yield from parts


def _canvas_ids(matches: list[re.Match[str]], usual: tuple[int, int] | None) -> re.Match[str]:
    """A name may end in a number and a file may start with one, so three can stand in a row."""
    first, *others = matches
    flagged = first.string[: first.start()].endswith("_LATE")
    if flagged or not others or others[0].start() != first.end(1):
        return first
    if usual is None or not others[0][2]:
        return others[0] if len(first[1]) < 3 or not others[0][2] else first
    return min(matches[:2], key=lambda m: abs(len(m[1]) - usual[0]) + abs(len(m[2]) - usual[1]))


def moodle(entries: list[Entry]) -> Iterator[Part]:
    for entry in entries:
        if match := MOODLE.fullmatch(entry.name):
            yield Part(entry, match[2], match[4], match[1], aside=match[3] != "file")


def blackboard(entries: list[Entry]) -> Iterator[Part]:
    """Both the assignment and the user name may hold underscores. A receipt settles it."""
    found = [(entry, match) for entry in entries if (match := BLACKBOARD.fullmatch(entry.name))]
    shared = commonprefix([match[1] for _, match in found])  # noqa: RUF071 (not paths)
    title = shared.rpartition("_")[0]
    people = {}
    for entry, match in found:
        if not (match[3] or entry.refusal):
            with suppress(*UNREADABLE):
                line = decode(entry.read(1000).split(b"\n")[0]).text
                if (who := re.match(r".*?: (.*) \((.+)\)", line)) and match[1].endswith(who[2]):
                    people[match[1]] = who[2], who[1]
    for entry, match in found:
        user, name = people.get(match[1], (match[1].removeprefix(f"{title}_"), ""))
        with suppress(ValueError):
            time = datetime.strptime(match[2], "%Y-%m-%d-%H-%M-%S")
            yield Part(entry, user, match[3] or "receipt.txt", name, time, aside=not match[3])


def brightspace(entries: list[Entry]) -> Iterator[Part]:
    for entry in entries:
        if match := BRIGHTSPACE.fullmatch(entry.name):
            user, name, day, hour, minute, half, file = match.groups("")
            try:
                yield Part(entry, user, file, name, parse(time := f"{day} {hour}:{minute} {half}"))
            except ValueError:  # a month in another language
                yield Part(entry, user, file, name, unread_time=time.strip())


PLATFORMS: dict[str, Callable[[list[Entry]], Iterator[Part]]] = {
    "Moodle": moodle,
    "Brightspace": brightspace,
    "Blackboard": blackboard,
    "Canvas": canvas,
}


def recognise(entries: list[Entry]) -> tuple[str, list[Part]]:
    """The platform that explains most entries. Canvas's loose pattern must explain a third."""
    found = {name: list(read(entries)) for name, read in PLATFORMS.items()}
    if 3 * len(found["Canvas"]) < len(entries):
        found["Canvas"] = []
    best = max(found, key=lambda name: len(found[name]))
    return (best if found[best] else "plain"), found[best]
