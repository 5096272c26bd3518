from itertools import groupby


def run_lengths(text: str) -> list[tuple[str, int]]:
    """Each run of one repeated character, in order, as (character, length)."""
    # BEGIN SOLUTION
    return [(letter, len(list(run))) for letter, run in groupby(text)]
    # END SOLUTION


def longest_run(text: str) -> int:
    """The length of the longest run, or 0 for an empty text."""
    # BEGIN SOLUTION
    return max((length for _, length in run_lengths(text)), default=0)
    # END SOLUTION
