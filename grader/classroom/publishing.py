"""Turns verdicts and decisions into final scores, and writes the record and every view of it.

All that can be refused is tried before anything is written, so a refusal changes nothing.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from grader.classroom import history, marks
from grader.classroom.changes import Changes
from grader.classroom.outputs import Outputs
from grader.classroom.store import Store, open_store, require_results
from grader.classroom.views import write_folder
from grader.errors import UserError
from grader.gradebook.absentees import enrol_absentees
from grader.gradebook.dates import show_time
from grader.gradebook.lateness import FLAGGING_LAYOUT, needs_zone
from grader.gradebook.policy import Scorer
from grader.gradebook.remarks import double_penalty, remarks
from grader.gradebook.roster import Filled, fill
from grader.records import Results
from grader.reports.text import number


@dataclass
class Published:
    results: Results
    lines: list[str]
    """What changed and what to look at, for the instructor."""
    unfilled: str
    """Why the stored gradebook could not be filled in again, if it could not."""


def export(folder: Path, changes: Changes) -> Published:
    require_results(folder)
    with open_store(folder) as store:
        assert store.previous is not None
        before = history.standings(store.previous)
        return publish(store, store.previous, changes, before, changes.apply(store.previous))


def republish(folder: Path) -> list[str]:
    """Brings the folder up to date with the marking desk's log."""
    published = export(folder, Changes())
    if published.unfilled:
        raise UserError(published.unfilled)
    return published.lines


def publish(
    store: Store,
    results: Results,
    changes: Changes,
    before: dict[str, history.Standing],
    lines: list[str],
) -> Published:
    """`changes` have been applied to `results`, and `lines` are what that had to say."""
    outputs = Outputs(store)
    lines += _take_in_marks(results, store.folder, changes)
    scorer = _score(results)
    _require_zone(results)
    _note_former_scores(results, before)
    filled, unfilled = _fill_gradebook(results, changes, outputs)
    if filled and filled.absent != results.absent:
        # The gradebook may name someone for whom a score was waiting.
        results.absent, class_size = filled.absent, len(results.students)
        scorer = _score(results)
        if len(results.students) != class_size:
            filled, unfilled = _fill_gradebook(results, changes, outputs)
    lines += [*history.moved(before, results), *results.notes, *remarks(scorer)]

    if filled:
        results.absent = filled.absent
        if filled.teams is not None:
            results.assignment.teams = filled.teams
        results.assignment.gradebook.filled_column = filled.column
        lines += filled.lines
    elif unfilled:
        lines.append(unfilled)
    if results.layout == FLAGGING_LAYOUT or (filled and filled.platform == FLAGGING_LAYOUT):
        lines += double_penalty(results)
    lines += write_folder(store, outputs, results, filled)
    return Published(results, lines, unfilled)


def settings_lines(results: Results) -> list[str]:
    """The assignment, as it is stored."""
    policy, assignment = results.policy, results.assignment
    most = number(max((student.max_score for student in results.students), default=0))
    sources = Counter(row.source or "the marking desk" for row in policy.adjustments)
    gradebook = assignment.gradebook
    columns = {
        "ids under": gradebook.id_column,
        "grades under": gradebook.grade_column or gradebook.filled_column,
        "out of": number(gradebook.max_points),
    }
    named = [f"{what} {value}" for what, value in columns.items() if value]
    settings = {
        "katas": f"{', '.join(results.katas)} ({most} points)",
        "course": assignment.course_folder,
        "limits": ", ".join(f"{name}={value}" for name, value in assignment.limits.items()),
        "due": show_time(policy.due) if policy.due else "no deadline",
        "late penalty": f"{policy.late_penalty:g}% a day" if policy.late_penalty else "none",
        "adjustments": ", ".join(f"{count} from {source}" for source, count in sources.items()),
        "gradebook": ", ".join(filter(None, [gradebook.path, *named])),
    }
    return [f"{name:<14}{value}" for name, value in settings.items() if value]


def _take_in_marks(results: Results, folder: Path, changes: Changes) -> list[str]:
    ledger = Scorer(results).ledger
    ledger.add(marks.logged(folder))
    lines = []
    for path, decisions in changes.marks.items():
        new = ledger.add(decisions)
        lines.append(
            f"{path}: {len(new.adjustments)} of {len(decisions.adjustments)} marks are new."
        )
    return lines


def _require_zone(results: Results) -> None:
    policy = results.policy
    if policy.due and any(needs_zone(student, policy) for student in results.students):
        raise UserError(
            "The submission times have a time zone, which need not be your course's, and the due "
            "date has none. Give its offset from UTC, as in "
            f'--due "{show_time(policy.due)} -05:00".'
        )


def _score(results: Results) -> Scorer:
    enrol_absentees(results)
    scorer = Scorer(results)
    scorer.score_all()
    return scorer


def _note_former_scores(results: Results, before: dict[str, history.Standing]) -> None:
    """A gradebook that comes back from the platform may hold any score that was ever filled in."""
    stored = results.assignment.gradebook
    if not stored.path:
        return
    for student in results.students:
        old = before[student.id].score if student.id in before else None
        former = stored.former_scores.get(student.id, [])
        if old is not None and old not in (student.score, *former):
            stored.former_scores[student.id] = [*former, old]


def _fill_gradebook(
    results: Results, changes: Changes, outputs: Outputs
) -> tuple[Filled | None, str]:
    """A gradebook that this call did not ask for is filled again, but never stops the call."""
    stored = results.assignment.gradebook
    if not stored.path:
        return None, ""
    try:
        filled = fill(
            results,
            Path(stored.path),
            id_column=stored.id_column,
            grade_column=stored.grade_column,
            max_points=stored.max_points if stored.max_points_stand else None,
            usual_maximum=stored.max_points,
            usual_column=stored.filled_column,
            before=stored.former_scores,
        )
        if objection := outputs.objection(filled.name):
            raise UserError(objection)
    except UserError as error:
        if changes.asks_for_filling:
            raise
        return None, f"The gradebook was not filled in again: {error}"
    return filled, ""
