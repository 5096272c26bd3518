"""A diagnosis is a sentence. A few kinds are told apart from the rest by their type."""


class Quoting(str):
    """A sentence that holds text or a number from the answer's reply.

    It is withheld when the answer ran beside a solution, since it could carry that solution out.
    """


class Symptom(str):
    """A sentence that says what goes wrong and not why, so that a search is still worthwhile."""


class OfTheFunction(str):
    """A sentence about what the function returns as a whole, which needs no part's label."""


class QuotingOfTheFunction(Quoting, OfTheFunction):
    """A sentence of both kinds."""


def within(part: str, sentence: str) -> str:
    """The same sentence, said of one part of a result."""
    said = f"In {part}: {sentence}"
    if isinstance(sentence, Quoting):
        return Quoting(said)
    return Symptom(said) if isinstance(sentence, Symptom) else said
