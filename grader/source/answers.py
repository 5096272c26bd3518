"""A submission's answers: for each exercise, a program and what is known without running it."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePosixPath

from msgspec import Struct

from grader.course.model import Course, ExerciseSpec, Kata
from grader.errors import NeedsAttention
from grader.records import Excerpt
from grader.runtime.program import Piece, Program, StandIn
from grader.source.cells import cells
from grader.source.choice import Candidate, best_candidates, essence, heading
from grader.source.module import Module, original_stem
from grader.source.slicing import Project, Slice
from grader.source.statement import Progress, Statement

CODE = (".py", ".ipynb")
TEST = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test|tests/[^/]*)\.py", re.I)
MOST_COPIES = 20  # of one answer that are compared. Any more count as rivals.


class Answer(Struct):
    excerpt: Excerpt
    program: Program | None = None
    """None while the function holds a `???`."""
    second_try: Program | None = None
    """The same, but with stand-ins for the earlier exercises that it calls, if there are any."""
    unused: list[str] = []
    """Parameters that the function never reads."""
    rivals: list[str] = []
    """Other files with a different answer that ranks as high."""

    @property
    def calls(self) -> list[str]:
        stand_ins = self.second_try.stand_ins.values() if self.second_try else ()
        return list(dict.fromkeys(stand_in.exercise for stand_in in stand_ins))


Answers = dict[str, Answer]


class Sources:
    def __init__(self, files: dict[str, bytes], course: Course) -> None:
        self._course = course
        self._data = {f: data for f, data in files.items() if not f.lower().endswith(CODE)}
        self._modules: list[Module] = []
        self.unreadable: list[str] = []
        names = {name for spec in course.exercises.values() for name in spec.names}
        room = (kb := course.limits.code_kb) * 1000
        own = _own_code(files, course)
        others = files.keys() - set(own)
        self._others = {f: files[f] for f in sorted(others) if f.lower().endswith((*CODE, ".txt"))}
        for file in own:
            try:
                code = cells(file, files[file])
                if (room := room - sum(_weight(cell.text) for cell in code)) >= 0:
                    self._modules.append(Module(file, code, names))
            except NeedsAttention as problem:
                self.unreadable.append(str(problem))
            if room < 0:
                raise NeedsAttention(f"Over the limit of {kb} kB, or {kb * 100:,} lines, of code.")
        self._project = Project(self._modules, course.allowed_imports)

    def answers(self, katas: Iterable[Kata]) -> Answers:
        return {
            spec.name: self._answer(kata, spec, candidates)
            for kata in katas
            for spec in kata.exercises.values()
            if (candidates := best_candidates(spec, kata, self._modules, self._course))
        }

    def passed_over(self, names: list[str]) -> list[str]:
        """A note for each test or text file that defines one of these functions."""
        definition = re.compile(rf"^def ({'|'.join(names)})\(".encode(), re.M)
        return [
            f"{file} defines {match[1].decode()}, but such a file is never taken for an answer."
            for file, data in self._others.items()
            if (match := definition.search(data))
        ]

    def _answer(self, kata: Kata, spec: ExerciseSpec, candidates: list[Candidate]) -> Answer:
        chosen, statement = candidates[0], candidates[0].statement
        answer = Answer(_excerpt(statement))
        if statement.blank:
            return answer
        whole = self._slice(chosen)
        # `loss = LossFun` and `from mine import loss` take the parameters of what they name.
        theirs = _parameters([statement, *whole.statements], spec)
        answer.program = self._program(whole, chosen, _order(theirs, spec, kata))
        if statement.progress is Progress.FINISHED:
            given = statement.parameters[: len(spec.parameters)]
            answer.unused = [name for name in given if name not in statement.names.mentions]
            answer.rivals = [
                rival.module.file
                for count, rival in enumerate(candidates[1:])
                if count >= MOST_COPIES or _essence(self._slice(rival)) != _essence(whole)
            ]
        if stand_ins := _stand_ins(whole, spec, kata):
            rest = self._slice(chosen, stand_ins)
            answer.second_try = self._program(rest, chosen, answer.program.order)
            used = {name for _, name in rest.needed}
            answer.second_try.stand_ins = {n: s for n, s in stand_ins.items() if n in used}
        return answer

    def _slice(self, candidate: Candidate, replaced: Iterable[str] = ()) -> Slice:
        return Slice(self._project, candidate.module, candidate.name, set(replaced))

    def _program(self, needed: Slice, chosen: Candidate, order: list[int]) -> Program:
        modules: dict[str, list[Piece]] = {}
        for statement in sorted(needed.statements, key=lambda s: (s.start.file, s.index)):
            modules.setdefault(statement.start.file, []).append(statement.piece)
        names = [statement.names for statement in needed.statements]
        mentioned = {name for each in names for name in each.mentions}
        labels = {label.lstrip("*") for each in names for label in each.labels} - {""}
        tried = [i for each in names for i in each.imports if i.optional and i.bound in mentioned]
        imported = {i.bound for each in names for i in each.imports}
        return Program(
            meddles="setattr" in mentioned or any(n.patches or n.changes & imported for n in names),
            file=chosen.module.file,
            function=chosen.name,
            order=order,
            modules=modules,
            links=dict(sorted(needed.links.items())),
            allowed_imports=self._course.allowed_imports,
            optional_imports=[f"{i.module}.{i.member}" if i.member else i.module for i in tried],
            data={
                file: data
                for file, data in self._data.items()
                if labels & {PurePosixPath(file).name, PurePosixPath(file).suffix}
            },
        )


def _weight(code: str) -> int:
    """A statement takes memory however short it is, so each counts as ten bytes at least."""
    return max(len(code), 10 * (code.count("\n") + code.count(";")))


def _own_code(files: dict[str, bytes], course: Course) -> list[str]:
    """The code files, less tests, libraries' namesakes and copies of the course's own files."""
    support = {"conftest", *(path.stem for path in course.root.glob("exercises/*.py"))}
    support |= {kata.support(role).stem for kata in course.katas for role in ("mistakes", "plot")}
    support |= {library.partition(".")[0] for library in course.allowed_imports}
    kits = [f.removesuffix("exercises/course.toml") for f in files if f.endswith("course.toml")]
    folders = ["grader", "examples/class", *(f"solutions/{k.folder.name}" for k in course.katas)]
    copied = tuple(f"{kit}{folder}/" for kit in kits for folder in folders)
    return [
        file
        for file in sorted(files)
        if file.lower().endswith(CODE)
        and not (file.startswith(copied) or TEST.fullmatch(file))
        and not (file.endswith(".py") and original_stem(file) in support)
    ]


def _essence(needed: Slice) -> Counter[tuple[object, ...]]:
    return Counter(tuple(essence(s)) for s in needed.statements if not s.is_import)


def _parameters(statements: Iterable[Statement], spec: ExerciseSpec) -> list[str]:
    """Those of the first statement that has any, or else the exercise's own."""
    return next((s.parameters for s in statements if s.parameters), spec.parameters)


