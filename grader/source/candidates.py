"""An exercise's candidates: each definition of it, at each moment when it may have been right.

A function is right if it passes when it is defined, or at the end of its file. In between, the only
moments that differ are those at which something that it uses is defined.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from grader.course.definitions import Kind
from grader.course.model import ExerciseSpec
from grader.records import Location
from grader.runtime.program import Program, Statement
from grader.source.needs import Needs, Timeline
from grader.source.project import Project
from grader.source.statement import Function, Parsed
from grader.source.work import Script

UNSET = re.compile(r"\w+ *(:[^=]*)?= *(\?{3,}|\.\.\.) *(#.*)?$", re.M)
MOST_DEFINITIONS = 10
MOST_SCRIPTS = 20
MOST_COPIES = 100
"""Definitions that are looked at, since copies of one answer count as one."""


class Run:
    """One script in one order of running, with the student's modules that it imports."""

    def __init__(self, project: Project, script: Script, statements: list[Parsed]) -> None:
        self.project, self.file = project, script.file
        self.links, modules = project.imported_by(script)
        self.timeline = Timeline(statements, modules, self.links)
        self.superseded = set(_drafts_of_finished_work(self.timeline, _global_names(project)))

    def program(
        self, positions: Collection[int], chosen_names: dict[str, str], **fields: bool
    ) -> Program:
        """The statements at these positions of the timeline, each in its own file."""
        timeline, main, modules = self.timeline, list[Statement](), dict[str, list[Statement]]()
        for position in positions:
            is_main = position >= timeline.start
            part = main if is_main else modules.setdefault(timeline.files[position], [])
            part.append(timeline.statements[position])
        return self.project.program(
            self.file,
            main,
            modules=modules,
            links=self.links,
            optional_imports=self._optional_imports,
            chosen_names=chosen_names,
            **fields,
        )

    @cached_property
    def _optional_imports(self) -> list[str]:
        """Those that raise ImportError if they are not allowed, so that the `except` is taken.

        That is each import under a `try`, but for an unused one that would skip the next import.
        """
        every = self.timeline.statements
        tried = [each for statement in every for each in statement.imports if each.is_tried]
        read = {name for s in every if s.is_definition for name in s.reads} if tried else set()
        return [each.full_name for each in tried if each.bound in read or not each.precedes_another]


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
        """The function or method that the definition has for the exercise, if it is that plain."""
        name = self.spec.name if self.spec.kind is Kind.METHOD else self.name
        return next((f for f in reversed(self.definition.functions) if f.name == name), None)

    @property
    def start(self) -> Location:
        start, function = self.definition.start, self.function
        is_method = function is not None and self.spec.kind is Kind.METHOD
        return Location(start.file, function.line, start.cell) if function and is_method else start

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
        return self.definition.is_definition or self.spec.kind is Kind.VARIABLE

    def at(self, end: int) -> "Candidate":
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
        return [self.run.timeline.statements[position] for position in self.own_needs.positions]

    @cached_property
    def program(self) -> Program:
        """The least that is sure to behave as the file does."""
        if not self.needs.is_enough:
            return self.whole_program
        return self.run.program(
            self.needs.positions, self._chosen_names, self_contained=self.needs.self_contained
        )

    @cached_property
    def whole_program(self) -> Program:
        positions = [position for position in range(self.end) if position not in self._dropped]
        return self.run.program(
            positions,
            self._chosen_names,
            whole=True,
            patient=self.needs.has_data or self.spec.kind is Kind.VARIABLE,
            draws=self.own_needs.draws,
        )

    @property
    def leaves_something_out(self) -> bool:
        return self.needs.is_enough and self.run.timeline.has_effects(self.end)

    @property
    def _chosen_names(self) -> dict[str, str]:
        return {self.spec.name: self.name} if self.name != self.spec.global_name else {}

    def essence(self) -> tuple[str, ...]:
        """Two candidates that agree in this would behave alike."""
        positions = self.needs.positions if self.needs.is_enough else range(self.end)
        statements = self.run.timeline.statements
        return self.name, *(statements[position].text for position in positions)


@dataclass
class Answers:
    """All that a submission has for one exercise."""

    definitions: list[list[Candidate]]
    """For each definition, from the newest, its moments in the order in which to try them."""
    capped: bool
    """Whether there were more definitions than are tried."""
    template: Candidate | None
    """An untouched template, which is not worth running."""


def runs_of(project: Project) -> list[Run]:
    """Those of the newest scripts that hold anything of the kata."""
    names = _global_names(project)
    scripts = [
        script
        for script in project.own_scripts
        if any(not names.isdisjoint(each.binds + each.changes) for each in script.statements)
    ]
    runs = []
    for script in scripts[:MOST_SCRIPTS]:
        if script.order_run:
            runs.append(Run(project, script, [script.statements[p] for p in script.order_run]))
        runs.append(Run(project, script, script.statements))
    return runs


