"""What each platform's gradebook file does otherwise than a table of the instructor's own.

To add a platform, write a subclass of `Format`, and list it in `FORMATS`.
"""

import re

from grader.errors import UserError
from grader.gradebook import columns
from grader.gradebook.table import Row, Table, plain
from grader.intake.layouts import Platform


class Format:
    """A table that no platform wrote."""

    name = "Your"
    grade_title = columns.GRADE_TITLE
    """A pattern for the titles of grade columns. Its first group is the assignment's name."""
    states_maximum = False
    """Whether it always says what a column is out of, so that points never go in unscaled."""
    maximum_follows_grade = False
    """Whether the column after the grades holds their maximum, whatever its title."""
    refuses_extra_credit = False
    """Whether the platform skips a grade above the maximum."""
    has_late_policy = False
    """Whether the platform may take a late penalty of its own from an uploaded grade."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def fits(self, layout: str) -> bool:
        """Whether the table is of this format. `layout` is that of the class's download."""
        return True

    def suffix(self) -> str:
        """Of the filled copy."""
        return ".csv" if self.table.separator else ".xlsx"

    def grade_columns(self) -> dict[int, str]:
        """Those that could take a grade, each with its assignment's name as `plain` leaves it."""
        matches = (re.fullmatch(self.grade_title, title, re.I) for title in self.table.header)
        return {column: plain(match[1]) for column, match in enumerate(matches) if match}

    def may_be_a_sum(self, column: int) -> bool:
        return bool(re.match(r"total|final|result", self.table.header[column], re.I))

    def key_columns(self, layout: str) -> list[int]:
        """The columns that are known to hold the ids of that layout's download."""
        return []

    def team_columns(self) -> list[int]:
        """The columns that may name each student's team."""
        return self.table.columns(columns.TEAM_TITLES)

    def bare_id(self, cell: str, column: int) -> str:
        """An id without what the platform puts before it. Brightspace's `#` gets copied about."""
        return cell.removeprefix("#")

    def is_locked(self, row: Row, grade_column: int) -> bool:
        return False

    def time_column(self) -> int | None:
        """The one that says when each student handed in."""
        return None


class PlatformFormat(Format):
    states_maximum = True

    def may_be_a_sum(self, column: int) -> bool:
        return False  # `grade_title` fits no column that the platform works out.


class Canvas(PlatformFormat):
    name = Platform.CANVAS
    grade_title = r"(.+) \(\d+\)"
    has_late_policy = True

    def fits(self, layout: str) -> bool:
        table = self.table
        has_points_row = any("pointspossible" in map(plain, row.cells) for row in table.rows[:3])
        return bool(table.columns("id") and (table.columns("sisloginid") or has_points_row))


class Brightspace(PlatformFormat):
    name = Platform.BRIGHTSPACE
    grade_title = r"(.+) Points Grade(?: <.*>)?"

    def fits(self, layout: str) -> bool:
        return bool(self.table.columns("endoflineindicator|orgdefinedid"))


class Blackboard(PlatformFormat):
    name = Platform.BLACKBOARD
    grade_title = r"(.+?) \[Total Pts: (?!up to).*"  # "up to" marks a calculated column.

    def fits(self, layout: str) -> bool:
        return any("[total pts:" in title.lower() for title in self.table.header)

    def suffix(self) -> str:
        """Blackboard reads tabs only from a file called .xls."""
        return ".xls" if self.table.separator == "\t" else super().suffix()


