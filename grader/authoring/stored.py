"""The answers kept beside a solution, in `answers/*.toml`, which its checks must judge rightly."""

from msgspec import Struct

from grader.course.model import Kata, read_toml


class Wrong(Struct, forbid_unknown_fields=True):
    name: str
    exercise: str
    code: str
    """Appended to the solution, so that its definitions win."""
    diagnosis: str
    """Words that the diagnosis must hold. Empty if there must be none."""


class Right(Struct, forbid_unknown_fields=True):
    name: str
    code: str


class Equivalent(Struct, forbid_unknown_fields=True):
    mutant: str
    reason: str


class Stored(Struct, forbid_unknown_fields=True):
    wrong: list[Wrong] = []
    right: list[Right] = []
    equivalent: list[Equivalent] = []


def stored_answers(kata: Kata) -> Stored:
    every = Stored()
    for path in sorted(kata.solution.parent.glob("answers/*.toml")):
        stored = read_toml(path, Stored)
        every.wrong += stored.wrong
        every.right += stored.right
        every.equivalent += stored.equivalent
    return every
