"""What the judge knows of the object behind a handle."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from grader.runtime.remote.messages import TypeInfo

if TYPE_CHECKING:
    from grader.checks.plain.session import Session


@dataclass
class Held:
    """It is kept apart from the handle, whose attributes are all the object's."""

    session: "Session"
    slot: int
    type_info: TypeInfo
    place: str = ""
    """Where it last turned up, such as `fit()` or `.weights`. See `precedent`."""
    is_blind: bool = False
    equals_anything: bool | None = None
    """None until a test compares it."""


class BareHandle:
    """A handle without its methods, which `handles` adds."""

    __slots__ = ("__weakref__", "_held")

    def __init__(self, about: Held) -> None:
        object.__setattr__(self, "_held", about)


def is_handle(value: Any) -> bool:
    return issubclass(type(value), BareHandle)


def held(handle: Any) -> Held:
    found: Held = object.__getattribute__(handle, "_held")
    return found


def is_blind(value: Any) -> bool:
    return is_handle(value) and held(value).is_blind


def place_after(place: str, step: str) -> str:
    """A step is named at most twice, so that a chain of any length has few places."""
    return place if place.count(step) >= 2 else place + step
