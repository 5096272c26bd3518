"""Keeping students' text inert, and the wording that every report shares."""

import re
from datetime import datetime
from typing import TextIO

from grader.records import ExerciseResult, ScoreChange, Status, StudentResult

UNPRINTABLE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
    "\ud800-\udfff\ufffe\uffff]"
)
CI_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?=\[|vso\[)|section_(?=start:|end:)", re.MULTILINE)
UNCONFINED = "This was graded without a sandbox, so the code could have forged its grade."
VERDICTS = {
    "passed": "passed",
    "failed": "failed",
    "not_started": "not started",
    "error": "error",
    "timeout": "out of time",
    "unmarked": "waiting to be marked",
}


def printable(text: str) -> str:
    """Spell out whatever could steer a terminal, reorder a line or fail to encode."""
    if text.isprintable():
        return text
    spaced = text.replace("\r\n", "\n").expandtabs(4)
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], spaced)


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def log_safe(text: str) -> str:
    """Printable, with a space put into anything that a CI runner would obey."""
    return CI_COMMAND.sub(r"\g<0> ", printable(text))


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text that may hold a student's words."""
    print(log_safe(text), file=stream)


def number(points: float | None) -> str:
    """To two decimals, with no trailing zeros. None is blank."""
    if isinstance(points, int):
        return str(points)
    return "" if points is None else f"{round(points, 2) + 0:.10g}"


def signed(points: float) -> str:
    return f"+{number(points)}" if points > 0 else number(points)


def percent(part: float, whole: float) -> int:
    """The nearest whole percent, except that 0 and 100 are kept for none and all."""
    nearest = int(100 * part / whole + 0.5) if whole else 0
    return min(max(nearest, 1), 99) if 0 < part < whole else nearest


def plural(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def show_time(moment: datetime | None) -> str:
    """As in 2027-01-31 17:00, with the offset from UTC if there is one. None is blank."""
    return moment.isoformat(" ", "minutes") if moment else ""


def change(change: ScoreChange) -> str:
    """Such as "Bonus (+2)" or "Illness (Extension to 2027-03-04 23:59)"."""
    effects = [change.detail, signed(change.points) if change.points else ""]
    effect = ", ".join(filter(None, effects))
    return f"{change.reason} ({effect})" if change.reason and effect else change.reason or effect


def automatic_status(result: ExerciseResult) -> Status:
    """What the checks found, whatever a person has decided since."""
    return result.mark.automatic_status if result.mark else result.status


def label(student: StudentResult) -> str:
    named = student.name not in ("", student.id)
    return one_line(f"{student.name} ({student.id})" if named else student.id)


def is_mistake(result: ExerciseResult) -> bool:
    """Tried and wrong, with no earlier exercise to blame."""
    return result.status not in ("passed", "not_started", "unmarked") and not result.waiting_on


def rule(result: ExerciseResult) -> str:
    first_line = result.message.partition("\n")[0]
    return result.failure.rule if result.failure else first_line or VERDICTS[result.status]
