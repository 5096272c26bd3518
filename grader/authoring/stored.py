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
        """What is wrong with the diagnosis that this answer was given, if anything."""
        if self.sentence and diagnosis != self.sentence:
            return f"it should be told its own sentence, and is told {diagnosis!r}"
        if self.diagnosis == "" and diagnosis:
            return f"it should have no diagnosis, and is told {diagnosis!r}"
        if self.diagnosis and self.diagnosis not in (diagnosis or ""):
            return f"the diagnosis should hold {self.diagnosis!r}, and is {diagnosis!r}"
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

    def known_mistakes(self, exercise: str) -> list[Wrong]:
        """The wrong answers to an exercise that have a sentence."""
        return [wrong for wrong in self.wrong if wrong.exercise == exercise and wrong.sentence]


def stored_answers(kata: Kata) -> Stored:
    every = Stored()
    for path in sorted(kata.solution.parent.glob("answers/*.toml")):
        stored = read_toml(path, Stored)
        every.wrong += stored.wrong
        every.right += stored.right
        every.equivalent += stored.equivalent
    return every
