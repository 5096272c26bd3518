"""One case's wrong numbers beside the right ones, as arrays of one shape."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.comparing import near

FEWEST = 4  # failing cases, below which a relation may be a coincidence


@dataclass
class Sample:
    got: np.ndarray
    want: np.ndarray
    arguments: dict[str, Any]
    holds: bool
    atol: float

    @classmethod
    def of(cls, seen: Observation, parameters: list[str]) -> "Sample | None":
        got, want = seen.got, seen.expected
        if isinstance(got, dict) and isinstance(want, dict) and got.keys() == want.keys():
            numbers = [(got[key], want[key]) for key in want]
            if not all(isinstance(n, np.ndarray) and n.ndim == 0 for p in numbers for n in p):
                return None
            got, want = np.array(numbers).reshape(-1, 2).T
        if not isinstance(got, np.ndarray) or not isinstance(want, np.ndarray):
            return None
        if got.shape != want.shape and not got.size == want.size == 1:
            return None
        arguments = seen.claim.got.call.named(parameters)
        return cls(got.reshape(want.shape), want, arguments, seen.holds, seen.claim.atol)

    def near(self, value: Any, part: Any = ...) -> np.ndarray:
        return np.asarray(near(self.got[part], value, self.atol, 1e-7))

    def equals(self, value: Any) -> bool:
        return np.shape(value) in ((), self.got.shape) and bool(self.near(value).all())

    def is_truth(self) -> bool:
        """Whether both are True or False, which arrive as 1 and 0."""
        return self.want.ndim == 0 and {self.got.item(), self.want.item()} <= {0, 1}

    def wrong_only_at(self, index: Any) -> bool:
        right = self.near(self.want)
        right[index] = True
        return bool(right.all())

    def sizes(self) -> dict[str, float]:
        """The quantities that a result is commonly scaled by in error."""
        sizes: dict[str, float] = {}
        for name, value in self.arguments.items():
            if isinstance(value, np.ndarray) and value.ndim and "N" not in sizes:
                sizes["N"] = len(value)
            if isinstance(value, np.ndarray) and value.ndim == 2:
                sizes[f"(the number of columns of {name})"] = value.shape[1]
            elif isinstance(value, int | float) and value:
                sizes[name] = value
        return sizes


def is_varied(numbers: np.ndarray) -> bool:
    """Whether there are enough different fractions here that no relation fits them by chance."""
    return len(np.unique(numbers[numbers.real % 1 != 0].round(6))) > FEWEST
