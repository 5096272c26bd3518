"""Records the solution's results for the kit, which then needs no solution to check an answer."""

import ast
from pathlib import Path

from msgspec.structs import replace

from grader.checks.exercise import Check
from grader.checks.recording import (
    Entry,
    Recording,
    digest_of_checks,
    digest_of_texts,
    read_recording,
    texts_of_checks,
)
from grader.checks.suite import Cases, Suite
from grader.course.inputs import digest_of_inputs
from grader.course.model import Kata
from grader.errors import UserError
from grader.files import write
from grader.runtime import exact
from grader.runtime.replies import Reply
from grader.runtime.steps import Stepper

KIT_SEED = 0
FOR_MISTAKES = 30
"""How many cases are kept of a check that the kit can draw for itself."""


def write_recording(kata: Kata) -> str:
    write(kata.recording, record(kata).as_bytes())
    return f"Wrote {kata.recording}"


def recording_for_kit(kata: Kata) -> bytes:
    """The recording on disk or, if anything has been edited since it was written, a new one."""
    recording = _current_recording(kata)
    if recording and recording.inputs == digest_of_inputs(kata):
        return kata.recording.read_bytes()
    return record(kata).as_bytes()


def record(kata: Kata) -> Recording:
    """Run the solution on the kit's cases. Only exercises whose checks changed get new cases."""
    suite = Suite(kata, KIT_SEED)
    recording = Recording(digest_of_checks(kata), inputs=digest_of_inputs(kata))
    digests = digests_by_exercise(suite, hidden=False)
    kept: dict[str, Entry] = {}
    if old := suite.recording:
        for check in _public(suite):
            entry = old.checks.get(check.name)
            if entry and (
                old.digest == recording.digest or entry.digest == digests[check.exercise]
            ):
                kept[check.name] = entry
                suite.cases[check.name] = old.cases(check.name)
    recording.at_load = recording.store(suite.answers_at_load)
    for check in _public(suite):
        needs_solution = _needs_solution(check, suite)
        needs_solution |= check.name in kept and kept[check.name].needs_solution
        cases = suite.cases[check.name][: None if needs_solution else FOR_MISTAKES]
        try:
            written = [exact.encode(case) for case in cases]
        except exact.NotPlain as error:
            if not needs_solution:
                continue
            raise UserError(
                f"The cases of {check.name} cannot be recorded for the kit: {error}. Draw plain "
                "values, and build the object from them in the check's body."
            ) from error
        answers = recording.store(suite.answers[check])
        recording.checks[check.name] = Entry(
            recording.store(written), answers, needs_solution, digests[check.exercise]
        )
    return recording


def digests_by_exercise(suite: Suite, *, hidden: bool) -> dict[str, str]:
    """For each exercise, a digest of the code that its checks may run.

    That is the shared modules and the files of checks, less the checks of other exercises. With
    `hidden`, the instructor-only files count too.
    """
    kata = suite.kata
    paths = [kata.support("test")]
    if hidden:
        paths += sorted(kata.solution.parent.glob("test_*.py"))
    checks = [check for checklist in suite.checklists.values() for check in checklist.checks]
    shared_modules = texts_of_checks(kata)[1:]
    texts = {name: list(shared_modules) for name in suite.checklists}
    for path in filter(Path.exists, paths):
        module = ast.parse(path.read_bytes())
        mentioned = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
        for statement in module.body:
            declared = [check for check in checks if _declares(statement, path, check)]
            owners = {check.exercise for check in declared if check.name not in mentioned}
            text = ast.dump(statement)
            for name in owners & texts.keys() or texts:
                texts[name].append(text)
    return {name: digest_of_texts(parts) for name, parts in texts.items()}


def _declares(statement: ast.stmt, path: Path, check: Check) -> bool:
    """Whether a top-level statement is this check: its function, or its one line."""
    if isinstance(statement, ast.Expr):
        return check.declared_at == (str(path), statement.lineno)
    return getattr(statement, "name", None) == check.name


def recorded_cases(kata: Kata) -> Cases:
    """For each check of which the recording holds every case, what `KIT_SEED` drew."""
    if not (recording := _current_recording(kata)):
        return {}
    return {
        name: recording.cases(name)
        for name, entry in recording.checks.items()
        if entry.needs_solution or len(entry.cases) < FOR_MISTAKES
    }


def _current_recording(kata: Kata) -> Recording | None:
    recording = read_recording(kata)
    return recording if recording and recording.digest == digest_of_checks(kata) else None


def drift(suite: Suite) -> str | None:
    """What is wrong with the kata's recording, if anything. `suite` has the solution at hand."""
    kata, recording, again = suite.kata, suite.recording, "`grader stubs` writes it again"
    if recording is None:
        is_needed = suite.answers_at_load or any(_needs_solution(c, suite) for c in _public(suite))
        return "is missing; `grader stubs` writes it" if is_needed else None
    if recording.digest != digest_of_checks(kata):
        return f"is older than the checks; {again}"
    differing = {
        check.name
        for check in _public(suite)
        if _needs_solution(check, suite) and not _is_recorded_exactly(check, suite, recording)
    }
    kit = Suite(replace(kata, solutions=None), KIT_SEED)
    for check in _public(kit):
        is_doubted = check.name in differing or suite.answers_at_load
        if check.recorded and is_doubted and not _solution_passes(check, kit, suite):
            return (
                f"does not match the solution in {check.name}; {again}. If the solution draws "
                "random numbers, call seed(...) in the check"
            )
    return None


def _is_recorded_exactly(check: Check, suite: Suite, recording: Recording) -> bool:
    """So it is when `suite` has the recorded cases, and this machine rounds as that one did."""
    entry = recording.checks.get(check.name)
    return entry is not None and recording.at(entry.answers) == suite.answers[check]


def _solution_passes(check: Check, kit: Suite, suite: Suite) -> bool:
    """This allows for rounding, which differs between the machine that recorded and this one."""
    assert suite.reference is not None
    reply = Reply()
    try:
        batch = kit.batch(check)
        with suite.reference.running() as solution:
            Stepper(vars(solution)).take(batch.payload, reply)
    except Exception:
        return False
    return batch.passes_outright(reply) or all(seen.holds for seen in batch.observe(reply)[0])


def _needs_solution(check: Check, suite: Suite) -> bool:
    suite.batch(check)
    return bool(suite.answers[check]) or check.strategy in suite.draws_with_solution


def _public(suite: Suite) -> list[Check]:
    checks = (check for checklist in suite.checklists.values() for check in checklist.checks)
    return [check for check in checks if not (check.hidden or check.guards_arguments or check.live)]
