"""Records what a kata's stored answers do, so that students' answers can be compared with them."""

import ast
import hashlib
import io
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from functools import partial
from typing import Any

import msgspec

from grader.authoring.stored import Right, Stored, Wrong, stored_answers
from grader.checks.attempt import Attempt
from grader.checks.batch import Batch, Observation
from grader.checks.behaviour import digest
from grader.checks.checklist import Checklist
from grader.checks.diagnosis.known import (
    Catalogue,
    Known,
    Steps,
    catalogue_path,
    checksum_of,
    digest_of_cases,
    fingerprint,
    read_catalogue,
)
from grader.checks.diagnosis.rules import broken_rules
from grader.checks.loading import describe_slip
from grader.checks.reference import Reference
from grader.checks.suite import Suite
from grader.course.definitions import imported_names
from grader.course.model import Kata
from grader.course.variants import with_answer
from grader.errors import UserError
from grader.files import write
from grader.records import Excerpt, Location
from grader.runtime.edits import Edit, Note, OutOfWork, metered, try_edit
from grader.runtime.replies import Accident, Reply
from grader.runtime.steps import Stepper
from grader.search.functions import functions_in
from grader.search.progress import steps_of

MOST_LINES = 2_000_000
STEPS_CASE = 0.4
"""How far along a check's cases, from the smallest, the values of right answers are taken."""


def write_catalogue(kata: Kata) -> str:
    """The kata's recording must be written first, since its cases are used."""
    suite, stored, path = Suite(kata, seed=0), stored_answers(kata), catalogue_path(kata)
    catalogue = _empty_catalogue(suite, stored)
    if _is_current(kata, catalogue):
        return f"{path} is up to date"
    old = read_catalogue(kata)
    catalogue.bases = {
        name: _basis(checklist, stored) for name, checklist in suite.checklists.items()
    }
    solution = kata.solution.read_text("utf-8-sig")
    with Reference(kata).running() as module, redirect_stderr(io.StringIO()):
        for name, checklist in suite.checklists.items():
            if catalogue.bases[name] == old.bases.get(name):
                mistakes, steps = old.mistakes[name], old.steps.get(name)
            else:
                mistakes = [
                    _known(wrong, solution, checklist) for wrong in stored.known_mistakes(name)
                ]
                steps = _steps(checklist, solution, vars(module), stored.right)
            catalogue.mistakes[name] = mistakes
            if steps:
                catalogue.steps[name] = steps
    write(path, catalogue.as_bytes())
    return f"Wrote {path}"


def catalogue_problems(suite: Suite, stored: Stored) -> Iterator[str]:
    """For `verify`: fingerprints that are out of date."""
    path = catalogue_path(suite.kata)
    is_needed = path.exists() or any(wrong.sentence for wrong in stored.wrong)
    if is_needed and not _is_current(suite.kata, _empty_catalogue(suite, stored)):
        yield f"{path.name} does not match the stored answers; `grader stubs` writes it again"


def catalogue_advice(suite: Suite) -> Iterator[str]:
    """For `verify`: the `@mistake` rules that raise an error on every one of the right results."""
    for checklist in suite.checklists.values():
        if checklist.mistakes:
            yield from dict.fromkeys(broken_rules(checklist, _solutions_results(checklist)))


def _solutions_results(checklist: Checklist) -> list[Observation]:
    suite = checklist.suite
    assert suite.reference is not None
    with suite.reference.running() as solution:
        attempt = Attempt(checklist, partial(_ask, Stepper(vars(solution))))
        seen = [each for check in checklist.checks for each in attempt.observe(suite.batch(check))]
    return [each for each in seen if each.claim.is_direct]


def _basis(checklist: Checklist, stored: Stored) -> str:
    """A digest of all that one exercise's entries are made from. While it holds, they are kept."""
    parts = [checklist.suite.kata.solution.read_text("utf-8-sig"), checklist.main_check.name]
    parts += map(repr, [stored.known_mistakes(checklist.spec.name), stored.right])
    for check in checklist.checks:
        if batch := checklist.suite.recorded_batch(check):
            claims = [(c.got.label, c.options, c.is_direct and c.expected) for c in batch.claims]
            parts += [check.name, batch.payload.hex(), digest(claims)]
    return digest(parts)