def _order(theirs: list[str], spec: ExerciseSpec, kata: Kata) -> list[int]:
    """The exercise's arguments in the student's order, if their names say that it differs."""
    usual = list(range(len(spec.parameters)))
    position = {
        name: index
        for index, parameter in enumerate(spec.parameters)
        for name in [parameter, *kata.parameters.get(parameter, [])]
    }
    order = [position.get(name, -1) for name in theirs[: len(usual)]]
    return order if sorted(order) == usual else usual


def _stand_ins(needed: Slice, spec: ExerciseSpec, kata: Kata) -> dict[str, StandIn]:
    """The earlier exercises that an answer calls, each with the signature that it is called by."""
    stand_ins = {}
    for earlier in takewhile(lambda other: other is not spec, kata.exercises.values()):
        for name in earlier.names:
            if users := [module for module, wanted in needed.needed if wanted == name]:
                headings = (heading(m, name) for m in users if m.definition(name))
                theirs = _parameters(headings, earlier)
                stand_ins[name] = StandIn(earlier.name, theirs, _order(theirs, earlier, kata))
    return stand_ins


def _excerpt(statement: Statement) -> Excerpt:
    lines, node = statement.text.split("\n"), statement.node
    if isinstance(node, ast.FunctionDef) and len(node.body) > 1 and ast.get_docstring(node, False):
        top = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        first, last = node.body[0].lineno, node.body[0].end_lineno or 0
        if node.lineno < first and last < node.body[1].lineno:
            lines[first - top : last - top + 1] = [""] * (last - first + 1)
    return Excerpt(statement.start, "\n".join(lines)[:20_000])
