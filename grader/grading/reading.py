"""Reads a submission into answers, kept compressed until their turn comes to be graded."""

import zlib
from dataclasses import dataclass, field

import msgspec

from grader.course.model import Course, Kata
from grader.errors import NeedsAttention
from grader.intake import Submission, read_files
from grader.records import Exercises, StudentResult
from grader.source.answers import Answers, Sources

ANSWERS = msgspec.msgpack.Decoder(Answers)


@dataclass
class Reading:
    submission: Submission
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    """Why none of it could be read."""
    packed: dict[str, bytes] = field(default_factory=dict)
    """For each kata of which anything was found, its answers."""
    started: set[str] = field(default_factory=set)
    doubts: dict[str, str] = field(default_factory=dict)
    """For each kata that cannot be graded as it is, why."""

    def obstacle(self, katas: list[Kata]) -> str:
        """Why these katas cannot be graded, if they cannot."""
        doubts = [self.doubts[kata.name] for kata in katas if kata.name in self.doubts]
        if self.problem or doubts:
            return self.problem or " ".join(dict.fromkeys(doubts))
        if not self.work(katas):
            names = ", ".join(kata.name for kata in katas)
            return f"None of the assigned functions ({names}) was found."
        return ""

    def work(self, katas: list[Kata]) -> list[bytes]:
        return [self.packed[kata.name] for kata in katas if kata.name in self.packed]

    def record(self, katas: list[Kata], outcome: Exercises | str) -> StudentResult:
        """The student's entry, given their verdicts or the reason why there are none."""
        who, most = self.submission, sum(kata.points for kata in katas)
        student = StudentResult(who.id, "needs_attention", None, most, [*who.notes, *self.notes])
        student.name, student.submitted, student.late = who.name, who.submitted, who.late
        if isinstance(outcome, str):
            student.notes = [outcome, *(note for note in student.notes if note not in outcome)]
        else:
            student.status, student.exercises = "graded", outcome
            student.score = student.raw_score = sum(r.score for r in outcome.values())
        return student


def read(submission: Submission, course: Course, katas: list[Kata]) -> Reading:
    reading = Reading(submission)
    try:
        found = read_files(submission, course.limits)
        sources = Sources(found.files, course)
    except NeedsAttention as problem:
        return Reading(submission, problem=str(problem))
    reading.notes = [*found.notes, *sources.unreadable]
    unreadable = found.unreadable + sources.unreadable
    for kata in katas:
        answers = sources.answers([kata])
        if answers:
            reading.packed[kata.name] = zlib.compress(msgspec.msgpack.encode(answers), 1)
        if any(answer.program for answer in answers.values()):
            reading.started.add(kata.name)
        missing = [n for n in kata.exercises if n not in answers or not answers[n].program]
        if unreadable and missing:
            reading.doubts[kata.name] = unreadable[0]
        if answers and missing:
            reading.notes += sources.passed_over(missing)
        for name, answer in answers.items():
            if answer.rivals:
                files = " and ".join([answer.excerpt.start.file, *answer.rivals[:3]])
                reading.doubts[kata.name] = f"Ambiguous: {files} hold different answers to {name}."
                break
    return reading


def unpack(work: list[bytes]) -> Answers:
    return {n: a for packed in work for n, a in ANSWERS.decode(zlib.decompress(packed)).items()}
