"""The ways to pair a gradebook's rows with a class: by id, by name, or by an id within a name."""

from collections import Counter, defaultdict
from typing import NamedTuple

from grader.gradebook import columns
from grader.gradebook.formats import Format
from grader.gradebook.ids import finder, loose_id
from grader.gradebook.table import Row, Table, plain
from grader.intake.layouts import layout_called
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


class People:
    """A gradebook's rows beside a class's students."""

    def __init__(self, book: Format, results: Results) -> None:
        self.book, self.table = book, book.table
        self.rows = columns.student_rows(book.table)
        self.layout_name, self.layout = results.layout, layout_called(results.layout)
        self.students = results.students
        self.find = finder(results.students)

    def id_in(self, row: Row, column: int) -> str:
        cell = row[column]
        return cell if self.find(cell) else self.book.bare_id(cell, column)

    def graded_apart(self, id: str) -> StudentResult | None:
        """Someone whose work or score came from outside the platform, under the gradebook's id."""
        student = self.find(id)
        return student if student and student.layout not in ("", self.layout_name) else None

    def by_id(self, column: int) -> list[Person]:
        """Case and leading zeros are overlooked, unless another row differs by no more."""
        ids = [(row, self.id_in(row, column)) for row in self.rows if row[column]]
        spellings = Counter(map(loose_id, {id for _, id in ids}))
        people = []
        for row, id in ids:
            student = self.find(id)
            is_certain = student and (student.id == id or spellings[loose_id(id)] == 1)
            people.append(Person(row, id, student if is_certain else None))
        return people

    def by_id_in_name(self, column: int) -> list[Person]:
        """For a download whose names begin with the gradebook's id: `s001 Given Family`."""
        owners = defaultdict(list)
        for student in self.students:
            prefix, _, name = student.name.partition(" ")
            owners[loose_id(prefix)].append((student, name_words(name)))
        people = []
        for row in self.rows:
            if id := self.book.bare_id(row[column], column):
                listed = name_words(name_in(self.table, row))
                found = [who for who, name in owners[loose_id(id)] if name and listed in (name, ())]
                owner = found[0] if len(found) == 1 else self.graded_apart(id)
                people.append(Person(row, id, owner))
        return people

    def by_name(self) -> list[Person]:
        """Namesakes, on either side, are matched with nobody."""
        if len(self.table.columns(columns.NAME_PART_TITLES)) != 2:
            columns.choose(self.table, self.table.columns(columns.NAME_TITLES), "id")
        names = [(row, name) for row in self.rows if (name := name_in(self.table, row))]
        in_gradebook = Counter(name_words(name) for _, name in names)
        in_class = defaultdict(list)
        for student in self.students:
            words = name_words(student.name or student.id)
            if self.layout.ids_in_names and words not in in_gradebook:
                prefix, _, rest = student.name.partition(" ")
                if rest.startswith("- ") or any(char.isdigit() for char in prefix):
                    words = name_words(rest)
            in_class[words].append(student)
        people = []
        for row, name in names:
            namesakes = in_class[name_words(name)]
            is_unique = len(namesakes) == in_gradebook[name_words(name)] == 1
            people.append(Person(row, name, namesakes[0] if is_unique else None))
        return people


def name_in(table: Table, row: Row) -> str:
    parts = table.columns(columns.NAME_PART_TITLES)
    if len(parts) != 2:
        parts = table.columns(columns.NAME_TITLES)[:1]
    return " ".join(row[column] for column in parts).strip()


def name_words(name: str) -> tuple[str, ...]:
    """A name in any order: `Family, Given` is `Given Family`."""
    return tuple(sorted(filter(None, map(plain, name.replace(",", " ").split()))))
