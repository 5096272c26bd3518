"""`Exercise` stands for the student's function, class, method or variable, and declares checks."""

import inspect
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from types import UnionType
from typing import Any

from hypothesis import strategies as st

from grader.checks.calls import Action, Call, one_case
from grader.checks.claims import Claim, expect, of_type
from grader.checks.live import Live
from grader.checks.results import Result, Side
from grader.course.model import Kata

Body = Callable[..., Claim | Iterable[Claim] | None]
Strategy = st.SearchStrategy[Any]
DAGGER = "†"


@dataclass(frozen=True, eq=False)
class Check:
    exercise: str
    name: str
    title: str
    body: Callable[..., Any]
    strategy: Strategy | None = None
    examples: Sequence[Any] = ()
    cases: int = 0
    points: float = 0
    """0 for an ordinary check, which gates all of the exercise's points."""
    hidden: bool = False
    guards_arguments: bool = False
    """Whether this is the engine's own check that arguments are left unchanged."""
    is_extreme: bool = False
    recorded: bool = False
    """Whether its only cases are those on which the solution was recorded, as in a kit."""
    live: Live | None = None
    """Set for a check that runs by itself. It has no cases and makes no claims."""
    options: tuple[tuple[str, Any], ...] = ()
    """What its claims count as equal, unless they say otherwise."""
    returns: tuple[str, ...] = ()
    """The names of the types that the exercise may return, if that matters."""
    declared_at: tuple[str, int] | None = None
    """The file and line of a one-line check."""
    order: int = field(default_factory=itertools.count().__next__)

    @property
    def is_drawn(self) -> bool:
        """Whether it has drawn cases of its own."""
        return self.strategy is not None and not self.guards_arguments

    def claims(self, case: Any) -> list[Claim]:
        count = self.body.__code__.co_argcount
        if count > 1 and not isinstance(case, Iterable):
            raise TypeError(f"it takes {count} parameters, so each case must be a tuple of {count}")
        with one_case() as described:
            made = self.body(case) if count == 1 else self.body(*case)
            # Going through a generator runs its body.
            handed_back = [made] if isinstance(made, Claim | Result) else list(made or ())
        claims: list[Claim] = described.claims
        if not claims or not all(isinstance(claim, Claim) for claim in handed_back):
            raise TypeError("a check makes at least one expect(...), and returns nothing else")
        if self.options:
            claims = [replace(claim, options=self.options + claim.options) for claim in claims]
        if self.returns:
            own = {c.got.call: c for c in claims if c.got.call.is_of(self.exercise)}
            claims += [of_type(c, self.returns) for call, c in own.items() if not call.catch]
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


@dataclass
class Declared:
    """The one-line checks of a file that is being loaded. No variable holds them."""

    kata: Kata
    prefix: str
    checks: list[Check] = field(default_factory=list)


being_loaded: ContextVar[Declared | None] = ContextVar("declared", default=None)


@contextmanager
def declaring(kata: Kata, prefix: str) -> Iterator[list[Check]]:
    """Collects one-line checks, whose names begin with `prefix`."""
    token = being_loaded.set(declared := Declared(kata, prefix))
    try:
        yield declared.checks
    finally:
        being_loaded.reset(token)


