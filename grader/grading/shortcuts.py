"""Spares a first try that a wrong helper has doomed, since its second try will very likely pass."""

from grader.checks.sheet import Sheet
from grader.grading.tries import Try
from grader.runtime.namespace import Host
from grader.source.candidates import Answers


def is_doomed(sheet: Sheet, answers: Answers, helpers: list[Try | None], host: Host) -> bool:
    """Whether it is sure to lose points. `helpers` has the first try of each that it calls."""
    if any(helper and helper.timed_out for helper in helpers):
        return True
    if not any(helper is None or helper.attempt.failed_gate for helper in helpers):
        return False
    drawn = [check for check in sheet.checks if check.is_drawn and not check.hidden]
    candidate = answers.definitions[0][0]
    attempt = Try(sheet, candidate, candidate.program, host).attempt
    return any(map(attempt.fails_quickly, drawn))
