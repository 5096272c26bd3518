"""The answers kept beside a solution, in `answers/*.toml`, which its checks must judge rightly."""

from msgspec import Struct

from grader.course.model import Kata, read_toml


class Wrong(Struct, forbid_unknown_fields=True):
    name: str
    exercise: str
    code: str
    """It takes the place of the solution's definitions of the same names."""
    sentence: str = ""
    """Makes it a known mistake: this is said to every student whose answer behaves like it."""
    diagnosis: str | None = None
    """Words that the diagnosis must hold. Empty if there must be none."""

    def problem_with(self, diagnosis: str | None) -> str | None:
        """For `verify`: how the diagnosis that it got differs from the one that is due."""
        if self.sentence and diagnosis != self.sentence:
            return f"it should be told its own sentence, and is told {diagnosis!r}"
        words = self.diagnosis
        if words is not None and (words not in (diagnosis or "") or (diagnosis and not words)):
            return f"the diagnosis should hold {words!r}, and is {diagnosis!r}"
        return None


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
