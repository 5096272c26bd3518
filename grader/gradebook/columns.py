"""Which platform a gradebook comes from, and which of its columns is which."""

import re

from grader.errors import UserError
from grader.gradebook.table import Row, Table, plain
from grader.intake.layouts import Platform

OF_NO_PLATFORM = "CSV"
"""In the place of a platform, for a gradebook that none of them wrote."""
GRADE_TITLES: dict[str, str] = {
    Platform.CANVAS: r"(.+) \(\d+\)",
    Platform.BRIGHTSPACE: r"(.+) Points Grade(?: <.*>)?",
    Platform.BLACKBOARD: r"(.+?) \[Total Pts: (?!up to).*",  # "up to" marks a calculated column.
    Platform.MOODLE: r"(grade)",
    OF_NO_PLATFORM: r"((?:final\W?)?(?:grade|score|mark|point)s?|total|result)(?:\W.*[\d%].*)?",
}
SUM_TITLE = re.compile(r"total|final|result", re.I)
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


def platform_of(table: Table, layout: str) -> str:
    prefixes = {re.sub(r"\s*\d+$", "#", row[0]) for row in student_rows(table)}
    is_canvas_row = any("pointspossible" in map(plain, row.cells) for row in table.rows[:3])
    if table.columns("id") and (table.columns("sisloginid") or is_canvas_row):
        return Platform.CANVAS
    if table.columns("endoflineindicator|orgdefinedid"):
        return Platform.BRIGHTSPACE
    if any("[total pts:" in title.lower() for title in table.header):
        return Platform.BLACKBOARD
    numbered = len(prefixes) == 1 and len(min(prefixes)) > 2 and 0 not in table.columns(NAME_TITLES)
    translated = layout == Platform.MOODLE and numbered and 0 not in table.columns(TEAM_TITLES)
    first_cells = (cell for row in table.rows[:3] for cell in row.cells)
    is_moodle = any(re.fullmatch(r"Participant\s*\d+", cell, re.I) for cell in first_cells)
    is_moodle = is_moodle and (bool(table.columns("identifier")) or len(prefixes) == 1)
    return Platform.MOODLE if translated or is_moodle else OF_NO_PLATFORM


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
    """A student called Sum has an id as well."""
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
        return any(re.fullmatch(GRADE_TITLES[OF_NO_PLATFORM], each, re.I) for each in header)
    return title.startswith(f"{sheet}!") or plain(title) in map(plain, header)


def grade_column(table: Table, platform: str, title: str | None, usual: str = "") -> int:
    """`title` may leave out what the platform adds to an assignment's name.

    Without one, the `usual` column is taken if several could be meant.
    """
    matches = [re.fullmatch(GRADE_TITLES[platform], each, re.I) for each in table.header]
    names = {column: plain(match[1]) for column, match in enumerate(matches) if match}
    if title is not None:
        title = title.removeprefix(f"{table.sheet.title}!")
        found = titled(table, title) or [i for i in names if names[i] == plain(title)]
        bare = [re.sub(r"[(\[].*", "", each) for each in table.header]  # As of `HW1 (20 points)`.
        found = found or [i for i, each in enumerate(bare) if plain(each) == plain(title)]
    elif platform == Platform.MOODLE and not names:
        found = [column - 1 for column in _moodle_maximum(table)]
    else:
        found = [column for column in names if table.header[column] == usual] or list(names)
    column = choose(table, found, "grade")
    if title is None and platform == OF_NO_PLATFORM and SUM_TITLE.match(table.header[column]):
        _refuse_a_sum(table, column)
    return column


def _refuse_a_sum(table: Table, column: int) -> None:
    """A `Total` is this assignment's only where there is nothing else for it to add up."""
    known = {column, *table.columns(ABOUT_THE_STUDENT), *table.columns(MAXIMUM_TITLES)}
    others = [repr(title) for i, title in enumerate(table.header) if i not in known]
    if others:
        raise UserError(
            f"In {table.path}, {table.header[column]!r} may be the sum of other columns. "
            f"Give --grade-column one of: {', '.join(others)}, {table.header[column]!r}."
        )


def _moodle_maximum(table: Table) -> list[int]:
    """In any language, it is the same number in every row, just after the grades."""
    rows = student_rows(table)
    return [
        column
        for column in range(2, len(table.header))
        if len({row[column] for row in rows}) == 1
        and NUMBER.fullmatch(rows[0][column])
        and all(NUMBER.fullmatch(row[column - 1] or "0") for row in rows)
    ][-1:]
