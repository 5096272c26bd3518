"""Decides which definition, in which file, is the answer to an exercise."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.course.model import KATA_FOLDER, Course, ExerciseSpec, Kata
from grader.source.module import Module
from grader.source.statement import Progress, Statement, is_remark


class Candidate(NamedTuple):
    module: Module
    name: str
    statement: Statement


def best_candidates(
    spec: ExerciseSpec, kata: Kata, modules: list[Module], course: Course
) -> list[Candidate]:
    """Those that tie for first place: finished work first, then the kata's own file name."""
    ranked = [
        (_rank(candidate, kata, course), candidate)
        for module in modules
        if (candidate := _last_in(module, spec)) and _lends(candidate, kata, course)
    ]
    best = max((rank for rank, _ in ranked), default=None)
    return [candidate for rank, candidate in ranked if rank == best]


def _last_in(module: Module, spec: ExerciseSpec) -> Candidate | None:
    found = [Candidate(module, n, heading(module, n)) for n in spec.names if module.definition(n)]
    # Of two accepted names, a `def` outranks a variable that happens to look like a function,
    # and `LossFun(X, w, y)` outranks the `loss(w)` that is made of it for a gradient check.
    return max(
        found,
        key=lambda c: (
            c.statement.progress,
            c.name in c.statement.names.defines,
            not 0 < len(c.statement.parameters) < len(spec.parameters),
            c.statement.index,
        ),
        default=None,
    )


def heading(module: Module, name: str) -> Statement:
    """The statement that gives a function its parameters, rather than one that wraps it."""
    definition = module.definition(name)
    return next((s for s in reversed(definition) if s.parameters), definition[0])


def _rank(candidate: Candidate, kata: Kata, course: Course) -> tuple[int, ...]:
    module, _, statement = candidate
    own_name = module.path.name.lower() == kata.stub.name
    # `from sklearn.metrics import roc_auc` in a scratch file is no answer if the stub is there.
    progress = statement.progress if own_name or not statement.is_import else Progress.BLANK
    at_home = _is_mostly(module, kata) or not any(_is_mostly(module, k) for k in course.katas)
    finished, started = progress is Progress.FINISHED, progress is not Progress.BLANK
    return finished, started, own_name, _is_named_for(module, kata), at_home, statement.progress


def _is_named_for(module: Module, kata: Kata) -> bool:
    folder = KATA_FOLDER.fullmatch(module.path.parent.name)
    stem = re.sub(r"^\d+_", "", module.stem.lower())
    return stem == kata.name or bool(folder and folder[1] == kata.name)


def _lends(candidate: Candidate, kata: Kata, course: Course) -> bool:
    """False for what is plainly a helper in another kata's file."""
    module, name, statement = candidate
    if _is_named_for(module, kata) or _is_mostly(module, kata):
        return True
    if statement.is_import or any(_is_named_for(module, other) for other in course.katas):
        return False
    served = [other for other in course.katas if _calls(module, other, name)]
    return kata in served or not any(_is_mostly(module, other) for other in served)


def _is_mostly(module: Module, kata: Kata) -> bool:
    """Whether a file defines over half of a kata's exercises."""
    specs = kata.exercises.values()
    return 2 * sum(any(map(module.definition, spec.names)) for spec in specs) > len(specs)


def _calls(module: Module, kata: Kata, name: str) -> bool:
    names = (n for spec in kata.exercises.values() for n in spec.names)
    return any(name in s.names.reads for n in names for s in module.definition(n))


def essence(statement: Statement) -> Iterator[object]:
    """Code without its comments, docstrings, hints and layout, to tell a copy from a rival."""
    parts: list[object] = [statement.node or statement.text]
    for part in parts:
        if isinstance(part, ast.AST):
            yield type(part)
            parts += [v for k, v in ast.iter_fields(part) if k not in ("annotation", "returns")]
        elif isinstance(part, list):
            parts += (kept := [item for item in part if not is_remark(item)])
            yield len(kept)
        else:
            yield part
