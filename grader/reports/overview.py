"""The figures about a class that the page and the terminal both show."""

from collections import Counter, defaultdict
from statistics import mean, median

from grader.records import Results, StudentResult
from grader.reports.text import is_mistake, rule

BANDS = [*(f"{low}-{low + 9}" for low in range(0, 90, 10)), "90-100"]


class Overview:
    def __init__(self, results: Results) -> None:
        self.attention = [student for student in results.students if student.status != "graded"]
        self.graded = [student for student in results.students if student.status == "graded"]
        percents = [100 * (each.score or 0) / (each.max_score or 1) for each in self.graded]
        self.mean, self.median = mean(percents or [0]), median(percents or [0])
        counts = Counter(BANDS[min(max(int(percent // 10), 0), 9)] for percent in percents)
        self.bands = {band: counts[band] for band in BANDS}
        self.statuses: dict[str, Counter[str]] = defaultdict(Counter)
        makers: dict[tuple[str, str], list[StudentResult]] = defaultdict(list)
        for student in self.graded:
            for name, result in student.exercises.items():
                self.statuses[name][result.status] += 1
                if is_mistake(result):
                    makers[name, result.diagnosis or f"Check failed: {rule(result)}"] += [student]
        self.mistakes = sorted(makers.items(), key=lambda mistake: -len(mistake[1]))


def lost_points(student: StudentResult) -> str:
    lost = [name for name, result in student.exercises.items() if result.score < result.max_score]
    return ", ".join(lost)
