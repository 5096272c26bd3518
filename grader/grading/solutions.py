"""A course's solutions as stand-ins for the second try. Each holds no later exercise's answer."""

import ast
import pickle
from functools import cache

from grader.checks.reference import Reference
from grader.course.definitions import Kind
from grader.course.model import Course, ExerciseSpec, Kata
from grader.course.stubs import regions
from grader.records import Location
from grader.runtime.program import Program, StandIn, Statement
from grader.source.candidates import answers_to, runs_of
from grader.source.facts import names_bound_by
from grader.source.project import Project
from grader.source.work import Work, read_work


class Solutions:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._reference = cache(lambda name: Reference(course.kata(name)))
        self._made: dict[tuple[str, str], StandIn | None] = {}

    def work(self, katas: list[Kata]) -> Work:
        """The solutions as a submission."""
        return read_work(_files(katas), self._course)

    def stand_in(self, kata: Kata, spec: ExerciseSpec) -> StandIn | None:
        """None if there is no solution, or it is a value that cannot be sent."""
        key = kata.name, spec.name
        if key not in self._made:
            make = self._value if spec.kind is Kind.VARIABLE else self._code
            program = make(kata, spec) if kata.solutions else None
            self._made[key] = StandIn(spec.name, program, is_trusted=True) if program else None
        return self._made[key]

    def _code(self, kata: Kata, spec: ExerciseSpec) -> Program | None:
        names = list(kata.exercises)
        source = _without(kata.solution.read_text("utf-8-sig"), names[names.index(spec.name) + 1 :])
        work = read_work(_files(kata.uses) | {kata.stub.name: source.encode()}, self._course)
        runs = runs_of(Project(work, self._course, kata))
        own = [run for run in runs if run.file == kata.stub.name]
        definitions = answers_to(spec, own).definitions
        if not definitions:
            return None
        return max(definitions[0], key=lambda moment: moment.end).program

    def _value(self, kata: Kata, spec: ExerciseSpec) -> Program | None:
        with self._reference(kata.name).running() as solution:
            try:
                data = pickle.dumps(getattr(solution, spec.name))
            except (pickle.PicklingError, AttributeError, TypeError):
                return None
        text = f"import pickle\n{spec.name} = pickle.loads({data!r})"
        statement = Statement(Location(kata.stub.name, 1), text, (spec.name,))
        return Program(file=kata.stub.name, statements=[statement])


def _files(katas: list[Kata]) -> dict[str, bytes]:
    every = [each for kata in katas for each in [*kata.uses, kata]]
    return {kata.stub.name: kata.solution.read_bytes() for kata in every if kata.solutions}


def _without(source: str, exercises: list[str]) -> str:
    """The source, less the statements and methods that set these names or lead up to them."""

    def kept(body: list[ast.stmt], prefix: str) -> list[ast.stmt]:
        return [
            node
            for node in body
            if not any(prefix + name in exercises for name in names_bound_by(node))
        ]

    module = ast.parse(source)
    for region in regions(source):
        steps = [node for node in module.body if node.lineno in region]
        working = _working(steps, exercises)
        module.body = [node for node in module.body if node not in working]
    module.body = kept(module.body, "")
    for node in module.body:
        if isinstance(node, ast.ClassDef):
            node.body = kept(node.body, f"{node.name}.") or [ast.Pass()]
    return ast.unparse(module)


def _working(steps: list[ast.stmt], exercises: list[str]) -> list[ast.stmt]:
    """Of the statements between one pair of markers, those that work out one of these variables."""
    if not any(name in exercises for node in steps for name in names_bound_by(node)):
        return []
    if any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in steps):
        return []  # A function that shares the markers may need what is set beside it.
    return [node for node in steps if not isinstance(node, ast.Import | ast.ImportFrom)]
