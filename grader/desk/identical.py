"""Finds submissions whose graded code is the same, character for character.

Short exercises have few right answers, so students often agree by chance. Only lines that are rare
in the class count towards the length, which leaves out the stub and the usual way to write a thing.
"""

from collections import Counter, defaultdict

from grader.records import StudentResult
from grader.reports import text

LEAST_RARE_CHARACTERS = 300
RARE_SHARE = 0.05
"""A line is rare if at most this share of the other distinct submissions hold it."""


def identical_submissions(students: list[StudentResult]) -> list[list[StudentResult]]:
    """The largest set comes first."""
    by_code = defaultdict(list)
    for student in students:
        by_code[_code(student)].append(student)
    holders = Counter(line for code in by_code for line in _lines(code))
    most_holders = 1 + RARE_SHARE * (len(by_code) - 1)

    def is_unlikely(code: tuple[str, ...]) -> bool:
        rare = (line for line in _lines(code) if holders[line] <= most_holders)
        return sum(map(len, rare)) >= LEAST_RARE_CHARACTERS

    sets = [same for code, same in by_code.items() if len(same) > 1 and is_unlikely(code)]
    return sorted(sets, key=len, reverse=True)


def _code(student: StudentResult) -> tuple[str, ...]:
    """Empty unless the record holds all of it, which those of version 1.0 do not."""
    started = [
        result
        for result in student.exercises.values()
        if text.automatic_status(result) not in ("not_started", "unmarked")
    ]
    if not all(result.code for result in started):
        return ()
    return tuple(excerpt.text for result in started for excerpt in result.code)


def _lines(code: tuple[str, ...]) -> set[str]:
    return {line.strip() for statement in code for line in statement.splitlines()}
