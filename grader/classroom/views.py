"""Writes the record and its views. A student's feedback is made again only if it would differ."""

from pathlib import Path

import msgspec

import grader.reports
from grader.classroom.outputs import SET_ASIDE, Outputs, report_names
from grader.classroom.store import RESULTS, Store
from grader.files import digest, files_in
from grader.gradebook.roster import Filled
from grader.intake.layouts import layout_called
from grader.records import Results
from grader.reports import upload
from grader.reports.folder import page_names, reports
from grader.reports.text import plural


def write_folder(
    store: Store, outputs: Outputs, results: Results, filled: Filled | None
) -> list[str]:
    """The record goes first: from it, the next run mends whatever a kill leaves undone."""
    extras = [filled.name] if filled else []
    if layout_called(results.layout).takes_feedback:
        extras.append(upload.NAME)
    outputs.check([*report_names(student.id for student in results.students), *extras])
    results.assignment.written = sorted({*results.assignment.written, *extras})
    if store.is_record_edited():
        outputs.set_aside(RESULTS)
    store.save(results)

    if filled:
        outputs.write(filled.name, filled.data)
    inputs = _feedback_inputs(results)
    _write_reports(outputs, results, inputs)
    lines = [_write_upload(store, outputs, results, inputs)] if upload.NAME in extras else []
    for old in sorted(store.folder.glob("[!~.]*-graded.*")):
        if old.name not in extras:
            lines.append(f"{old} was not updated. To fill it in again, give --gradebook.")
    if outputs.copies:
        lines.append(
            f"{plural(outputs.copies, 'file')} may have been edited by hand, so the old versions "
            f"are kept in {store.folder / SET_ASIDE}."
        )
    return lines


def _feedback_inputs(results: Results) -> dict[str, bytes]:
    """For each student, a digest of all that their feedback is made from."""
    makers = files_in(Path(grader.reports.__file__).parent)
    shared = digest([grader.__version__.encode(), results.course.encode(), *makers.values()])
    return {each.id: digest([shared, msgspec.json.encode(each)]) for each in results.students}


def _write_reports(outputs: Outputs, results: Results, inputs: dict[str, bytes]) -> None:
    owners = {f"feedback/{page}": id for id, page in page_names(list(inputs)).items()}
    outdated = {id for name, id in owners.items() if not outputs.is_current(name, inputs[id])}
    for name, content in reports(results, only=outdated):
        outputs.write(name, content)
        if name in owners:
            outputs.note_inputs(name, inputs[owners[name]])


def _write_upload(
    store: Store, outputs: Outputs, results: Results, inputs: dict[str, bytes]
) -> str:
    """Returns the line that says what it holds."""
    teams = results.assignment.teams
    everything = digest([msgspec.json.encode([results.layout, teams]), *inputs.values()])
    line = store.get("upload's line", everything)
    if line and outputs.is_current(upload.NAME, everything):
        return line.decode()
    made = upload.feedback_upload(results, teams)
    assert made is not None
    outputs.write(upload.NAME, made.data)
    outputs.note_inputs(upload.NAME, everything)
    store.put("upload's line", made.line.encode(), everything)
    return made.line
