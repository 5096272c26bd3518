"""Brings results that version 1.0 wrote up to date, with every score as it was."""

from grader.gradebook.adjustments import row_digest
from grader.gradebook.ids import finder
from grader.gradebook.lateness import tells_lateness
from grader.intake.layouts import layout_called
from grader.records import Results

EARLIER = "earlier"
"""Stands for the adjustments file, whose name version 1.0 did not store."""
ABSENT = "Not in the latest download: this is the result from an earlier run."
OUTDATED = "The katas, checks or limits have changed since it was graded."
"""Version 1.0 had only these notes to say so."""


def upgrade(results: Results) -> None:
    if any(student.layout for student in results.students):
        return
    for student in results.students:
        student.layout = results.layout
        student.gradable = student.status != "needs_attention"
        student.outdated = OUTDATED in student.notes
        student.notes = [note for note in student.notes if note != ABSENT]
    _keep_lateness_waived(results)
    for row in results.policy.adjustments:
        row.source, row.decision = row.source or EARLIER, row_digest(row)


def _keep_lateness_waived(results: Results) -> None:
    """Version 1.0 took work of unknown lateness as on time, where now it would be asked about."""
    policy, find = results.policy, finder(results.students)
    if not policy.late_penalty:
        return
    for row in policy.adjustments:
        student = find(row.id)
        if row.due and student and student.late:
            row.excuse_late = True
    if tells_lateness(results) and not layout_called(results.layout).flags_late:
        untimed = (each for each in results.students if not (each.submitted or each.late))
        policy.untimed = {student.id: student.work for student in untimed}
