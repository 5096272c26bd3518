"""Reads a submission into `Work`, kept compressed until its turn comes to be graded."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from grader.course.model import Course, Kata, total
from grader.errors import NeedsAttention
from grader.files import digest
from grader.intake import Files, Submission, read_files
from grader.notebooks.work import Submitted, progress_in, with_copies
from grader.records import Exercises, StudentResult
from grader.source.near_misses import near_miss
from grader.source.progress import Progress, progress_of
from grader.source.texts import texts_of
from grader.source.work import Work, read_work

WORK = msgspec.msgpack.Decoder(Submitted)
MOST_FILES_NAMED = 50


@dataclass
class Reading:
    submission: Submission
    problem: str = ""
    """Why none of it could be read."""
    digest: str = ""
    """Of the files' contents. Names are left out, since each download gives other ones."""
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Why each file that may hold more work could not be read."""
    progress: dict[str, Progress] = field(default_factory=dict)
    """For each kata of which anything was found, even a stub, how much is written."""
    packed: bytes = b""
    """The work itself, for `decode_work`."""

    @property
    def started(self) -> set[str]:
        return {name for name, found in self.progress.items() if found >= Progress.STARTED}

    def obstacle(self, katas: list[Kata]) -> str:
        """Why these katas cannot be graded, if they cannot."""
        found = [self.progress.get(kata.name, Progress.ABSENT) for kata in katas]
        if self.problem:
            return self.problem
        if self.unreadable and min(found) < Progress.WRITTEN:
            return self.unreadable[0]
        if max(found) is Progress.ABSENT:
            names = ", ".join(kata.name for kata in katas)
            if all(kata.notebook for kata in katas):
                return f"No file is a copy of the assigned notebook ({names})."
            return f"None of the assigned functions ({names}) was found."
        return ""

    def record(self, katas: list[Kata], outcome: Exercises | str) -> StudentResult:
        """The student's entry, given their verdicts or the reason why there are none."""
        who, most = self.submission, total(kata.points for kata in katas)
        student = StudentResult(who.id, "needs_attention", None, most, [*who.notes, *self.notes])
        student.name, student.submitted, student.late = who.name, who.submitted, who.late
        student.files, student.feedback_name = self.files, who.feedback_name
        if isinstance(outcome, str):
            others = [note for note in student.notes if note not in outcome]
            student.notes = [outcome, *self._leads(katas), *others]
            return student
        student.exercises, student.raw_score = outcome, total(r.score for r in outcome.values())
        if any(result.status == "unmarked" for result in outcome.values()):
            student.status = "unmarked"
        else:
            student.status, student.score = "graded", student.raw_score
        student.flags = [
            f"{name}: {result.flag}" for name, result in outcome.items() if result.flag
        ]
        misplaced = (r.flag for r in outcome.values() if r.status == "not_started" and r.flag)
        student.notes += list(dict.fromkeys(misplaced))[:1]
        if any(result.status not in ("passed", "unmarked") for result in outcome.values()):
            student.flags += self.unreadable
        return student

    def _leads(self, katas: list[Kata]) -> list[str]:
        """Where the answers may be, in work that could not be graded."""
        work = decode_work(self.packed) if self.packed else Work([])
        wanted = [name for kata in katas for name in kata.exercises]
        strays = [str(stray) for stray in work.strays if stray.name in wanted]
        absent = [k for k in katas if k.name not in self.progress and not k.notebook]
        near = [near_miss(kata, name, work) for kata in absent for name in kata.exercises]
        return [*strays, *filter(None, near)][:3]

    def texts(self, course: Course) -> dict[str, str]:
        """For a person to read when the work cannot be graded."""
        try:
            return texts_of(read_files(self.submission, course.limits).files)
        except NeedsAttention:
            return {}


def read(submission: Submission, course: Course, katas: list[Kata]) -> Reading:
    try:
        return _read(submission, read_files(submission, course.limits), course, katas)
    except NeedsAttention as problem:
        cause = str(problem)
        return Reading(submission, problem=cause, digest=_digest([cause.encode(errors="replace")]))


def _read(submission: Submission, found: Files, course: Course, katas: list[Kata]) -> Reading:
    work = with_copies(read_work(found.files, course, found.times), found.files, course, katas)
    progress = {
        kata.name: progress_in(work.copies.get(kata.name, []))
        if kata.notebook
        else progress_of(kata, work)
        for kata in katas
    }
    return Reading(
        submission,
        digest=_digest(found.files.values()),
        files=sorted(found.files)[:MOST_FILES_NAMED],
        notes=[*found.notes, *work.unreadable],
        unreadable=[*found.unreadable, *work.unreadable],
        progress={name: each for name, each in progress.items() if each is not Progress.ABSENT},
        packed=zlib.compress(msgspec.msgpack.encode(work), 1),
    )


def _digest(contents: Iterable[bytes]) -> str:
    return digest(sorted(contents)).hex()[:16]


def decode_work(packed: bytes) -> Work:
    return WORK.decode(zlib.decompress(packed))
