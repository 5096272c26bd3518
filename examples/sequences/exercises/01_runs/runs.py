from itertools import groupby


# 6 points, 2 of them from your instructor's own checks
def run_lengths(text: str) -> list[tuple[str, int]]:
    """Each run of one repeated character, in order, as (character, length)."""
    return ???


# 4 points
def longest_run(text: str) -> int:
    """The length of the longest run, or 0 for an empty text."""
    return ???
