"""The figures about a class that the page and the terminal both show."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import mean, median

from grader.records import ExerciseResult, Results, StudentResult
from grader.reports import text
from grader.reports.columns import doubts

BANDS = [*(f"{low}-{low + 9}" for low in range(0, 90, 10)), "90-100"]
NEAR_ZERO_PERCENT = 10


@dataclass
class Tally:
    """How the class did on one exercise that checks judge."""

    name: str
    kata: str
    total: int = 0
    passed: int = 0
    students: dict[str, list[StudentResult]] = field(default_factory=lambda: defaultdict(list))

    def add(self, student: StudentResult, result: ExerciseResult) -> None:
        self.total += 1
        if text.automatic_status(result) == "passed":
            self.passed += 1
        else:
            self.students[_cause(result)].append(student)

    @property
    def causes(self) -> list[tuple[str, list[StudentResult]]]:
        """Each reason for not passing, with its students. The commonest comes first."""
        return sorted(self.students.items(), key=lambda cause: -len(cause[1]))


class Overview:
    def __init__(self, results: Results) -> None:
        students = results.students
        self.graded = [student for student in students if student.status == "graded"]
        self.attention = [s for s in students if s.status == "needs_attention" or s.questions]
        self.unmarked = [s for s in students if s.status == "unmarked" and not s.questions]
        self.flagged = [student for student in students if doubts(student)]
        self.near_zero = [each for each in self.graded if _percent(each) <= NEAR_ZERO_PERCENT]
        percents = [_percent(student) for student in self.graded]
        self.mean, self.median = mean(percents or [0]), median(percents or [0])
        counts = Counter(BANDS[min(max(int(percent // 10), 0), 9)] for percent in percents)
        self.bands = {band: counts[band] for band in BANDS}
        self.tallies = _tallies([s for s in students if s.status != "needs_attention"])

    def by_kata(self) -> dict[str, list[Tally]]:
        """The exercises in the course's order."""
        katas = defaultdict(list)
        for tally in self.tallies:
            katas[tally.kata].append(tally)
        return katas

    def to_reteach(self) -> dict[str, list[Tally]]:
        """The exercises that somebody did not pass. The worst, and its kata, come first."""
        katas = defaultdict(list)
        for tally in sorted(self.tallies, key=lambda tally: tally.passed / tally.total):
            if tally.causes:
                katas[tally.kata].append(tally)
        return katas


def _percent(student: StudentResult) -> float:
    return 100 * (student.score or 0) / student.max_score if student.max_score else 100


def _tallies(students: list[StudentResult]) -> list[Tally]:
    tallies: dict[str, Tally] = {}
    for student in students:
        for name, result in student.exercises.items():
            if result.written is None and text.automatic_status(result) != "unmarked":
                if name not in tallies:
                    tallies[name] = Tally(name, result.kata)
                tallies[name].add(student, result)
    return list(tallies.values())


def _cause(result: ExerciseResult) -> str:
    if result.waiting_on:
        return f"Waiting on {', '.join(result.waiting_on)}"
    if text.automatic_status(result) == "not_started":
        return "Not started"
    return result.diagnosis or f"Check failed: {text.rule(result)}"
