"""A check that asks the answer one step at a time, as a plain test does, and judges by itself."""

from collections.abc import Callable
from dataclasses import dataclass

from grader.records import Failure
from grader.runtime.replies import Accident, Reply

Answerer = Callable[[bytes], Reply]


@dataclass
class Verdict:
    """Why a live check failed."""

    failure: Failure | None = None
    accident: Accident | None = None
    output: str = ""
    diagnosis: str = ""


@dataclass(frozen=True)
class Live:
    run: Callable[[Answerer, int], Verdict | None]
    """Takes the answer and the seed. Gives None if the answer passes."""
    uses: tuple[str, ...] = ()
    """The names that it asks for."""
    prepare: Callable[[], None] = lambda: None
    """Draws its cases, unless they were stored."""
    is_searched: bool = True
    """Whether a small change that passes it shows where a mistake is."""
    rounds: int = 1
    """How often it does all that it would in a kit. The answer gets its time for each round."""
