"""One run of `grader grade`, from a download to a results folder that is up to date.

One folder is one assignment. `grade_class` has the steps: read the download, check that it is
this assignment's, grade it, join it to the class that is there already, and publish.
"""

from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom import history
from grader.classroom.batches import Batch, open_download
from grader.classroom.changes import Changes
from grader.classroom.katas import assigned_kata
from grader.classroom.other_assignment import refuse_another_assignment
from grader.classroom.outputs import Outputs, report_names
from grader.classroom.publishing import Published, publish
from grader.classroom.run import Arrival, Run
from grader.classroom.store import open_store
from grader.course.locate import BUNDLED
from grader.course.model import Kata, is_course
from grader.errors import GraderFault, UserError
from grader.grading.settings import Settings
from grader.intake import Download
from grader.intake.names import briefly
from grader.records import Assignment, Results
from grader.reports.text import plural, say


@dataclass
class Request:
    """What `grade` was asked to do, apart from its `Changes`."""

    download: Path
    out: Path
    jobs: int = 1
    scheduler: str | None = None
    same_assignment: bool = False
    use: list[str] = field(default_factory=list)
    course: Path | None = None
    kata: list[str] = field(default_factory=list)
    seed: int | None = None
    limit: list[str] = field(default_factory=list)
    no_sandbox: bool = False
    trusted: bool = False


def grade_class(request: Request, changes: Changes) -> Published:
    _refuse_overlap(request.download, request.out)
    with open_store(request.out) as store:
        previous, path = store.previous, str(request.download.resolve())
        before = history.standings(previous)
        run = Run(_settings(request, previous), store, request.jobs, request.scheduler)

        download = open_download(request.download, run.course)
        ids = [submission.id for submission in download.submissions]
        if strangers := set(request.use).difference(ids):
            raise UserError(f"--use: {request.download} has nobody called {min(strangers)!r}.")
        if previous is None:  # Later runs check this on publishing, since a second try is cheap.
            Outputs(store).check(report_names(ids))
        say(f"Found {len(ids)} submissions in the {download.layout} layout.")
        arrivals = run.read(download, path)

        if previous:
            arrivals = _without_the_removed(arrivals, previous.assignment.removed, request.use)
            if not request.same_assignment:
                refuse_another_assignment(previous, download, arrivals)
        katas = _katas(run, arrivals)
        if previous:
            batch = Batch(previous, run, katas)
            results = batch.add(arrivals, download.layout, insisted=request.use)
            bystanders = batch.bystanders
        else:
            results, bystanders = run.grade(arrivals, katas), set()
            results.layout = download.layout

        _store_settings(results.assignment, run, download)
        _add_notes(results, download, path)
        published = publish(store, results, changes, before, bystanders)
        published.faults = list(run.faults.values())
        return published


def _refuse_overlap(download: Path, out: Path) -> None:
    if out.resolve().is_relative_to(download.resolve()):
        raise UserError(f"--out must lie outside {download}, which is never written to.")
    if download.resolve().is_relative_to((out / "feedback").resolve()):
        raise UserError(f"{download} lies where the feedback pages go. Choose another --out.")


def _settings(request: Request, previous: Results | None) -> Settings:
    """The options, with the stored ones for those that were left out."""
    stored = previous.assignment if previous else Assignment()
    course = request.course
    if not course and stored.course_folder:
        course = Path(stored.course_folder)
        if not is_course(course):  # Another course may have a kata of the same name.
            raise UserError(f"The course is no longer at {course}. Name its folder with --course.")
    return Settings(
        request.download,
        course=course,
        kata=request.kata or (previous.katas if previous else []),
        seed=request.seed,
        limit=[f"{name}={value}" for name, value in stored.limits.items()] + request.limit,
        no_sandbox=request.no_sandbox,
        trusted=request.trusted,
    )


def _without_the_removed(
    arrivals: list[Arrival], removed: dict[str, list[str]], insisted: list[str]
) -> list[Arrival]:
    """New work, or --use, brings a student back, and takes them off the list of the `removed`."""
    for arrival in arrivals:
        if arrival.id in insisted or arrival.reading.digest not in removed.get(arrival.id, []):
            removed.pop(arrival.id, None)
    return [arrival for arrival in arrivals if arrival.id not in removed]


def _katas(run: Run, arrivals: list[Arrival]) -> list[Kata]:
    """Those that were named or stored, or else the one that the work points to."""
    if run.settings.named:
        return run.settings.katas
    readings = [arrival.reading for arrival in arrivals]
    if run.faults and not any(reading.started for reading in readings):
        raise GraderFault(next(iter(run.faults.values())))
    kata, line = assigned_kata(run.course, readings)
    say(line)
    return [kata]


def _store_settings(stored: Assignment, run: Run, download: Download) -> None:
    stored.course_folder = "" if run.course.root in BUNDLED else str(run.course.root)
    stored.limits = run.settings.limits
    stored.platform_name = stored.platform_name or download.assignment


def _add_notes(results: Results, download: Download, path: str) -> None:
    """Says what was left out of each download that still counts, and whose result is outdated."""
    stored = results.assignment
    in_use = {path, *(student.download for student in results.students)}
    notes = stored.download_notes | {path: download.notes}
    stored.download_notes = {each: notes[each] for each in notes if each in in_use and notes[each]}
    left_out = [note for notes in stored.download_notes.values() for note in notes]
    results.notes = list(dict.fromkeys([*left_out, *results.notes]))
    if outdated := [each.id for each in results.students if each.outdated]:
        results.notes.append(
            f"{plural(len(outdated), 'result')} came from other checks or limits, and the "
            f"work is no longer where it was: {briefly(outdated, 20)}. Grade it again."
        )
