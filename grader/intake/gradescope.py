"""Gradescope's export: a folder for each submission, and one file that says whose each is."""

import re
from datetime import datetime
from typing import Any

from grader.errors import UserError
from grader.intake.part import Part
from grader.intake.tree import UNREADABLE, Entry, cause

METADATA = "submission_metadata.yml"


def gradescope(entries: list[Entry]) -> list[Part]:
    """A group's submission is a part of each member's work."""
    by_name = {entry.name: entry for entry in entries}
    if METADATA not in by_name:
        return []
    parts = []
    owners: dict[str, str] = {}
    for key, about in _read(by_name[METADATA]).items():
        entry = by_name.get(key, by_name[METADATA])
        work = Part(entry, key, "" if entry.is_folder else key)
        if key not in by_name:
            work = work._replace(doubt=f"{METADATA} lists {key}, which is not in the export.")
        work = _timed(work, _text(about, ":created_at"))
        for person in about.get(":submitters") or [{}]:
            email, name = _text(person, ":email"), _text(person, ":name")
            id, owner = _text(person, ":sid") or email or key, email or name
            if owners.setdefault(id, owner) != owner:
                raise UserError(
                    f"{METADATA} gives {owners[id]} and {owner} the same id, {id}. "
                    "Correct it in Gradescope's roster, or in that file."
                )
            parts.append(work._replace(id=id, name=name))
    return parts


def _read(entry: Entry) -> dict[str, dict[str, Any]]:
    import yaml  # Slow to import, and needed for this platform only.

    # A base loader builds only text, lists and mappings, so an id keeps its leading zeros.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        if entry.refusal:
            raise ValueError(entry.refusal)
        with entry.open() as file:
            found = yaml.load(file, loader)
    except (yaml.YAMLError, *UNREADABLE) as error:
        raise UserError(f"Cannot read {METADATA}: {cause(error)}") from error
    if not isinstance(found, dict) or not all(map(_is_submission, found.values())):
        raise UserError(f"{METADATA} does not list submissions and their submitters.")
    return found


def _is_submission(about: object) -> bool:
    if not isinstance(about, dict) or ":submitters" not in about:
        return False
    return all(isinstance(person, dict) for person in about[":submitters"])


def _text(mapping: dict[str, Any], key: str) -> str:
    value = mapping.get(key)
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


def _timed(part: Part, text: str) -> Part:
    """Ruby writes `2027-03-01 22:05:00.861687000 -08:00`, or `Z` for the zone."""
    try:
        time = datetime.fromisoformat(re.sub(r" (?=Z|[-+]\d)", "", text.replace("UTC", "Z")))
    except ValueError:
        return part._replace(unread_time=text)
    return part._replace(time=time)
