"""Values that are equal or not, with no tolerance: dates, bytes, huge integers and the like.

To let `expect` compare another such type, add a case to `as_atom`. To let a strategy draw it as
an argument too, see `exact.py`, since the kit stores its cases.
"""

import datetime as dt
import sys
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

LARGEST_EXACT = 2**53  # Past this, two integers can be the same float.
LONGEST = 100_000


@dataclass(frozen=True)
class Atom:
    """One spelling for each value, so that a `date` equals a `Timestamp` of that midnight."""

    kind: str
    text: str


def is_missing(value: Any) -> bool:
    """Whether it is None, or what NumPy or pandas puts for a value that is not there."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return bool(np.isnat(value))
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def as_atom(value: Any) -> Atom | None:
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]").item()
        return None if isinstance(value, int) else as_atom(value)
    if isinstance(value, int | np.integer):
        whole = int(value)
        if abs(whole) <= LARGEST_EXACT or whole.bit_length() > 4 * LONGEST:
            return None
        return Atom("integer", str(whole) if whole.bit_length() < 4000 else hex(whole))
    if isinstance(value, dt.datetime):
        moment = value.astimezone(dt.UTC) if value.tzinfo else value
        return Atom("date", moment.isoformat(" ").removesuffix(" 00:00:00"))
    if isinstance(value, dt.date | dt.time):
        return Atom("date" if isinstance(value, dt.date) else "time", value.isoformat())
    if isinstance(value, dt.timedelta):
        return Atom("duration", str(dt.timedelta(value.days, value.seconds, value.microseconds)))
    if isinstance(value, bytes | bytearray) and len(value) <= LONGEST:
        return Atom("bytes", repr(bytes(value)))
    if isinstance(value, Enum):
        return Atom("member", f"{type(value).__name__}.{value.name}")
    if isinstance(value, np.dtype):
        return Atom("dtype", str(value))
    if pandas := sys.modules.get("pandas"):
        if isinstance(value, pandas.api.extensions.ExtensionDtype):
            return Atom("dtype", str(value))
        if isinstance(value, pandas.Period):
            return Atom("period", str(value))
        if isinstance(value, pandas.Interval):
            return Atom("interval", _interval(value))
    return None


def _interval(interval: Any) -> str:
    """(0, 1] is spelt the same as (0.0, 1.0]."""
    ends = [str(end).removesuffix(".0") for end in (interval.left, interval.right)]
    opening = "[" if interval.closed_left else "("
    closing = "]" if interval.closed_right else ")"
    return f"{opening}{ends[0]}, {ends[1]}{closing}"
