"""A diagnosis is a sentence. Most are fixed, and a few repeat something that the answer gave."""


class Quoting(str):
    """A sentence that holds text or a number from the answer's reply.

    It is withheld when the answer ran beside a solution, since it could carry that solution out.
    """


def within(part: str, sentence: str) -> str:
    """The same sentence, said of one part of a result."""
    return type(sentence)(f"In {part}: {sentence}")
