"""Turns verdicts and decisions into final scores, and writes the record and every view of it.

All that can be refused is tried before anything is written, so a refusal changes nothing.
"""

from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom import history
from grader.classroom.changes import Changes
from grader.classroom.outputs import Outputs
from grader.classroom.store import Store, open_store, require_results
from grader.classroom.views import write_folder
from grader.errors import UserError
from grader.gradebook.absentees import enrol_absentees
from grader.gradebook.filling import Filled, fill
from grader.gradebook.lateness import require_zone
from grader.gradebook.policy import Scorer
from grader.gradebook.remarks import double_penalty, remarks
from grader.intake.layouts import layout_called
from grader.records import Results


@dataclass
class Published:
    results: Results
    lines: list[str]
    """What changed and what to look at, for the instructor."""
    unfilled: str
    """Why the stored gradebook could not be filled in again, if it could not."""
    faults: list[str] = field(default_factory=list)
    """How the grader itself failed on each submission that it failed on."""


def export(folder: Path, changes: Changes, waits: bool = True) -> Published:
    require_results(folder)
    with open_store(folder, waits) as store:
        assert store.previous is not None
        return publish(store, store.previous, changes, history.standings(store.previous))


def republish(folder: Path) -> str:
    """Brings the folder up to date with the marking desk's log.

    Returns a notice if the gradebook is not on this machine, as it is not on an assistant's.
    Any other reason not to fill it in is an error.
    """
    published = export(folder, Changes(), waits=False)  # The desk tries again by itself.
    gradebook = Path(published.results.assignment.gradebook.path)
    if published.unfilled and not gradebook.exists():
        return f"The gradebook {gradebook.name} is not here, so it was not filled in."
    if published.unfilled:
        raise UserError(published.unfilled)
    return ""


def publish(
    store: Store,
    results: Results,
    changes: Changes,
    before: history.Standings,
    bystanders: Container[str] = (),
) -> Published:
    """`bystanders` are the students whose work is not from the download that was just graded."""
    outputs = Outputs(store)
    lines = changes.apply(results, store.folder, bystanders)
    scorer = _score(results)
    require_zone(results)
    _note_former_scores(results, before)

    filled, unfilled = None, ""
    if results.assignment.gradebook.path:
        try:
            filled = _fill(results, outputs)
            if filled.absent != results.absent:  # A score may have been waiting for one of them.
                results.absent, class_size = filled.absent, len(results.students)
                scorer = _score(results)
                if len(results.students) != class_size:
                    filled = _fill(results, outputs)
            _note_filling(results, filled)
        except UserError as error:
            if changes.asks_for_filling:
                raise
            filled, unfilled = None, f"The gradebook was not filled in again: {error}"

    lines += [*history.moved(before, results), *results.notes, *remarks(scorer)]
    lines += filled.lines if filled else filter(None, [unfilled])
    if layout_called(results.layout).flags_late or (filled and filled.has_late_policy):
        lines += double_penalty(results)
    lines += write_folder(store, outputs, results, filled)
    return Published(results, lines, unfilled)


def _score(results: Results) -> Scorer:
    enrol_absentees(results)
    scorer = Scorer(results)
    scorer.score_all()
    return scorer


def _note_former_scores(results: Results, before: history.Standings) -> None:
    """A gradebook that comes back from the platform may hold any score that was ever filled in."""
    stored = results.assignment.gradebook
    if not stored.path:
        return
    for student in results.students:
        old = before[student.id].score if student.id in before else None
        former = stored.former_scores.get(student.id, [])
        if old is not None and old not in (student.score, *former):
            stored.former_scores[student.id] = [*former, old]


def _fill(results: Results, outputs: Outputs) -> Filled:
    filled = fill(results, results.assignment.gradebook)
    if objection := outputs.objection(filled.name):
        raise UserError(objection)
    return filled


def _note_filling(results: Results, filled: Filled) -> None:
    """Stores what the gradebook told."""
    results.absent = filled.absent
    results.assignment.gradebook.filled_column = filled.column
    if filled.clashing_teams is not None:
        results.assignment.clashing_teams = filled.clashing_teams
