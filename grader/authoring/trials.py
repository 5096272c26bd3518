"""What `verify` grades: the stub, the solution, stored answers and mutants, each with its test."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from grader.authoring.mutants import Mutant
from grader.authoring.stored import Stored, Wrong
from grader.checks.suite import Suite
from grader.course.definitions import Kind, definitions
from grader.course.reach import reached
from grader.course.stubs import make_stub
from grader.course.variants import with_answer
from grader.records import ExerciseResult

Test = Callable[[ExerciseResult], str | None]


@dataclass(frozen=True)
class Demand:
    """What must be true of one exercise's result."""

    exercise: str
    test: Test
    """Gives the problem, if there is one."""
    depends_on_checks: bool = True
    """False if it holds under any checks that the solution passes."""


@dataclass(frozen=True)
class Trial:
    """One file to grade, and what must be true of its results."""

    label: str
    identity: str
    """Two trials of one solution with the same identity grade and demand the same."""
    source: Callable[[], str]
    """Makes the file's text. That is slow, and a trial that is remembered needs none."""
    demands: list[Demand]


class Trials:
    """Makes the trials of one kata."""

    def __init__(self, suite: Suite) -> None:
        self._suite, self._kata = suite, suite.kata
        self._solution = suite.kata.solution.read_text("utf-8-sig")
        self._reach = reached(ast.parse(self._solution))

    def stub(self) -> Trial:
        demands = [
            Demand(name, partial(_is_blank, name), depends_on_checks=False)
            for name in self._suite.checklists
        ]
        return Trial("the stub", "stub", partial(make_stub, self._kata), demands)

    def solution(self) -> Trial:
        demands = [Demand(name, partial(_passes, name)) for name in self._suite.checklists]
        return Trial("the solution", "solution", lambda: self._solution, demands)

    def stored(self, stored: Stored) -> Iterator[Trial]:
        for number, right in enumerate(stored.right, 1):
            demands = [Demand(n, partial(_passes, n)) for n in self._touched_by(right.code)]
            source = partial(with_answer, self._solution, right.code)
            yield Trial(f"right answer {number} ({right.name})", repr(right), source, demands)
        for number, wrong in enumerate(stored.wrong, 1):
            if wrong.exercise not in self._suite.checklists:
                continue  # `verify` reports it apart.
            demands = [Demand(wrong.exercise, partial(_is_caught, wrong))]
            for name in self._touched_by(wrong.code):
                if name != wrong.exercise and self._is_carried(name, wrong.exercise):
                    test = partial(_costs_nothing, name)
                    demands.append(Demand(name, test, depends_on_checks=False))
            label = f"wrong answer {number} ({wrong.exercise}: {wrong.name})"
            source = partial(with_answer, self._solution, wrong.code)
            yield Trial(label, repr(wrong), source, demands)

    def mutant(self, mutant: Mutant, is_listed: bool) -> Trial:
        """`is_listed` says that the author holds it to be equivalent to the solution."""
        test: Test = _is_equivalent if is_listed else partial(_is_killed, mutant, self._suite)
        identity = f"{mutant.label} {is_listed}"
        demands = [Demand(mutant.exercise, test)]
        return Trial(f'mutant "{mutant.label}"', identity, mutant.source, demands)

    def _touched_by(self, code: str) -> list[str]:
        """The exercises that may run what `code` defines. Any other is as in the solution."""
        names = list(self._suite.checklists)
        try:
            module = ast.parse(code)
        except SyntaxError:
            return names
        harmless = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
        changed = set(definitions(module))
        is_plain = all(isinstance(statement, harmless) for statement in module.body)
        if not is_plain or changed.isdisjoint(names):
            return names
        return [name for name in names if changed & self._runs(name)]

    def _runs(self, name: str) -> set[str]:
        """The solution's definitions that an exercise's checks may run."""
        used = [name, *self._suite.checklists[name].uses]
        return set().union(*(self._reach.get(each, {each}) for each in used))

    def _is_carried(self, name: str, wrong: str) -> bool:
        """Credit is carried past an earlier mistake, and never past a later one."""
        order = list(self._kata.exercises)
        is_later = order.index(name) > order.index(wrong)
        return is_later or wrong not in self._runs(name)


def _has_one_right_value(name: str, suite: Suite) -> bool:
    """Whether it is a variable whose whole value is checked, so any code that passes is right."""
    checklist = suite.checklists[name]
    claims = (claim for check in checklist.checks for claim in suite.batch(check).claims)
    return checklist.spec.kind is Kind.VARIABLE and any(
        claim.is_direct and claim.got.source.is_of(name) and not claim.got.steps for claim in claims
    )


def _is_blank(name: str, result: ExerciseResult) -> str | None:
    if result.status != "passed" and not result.score:
        return None
    return f"{name} is not left blank: it needs its own BEGIN SOLUTION and END SOLUTION"


def _passes(name: str, result: ExerciseResult) -> str | None:
    if result.status == "passed" and not result.carried:
        return None
    return f"{name} does not pass: {result.message}"


def _costs_nothing(name: str, result: ExerciseResult) -> str | None:
    return None if result.status == "passed" else f"it also costs {name}: {result.message}"


def _is_caught(wrong: Wrong, result: ExerciseResult) -> str | None:
    if result.status == "passed":
        return "it passes"
    return wrong.problem_with(result.diagnosis)


def _is_equivalent(result: ExerciseResult) -> str | None:
    return None if result.status == "passed" else "it is listed as equivalent, but fails"


def _is_killed(mutant: Mutant, suite: Suite, result: ExerciseResult) -> str | None:
    if result.status == "passed":
        place = f" (line {mutant.line})" if mutant.line else ""
        return None if _has_one_right_value(mutant.exercise, suite) else f"it passes{place}"
    if mutant.is_idle and result.score:
        return f"it earns {result.score} of {result.max_score} points; add an ordinary check"
    return None
