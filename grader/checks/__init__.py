"""What the author of a kata imports. docs/writing-a-kata.md shows each name at work."""

from grader.checks.claims import expect
from grader.checks.consulting import solution
from grader.checks.exercise import Exercise
from grader.checks.planted import planted_bugs
from grader.checks.results import apply, first, mutable, seed
from grader.checks.strategies import arrays
from grader.runtime.arguments import Formula

__all__ = [
    "Exercise",
    "Formula",
    "apply",
    "arrays",
    "expect",
    "first",
    "mutable",
    "planted_bugs",
    "seed",
    "solution",
]
