"""Which row of a gradebook is whose."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from grader.errors import UserError
from grader.gradebook import columns
from grader.gradebook.table import Row, Table, finder, loosely, plain
from grader.intake.layouts import TEAM_NAME, Platform, layout_called
from grader.records import Results, StudentResult


class Person(NamedTuple):
    """A row that names someone."""

    row: Row
    id: str
    """How the row names them."""
    student: StudentResult | None
    """Whose grade is theirs, if they or their team handed in."""


class Matching(NamedTuple):
    column: int | None
    """What was matched on; None for names."""
    people: list[Person]
    by_team: bool = False


def match(table: Table, platform: str, results: Results, title: str | None) -> Matching:
    """`title` is the instructor's --id-column."""
    matcher = _Matcher(table, platform, results)
    matching = matcher.unaided() if title is None else matcher.on(title)
    if not matching.by_team:
        _refuse_two_rows(table, matching.people)
    return matching


def name_in(table: Table, row: Row) -> str:
    parts = table.columns(columns.NAME_PART_TITLES)
    if len(parts) != 2:
        parts = table.columns(columns.NAME_TITLES)[:1]
    return " ".join(row[column] for column in parts).strip()


def _refuse_two_rows(table: Table, people: list[Person]) -> None:
    lines: dict[str, int] = {}
    for row, id, student in people:
        if student and lines.setdefault(student.id, row.line) != row.line:
            raise table.error(
                row, f"{id!r} is on line {lines[student.id]} too. Give each student one row"
            )


