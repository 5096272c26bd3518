"""Which platform a gradebook comes from, where its grades go, and what they are out of."""

import re

from grader.errors import UserError
from grader.gradebook.table import Row, Table, plain

GRADE_TITLES = {
    "Canvas": r"(.+) \(\d+\)",
    "Brightspace": r"(.+) Points Grade(?: <.*>)?",
    "Blackboard": r"(.+?) \[Total Pts: .*",
    "Moodle": r"(grade)",
    "CSV": r"((?:final\W?)?(?:grade|score|mark|point)s?|total|result)(?:\W.*\d.*)?",
}
NAME_TITLES = "(full|student)?name|student"
MAXIMUM_TITLES = "(max|maximum)(grade|score|points|marks?)?|outof|pointspossible"
# What a platform adds to a title is believed before the name, which may be "Lab 2 out of 7".
BEFORE_MAXIMUM = [r"MaxPoints:|Total Pts: (?:up to )?", r"out of |(?<![a-z])max\w*\W+|^\D*/ ?"]
NUMBER = re.compile(r"\d+([.,]\d+)?")


def platform_of(table: Table, layout: str) -> str:
    prefixes = {re.sub(r"\d+$", "#", row[0]) for row in table.rows}
    if table.columns("id") and (table.columns("sisloginid") or points_possible(table)):
        return "Canvas"
    if table.columns("endoflineindicator|orgdefinedid"):
        return "Brightspace"
    if any("[total pts:" in title.lower() for title in table.header):
        return "Blackboard"
    numbered = len(prefixes) == 1 and len(min(prefixes)) > 2 and 0 not in table.columns(NAME_TITLES)
    translated = layout == "Moodle" and numbered
    return "Moodle" if translated or prefixes == {"Participant #"} else "CSV"


def points_possible(table: Table) -> Row | None:
    return next((r for r in table.rows[:3] if "pointspossible" in map(plain, r.cells)), None)


def choose(table: Table, columns: list[int], what: str) -> int:
    """The only one of `columns`, or else a question for the instructor."""
    if len(columns) == 1:
        return columns[0]
    titles = ", ".join(repr(table.header[i]) for i in columns or range(len(table.header)))
    problem = f"has {'more than one' if columns else 'no such'} {what} column"
    raise UserError(f"{table.path} {problem}. Give --{what}-column one of: {titles}.")


def titled(table: Table, title: str) -> list[int]:
    exact = [i for i, each in enumerate(table.header) if each == title]
    return exact or table.columns(re.escape(plain(title)))


def grade_column(table: Table, platform: str, title: str | None) -> int:
    """`title` may leave out what the platform adds to an assignment's name."""
    matches = [re.fullmatch(GRADE_TITLES[platform], each, re.I) for each in table.header]
    names = {column: plain(match[1]) for column, match in enumerate(matches) if match}
    if title is not None:
        found = titled(table, title) or [i for i in names if names[i] == plain(title)]
    elif platform == "Moodle" and not names:
        found = [column - 1 for column in _moodle_maximum(table)]
    else:
        found = list(names)
    return choose(table, found, "grade")


def _moodle_maximum(table: Table) -> list[int]:
    """In any language, it is the same number in every row, just after the grades."""
    return [
        column
        for column in range(2, len(table.header))
        if len({row[column] for row in table.rows}) == 1
        and NUMBER.fullmatch(table.rows[0][column])
        and all(NUMBER.fullmatch(row[column - 1] or "0") for row in table.rows)
    ][-1:]


def maximum(table: Table, platform: str, column: int, row: Row) -> float | None:
    """What the file says this row's grade is out of."""
    if top := points_possible(table):
        return table.number(top, top[column]) if top[column] else None
    for words in BEFORE_MAXIMUM:
        if match := re.search(rf"(?:{words})(\d[\d.,]*)", table.header[column], re.I):
            return table.number(row, match[1].rstrip(".,"))
    beside = [column + 1] if platform == "Moodle" else table.columns(MAXIMUM_TITLES)
    return table.number(row, row[beside[0]]) if len(beside) == 1 else None


def decimal_mark(table: Table) -> str:
    """That of the file's first fraction. With none, semicolons suggest a decimal comma."""
    cells = (cell for row in table.rows for cell in row.cells)
    fractions = (match[1] for cell in cells if (match := re.fullmatch(r"\d+([.,])\d+", cell)))
    return next(fractions, "," if table.separator == ";" else ".")
