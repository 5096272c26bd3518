"""One run of `grader grade`, from a download to a results folder that is up to date.

One folder is one assignment. The download is read, checked against the class that is there
already, graded, joined to that class and published.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.classroom import batches, history
from grader.classroom.changes import Changes, take_missing_times
from grader.classroom.katas import assigned_kata
from grader.classroom.outputs import Outputs, report_names
from grader.classroom.publishing import Published, publish
from grader.classroom.run import Arrival, Run
from grader.classroom.store import Store, open_store
from grader.course.locate import BUNDLED
from grader.course.model import Course, Kata, is_course, total
from grader.errors import GraderFault, UserError
from grader.gradebook.absentees import ON_ROSTER
from grader.gradebook.lateness import has_times
from grader.gradebook.policy import reset
from grader.grading.reading import Reading
from grader.grading.settings import Settings
from grader.intake import Download, open_class
from grader.intake.names import briefly
from grader.records import TIERS, Results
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


def grade_class(request: Request, changes: Changes) -> tuple[Published, list[str]]:
    """Returns what was published, and the faults of the grader's own that kept anyone ungraded."""
    _refuse_overlap(request.download, request.out)
    with open_store(request.out) as store:
        run = Run(_settings(request, store.previous), store, request.jobs, request.scheduler)
        download = _open(request.download, run.course)
        if strangers := set(request.use) - {each.id for each in download.submissions}:
            raise UserError(f"--use: {request.download} has nobody called {min(strangers)!r}.")
        if not store.previous:  # Otherwise the journal makes a second try cheap.
            Outputs(store).check(report_names(each.id for each in download.submissions))
        say(f"Found {len(download.submissions)} submissions in the {download.layout} layout.")
        before = history.standings(store.previous)
        was_untimed = store.previous is not None and not has_times(store.previous)
        batch = Batch(request, download, run, store)
        results = batch.grade()
        bystanders = {s.id: s.work for s in results.students if s.id not in batch.counted}
        take_missing_times(results)
        lines = changes.apply(results, bystanders)
        if was_untimed and has_times(results):
            results.policy.untimed |= bystanders
        return publish(store, results, changes, before, lines), list(run.faults.values())


def _open(download: Path, course: Course) -> Download:
    names = {name for kata in course.katas for name in (kata.name, kata.stub.stem, *kata.exercises)}
    return open_class(download, familiar=names)


def _refuse_overlap(download: Path, out: Path) -> None:
    if out.resolve().is_relative_to(download.resolve()):
        raise UserError(f"--out must lie outside {download}, which is never written to.")
    if download.resolve().is_relative_to((out / "feedback").resolve()):
        raise UserError(f"{download} lies where the feedback pages go. Choose another --out.")


def _settings(request: Request, previous: Results | None) -> Settings:
    """The options, with the stored ones for those that were left out."""
    if previous:
        stored = previous.assignment
        limits = [f"{name}={value}" for name, value in stored.limits.items()]
        request = replace(
            request, kata=request.kata or previous.katas, limit=limits + request.limit
        )
        if not request.course and stored.course_folder and is_course(Path(stored.course_folder)):
            request = replace(request, course=Path(stored.course_folder))
    return Settings(
        request.download,
        course=request.course,
        kata=request.kata,
        seed=request.seed,
        limit=request.limit,
        no_sandbox=request.no_sandbox,
        trusted=request.trusted,
    )


