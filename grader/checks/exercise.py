"""`Exercise` stands for the student's function, and declares its checks and known mistakes."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hypothesis.strategies import SearchStrategy

from grader.checks.claims import Call, Claim, Result

Body = Callable[..., Claim | Iterable[Claim]]


@dataclass(frozen=True, eq=False)
class Check:
    exercise: str
    name: str
    title: str
    body: Body
    strategy: SearchStrategy[Any] | None
    examples: Sequence[Any]
    cases: int
    points: float
    """0 for an ordinary check, which gates all of the exercise's points."""
    hidden: bool = False
    of_inputs: bool = False
    """Whether this is the engine's own check that arguments are left unchanged."""

    @property
    def is_drawn(self) -> bool:
        """Whether it has drawn cases of its own."""
        return self.strategy is not None and not self.of_inputs

    @property
    def is_extreme(self) -> bool:
        return self.title.startswith("†")

    def claims(self, case: Any) -> list[Claim]:
        count = self.body.__code__.co_argcount
        made = self.body(case) if count == 1 else self.body(*case)
        claims = [made] if isinstance(made, Claim) else list(made or ())
        if not claims or not all(isinstance(claim, Claim) for claim in claims):
            raise TypeError("a check must return or yield at least one expect(...)")
        if any(call.exercise != self.exercise for claim in claims for call in claim.calls):
            raise TypeError(f"a check of {self.exercise} may call only {self.exercise}")
        return claims


@dataclass(frozen=True)
class Mistake:
    exercise: str
    diagnosis: str
    function: Callable[..., Any]
    on: str | None

    @property
    def parameters(self) -> tuple[str, ...]:
        code = self.function.__code__
        return code.co_varnames[: code.co_argcount]


class Exercise:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *args: Any) -> Result:
        """Describe a call. It is made later: by pytest in this process, or in a sandbox."""
        return Result(Call(self.name, args))

    def check(
        self,
        strategy: SearchStrategy[Any] | None = None,
        *,
        examples: Sequence[Any] = (),
        cases: int = 60,
        points: int = 0,
    ) -> Callable[[Body], Check]:
        """Declare a check. Its docstring states the rule, and it returns or yields claims.

        The body is given each of `examples`, then `cases` draws from `strategy`, unpacked if it
        has several parameters. With `points` the check is a separable part, worth that many.
        """

        def declare(body: Body) -> Check:
            title = (inspect.getdoc(body) or "").partition("\n")[0]
            if not title:
                raise TypeError(f"{body.__name__} needs a docstring that states its rule.")
            given = examples or ([] if strategy is not None else [()])
            return Check(self.name, body.__name__, title, body, strategy, given, cases, points)

        return declare

    def mistake(
        self, diagnosis: str, *, on: str | None = None
    ) -> Callable[[Callable[..., Any]], Mistake]:
        """Declare a known mistake, as a function that gives the value which the mistake gives.

        It may take any of the exercise's parameters and `expected`, by name. If it takes `got` or
        `result` (the call's whole result), it says instead whether that shows the mistake.
        `on` confines it to claims about the part with that label.
        """
        return lambda function: Mistake(self.name, diagnosis, function, on)
