"""A diagnosis is a sentence. Two kinds are told apart from the rest by their type."""


class Quoting(str):
    """A sentence that holds text or a number from the answer's reply.

    It is withheld when the answer ran beside a solution, since it could carry that solution out.
    """


class Symptom(str):
    """A sentence that says what goes wrong and not why, so that a search is still worthwhile."""


def within(part: str, sentence: str) -> str:
    """The same sentence, said of one part of a result."""
    return type(sentence)(f"In {part}: {sentence}")
