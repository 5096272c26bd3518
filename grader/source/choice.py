"""Decides which definition, in which file, is the answer to an exercise."""

import ast
import re
from typing import NamedTuple

from grader.course.model import KATA_FOLDER, Course, ExerciseSpec, Kata
from grader.source.module import Module, Progress, progress
from grader.source.statement import Statement


class Candidate(NamedTuple):
    module: Module
    name: str
    statement: Statement


def best_candidates(spec: ExerciseSpec, modules: list[Module], course: Course) -> list[Candidate]:
    """Those that tie for first place: finished work first, then the kata's own file name."""
    kata = course.kata(spec.kata)
    ranked = [
        (_rank(candidate, kata), candidate)
        for module in modules
        if (candidate := _last_in(module, spec)) and _lends(candidate, kata, course)
    ]
    best = max((rank for rank, _ in ranked), default=None)
    return [candidate for rank, candidate in ranked if rank == best]


def _last_in(module: Module, spec: ExerciseSpec) -> Candidate | None:
    found = [
        Candidate(module, name, definition[0])
        for name in spec.names
        if (definition := module.definition(name))
    ]
    # Of two accepted names, a `def` outranks a variable that happens to look like a function.
    return max(
        found,
        key=lambda c: (
            progress(c.statement),
            c.name in c.statement.defines,
            module.statements.index(c.statement),
        ),
        default=None,
    )


def _rank(candidate: Candidate, kata: Kata) -> tuple[bool, bool, bool, bool, Progress]:
    module, _, statement = candidate
    own_name = module.path.name.lower() == kata.stub.name
    # `from sklearn.metrics import roc_auc` in a scratch file is no answer if the stub is there.
    finished = progress(statement) is Progress.FINISHED and (own_name or not statement.is_import)
    started = progress(statement) is not Progress.BLANK and (own_name or not statement.is_import)
    return finished, started, own_name, _is_named_for(module, kata), progress(statement)


def _is_named_for(module: Module, kata: Kata) -> bool:
    folder = KATA_FOLDER.fullmatch(module.path.parent.name)
    stem = re.sub(r"^\d+_", "", module.stem.lower())
    return stem == kata.name or bool(folder and folder[1] == kata.name)


def _lends(candidate: Candidate, kata: Kata, course: Course) -> bool:
    """False for what is plainly a helper in another kata's file."""
    module, name, statement = candidate
    if _is_named_for(module, kata) or _share(module, kata) > 0.5:
        return True
    if statement.is_import:
        return False
    for other in course.katas:
        if other is kata or not (share := _share(module, other)):
            continue
        callers = (s for n in other.exercises for s in module.definition(n))
        if _is_named_for(module, other) or (share > 0.5 and any(name in s.reads for s in callers)):
            return False
    return True


def _share(module: Module, kata: Kata) -> float:
    """The fraction of a kata's exercises that a file defines."""
    specs = kata.exercises.values()
    return sum(any(map(module.definition, spec.names)) for spec in specs) / len(specs)


def essence(statements: list[Statement]) -> list[str]:
    """What is left of code without its comments and layout, to tell a copy from a rival."""
    return sorted(ast.dump(s.node) if s.node else s.text for s in statements)