def _global_names(project: Project) -> set[str]:
    """Those under which the kata's answers are found."""
    specs = project.kata.exercises.values()
    return {name for spec in specs for name in [spec.global_name, *spec.also_called]}


def answers_to(spec: ExerciseSpec, runs: list[Run], also_needed: Collection[str] = ()) -> Answers:
    """`also_needed` has the other names that the exercise's checks ask for."""
    # Where two katas have an exercise of one name, each kata's own file answers only its own.
    runs = [run for run in runs if spec.name not in run.project.exercises_of(run.file)]
    found = [each for run in runs for each in _definitions(spec, run, also_needed)]
    found.sort(key=lambda each: not each.seems_an_answer)
    template = next((each for each in found if each.is_template), None)
    written = [each for each in found if not each.is_template]
    definitions, left_out = _newest_different(written)
    has_too_many_files = len({run.file for run in runs}) == MOST_SCRIPTS
    capped = has_too_many_files or any(each.seems_an_answer for each in left_out)
    return Answers(definitions, capped, template)


def _newest_different(written: list[Candidate]) -> tuple[list[list[Candidate]], list[Candidate]]:
    """The moments of each definition that is to be tried, and the definitions beyond the cap."""
    definitions: list[list[Candidate]] = []
    seen: set[tuple[str, ...]] = set()
    places: set[Location] = set()  # One place gives two definitions if its cells ran out of order.
    for index, latest in enumerate(written[:MOST_COPIES]):
        moments = []
        for moment in _moments(latest):
            if (essence := moment.essence()) not in seen:
                seen.add(essence)
                moments.append(moment)
        if moments:
            places.add(latest.definition.start)
            if len(places) > MOST_DEFINITIONS:
                return definitions, written[index:]
            definitions.append(moments)
    return definitions, written[MOST_COPIES:]


def _definitions(spec: ExerciseSpec, run: Run, also_needed: Collection[str]) -> Iterator[Candidate]:
    """Each statement that binds one of its names, from the last, as it stands until the next."""
    timeline = run.timeline
    for name in [spec.global_name] if spec.kind is Kind.METHOD else spec.names:
        setters = [p for p in timeline.setters.get(name, []) if p >= timeline.start]
        binders = [p for p in setters if name in timeline.statements[p].binds]
        if not binders and spec.kind is Kind.VARIABLE:
            binders = setters[:1]  # A function may set it, through `global`.
        end = len(timeline.statements)
        for position in reversed(binders):
            if any(each.module == spec.kata for each in timeline.statements[position].imports):
                continue  # It is tried in the kata's own file.
            yield Candidate(run, spec, name, position, end, roots=[name, *also_needed])
            if position not in run.superseded:
                end = position


def _moments(latest: Candidate) -> list[Candidate]:
    """`latest`, and the same definition at earlier moments. The cheapest come first."""
    used_below = [position for position in latest.needs.positions if position > latest.position]
    if not used_below and latest.needs.is_enough:
        return [latest]
    first_set = [position for position in used_below if _is_new(latest.run.timeline, position)]
    last_statements = {
        latest.position,
        *_rest_of_its_cell(latest)[-1:],
        *_checks_of(latest)[-2:],
        *first_set[:1],
        *first_set[-3:],
    }
    earlier = [latest.at(last + 1) for last in sorted(last_statements, reverse=True)]
    if latest.spec.kind is Kind.VARIABLE:  # One run of the whole file serves every variable.
        return [latest, *earlier]
    return sorted([latest, *earlier], key=lambda each: 0 if each.needs.is_enough else each.end)


def _is_new(timeline: Timeline, position: int) -> bool:
    """Whether a statement defines a function, or sets a name for the first time."""
    statement = timeline.statements[position]
    is_first = any(timeline.setters[name][0] == position for name in statement.binds)
    return statement.is_definition or is_first


def _rest_of_its_cell(candidate: Candidate) -> list[int]:
    statements, cell = candidate.run.timeline.statements, candidate.definition.start.cell
    below = range(candidate.position, candidate.end) if cell else ()
    return [position for position in below if statements[position].start.cell == cell]


def _checks_of(candidate: Candidate) -> list[int]:
    """Where a notebook calls `check("name")` on it."""
    statements = candidate.run.timeline.statements
    return [
        position
        for position in range(candidate.position, candidate.end)
        if "check" in statements[position].reads and candidate.name in statements[position].strings
    ]


def _drafts_of_finished_work(timeline: Timeline, exercises: set[str]) -> Iterator[int]:
    """A stub or a slip below a finished definition does not take its place.

    An empty function that is no exercise is meant as it stands, as in `def log(*_): pass`.
    """
    finished: set[tuple[str, str]] = set()
    for position, statement in enumerate(timeline.statements):
        names = {(statement.start.file, name) for name in statement.binds}
        if not statement.is_draft:
            finished |= names if statement.is_definition else set()
        elif names and names <= finished and (statement.repaired or exercises & {*statement.binds}):
            yield position
