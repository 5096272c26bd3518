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
from grader.source.answers import answers_to
from grader.source.facts import names_bound_by
from grader.source.needs import Needs, Timeline
from grader.source.project import Project
from grader.source.runs import runs_of
from grader.source.statement import Parsed, describe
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
        count = names.index(spec.name) + 1
        source = _cut_down(kata.solution.read_text("utf-8-sig"), names[:count], names[count:])
        work = read_work(_files(kata.uses) | {kata.stub.name: source.encode()}, self._course)
        runs = runs_of(Project(work, self._course, kata))
        own = [run for run in runs if run.file == kata.stub.name]
        definitions = answers_to(spec, own).definitions
        if not definitions:
            return None
        return max(definitions[0], key=lambda moment: moment.end).least_program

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


def _cut_down(source: str, wanted: list[str], later: list[str]) -> str:
    """The source, less the `later` exercises and the working that only they need."""
    body = ast.parse(source).body
    for_later = _needs(later, body).names
    marked = [[node for node in body if _meets(node, lines)] for lines in regions(source)]
    body = _without(body, later)
    needed = _needs(wanted, body)
    reached = {body[position] for position in needed.positions}
    own_names = {name for node in body if not _is_import(node) for name in names_bound_by(node)}
    unneeded_names = own_names.union(later) - needed.names

    # What lies between a pair of markers goes together, since `table.append(2)` sets no name.
    blocks = [b for b in marked if reached.isdisjoint(b) or any(_sets_any(n, later) for n in b)]
    working: set[ast.stmt] = set()
    while found := [b for b in blocks if _mentioned(b) & for_later & unneeded_names]:
        blocks = [block for block in blocks if block not in found]
        nodes = [node for block in found for node in block]
        for_later |= _mentioned(nodes)
        working.update(nodes)
    kept = [node for node in body if node not in working or node in reached or _is_import(node)]
    return ast.unparse(ast.Module(kept, []))


def _without(body: list[ast.stmt], exercises: list[str], prefix: str = "") -> list[ast.stmt]:
    """The statements that set none of these. A class loses its methods that are among them."""
    kept = [node for node in body if not _sets_any(node, exercises, prefix)]
    for node in kept:
        if isinstance(node, ast.ClassDef):
            node.body = _without(node.body, exercises, f"{node.name}.") or [ast.Pass()]
    return kept


def _needs(exercises: list[str], body: list[ast.stmt]) -> Needs:
    timeline = Timeline(list(map(_described, body)), modules=[], own=[])
    return timeline.needs([name.partition(".")[0] for name in exercises], end=len(body))


def _mentioned(nodes: list[ast.stmt]) -> set[str]:
    return {name for each in map(_described, nodes) for name in each.binds + each.reads}


def _described(node: ast.stmt) -> Parsed:
    return describe(Location("", node.lineno), "", ast.fix_missing_locations(node))


def _sets_any(node: ast.stmt, exercises: list[str], prefix: str = "") -> bool:
    return any(prefix + name in exercises for name in names_bound_by(node))


def _meets(node: ast.stmt, lines: range) -> bool:
    return node.lineno < lines.stop and lines.start <= (node.end_lineno or 0)


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)