class _Matcher:
    def __init__(self, table: Table, platform: str, results: Results) -> None:
        self.table, self.platform, self.layout = table, platform, results.layout
        self.students = results.students
        self.find = finder(results.students)
        self.rows = columns.student_rows(table)

    def on(self, title: str) -> Matching:
        if plain(title) == "name":
            return Matching(None, self.by_name())
        column = columns.choose(self.table, columns.titled(self.table, title), "id")
        teams = self.teams_by_name()
        # On Moodle a team's number is no participant's, whichever column is asked for.
        if teams and (self.layout == Platform.MOODLE or teams.column == column):
            return teams
        is_team = column in self.table.columns(columns.TEAM_TITLES)
        matching = Matching(column, self.by_id(column), is_team)
        if not is_team:
            self.refuse_unknown_teams(matching)
        return matching

    def unaided(self) -> Matching:
        """The column that holds at least half of the ids that it could."""
        if teams := self.teams_by_name():
            return teams
        table = self.table
        own_titles = layout_called(self.layout).id_titles
        keys = table.columns(own_titles or columns.ID_TITLES)
        if self.platform == self.layout == Platform.MOODLE:
            keys = table.columns("identifier") or [0]
        options = [Matching(column, self.by_id(column)) for column in keys]
        if self.layout == Platform.BRIGHTSPACE:
            campus = table.columns("orgdefinedid|username")
            options += [Matching(column, self.by_name_prefix(column)) for column in campus]
        if not any(map(self.covers_half, options)) and not own_titles:
            teams_columns = table.columns(columns.TEAM_TITLES)
            options = [Matching(each, self.by_id(each), by_team=True) for each in teams_columns]
        distinct: dict[frozenset[tuple[int, str]], Matching] = {}
        for option in filter(self.covers_half, options):
            found = frozenset((p.row.line, p.student.id) for p in option.people if p.student)
            distinct.setdefault(found, option)
        if not distinct:
            sample = ", ".join(student.id for student in self.students[:3])
            raise UserError(
                f"No id column of {table.path} holds this {self.layout} download's ids ({sample}). "
                f"Give --id-column one of: {', '.join(map(repr, table.header))}. Or, if the file "
                "lists the whole class, `--id-column name` matches the full names that nobody "
                "shares."
            )
        columns.choose(table, [option.column or 0 for option in distinct.values()], "id")
        [matching] = distinct.values()
        self.refuse_unknown_teams(matching)
        return matching

    def covers_half(self, matching: Matching) -> bool:
        found = {person.student.id for person in matching.people if person.student}
        return bool(found) and 2 * len(found) >= min(len(matching.people), len(self.students))

    def by_id(self, column: int) -> list[Person]:
        """Case and leading zeros are overlooked, unless another row differs by no more."""
        ids = [(row, self.bare(row[column], column)) for row in self.rows if row[column]]
        spellings = Counter(map(loosely, {id for _, id in ids}))
        people = []
        for row, id in ids:
            student = self.find(id)
            is_certain = student and (student.id == id or spellings[loosely(id)] == 1)
            people.append(Person(row, id, student if is_certain else None))
        return people

    def bare(self, cell: str, column: int) -> str:
        """Brightspace writes # before an id, and Moodle its word for "Participant"."""
        if self.find(cell):
            return cell
        if self.platform == Platform.MOODLE and (
            column == 0 or cell.lower().startswith("participant")
        ):
            return re.sub(r"^\D*(?=\d+$)", "", cell)
        return cell.removeprefix("#")

    def by_name_prefix(self, column: int) -> list[Person]:
        """Some Brightspace sites put the user name or campus id before each name."""
        owners = defaultdict(list)
        for student in self.students:
            prefix, _, name = student.name.partition(" ")
            owners[loosely(prefix)].append((student, _words(name)))
        people = []
        for row in self.rows:
            if id := row[column].removeprefix("#"):
                own = _words(name_in(self.table, row))
                found = [s for s, name in owners[loosely(id)] if name and own in (name, ())]
                owner = found[0] if len(found) == 1 else self.graded_apart(id)
                people.append(Person(row, id, owner))
        return people

    def by_name(self) -> list[Person]:
        if len(self.table.columns(columns.NAME_PART_TITLES)) != 2:
            columns.choose(self.table, self.table.columns(columns.NAME_TITLES), "id")
        names = [(row, name) for row in self.rows if (name := name_in(self.table, row))]
        in_gradebook = Counter(_words(name) for _, name in names)
        in_class = defaultdict(list)
        for student in self.students:
            words = _words(student.name or student.id)
            if self.layout == Platform.BRIGHTSPACE and words not in in_gradebook:
                prefix, _, rest = student.name.partition(" ")
                if rest.startswith("- ") or any(char.isdigit() for char in prefix):
                    words = _words(rest)
            in_class[words].append(student)
        people = []
        for row, label in names:
            namesakes = in_class[_words(label)]
            is_unique = len(namesakes) == in_gradebook[_words(label)] == 1
            people.append(Person(row, label, namesakes[0] if is_unique else None))
        return people

    def teams_by_name(self) -> Matching | None:
        """If the download is of teams, each row gets the work of the team that it names."""
        table = self.table
        candidates = table.columns(columns.TEAM_TITLES)
        if self.platform == Platform.MOODLE and not table.columns(
            "identifier"
        ):  # It is translated.
            candidates += range(2, len(table.header))
        teams = defaultdict(list)
        for student in self.students:
            if student.name:
                teams[self.team_name(student.name)].append(student)
        for column in candidates:
            if any(self.team_name(row[column]) in teams for row in self.rows if row[column]):
                return Matching(column, self.members(column, teams), by_team=True)
        return None

    def members(self, column: int, teams: dict[str, list[StudentResult]]) -> list[Person]:
        spellings = Counter(map(self.team_name, {row[column] for row in self.rows}))
        keys = self.table.columns(f"identifier|{columns.ID_TITLES}") or [0]
        people = []
        for row in self.rows:
            name = self.team_name(row[column])
            found = teams.get(name, [])
            if len(found) > 1 or (found and spellings[name] > 1):
                raise self.table.error(row, f"more than one team is called {row[column]!r}")
            student = self.graded_apart(self.bare(row[keys[0]], keys[0]))
            if student is None or (student.name and self.team_name(student.name) in spellings):
                student = found[0] if found else None
            people.append(Person(row, row[keys[0]], student))
        return people

    def graded_apart(self, id: str) -> StudentResult | None:
        """Someone whose work or score came from outside the platform, under the gradebook's id."""
        student = self.find(id)
        return student if student and student.layout not in ("", self.layout) else None

    def team_name(self, name: str) -> str:
        """What is left of a name in the download. Moodle drops some signs, and Canvas all."""
        if self.layout == Platform.CANVAS:
            return plain(name)
        return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", name).replace("_", " ").casefold().split())

    def refuse_unknown_teams(self, matching: Matching) -> None:
        """Moodle numbers teams and participants alike, so the names must bear the numbers out."""
        if self.layout != Platform.MOODLE:
            return
        pairs = [(p.student.name, name_in(self.table, p.row)) for p in matching.people if p.student]
        has_teams = self.table.columns(columns.TEAM_TITLES)
        for name, listed in pairs:
            is_team = TEAM_NAME.search(name) or (has_teams and listed and name)
            words, listed_words = set(_words(name)), set(_words(listed))
            is_unconfirmed = is_team and not (listed_words and listed_words <= words)
            is_hidden = words <= {"participant"}
            is_another = listed_words and not is_hidden and words.isdisjoint(listed_words)
            if is_unconfirmed or is_another:
                raise UserError(
                    f"{name!r} in the download is not {listed or 'named'!r} in {self.table.path}, "
                    "though their numbers agree. For teams, give this assignment's own "
                    "worksheet, whose Group column names them."
                )


def _words(name: str) -> tuple[str, ...]:
    """A name in any order: `Family, Given` is `Given Family`."""
    return tuple(sorted(filter(None, map(plain, name.replace(",", " ").split()))))
