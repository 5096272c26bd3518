"""Chooses the column that says whose each row of a gradebook is."""

from grader.errors import UserError
from grader.gradebook import columns
from grader.gradebook.people import Matching, People
from grader.gradebook.table import plain
from grader.gradebook.teams import match_teams, refuse_teams_taken_for_people


def match(people: People, title: str | None) -> Matching:
    """`title` is the instructor's --id-column."""
    matching = _on_likely_column(people) if title is None else _on_named_column(people, title)
    if not matching.by_team:
        _refuse_two_rows(people, matching)
    return matching


def _on_named_column(people: People, title: str) -> Matching:
    if plain(title) == "name":
        return Matching(None, people.by_name())
    table = people.table
    column = columns.choose(table, columns.titled(table, title), "id")
    teams = match_teams(people)
    # A team's number is no person's, whichever column is asked for.
    if teams and (people.layout.numbers_teams or teams.column == column):
        return teams
    matching = Matching(column, people.by_id(column), column in table.columns(columns.TEAM_TITLES))
    if not matching.by_team:
        refuse_teams_taken_for_people(people, matching)
    return matching


def _on_likely_column(people: People) -> Matching:
    """The one that holds at least half of the ids that it could. Several must agree."""
    if teams := match_teams(people):
        return teams
    distinct: dict[frozenset[tuple[int, str]], Matching] = {}
    for option in _likely_matchings(people):
        pairs = frozenset((p.row.line, p.student.id) for p in option.people if p.student)
        distinct.setdefault(pairs, option)
    table = people.table
    if not distinct:
        sample = ", ".join(student.id for student in people.students[:3])
        raise UserError(
            f"No id column of {table.path} holds this {people.layout_name} download's ids "
            f"({sample}). Give --id-column one of: {', '.join(map(repr, table.header))}. Or, if "
            "the file lists the whole class, `--id-column name` matches the full names that "
            "nobody shares."
        )
    columns.choose(table, [option.column or 0 for option in distinct.values()], "id")
    [matching] = distinct.values()
    refuse_teams_taken_for_people(people, matching)
    return matching


def _likely_matchings(people: People) -> list[Matching]:
    table, layout = people.table, people.layout
    keys = people.book.key_columns(people.layout_name)
    keys = keys or table.columns(layout.id_titles or columns.ID_TITLES)
    options = [Matching(column, people.by_id(column)) for column in keys]
    if layout.ids_in_names:
        campus_ids = table.columns("orgdefinedid|username")
        options += [Matching(column, people.by_id_in_name(column)) for column in campus_ids]
    likely = [option for option in options if _covers_half(people, option)]
    if likely or layout.id_titles:
        return likely
    team_columns = table.columns(columns.TEAM_TITLES)
    options = [Matching(column, people.by_id(column), by_team=True) for column in team_columns]
    return [option for option in options if _covers_half(people, option)]


def _covers_half(people: People, matching: Matching) -> bool:
    found = {person.student.id for person in matching.people if person.student}
    return bool(found) and 2 * len(found) >= min(len(matching.people), len(people.students))


def _refuse_two_rows(people: People, matching: Matching) -> None:
    lines: dict[str, int] = {}
    for row, id, student in matching.people:
        if student and lines.setdefault(student.id, row.line) != row.line:
            raise people.table.error(
                row, f"{id!r} is on line {lines[student.id]} too. Give each student one row"
            )
