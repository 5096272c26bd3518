"""Group work: a download of teams, and a gradebook whose rows are their members."""

import re
from collections import Counter, defaultdict

from grader.errors import UserError
from grader.gradebook import columns
from grader.gradebook.people import Matching, People, Person, name_in, name_words
from grader.records import StudentResult

TEAM_NAME = re.compile(r"\b(team|groupe?|grupp?[eo]?|groep|[eé]quip[eo])(?![a-z]{2})", re.I)


def match_teams(people: People) -> Matching | None:
    """Each row gets the work of the team that it names. None if no column names these teams."""
    team_name = people.layout.team_name
    teams = defaultdict(list)
    for student in people.students:
        if student.name:
            teams[team_name(student.name)].append(student)
    for column in people.book.team_columns():
        if any(team_name(row[column]) in teams for row in people.rows if row[column]):
            return Matching(column, _members(people, column, teams), by_team=True)
    return None


def _members(people: People, column: int, teams: dict[str, list[StudentResult]]) -> list[Person]:
    table, team_name = people.table, people.layout.team_name
    spellings = Counter(map(team_name, {row[column] for row in people.rows}))
    key = next(iter(table.columns(f"identifier|{columns.ID_TITLES}")), 0)
    members = []
    for row in people.rows:
        name = team_name(row[column])
        found = teams.get(name, [])
        if len(found) > 1 or (found and spellings[name] > 1):
            raise table.error(row, f"more than one team is called {row[column]!r}")
        work = people.graded_apart(people.id_in(row, key))
        if work is None or (work.name and team_name(work.name) in spellings):
            work = found[0] if found else None
        members.append(Person(row, row[key], work))
    return members


def clashing_numbers(people: People, matching: Matching) -> list[str] | None:
    """The teams whose number is also that of someone outside the team.

    None if this gradebook does not give the platform's numbers for people.
    """
    keys = people.book.key_columns(people.layout_name)
    if not keys:
        return None
    clashing = []
    for member in matching.people if matching.by_team else []:
        team = people.find(people.id_in(member.row, keys[0]))
        if team and team is not member.student:
            clashing.append(team.id)
    return clashing


def refuse_teams_taken_for_people(people: People, matching: Matching) -> None:
    """Where teams and people are numbered alike, the names must bear the numbers out."""
    if not people.layout.numbers_teams:
        return
    table = people.table
    has_team_column = bool(table.columns(columns.TEAM_TITLES))
    for person in matching.people:
        if person.student is None:
            continue
        name, listed = person.student.name, name_in(table, person.row)
        words, listed_words = set(name_words(name)), set(name_words(listed))
        if TEAM_NAME.search(name) or (has_team_column and listed and name):
            agree = bool(listed_words) and listed_words <= words
        else:
            is_anonymous = words <= {"participant"}
            agree = is_anonymous or not listed_words or not words.isdisjoint(listed_words)
        if not agree:
            raise UserError(
                f"{name!r} in the download is not {listed or 'named'!r} in {table.path}, "
                "though their numbers agree. For teams, give this assignment's own "
                "worksheet, whose Group column names them."
            )
