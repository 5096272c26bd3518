"""Finds a definition that was probably meant as an exercise's answer, under another name."""

from difflib import get_close_matches

from grader.course.definitions import Kind
from grader.course.model import Kata
from grader.records import Location
from grader.source.work import Work


def near_miss(kata: Kata, name: str, work: Work, is_found: bool = False) -> str | None:
    """A sentence that points out `sigmod` for `sigmoid`, say, if there is such a definition.

    `is_found` says that the exercise's own stub is there too. Then only a very close name counts.
    """
    taken = {each for spec in kata.exercises.values() for each in spec.names}
    is_variable = kata.exercises[name].kind is Kind.VARIABLE
    defined: dict[str, tuple[str, Location]] = {}
    for statement in (each for script in work.scripts for each in script.statements):
        functions = [each.name for each in statement.functions if not each.is_template]
        values = statement.binds if is_variable or statement.is_definition else ()
        for each in {*functions, *(() if statement.is_draft else values)} - taken:
            key = each if "." in name else each.rpartition(".")[2]
            defined[_loosely(key)] = each, statement.start
    cutoff = 0.9 if is_found else 0.75
    for close in get_close_matches(_loosely(name), list(defined)[:2000], 1, cutoff):
        found, place = defined[close]
        return (
            f"There is a `{found}` at {place}. If that is the answer, it must be called `{name}`."
        )
    return None


def _loosely(name: str) -> str:
    return name.casefold().replace("_", "")
