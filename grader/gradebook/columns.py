"""How people title a gradebook's columns, and which of its rows are students.

A pattern that ends in `_TITLES` is for `Table.columns`, which drops case, spaces and punctuation.
"""

import re

from grader.errors import UserError
from grader.gradebook.table import Row, Table, plain

GRADE_TITLE = r"((?:final\W?)?(?:grade|score|mark|point)s?|total|result)(?:\W.*[\d%].*)?"
ID_TITLES = (
    "(sis|student|user|login|net|orgdefined|participant|sisuser|sislogin|s)?id(number|entifier)?"
    "|(github)?(username|login)|student(number|no)?|email(address)?"
)
NAME_TITLES = "(full|student)?name|student"
NAME_PART_TITLES = "(first|last|given|family|sur)name"
TEAM_TITLES = "(group|team)(name)?"
MAXIMUM_TITLES = "(max|maximum)(grade|score|points|marks?)?|outof|pointspossible|possiblepoints"
ABOUT_THE_STUDENT = "|".join(
    [ID_TITLES, NAME_TITLES, NAME_PART_TITLES, TEAM_TITLES, "section|comments?|notes?|feedback|"]
)
FOOT_LABELS = "(class|grand)?(total|sum|mean|average|median|minimum|maximum|count)|"
NUMBER = re.compile(r"[-+]?(\d+|\d*[.,]\d+)")


def maximum_row(table: Table) -> Row | None:
    """A row such as Canvas's `Points Possible`, which says what each column is out of."""
    for row in table.rows[:3] + table.rows[-3:]:
        labels = {plain(cell) for cell in row.cells} - {"max"}  # That may be a student's name.
        if row not in table.rows[:3]:  # Below the students, these may be the best that was scored.
            labels -= {"maximum", "maxscore", "maxgrade", "maximumscore", "maximumgrade"}
        if any(re.fullmatch(MAXIMUM_TITLES, label) for label in labels):
            return row
    return None


def student_rows(table: Table) -> list[Row]:
    """All but the maxima, and sums or a stray mark at the foot."""
    rows = list(table.rows)
    while rows and _is_footer(rows[-1], table.columns(ID_TITLES)):
        rows.pop()
    maxima = maximum_row(table)
    return [row for row in rows if row is not maxima]


def _is_footer(row: Row, id_columns: list[int]) -> bool:
    """Whether it begins with a word such as `Mean`. A student called Sum has an id as well."""
    label = next(filter(None, map(plain, row.cells)), "")
    has_id = any(plain(row[column]) not in ("", label) for column in id_columns)
    return bool(re.fullmatch(FOOT_LABELS, label)) and not has_id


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


def has_grade_column(sheet: str, header: list[str], title: str | None) -> bool:
    """Whether a sheet of a workbook has the column that is meant."""
    if title is None:
        return any(re.fullmatch(GRADE_TITLE, each, re.I) for each in header)
    return title.startswith(f"{sheet}!") or plain(title) in map(plain, header)
