"""One definition of an exercise at one moment of its file, and the programs that try it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from grader.course.definitions import Kind
from grader.course.model import ExerciseSpec
from grader.records import Location
from grader.runtime.program import Program
from grader.runtime.replies import Accident
from grader.source.needs import Needs
from grader.source.runs import Run
from grader.source.statement import Function, Parsed

UNSET = re.compile(r"\w+ *(:[^=]*)?= *(\?{3,}|\.\.\.) *(#.*)?$", re.M)
"""A variable as a stub has it: `total = ???` or `total = ...`."""
CURABLE = ("AttributeError", "ImportError", "ModuleNotFoundError", "NameError", "RecursionError")
"""Errors that code elsewhere in the file could have prevented, as by setting a limit."""


@dataclass
class Candidate:
    """One definition of an exercise, as things stand just before the statement at `end`."""

    run: Run
    spec: ExerciseSpec
    name: str
    """Which of the exercise's accepted names it has."""
    position: int
    """Of the definition, in the run's timeline."""
    end: int
    roots: list[str]
    """The global names that its checks ask for."""

    @property
    def definition(self) -> Parsed:
        return self.run.timeline.statements[self.position]

    @property
    def function(self) -> Function | None:
        """The exercise's function or method, if the definition is a `def` or a `class`."""
        name = self.spec.name if self.spec.kind is Kind.METHOD else self.name
        return next((f for f in reversed(self.definition.functions) if f.name == name), None)

    @property
    def start(self) -> Location:
        """Of the definition or, for a method, of that within its class."""
        start, function = self.definition.start, self.function
        if function and self.spec.kind is Kind.METHOD:
            return Location(start.file, function.line, start.cell)
        return start

    @property
    def is_template(self) -> bool:
        """Whether it is still as it was handed out, and nothing below it fills it in."""
        return self._is_blank and not self._may_be_filled_in

    @property
    def _is_blank(self) -> bool:
        if self.definition.blank_line and self.definition.text in self.run.project.stub_texts:
            return True
        if self.spec.kind is Kind.VARIABLE:
            return bool(UNSET.match(self.definition.text))
        return bool(self.function and self.function.is_template)

    @property
    def _may_be_filled_in(self) -> bool:
        """By `Layer.forward = forward`, say, or by a function that declares it `global`."""
        timeline = self.run.timeline
        setters = timeline.setters[self.name]
        below = setters[bisect_right(setters, self.position) : bisect_left(setters, self.end)]
        return any(self.name in timeline.statements[position].changes for position in below)

    @property
    def unread_parameters(self) -> list[str]:
        """Those that the exercise passes, and the function never reads."""
        unread = self.function.unread_parameters if self.function else ()
        return [name for position, name in unread if position < len(self.spec.parameters)]

    @property
    def attributes(self) -> set[str]:
        """The names that follow a dot in the code that it reaches."""
        return {name for statement in self.reached for name in statement.attributes}

    @property
    def seems_an_answer(self) -> bool:
        """False for `loss = history[-1]`, which most likely only reuses a function's name."""
        is_defined = self.definition.is_definition and self.name in self.definition.binds
        return is_defined or self.spec.kind is Kind.VARIABLE

    def at(self, end: int) -> "Candidate":
        """The same definition at another moment."""
        return replace(self, end=end)

    @cached_property
    def _dropped(self) -> set[int]:
        return self.run.superseded - {self.position}

    @cached_property
    def needs(self) -> Needs:
        return self.run.timeline.needs(self.roots, self.end, self._dropped)

    @cached_property
    def own_needs(self) -> Needs:
        """What the answer's own code reaches, without what the checks or experiments use."""
        through_data = self.spec.kind is Kind.VARIABLE
        timeline = self.run.timeline
        return timeline.needs([self.name], self.end, self._dropped, through_data=through_data)

    @property
    def reached(self) -> list[Parsed]:
        """The statements of `own_needs`."""
        return [self.run.timeline.statements[position] for position in self.own_needs.positions]

    @cached_property
    def program(self) -> Program:
        """What is tried first. Exercises get equal programs where they can, to be loaded once."""
        shared = self.run.shared_positions(self.end) if self.needs.is_enough else []
        if self.needs.self_contained and shared and set(shared).issuperset(self.needs.positions):
            return self.run.program(shared, self._chosen_names, self_contained=True)
        return self.least_program

    @property
    def least_program(self) -> Program:
        """Only what it needs or, if that is not enough, the whole file."""
        if not self.needs.is_enough:
            return self.whole_program
        return self.run.program(
            self.needs.positions, self._chosen_names, self_contained=self.needs.self_contained
        )

    @cached_property
    def whole_program(self) -> Program:
        """Every statement up to its moment."""
        positions = [position for position in range(self.end) if position not in self._dropped]
        return self.run.program(
            positions,
            self._chosen_names,
            whole=True,
            patient=self.needs.has_data or self.spec.kind is Kind.VARIABLE,
            draws=self.own_needs.draws,
        )

    def fallback(self, accident: Accident | None) -> Program | None:
        """What to try when `program` has failed, if the way in which it was run may be to blame.

        `accident` is what stopped it, or None if it gave a wrong value.
        """
        if self.needs.is_enough:
            is_curable = accident and (accident.error in CURABLE or accident.blocked)
            may_help = is_curable or self.run.timeline.may_sway(self.needs, self.end)
            return self.whole_program if may_help else None
        is_exhausted = accident and (accident.kind == "timeout" or accident.error == "MemoryError")
        if is_exhausted and self.own_needs.draws:
            return structs.replace(self.whole_program, draws=False, draws_once=True)
        return None

    @property
    def _chosen_names(self) -> dict[str, str]:
        return {self.spec.name: self.name} if self.name != self.spec.global_name else {}

    def fingerprint(self) -> tuple[str, ...]:
        """Two candidates that agree in this would behave alike."""
        positions = self.needs.positions if self.needs.is_enough else range(self.end)
        statements = self.run.timeline.statements
        return self.name, *(statements[position].text for position in positions)
