"""An exercise's candidates: each definition of it, at each moment when it may have been right.

A function is right if it passes when it is defined, or at the end of its file. In between, the only
moments that differ are those at which something that it uses is defined.
"""

import re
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
        self.timeline = timeline = Timeline(statements, modules, self.links)
        self.superseded = set(_drafts_of_finished_work(timeline))

    def program(
        self, positions: Collection[int], chosen_names: dict[str, str], **fields: bool
    ) -> Program:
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
        """Under a `try`, a refused import fails, unless it is unused and in another's way."""
        every = self.timeline.statements
        tried = [each for statement in every for each in statement.imports if each.is_tried]
        read = {name for s in every if s.is_definition for name in s.reads} if tried else set()
        return [
            f"{each.module}.{each.member}" if each.member else each.module
            for each in tried
            if each.bound in read or not each.precedes_another
        ]


@dataclass
class Candidate:
    """One definition of an exercise, as things stand just before the statement at `end`."""

    run: Run
    spec: ExerciseSpec
    name: str
    """Which of the exercise's accepted names it has."""
    position: int
    end: int
    roots: list[str]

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
        if self.definition.blank_line and self.definition.text in self.run.project.stub_texts:
            return True
        if self.spec.kind is Kind.VARIABLE:
            return bool(UNSET.match(self.definition.text))
        return bool(self.function and self.function.is_template)

    @property
    def unread_parameters(self) -> list[str]:
        """Those that the exercise passes, and the function never reads."""
        unread = self.function.unread_parameters if self.function else ()
        return [name for position, name in unread if position < len(self.spec.parameters)]

    @property
    def calls(self) -> set[str]:
        """The global names that its code reaches, and `.name` for each attribute."""
        attributes = {f".{name}" for statement in self.reached for name in statement.attributes}
        return self.own_needs.names | attributes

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
        return self.run.program(self.needs.positions, self._chosen_names, self_contained=True)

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
    specs = project.kata.exercises.values()
    names = {name for spec in specs for name in [spec.global_name, *spec.also_called]}
    scripts = [
        script
        for script in project.own_scripts
        if any(not names.isdisjoint(statement.binds) for statement in script.statements)
    ]
    runs = []
    for script in scripts[:MOST_SCRIPTS]:
        if script.order_run:
            runs.append(Run(project, script, [script.statements[p] for p in script.order_run]))
        runs.append(Run(project, script, script.statements))
    return runs


def answers_to(spec: ExerciseSpec, runs: list[Run], also_needed: Collection[str] = ()) -> Answers:
    """`also_needed` has the other names that the exercise's checks ask for."""
    # Where two katas have an exercise of one name, each kata's own file answers only its own.
    runs = [run for run in runs if spec.name not in run.project.exercises_of(run.file)]
    found = [each for run in runs for each in _definitions(spec, run, also_needed)]
    found.sort(key=lambda each: not each.seems_an_answer)
    written = [each for each in found if not each.is_template]
    template = next((each for each in found if each.is_template), None)
    definitions: list[list[Candidate]] = []
    seen: set[tuple[str, ...]] = set()
    places: set[Location] = set()
    is_cut = len(written) > MOST_COPIES or len({run.file for run in runs}) == MOST_SCRIPTS
    for latest in written[:MOST_COPIES]:
        moments = [each for each in _moments(latest) if not _is_seen(each, seen)]
        if moments and len(places | {latest.definition.start}) > MOST_DEFINITIONS:
            return Answers(definitions, True, template)
        if moments:
            places.add(latest.definition.start)
            definitions.append(moments)
    return Answers(definitions, is_cut, template)


def _is_seen(candidate: Candidate, seen: set[tuple[str, ...]]) -> bool:
    count = len(seen)
    seen.add(candidate.essence())
    return len(seen) == count


def _definitions(spec: ExerciseSpec, run: Run, also_needed: Collection[str]) -> Iterator[Candidate]:
    """Each statement that binds one of its names, from the last, as it stands until the next."""
    timeline = run.timeline
    names = [spec.global_name] if spec.kind is Kind.METHOD else spec.names
    for name in names:
        end = len(timeline.statements)
        for position in reversed(timeline.setters.get(name, [])):
            statement = timeline.statements[position]
            is_from_own_file = any(each.module == spec.kata for each in statement.imports)
            if position >= timeline.start and name in statement.binds and not is_from_own_file:
                yield Candidate(run, spec, name, position, end, [name, *also_needed])
                end = end if position in run.superseded else position


def _moments(latest: Candidate) -> list[Candidate]:
    """`latest`, and the same definition at earlier moments. The cheapest come first."""
    timeline, position = latest.run.timeline, latest.position
    statements, cell = timeline.statements, latest.definition.start.cell
    later = [p for p in latest.needs.positions if p > position]
    if not later and latest.needs.is_enough:
        return [latest]

    def is_new(place: int) -> bool:
        """Whether a statement defines a function, or sets a name for the first time."""
        firsts = (timeline.setters[name][0] == place for name in statements[place].binds)
        return statements[place].is_definition or any(firsts)

    rest = range(position, latest.end)
    in_its_cell = [p for p in rest if cell and statements[p].start.cell == cell]
    checked = [
        p for p in rest if "check" in statements[p].reads and latest.name in statements[p].strings
    ]
    news = [p for p in later if is_new(p)]
    chosen = {position, *in_its_cell[-1:], *checked[-2:], *news[:1], *news[-3:]}
    earlier = [latest.at(place + 1) for place in sorted(chosen, reverse=True)]
    if latest.spec.kind is Kind.VARIABLE:  # One run of the whole file serves every variable.
        return [latest, *earlier]
    return sorted([latest, *earlier], key=lambda each: 0 if each.needs.is_enough else each.end)


def _drafts_of_finished_work(timeline: Timeline) -> Iterator[int]:
    """A stub or a slip below a finished definition does not take its place."""
    finished: set[tuple[str, str]] = set()
    for position, statement in enumerate(timeline.statements):
        names = {(statement.start.file, name) for name in statement.binds}
        if not statement.is_draft:
            finished |= names if statement.is_definition else set()
        elif names and names <= finished:
            yield position
