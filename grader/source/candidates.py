"""An exercise's candidates: each definition of it, at each moment when it may have been right.

A function is right if it passes when it is defined, or at the end of its file. It is also tried in
between, just after each statement that sets something which it uses.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from grader.course.definitions import Kind
from grader.course.model import ExerciseSpec
from grader.records import Location
from grader.runtime.program import Program, Statement
from grader.runtime.replies import Accident
from grader.source.needs import Needs, Timeline
from grader.source.project import Project
from grader.source.statement import Function, Parsed
from grader.source.work import Script

UNSET = re.compile(r"\w+ *(:[^=]*)?= *(\?{3,}|\.\.\.) *(#.*)?$", re.M)
"""A variable as a stub has it: `total = ???` or `total = ...`."""
CURABLE = ("AttributeError", "ImportError", "ModuleNotFoundError", "NameError", "RecursionError")
"""Errors that code elsewhere in the file could have prevented, as by setting a limit."""
MOMENTS_AT_EACH_END = 3
"""Of the statements below a definition that it depends on, so many of the first and last count."""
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
        """The positions of drafts that are not run, lest they take the place of finished work."""
        self._shared: dict[int, list[int]] = {}

    def shared_positions(self, end: int) -> list[int]:
        """What is needed by each of the exercises whose functions can run by themselves."""
        if end not in self._shared:
            timeline, defined = self.timeline, set[str]()
            for statement in timeline.statements[:end]:
                defined.difference_update(statement.binds)
                defined.update(statement.binds if statement.is_definition else ())
            names = defined & _global_names(self.project)
            every = [timeline.needs([name], end, self.superseded) for name in names]
            harmless = [needs for needs in every if needs.is_enough and needs.self_contained]
            self._shared[end] = sorted({p for needs in harmless for p in needs.positions})
        return self._shared[end]

    def program(
        self, positions: Collection[int], chosen_names: dict[str, str], **fields: bool
    ) -> Program:
        """The statements at these positions of the timeline, each in its own file."""
        timeline, main, modules = self.timeline, list[Statement](), dict[str, list[Statement]]()
        for position in positions:
            is_main = position >= timeline.start
            part = main if is_main else modules.setdefault(timeline.files[position], [])
            part.append(timeline.statements[position].for_running())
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
        """The imports that raise ImportError if they are not allowed, so that `except` is taken.

        Those are the ones under a `try`. One that no function uses is exempt if another import
        follows it there, since its failure would skip that one too.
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
    """Each statement of the main script that binds one of the exercise's names."""
    for name in [spec.global_name] if spec.kind is Kind.METHOD else spec.names:
        found, end = [], len(run.timeline.statements)
        for position in reversed(_binders(spec, name, run.timeline)):
            found.append(Candidate(run, spec, name, position, end, roots=[name, *also_needed]))
            if position not in run.superseded:
                end = position
        yield from (each for each in found if each.seems_an_answer)
        # A name is mostly given to a function, as in `loss = make(2)`, before it is reused for
        # values. So after the last of these come the first ones, lest the cap should cut them off.
        others = [each for each in found if not each.seems_an_answer]
        yield from [*others[:1], *reversed(others[1:])]


def _binders(spec: ExerciseSpec, name: str, timeline: Timeline) -> list[int]:
    """The statements that bind a name or, failing those, the first that may set it indirectly."""
    own = {p: timeline.statements[p] for p in timeline.setters.get(name, []) if p >= timeline.start}
    binders = [position for position, statement in own.items() if name in statement.binds]
    if not binders:  # A function may set it through `global`, or any code through `globals()`.
        changers = [p for p in own if own[p].is_definition or spec.kind is Kind.VARIABLE]
        return (changers or timeline.naming_in_text(name))[:1]
    # What is imported from the kata's own file is tried there.
    return [p for p in binders if all(each.module != spec.kata for each in own[p].imports)]


def _moments(latest: Candidate) -> list[Candidate]:
    """`latest`, and the same definition at earlier moments. The cheapest come first."""
    statements, is_variable = latest.run.timeline.statements, latest.spec.kind is Kind.VARIABLE
    used_below = [position for position in latest.needs.positions if position > latest.position]
    if not used_below and latest.needs.is_enough:
        return [latest]
    if is_variable:  # Its value no longer follows those that it was worked out from.
        used_below = [p for p in used_below if latest.name in statements[p].changes]
    last_statements = {
        latest.position,
        *_rest_of_its_cell(latest)[-1:],
        *_checks_of(latest)[-2:],
        *_ends(used_below),
        *_ends([position for position in used_below if statements[position].is_definition]),
    }
    earlier = [latest.at(last + 1) for last in sorted(last_statements, reverse=True)]
    if is_variable:  # One run of the whole file serves every variable.
        return [latest, *earlier]
    return sorted([latest, *earlier], key=lambda each: 0 if each.needs.is_enough else each.end)


def _ends(positions: list[int]) -> list[int]:
    return positions[:MOMENTS_AT_EACH_END] + positions[-MOMENTS_AT_EACH_END:]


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