class Batch:
    """One download, on its way into the class."""

    def __init__(self, request: Request, download: Download, run: Run, store: Store) -> None:
        self.request = request
        self.download = download
        self.path = str(request.download.resolve())
        self.run = run
        self.previous = store.previous
        self.known = {each.id: each for each in self.previous.students} if self.previous else {}
        self.counted: set[str] = set()
        """The students whose work in this download is the one that counts."""

    def grade(self) -> Results:
        """The whole class's results, not yet scored."""
        arrivals = self.run.read(self.download, self.path)
        if self.previous and not self.request.same_assignment:
            batches.refuse_another_assignment(self.previous, self.download, arrivals)
        katas = self._katas([arrival.reading for arrival in arrivals])
        for student in self.known.values():
            reset(student)
        arrivals = [arrival for arrival in arrivals if self._counts(arrival, katas)]
        self.counted = {arrival.id for arrival in arrivals}
        arrivals += self._read_outdated(arrivals, katas)

        for arrival in arrivals:
            if arrival.id in self.known:  # A large class is not held twice.
                self.known[arrival.id].exercises = {}
        results = self.run.grade(arrivals, katas)
        results.layout = self.download.layout
        if self.previous:
            say(f"Regraded {self.run.graded}; the others are unchanged.")
            self._join(results, self.previous, katas)
        self._store_settings(results)
        return results

    def _katas(self, readings: list[Reading]) -> list[Kata]:
        if self.run.settings.named:
            return self.run.settings.katas
        if self.run.faults and not any(reading.started for reading in readings):
            raise GraderFault(next(iter(self.run.faults.values())))
        kata, line = assigned_kata(self.run.course, readings)
        say(line)
        return [kata]

    def _counts(self, arrival: Arrival, katas: list[Kata]) -> bool:
        """Whether this is the student's work that is to be graded, of all that has come."""
        old = self.known.get(arrival.id)
        if old is None or old.id in self.request.use or old.layout == ON_ROSTER:
            return True
        new = arrival.record(katas, arrival.reading.obstacle(katas) or {})
        reason = batches.reason_to_keep(old, new)
        if reason:
            source = f" from {old.download}" if old.download else ""
            say(f"{old.id} keeps the work{source}: {reason}. To change that, add --use {old.id}.")
            if new.work not in (old.work, *old.superseded):
                old.superseded.append(new.work)
        return not reason

    def _has_changed(self, katas: list[Kata]) -> bool:
        assert self.previous is not None
        return self.previous.scheme != self.run.scheme(katas).hex()

    def _read_outdated(self, arrivals: list[Arrival], katas: list[Kata]) -> list[Arrival]:
        """Everyone is held to the same checks. When those change, other downloads are read too."""
        if not self.previous:
            return []
        is_all = self._has_changed(katas) or self.previous.seed != self.run.seed
        present = {arrival.id for arrival in arrivals}
        by_download = defaultdict(set)
        for student in self.known.values():
            is_outdated = is_all or student.outdated
            if student.download and student.id not in present and is_outdated:
                by_download[student.download].add(student.id)
        found = []
        for path, ids in by_download.items():
            with suppress(UserError):  # It has been moved or deleted.
                download = _open(Path(path), self.run.course)
                theirs = [each for each in download.submissions if each.id in ids]
                read = self.run.read(replace(download, submissions=theirs), path)
                found += [each for each in read if each.reading.digest == self.known[each.id].work]
        return found

    def _join(self, results: Results, previous: Results, katas: list[Kata]) -> None:
        """Adds to this batch's results all that the folder held before."""
        results.policy, results.assignment = previous.policy, previous.assignment
        results.absent = previous.absent
        if previous.layout not in batches.UNNAMED_LAYOUTS or (
            results.layout in batches.UNNAMED_LAYOUTS and len(results.students) < len(self.known)
        ):
            results.layout = previous.layout
        for student in results.students:
            old = self.known.get(student.id)
            if old:
                batches.inherit(student, old)
            if old and old.work not in ("", student.work) and student.id in results.policy.times:
                results.policy.times[student.id] = None  # It was that of the earlier work.

        regraded = {student.id for student in results.students}
        kept = [student for student in previous.students if student.id not in regraded]
        results.students = sorted(results.students + kept, key=lambda student: student.id)
        if not kept:
            return
        if self._has_changed(katas):
            most = total(kata.points for kata in katas)
            for student in kept:
                batches.mark_outdated(student, previous, results.katas, most)
        sent = {submission.id for submission in self.download.submissions}
        if absent := [each.id for each in kept if each.id not in sent and each.layout != ON_ROSTER]:
            say(f"Not in this download, so kept from an earlier run: {briefly(absent, 20)}.")
        results.sandbox = max(results.sandbox, previous.sandbox, key=TIERS.index)

    def _store_settings(self, results: Results) -> None:
        stored, root = results.assignment, self.run.course.root
        stored.course_folder = "" if root in BUNDLED else str(root)
        stored.limits = self.run.settings.limits
        stored.platform_name = stored.platform_name or self.download.assignment
        in_use = {self.path, *(student.download for student in results.students)}
        notes = stored.download_notes | {self.path: self.download.notes}
        stored.download_notes = {
            path: notes[path] for path in notes if path in in_use and notes[path]
        }
        left_out = [note for notes in stored.download_notes.values() for note in notes]
        results.notes = list(dict.fromkeys([*left_out, *results.notes]))
        if outdated := [each.id for each in results.students if each.outdated]:
            results.notes.append(
                f"{plural(len(outdated), 'result')} came from other checks or limits, and the "
                f"work is no longer where it was: {briefly(outdated, 20)}. Grade it again."
            )
