"""How each platform names the entries of a bulk download.

To add a platform, name it in `Platform`, write a function like `moodle`, and add it to `LAYOUTS`.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from os.path import commonprefix

from dateutil.parser import parse

from grader.files import decode
from grader.intake.canvas import canvas
from grader.intake.gradescope import gradescope
from grader.intake.names import plain
from grader.intake.part import Part
from grader.intake.tree import UNREADABLE, Entry

MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_([a-z]+)_?(.*)")
BLACKBOARD = re.compile(r"(.+?_.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
BRIGHTSPACE = re.compile(
    r"(?P<user>\d+)-(?P<folder>\d+) - (?P<name>.+?) ?- "
    r"(?P<day>[^-]*?\d{4}|\d{4}-\d\d-\d\d),? (?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)"
    r"\s?(?P<half>[AP]\.?M\.?)?(?: ?\(\d+\))?(?: - (?P<file>.+))?",
    re.I,
)
PLAIN = "plain"
GIT_CLASSROOM = "git classroom"
"""The layouts that no teaching platform made."""


class Platform(StrEnum):
    """Each value is the name that the record stores and that people are shown."""

    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    CANVAS = "Canvas"
    GRADESCOPE = "Gradescope"
    MOODLE = "Moodle"


def moodle(entries: list[Entry]) -> list[Part]:
    """As in `Given Family_123_assignsubmission_file/`. The number is a participant's or a team's.

    Those who are in no team share a default one, which has only a name.
    """
    parts = []
    for entry in entries:
        if match := MOODLE.fullmatch(entry.name):
            name, number, plugin, file = match.groups("")
            part = Part(entry, number or name, file, name, aside=plugin != "file")
            parts.append(part._replace(feedback_name=_moodle_feedback_name(name, number)))
    return parts


def _moodle_feedback_name(name: str, number: str) -> str:
    """Moodle splits it at underscores, and takes the second piece for the participant or team."""
    folder = re.sub(r"[_/\\]", " ", name)
    return f"{folder}_{number}_assignsubmission_file_/feedback.html" if number else ""


def blackboard(entries: list[Entry]) -> list[Part]:
    """As in `Title_user_attempt_2027-03-01-22-05-00_work.py`.

    The title and the user name may both hold underscores. The user name is read from the
    attempt's `.txt` receipt, or else is what follows the title that all entries share.
    """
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
    """As in `501-77 - Given Family - Mar 1, 2027 1005 PM/`, for user 501 and assignment 77."""
    parts = []
    for entry in entries:
        if match := BRIGHTSPACE.fullmatch(entry.name):
            found = match.groupdict("")
            written = "{day} {hour}:{minute} {half}".format_map(found).strip()
            time = _english_time(written)
            part = Part(entry, found["user"], found["file"], found["name"], time)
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


def _without_signs(name: str) -> str:
    """Moodle drops these from a file's name, and turns an underscore into a space."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", name).replace("_", " ").casefold().split())


@dataclass(frozen=True)
class Layout:
    """All that the rest of the grader knows about a platform's download."""

    read: Callable[[list[Entry]], list[Part]]
    """Says whose each entry is, and passes over those that the platform did not name."""
    has_times: bool = False
    """Whether the platform says when work came. If so, work that has no time is asked about."""
    times_from: str = ""
    """What to give as --gradebook, if the times are there and not in the download."""
    flags_late: bool = False
    """Whether it says who is late, but not by how much."""
    uploads_add_up: bool = False
    """Whether an upload adds to a student's earlier ones. Otherwise it replaces them."""
    takes_feedback: bool = False
    """Whether feedback can go back in one zip, under each part's `feedback_name`."""
    id_titles: str = ""
    """If its ids are internal numbers, which can equal another student's campus id: a pattern
    for the titles of the only gradebook columns that they may be matched with."""
    ids_in_names: bool = False
    """Whether a student's name may begin with the id that the gradebook has for them."""
    numbers_teams: bool = False
    """Whether a team has a number of its own, which may equal some person's."""
    team_name: Callable[[str], str] = _without_signs
    """What is left of a team's name in the download, to compare it with the gradebook's."""


LAYOUTS: dict[str, Layout] = {
    Platform.GRADESCOPE: Layout(gradescope, has_times=True),
    Platform.MOODLE: Layout(
        moodle,
        has_times=True,
        times_from="Moodle's grading worksheet",
        takes_feedback=True,
        id_titles="(participant)?id|identifier",
        numbers_teams=True,
    ),
    Platform.BRIGHTSPACE: Layout(
        brightspace,
        has_times=True,
        uploads_add_up=True,
        takes_feedback=True,
        id_titles="(user)?id",
        ids_in_names=True,
    ),
    Platform.BLACKBOARD: Layout(blackboard, has_times=True),
    Platform.CANVAS: Layout(
        canvas,
        flags_late=True,
        takes_feedback=True,
        id_titles="(canvas)?(user)?id",
        team_name=plain,
    ),
}
NO_PLATFORM = Layout(read=lambda entries: [])


def is_platform(layout: str) -> bool:
    return layout in LAYOUTS


def layout_called(name: str) -> Layout:
    """For a name in the record. One that is no platform's, such as "plain", tells nothing."""
    return LAYOUTS.get(name, NO_PLATFORM)


def recognise(entries: list[Entry]) -> tuple[str, list[Part]]:
    """The platform that explains most entries. Canvas's loose pattern gets only the rest."""
    found = {name: each.read(entries) for name, each in LAYOUTS.items() if name != Platform.CANVAS}
    claimed = {part.entry.place for parts in found.values() for part in parts}
    if 2 * len(claimed) < len(entries):
        rest = [entry for entry in entries if entry.place not in claimed]
        found[Platform.CANVAS] = LAYOUTS[Platform.CANVAS].read(rest)
    best = max(found, key=lambda name: len(found[name]))
    if not found[best]:
        return PLAIN, []
    return str(best), [part._replace(adds=LAYOUTS[best].uploads_add_up) for part in found[best]]