def _empty_catalogue(suite: Suite, stored: Stored) -> Catalogue:
    """An empty catalogue, with the digests of what it would be recorded from."""
    mistakes = [(w.exercise, w.code, w.sentence) for w in stored.wrong if w.sentence]
    sources = [suite.kata.solution.read_text("utf-8-sig"), mistakes, [r.code for r in stored.right]]
    return Catalogue(
        cases=digest_of_cases(suite.recording) if suite.recording else "",
        sources=hashlib.sha256(msgspec.msgpack.encode(sources)).hexdigest()[:16],
    )


def _is_current(kata: Kata, due: Catalogue) -> bool:
    """Whether the catalogue on disk was recorded from the same cases and code as `due`."""
    old = read_catalogue(kata)
    return (old.cases, old.sources) == (due.cases, due.sources)


def _known(wrong: Wrong, solution: str, checklist: Checklist) -> Known:
    """Run a wrong answer on the recorded cases, and keep how it fails each check."""
    scope = _run(with_answer(solution, wrong.code), f"the wrong answer {wrong.name!r}")
    stepper = Stepper(scope)

    def ask(steps: bytes) -> Reply:
        with metered(scope, MOST_LINES):
            return _ask(stepper, steps)

    attempt, fingerprints = Attempt(checklist, ask), {}
    for check in checklist.checks:
        batch = checklist.suite.recorded_batch(check)
        if batch and (found := fingerprint(attempt.observe(batch))):
            fingerprints[check.name] = found
    if not fingerprints:
        raise UserError(
            f"The wrong answer {wrong.name!r} to {wrong.exercise} has a sentence, but returns "
            "nothing wrong on the recorded cases, so it cannot be recognised. Add an example "
            "that shows it to a public check with expect(...), or remove its sentence."
        )
    claim = _steps_claim(checklist)
    seen = attempt.observe(claim[1]) if claim else []
    is_wrong = len(seen) == 1 and not seen[0].holds
    return Known(wrong.sentence, fingerprints, checksum_of(seen[0].got) if is_wrong else None)


def _run(source: str, title: str) -> dict[str, Any]:
    scope: dict[str, Any] = {"__name__": "answer", "__file__": "answer.py"}
    try:
        with metered(scope, MOST_LINES):
            exec(source, scope)
    except (Exception, SystemExit, OutOfWork) as error:
        raise UserError(f"{title.capitalize()} does not run: {describe_slip(error)}") from error
    return scope


def _ask(stepper: Stepper, steps: bytes) -> Reply:
    reply = Reply()
    try:
        stepper.take(steps, reply)
    except (Exception, SystemExit, OutOfWork) as error:
        reply.accident = Accident("raised", describe_slip(error))
    return reply


def _steps_claim(checklist: Checklist) -> tuple[int, Batch] | None:
    """One small claim of the main check: its position, and a batch of it alone."""
    batch = checklist.suite.recorded_batch(checklist.main_check)
    if not batch or not batch.claims:
        return None
    index = int(len(batch.claims) * STEPS_CASE)
    return index, batch.only([batch.claims[index]])


def _steps(
    checklist: Checklist, solution: str, solution_globals: dict[str, Any], answers: list[Right]
) -> Steps | None:
    """The values that the solution and the right answers work out on one small case."""
    if not (claim := _steps_claim(checklist)):
        return None
    index, batch = claim
    values: list[Note] = []
    for source in [solution, *(answer.code for answer in answers)]:
        for function in functions_in([Excerpt(Location("", 1), source)]):
            if function.name != checklist.spec.name:
                continue
            is_solution = source is solution
            scope = solution_globals if is_solution else _with_functions(solution_globals, source)
            edit = Edit(function.name, [function.source_with_notes()], batch.payload, MOST_LINES)
            [tried] = try_edit(scope, edit, partial(_ask, Stepper(scope)))
            values += (note for _, note in steps_of(function, tried.notes))
    rounded = (Note(note.kind, note.shape, float(f"{note.checksum:.7g}")) for note in values)
    return Steps(checklist.main_check.name, index, list(dict.fromkeys(rounded)))


def _with_functions(solution_globals: dict[str, Any], source: str) -> dict[str, Any]:
    """The solution's globals, with a right answer's functions and the imports that they use."""
    scope = dict(solution_globals)
    with suppress(Exception):  # `verify` reports a right answer that does not work.
        statements = ast.parse(source).body
        functions = [node for node in statements if isinstance(node, ast.FunctionDef)]
        nodes = (node for function in functions for node in ast.walk(function))
        used = {"*", *(node.id for node in nodes if isinstance(node, ast.Name))}
        imports = [node for node in statements if used & imported_names(node)]
        exec(compile(ast.Module([*imports, *functions], []), "<answer>", "exec"), scope)
    return scope
