"""How each platform names the entries of a bulk download."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix

from dateutil.parser import parse

from grader.files import decode
from grader.intake.canvas import canvas
from grader.intake.gradescope import gradescope
from grader.intake.part import Part
from grader.intake.tree import UNREADABLE, Entry

MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_([a-z]+)_?(.*)")
TEAM_NAME = re.compile(r"\b(team|groupe?|grupp?[eo]?|groep|[eé]quip[eo])(?![a-z]{2})", re.I)
BLACKBOARD = re.compile(r"(.+?_.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
BRIGHTSPACE = re.compile(
    r"(?P<user>\d+)-(?P<folder>\d+) - (?P<name>.+?) ?- "
    r"(?P<day>[^-]*?\d{4}|\d{4}-\d\d-\d\d),? (?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)"
    r"\s?(?P<half>[AP]\.?M\.?)?(?: ?\(\d+\))?(?: - (?P<file>.+))?",
    re.I,
)


def moodle(entries: list[Entry]) -> list[Part]:
    """The number is a participant's or a team's. The team of those who have none lacks one."""
    parts = []
    for entry in entries:
        if match := MOODLE.fullmatch(entry.name):
            name, number, plugin, file = match.groups("")
            part = Part(entry, number or name, file, name, aside=plugin != "file")
            parts.append(part._replace(feedback_name=moodle_feedback_name(name, number)))
    return parts


def moodle_feedback_name(name: str, participant: str) -> str:
    """Moodle splits the name at underscores, and takes the second piece for the participant."""
    folder = re.sub(r"[_/\\]", " ", name)
    return f"{folder}_{participant}_assignsubmission_file_/feedback.html" if participant else ""


def blackboard(entries: list[Entry]) -> list[Part]:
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
    parts = []
    for entry, match in found:
        user, name = people.get(match[1], (match[1].removeprefix(f"{title}_"), ""))
        with suppress(ValueError):
            time = datetime.strptime(match[2], "%Y-%m-%d-%H-%M-%S")
            file = match[3] or "receipt.txt"
            part = Part(entry, user, file, name, time, aside=not match[3])
            parts.append(part._replace(assignment=match[1].removesuffix(f"_{user}")))
    return parts


def brightspace(entries: list[Entry]) -> list[Part]:
    """A site may put a user name or campus id before the name. It is kept there."""
    parts = []
    for entry in entries:
        if match := BRIGHTSPACE.fullmatch(entry.name):
            found = match.groupdict("")
            written = "{day} {hour}:{minute} {half}".format_map(found).strip()
            time = _english_time(written)
            part = Part(entry, found["user"], found["file"], found["name"], time, adds=True)
            part = part._replace(assignment=found["folder"])
            feedback = "{user}-{folder} - {name}/feedback.html".format_map(found)
            parts.append(part._replace(unread_time="" if time else written, feedback_name=feedback))
    return parts


def _english_time(text: str) -> datetime | None:
    """None for a month in another language, and for a date such as 01.03.2027."""
    if re.match(r"\d\d?\W\d\d?\W", text):
        return None
    try:
        return parse(text, ignoretz=True)
    except (ValueError, OverflowError):
        return None


PLATFORMS: dict[str, Callable[[list[Entry]], list[Part]]] = {
    "Gradescope": gradescope,
    "Moodle": moodle,
    "Brightspace": brightspace,
    "Blackboard": blackboard,
}


def recognise(entries: list[Entry]) -> tuple[str, list[Part]]:
    """The platform that explains most entries. Canvas's loose pattern gets only the rest."""
    found = {name: read(entries) for name, read in PLATFORMS.items()}
    claimed = {part.entry.place for parts in found.values() for part in parts}
    if 2 * len(claimed) < len(entries):
        found["Canvas"] = canvas([entry for entry in entries if entry.place not in claimed])
    best = max(found, key=lambda name: len(found[name]))
    return (best if found[best] else "plain"), found[best]
