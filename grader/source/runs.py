"""The orders in which a submission's scripts may have been run, and programs made from those."""

from collections.abc import Collection, Iterator
from functools import cached_property

from grader.runtime.program import Program, Statement
from grader.source.needs import Timeline
from grader.source.project import Project
from grader.source.statement import Parsed
from grader.source.work import Script

MOST_SCRIPTS = 20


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


def runs_of(project: Project) -> list[Run]:
    """The runs of each script that holds anything of the kata, from the newest."""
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


def _drafts_of_finished_work(timeline: Timeline, exercises: set[str]) -> Iterator[int]:
    """The stubs and broken definitions that lie below a finished one of the same name.

    An empty function that is no exercise is meant as it stands, as in `def log(*_): pass`.
    """
    finished: set[tuple[str, str]] = set()
    for position, statement in enumerate(timeline.statements):
        names = {(statement.start.file, name) for name in statement.binds}
        if statement.is_draft:
            is_unfinished = statement.repaired or exercises.intersection(statement.binds)
            if is_unfinished and names and names <= finished:
                yield position
        elif statement.is_definition:
            finished |= names