class Exercise(Result):
    """Use it in a check as the real thing would be used: `loss(X, w, y)`, `Model().fit(X, y)`.

    `atol`, `rtol` and `ordered` are the defaults for each `expect` in its checks. `returns` is a
    type, a type's name or a tuple of those.
    """

    name: str
    _function: Call
    _options: tuple[tuple[str, Any], ...]
    _returns: tuple[str, ...]

    def __init__(
        self,
        name: str,
        *,
        atol: float | None = None,
        rtol: float | None = None,
        ordered: bool | None = None,
        returns: Any = (),
    ) -> None:
        given = {"atol": atol, "rtol": rtol, "ordered": ordered}
        kinds = returns if isinstance(returns, tuple) else (returns,)
        if isinstance(returns, UnionType):
            kinds = returns.__args__
        vars(self).update(
            name=name,
            _function=_look_up(name),
            _options=tuple((option, value) for option, value in given.items() if value is not None),
            _returns=tuple(kind if isinstance(kind, str) else kind.__name__ for kind in kinds),
        )

    @property
    def _side(self) -> Side:  # type: ignore[override]
        """A variable is looked up afresh each time, since a call may have changed it."""
        source = _look_up(self.name)
        return Side(source, source)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Result:
        """Describe a call. It is made later: by pytest in this process, or in a sandbox."""
        return Result(Side(self._function, self._function))(*args, **kwargs)

    def check(
        self,
        strategy: Strategy | None = None,
        *,
        examples: Sequence[Any] = (),
        cases: int = 60,
        points: float = 0,
        extreme: bool = False,
    ) -> Callable[[Body], Check]:
        """Declare a check. Its docstring states the rule, and each `expect` in it must hold.

        The body is given each of `examples`, then `cases` draws from `strategy`, unpacked if it
        has several parameters. With `points` the check is a separable part, worth that many.
        """
        if not isinstance(strategy, st.SearchStrategy | None):
            raise TypeError(
                "check(...) needs its brackets, and takes a Hypothesis strategy first. "
                "Give fixed cases as examples=[...]"
            )
        if not points >= 0 or cases < 1:
            raise ValueError("a check needs points of 0 or more, and 1 case or more")

        def declare(body: Body) -> Check:
            title = (inspect.getdoc(body) or "").partition("\n")[0]
            if not title:
                raise TypeError(f"{body.__name__} needs a docstring that states its rule.")
            rule = title.removeprefix(DAGGER).lstrip()
            is_extreme = extreme or rule != title
            return Check(
                exercise=self.name,
                name=body.__name__,
                title=f"{DAGGER} {rule}" if is_extreme else rule,
                body=body,
                strategy=strategy,
                examples=list(examples) or ([] if strategy is not None else [()]),
                cases=cases,
                points=points,
                is_extreme=is_extreme,
                options=self._options,
                returns=self._returns,
            )

        return declare

    def example(self, /, *args: Any, **kwargs: Any) -> None:
        """A whole check: this call must give what the solution gives."""
        title = "gives the right result on an example"
        self._declare("example", title, lambda: expect(self(*args, **kwargs)))

    def given(self, /, *strategies: Strategy, cases: int = 60, **keywords: Strategy) -> None:
        """A whole check: calls on drawn arguments must give what the solution gives.

        Give a strategy for each argument, or one that draws a tuple of them all.
        """
        if not all(isinstance(s, st.SearchStrategy) for s in [*strategies, *keywords.values()]):
            raise TypeError(
                "given(...) takes Hypothesis strategies. For one call, use example(...)"
            )
        declared = being_loaded.get()
        spec = declared.kata.exercises.get(self.name) if declared else None
        takes_several = spec is not None and len(spec.parameters) > 1 and len(strategies) == 1

        def body(case: tuple[Any, ...]) -> Claim:
            args, values = case[: len(strategies)], case[len(strategies) :]
            if takes_several and isinstance(args[0], tuple):
                args = args[0]
            return expect(self(*args, **dict(zip(keywords, values, strict=True))))

        strategy = st.tuples(*strategies, *keywords.values())
        self._declare("given", "gives the right result on drawn inputs", body, strategy, cases)

    def value(self) -> None:
        """A whole check: this variable must equal the solution's."""
        self._declare("value", "has the right value", lambda: expect(self))

    def _declare(
        self, kind: str, title: str, body: Body, strategy: Strategy | None = None, cases: int = 1
    ) -> None:
        if declared := being_loaded.get():
            number = sum(check.exercise == self.name for check in declared.checks) + 1
            body.__doc__ = title
            body.__name__ = f"{declared.prefix}_{self.name}_{number}_{kind}".replace(".", "_")
            caller = sys._getframe(2)
            place = caller.f_code.co_filename, caller.f_lineno
            declared.checks.append(
                replace(self.check(strategy, cases=cases)(body), declared_at=place)
            )

    def mistake(
        self, diagnosis: str, *, on: str | None = None
    ) -> Callable[[Callable[..., Any]], Mistake]:
        """Declare a known mistake, as a function that gives the value which the mistake gives.

        It may take any of the exercise's parameters and `expected`, by name. If it takes `got` or
        `result` (the call's whole result), it says instead whether that shows the mistake.
        `on` confines it to claims about the part with that label.
        """
        return lambda function: Mistake(self.name, diagnosis, function, on)


def _look_up(name: str) -> Call:
    owner, _, method = name.partition(".")
    found = Call(Action.GLOBAL, owner)
    return Call(Action.ATTRIBUTE, method, found, operands=(found,)) if method else found
