"""Reading a date and time that a person typed: exactly, or not at all."""

import re
from datetime import date, datetime, time, timedelta, timezone
from itertools import product

from dateutil.parser import parse, parserinfo

from grader.errors import UserError

END_OF_DAY = time(23, 59, 59)
HOW_TO_WRITE = "Write it as 2027-01-31 or 2027-01-31 17:00."

# dateutil reads 11.59pm as 23:00 and UTC+3 as three hours behind, so it is given only the date.
CLOCK = re.compile(
    r"""
    (?: ^ | (?<=[\s,]) | (?<=\d)T )
    (?P<hour>\d\d?)
    (?: [:.h](?P<minute>\d\d) (?: :(?P<second>\d\d)(?:\.\d+)? )? | (?=\s*[ap]\.?m) )
    (?: \s*(?P<half>[ap])\.?m\.? )?
    (?: \s*(?P<utc>Z|UTC|GMT) )?
    (?: \s*(?P<sign>[-+])(?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>\d\d))? )?
    (?= [\s,] | $ )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def parse_time(text: str) -> datetime:
    """A date with no time is the end of that day."""
    clock = CLOCK.search(text)
    try:
        if clock is None:
            return datetime.combine(_date(text, text), END_OF_DAY)
        rest = f"{text[: clock.start()]} {text[clock.end() :]}"
        return datetime.combine(_date(rest, text), _time(clock))
    except (ValueError, OverflowError) as error:
        raise UserError(f"Cannot read {text!r} as a date and time. {HOW_TO_WRITE}") from error


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("am and pm go with the hours from 1 to 12")
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    zone = None
    if clock["utc"] or clock["sign"]:
        hours, minutes = int(clock["zone_hours"] or 0), int(clock["zone_minutes"] or 0)
        offset = timedelta(hours=hours, minutes=minutes)
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), tzinfo=zone)


def _date(text: str, typed: str) -> date:
    # Whatever the text leaves out comes from the default, and so differs between these two.
    first = parse(text, default=datetime(2000, 1, 1, 1, 1))
    second = parse(text, default=datetime(2004, 3, 3, 3, 3))
    if first.date() != second.date():
        raise UserError(f"{typed!r} lacks a year, month or day. {HOW_TO_WRITE}")
    if first.hour == second.hour or first.minute == second.minute:
        raise ValueError("it holds a time in some other form")
    orders = [False] if re.match(r"\s*\d{4}", text) else [False, True]
    days = {
        parse(text, dayfirst=day_first, yearfirst=year_first).date()
        for day_first, year_first in product(orders, orders)
    }
    if len(days) > 1:
        raise UserError(f"{typed!r} could be {' or '.join(map(str, sorted(days)))}. {HOW_TO_WRITE}")
    weekdays = {parserinfo().weekday(word) for word in re.findall(r"[A-Za-z]+", text)}
    if weekdays - {None, first.weekday()}:
        raise UserError(f"{typed!r} names the wrong weekday: it is a {first:%A}. {HOW_TO_WRITE}")
    return first.date()
