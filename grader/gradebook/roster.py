"""Filling in the instructor's own gradebook."""

import math
import re
from collections import Counter
from pathlib import Path

from grader.errors import UserError
from grader.files import write
from grader.gradebook import columns
from grader.gradebook.table import Row, Table, finder, plain
from grader.records import Results, StudentResult
from grader.reports.text import number

ID_TITLES = (
    "(sis|student|user|login|net|orgdefined|participant|sisuser|sislogin)?id(number|entifier)?"
    "|(github)?(username|login)|student(number|no)?"
)
OWN_KEYS = {"Canvas": "(user)?id", "Moodle": "(participant)?id", "Brightspace": "(user)?id"}
"""These downloads' ids are internal numbers, which can equal another student's campus id."""

Pairs = list[tuple[Row, str, StudentResult | None]]
"""Each row that names someone, how it names them, and who that is in the class."""


def fill(
    results: Results,
    source: Path,
    target: Path,
    id_column: str | None = None,
    grade_column: str | None = None,
    max_points: float | None = None,
) -> list[str]:
    """Writes `source` to `target` with the grades in it, and returns lines to print."""
    table = Table(source, plain(id_column or "") or ID_TITLES)
    if target.exists() and target.samefile(source):
        raise UserError(f"{target} is the gradebook itself. The grades go into a new file.")
    platform = columns.platform_of(table, results.layout)
    column = columns.grade_column(table, platform, grade_column)
    key, pairs = _match(table, platform, results, id_column)
    if key == table.header[column]:
        raise UserError(f"{key!r} cannot be both the id column and the grade column.")
    mark, filled, scales = columns.decimal_mark(table), 0, set()
    remarks: dict[str, list[str]] = {}
    for row, label, student in pairs:
        remark = ""
        if student is None:
            remark = "Only in the gradebook, so left as they were"
        elif student.score is None:
            remark = "Need attention, so left as they were"
        elif row[column].upper() == "EX":
            remark = "Excused in the gradebook, so left as they were"
        else:
            top = _top(table, platform, column, row, max_points) or student.max_score
            grade = round(student.score * top / student.max_score, 2)
            if platform == "Moodle" and grade > top:
                grade, remark = top, "Held to the maximum, since Moodle skips a higher grade"
            elif row[column].replace(",", ".") not in ("", number(grade), f"{grade:.2f}"):
                remark = "Had another grade, now replaced"
            table.put(row, column, number(grade).replace(".", mark))
            filled += 1
            scales.add(number(top))
        remarks.setdefault(remark, []).append(label)
    found = {student.id for _, _, student in pairs if student}
    absent = [f"{s.id} {s.name}".strip() for s in results.students if s.id not in found]
    remarks["Handed in, but with no certain row in the gradebook"] = absent
    try:
        write(target, table.encode())
    except OSError as error:
        raise UserError(f"Cannot write {target}: {error.strerror}.") from error
    scale = f", out of {' or '.join(sorted(scales))}" if scales else ""
    return [
        f"{platform} gradebook: matched on {key!r}, grades under {table.header[column]!r}{scale}.",
        f"Filled {filled} of {len(pairs)} rows in {target}.",
        *(f"{why} ({len(who)}): {', '.join(who)}." for why, who in remarks.items() if why and who),
    ]


def _top(table: Table, platform: str, column: int, row: Row, given: float | None) -> float | None:
    """None where a CSV of the instructor's own states no maximum, so points go in unscaled."""
    top = columns.maximum(table, platform, column, row) if given is None else given
    if (top is None and platform != "CSV") or (top is not None and not 0 < top < math.inf):
        raise UserError(f"{table.header[column]!r} needs a maximum above 0. Give --max-points.")
    return top


def _match(table: Table, platform: str, results: Results, title: str | None) -> tuple[str, Pairs]:
    if title is not None and plain(title) == "name":
        return "name", _by_name(table, results.students)
    found = _id_columns(table, platform, results) if title is None else columns.titled(table, title)
    column = columns.choose(table, found, "id")
    return table.header[column], _by_id(table, platform, column, results)


def _id_columns(table: Table, platform: str, results: Results) -> list[int]:
    """Those that hold at least half of the ids that they could. Columns that agree count as one."""
    named = table.columns(OWN_KEYS.get(results.layout, ID_TITLES))
    if platform == results.layout == "Moodle":
        named, names = [0], {student.name for student in results.students if student.name}
        if any(names.intersection(row.cells[2:]) for row in table.rows):
            raise UserError("This is a download of groups, whose ids are not in the worksheet.")
    options: dict[frozenset[tuple[int, str]], int] = {}
    for column in named:
        pairs = _by_id(table, platform, column, results)
        found = frozenset((row.line, student.id) for row, _, student in pairs if student)
        if found and 2 * len(found) >= min(len(pairs), len(results.students)):
            options.setdefault(found, column)
    if not options:
        sample = ", ".join(student.id for student in results.students[:3])
        raise UserError(
            f"No id column of {table.path} holds this {results.layout} download's ids ({sample}). "
            f"Give --id-column one of: {', '.join(map(repr, table.header))}. Or, if the file "
            "lists the whole class, `--id-column name` matches the full names that nobody shares."
        )
    return list(options.values())


def _by_id(table: Table, platform: str, column: int, results: Results) -> Pairs:
    """Brightspace writes # before an id, and Moodle its word for "Participant"."""
    find, top = finder(results.students), columns.points_possible(table)
    prefix = r"^\D*" if platform == "Moodle" and column == 0 else "^#"
    return [
        (row, row[column], find(row[column]) or find(re.sub(prefix, "", row[column])))
        for row in table.rows
        if row[column] and row is not top
    ]


def _by_name(table: Table, students: list[StudentResult]) -> Pairs:
    def words(name: str) -> tuple[str, ...]:
        return tuple(sorted(map(plain, name.replace(",", " ").split())))

    parts = table.columns("(first|last|given|family|sur)name")
    if len(parts) != 2:
        parts = [columns.choose(table, table.columns(columns.NAME_TITLES), "id")]
    rows = [(row, " ".join(row[column] for column in parts).strip()) for row in table.rows]
    named = {words(student.name or student.id): student for student in students}
    counts = [Counter(words(s.name or s.id) for s in students), Counter(words(n) for _, n in rows)]
    return [
        (row, name, named[words(name)] if all(c[words(name)] == 1 for c in counts) else None)
        for row, name in rows
        if name
    ]
