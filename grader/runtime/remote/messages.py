"""What a running test and the student's process say to each other.

Values are trees, as in `exact` and `shared`. What is not plain data is `["other", kind, ...]`:

| kind | from | is |
|---|---|---|
| `object`, `class` | the worker | something that stays there, in a numbered slot |
| `yours` | the worker | something that the judge sent, by its number |
| `handle` | the judge | what is in a slot |
| `pickled`, `again` | the judge | a copy of the test's own object; one that was sent before |
| `named`, `given` | the judge | the student's global or a library's; a given module's |
| `fallback`, `absent` | the judge | a copied function's builtins; what could not be copied |
"""

from typing import Any

from msgspec import Struct


class Request(Struct, omit_defaults=True):
    operation: str
    """A name in `agent.Agent.operations`."""
    arguments: Any
    changes: list[Any] = []
    """Shared values that the test has changed in place."""
    released: list[int] = []
    """The keys of shared values that the test no longer holds."""
    variables: Any = None
    """Globals that the test has set."""
    typed: str | None = None
    """What `input()` is to read, if the test has replaced `sys.stdin`."""
    random: bytes | None = None
    """The state of the global generators, if the test has drawn from them or seeded them."""
    wants_random: bool = False
    files: dict[str, bytes | None] | None = None
    """Files that the test has written, or removed. None if the test has no use for files."""


class Response(Struct, omit_defaults=True):
    result: Any = None
    raised: Any = None
    """An exception's class, its arguments, its attributes and its message."""
    changes: list[Any] = []
    out: str = ""
    err: str = ""
    read: int = 0
    """How many characters of `Request.typed` were read."""
    warnings: list[Any] = []
    random: bytes | None = None
    files: dict[str, bytes | None] = {}


class TypeInfo(Struct, frozen=True, array_like=True):
    """What the judge is told of the class of an object that stays in the worker."""

    name: str
    special_methods: tuple[str, ...]
    ancestry: tuple[tuple[str, str], ...]
    """The module and name of the class, and of each of its bases."""
