"""What comes back from a student's code: results as plain data, or why there are none."""

from typing import Literal

from msgspec import Struct

from grader.records import Location


class OutOfTime(BaseException):
    """Raised inside an answer that has used up its time."""


class Accident(Struct):
    """Why a step did not return."""

    kind: Literal["raised", "syntax", "unfinished", "not_allowed", "timeout", "crashed"]
    text: str
    location: Location | None = None
    error: str = ""
    """The name of the nearest builtin class of what was raised."""
    blocked: str = ""
    """Why the sandbox, and not the answer, may be the cause."""
    unset_global: str = ""
    """A global that the code read, if this was raised by the top-level code that should set it."""


GARBLED = Accident("crashed", "It sent the grader a reply that makes no sense.")


def out_of_time(seconds: float) -> Accident:
    return Accident("timeout", f"It was stopped after {seconds:g} s. Does a loop never end?")


class Reply(Struct):
    """The results of a request's steps, up to the first accident."""

    layouts: bytes = b"\x90"
    numbers: bytes = b""
    """With `layouts`, the results sent as values. `values.read_values` reads them."""
    accident: Accident | None = None
    changed: tuple[int, int] | None = None
    """The first step that left an argument changed, and that argument's position."""
    output: str = ""
    exact: list[bytes] = []
    """The results sent with their types. `exact.decode` reads each."""
    done: int = 0
    """How many steps returned."""
    question: bytes = b""
    """If not empty, the steps have not ended: they wait for the next request, which answers it."""
