"""Writes the record and its views. A student's feedback is made again only if it would differ."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

import grader.reports
from grader.classroom.outputs import NO_DIGEST, SET_ASIDE, Output, Outputs, report_names
from grader.classroom.store import RESULTS, Store
from grader.files import digest, files_in
from grader.gradebook.filling import Filled
from grader.intake.layouts import layout_called
from grader.records import Results
from grader.reports import upload
from grader.reports.folder import page_names, reports
from grader.reports.text import plural


def write_folder(
    store: Store, outputs: Outputs, results: Results, filled: Filled | None
) -> list[str]:
    """The record goes first: from it, the next run mends whatever a kill leaves undone.

    Returns lines for the instructor.
    """
    takes_feedback = layout_called(results.layout).takes_feedback
    extras = ([filled.name] if filled else []) + ([upload.NAME] if takes_feedback else [])
    names = [*report_names(student.id for student in results.students), *extras]
    outputs.check(names)
    results.assignment.written = sorted({*results.assignment.written, *extras})
    if store.is_record_edited():
        outputs.set_aside(RESULTS)
    store.save(results)

    lines = []
    if filled:
        outputs.write([Output(filled.name, filled.data)])
    inputs = _feedback_inputs(results)
    outputs.write(_outdated_reports(outputs, results, inputs))
    outputs.remove_other_pages(names)
    if takes_feedback:
        clashing = msgspec.json.encode(results.assignment.clashing_teams)
        everything = digest([clashing, *inputs.values()])
        if not outputs.is_current(upload.NAME, everything):
            content = upload.feedback_zip(results, store.folder)
            outputs.write([Output(upload.NAME, content, everything)])
        lines.append(upload.describe(results))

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
    return {each.id: digest([shared, msgspec.msgpack.encode(each)]) for each in results.students}


def _outdated_reports(
    outputs: Outputs, results: Results, inputs: dict[str, bytes]
) -> Iterator[Output]:
    pages = {f"feedback/{page}": id for id, page in page_names(list(inputs)).items()}
    outdated = {id for name, id in pages.items() if not outputs.is_current(name, inputs[id])}
    for name, content in reports(results, only=outdated):
        yield Output(name, content, inputs[pages[name]] if name in pages else NO_DIGEST)