class Moodle(PlatformFormat):
    """The grading worksheet. Its titles are translated, but its columns keep their order."""

    name = Platform.MOODLE
    grade_title = r"(grade)"
    maximum_follows_grade = True
    refuses_extra_credit = True
    NO = (
        *("no", "nein", "non", "não", "nee", "nej", "nei", "ei", "nie", "ne", "nem", "nu", "hayır"),
        *("нет", "ні", "όχι", "לא", "لا", "いいえ", "否", "아니오"),
    )

    @property
    def is_in_english(self) -> bool:
        return bool(self.table.columns("identifier"))

    def fits(self, layout: str) -> bool:
        """Each row begins with one word, such as `Participant`, and a number."""
        table = self.table
        openings = {re.sub(r"\s*\d+$", "#", row[0]) for row in columns.student_rows(table)}
        first_cells = (cell for row in table.rows[:3] for cell in row.cells)
        if any(re.fullmatch(r"Participant\s*\d+", cell, re.I) for cell in first_cells):
            return self.is_in_english or len(openings) == 1
        begins_with_names = 0 in table.columns(f"{columns.NAME_TITLES}|{columns.TEAM_TITLES}")
        has_one_word = len(openings) == 1 and bool(re.fullmatch(r"..+#", min(openings)))
        return layout == Platform.MOODLE and has_one_word and not begins_with_names

    def grade_columns(self) -> dict[int, str]:
        """In any language, the grades stand just before a maximum that is the same in every row."""
        if titled := super().grade_columns():
            return titled
        rows = columns.student_rows(self.table)
        for column in reversed(range(1, len(self.table.header) - 1)):
            maxima = {row[column + 1] for row in rows}
            grades = {row[column] for row in rows} - {""}
            if len(maxima) == 1 and all(map(columns.NUMBER.fullmatch, maxima | grades)):
                return {column: plain(self.table.header[column])}
        return {}

    def key_columns(self, layout: str) -> list[int]:
        return (self.table.columns("identifier") or [0]) if layout == Platform.MOODLE else []

    def team_columns(self) -> list[int]:
        any_other = [] if self.is_in_english else range(2, len(self.table.header))
        return [*super().team_columns(), *any_other]

    def bare_id(self, cell: str, column: int) -> str:
        if column == 0 or cell.lower().startswith("participant"):
            return re.sub(r"^\D*(?=\d+$)", "", cell)
        return super().bare_id(cell, column)

    def is_locked(self, row: Row, grade_column: int) -> bool:
        """`Grade can be changed` follows the maximum, or the workflow's state after that."""
        found = self.table.columns("gradecanbechanged") or [grade_column + 2, grade_column + 3]
        return any(plain(row[column]) in self.NO for column in found)

    def time_column(self) -> int | None:
        """In any language, `Last modified (submission)` is the first of the times after a grade."""
        table = self.table
        if self.is_in_english:
            return next(iter(table.columns("lastmodifiedsubmission")), None)
        for column in range(grade_column(self, title=None) + 2, len(table.header)):
            cells = {row[column] for row in table.rows} - {""}
            if cells and all(cell == "-" or re.search(r"\d:\d\d", cell) for cell in cells):
                return column
        return None


FORMATS: list[type[Format]] = [Canvas, Brightspace, Blackboard, Moodle, Format]
"""The first that fits is taken."""


def format_of(table: Table, layout: str) -> Format:
    return next(found for each in FORMATS if (found := each(table)).fits(layout))


def grade_column(book: Format, title: str | None, usual: str = "") -> int:
    """The column that --grade-column names, or else the `usual` one, or else the only one.

    `title` may leave out what follows the assignment's name: `HW1` finds `HW1 (20 points)`.
    """
    table, candidates = book.table, book.grade_columns()
    if title is None:
        found = [column for column in candidates if table.header[column] == usual]
        column = columns.choose(table, found or list(candidates), "grade")
        if book.may_be_a_sum(column):
            _refuse_a_sum(table, column)
        return column
    title = title.removeprefix(f"{table.sheet.title}!")
    stems = [plain(re.sub(r"[(\[].*", "", each)) for each in table.header]
    found = (
        columns.titled(table, title)
        or [column for column, name in candidates.items() if name == plain(title)]
        or [column for column, stem in enumerate(stems) if stem == plain(title)]
    )
    return columns.choose(table, found, "grade")


def _refuse_a_sum(table: Table, column: int) -> None:
    """A `Total` is this assignment's only where there is nothing else for it to add up."""
    known = {column, *table.columns(f"{columns.ABOUT_THE_STUDENT}|{columns.MAXIMUM_TITLES}")}
    others = [repr(title) for i, title in enumerate(table.header) if i not in known]
    if others:
        raise UserError(
            f"In {table.path}, {table.header[column]!r} may be the sum of other columns. "
            f"Give --grade-column one of: {', '.join(others)}, {table.header[column]!r}."
        )
