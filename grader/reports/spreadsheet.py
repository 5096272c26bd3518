"""`grades.csv`: a row for each student, in which no cell is a formula."""

import csv
import io
import re

from grader.records import Results, StudentResult
from grader.reports import text
from grader.reports.columns import (
    AFTER_EXERCISES,
    COLUMNS,
    Column,
    Value,
    exercise_names,
    shown_exercises,
)

# Where Excel's separator is a semicolon, a new cell starts after each one, quoted or not.
FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[-+=@－＋＝＠])""")


def grades_csv(results: Results) -> str:
    columns = [column for column in COLUMNS if column.in_csv]
    taken = [column.in_csv for column in columns]
    names = exercise_names(results.students)
    position = taken.index(AFTER_EXERCISES)
    columns[position:position] = [_exercise_column(name, taken) for name in names]
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(_cell(column.in_csv) for column in columns)
    for student in results.students:
        writer.writerow(_cell(column.value(student)) for column in columns)
    return sheet.getvalue()


def _exercise_column(name: str, taken: list[str]) -> Column:
    def score(student: StudentResult) -> Value:
        result = shown_exercises(student).get(name)
        return result.score if result and result.status != "unmarked" else None

    return Column(score, in_csv=f"{name} points" if name in taken else name)


def _cell(value: Value) -> str:
    if isinstance(value, list):
        value = " | ".join(value)
    if not isinstance(value, str):
        return text.number(value)
    return value and FORMULA_START.sub(r"\1'", text.one_line(value))
