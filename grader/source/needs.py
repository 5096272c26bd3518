"""What a name needs of a script: the statements that it reaches, and whether those are enough.

Most answers need only imports, definitions and constants, so a notebook's training runs and plots
can be left out. Any doubt is settled by running everything.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from grader.runtime.imports import DRAWING, package_of
from grader.runtime.program import ANY_NAME
from grader.source.statement import Parsed
from grader.source.work import Script

REFLECTION = {"eval", "exec", "globals", "locals", "setattr", "vars"}
"""With these, code can set or read a global without naming it."""
MODULE_CONTENTS = {"__builtins__", "__dict__", "__globals__", "f_globals"}
"""Through these, code can get at a module's globals."""
OUTSIDE = {"__import__", "open"}
"""With these, code can reach a library or a file without an `import`."""
STATELESS = {
    *("__future__", "abc", "bisect", "cmath", "collections", "copy", "fractions", "functools"),
    *("heapq", "itertools", "math", "numbers", "numpy", "operator", "re", "scipy", "statistics"),
    *("string", "time", "tqdm", "typing", "warnings"),
}
"""Libraries whose results do not depend on what earlier code has done with them."""


@dataclass
class Needs:
    """What some names need of a timeline."""

    positions: list[int]
    """Of the statements reached, in `Timeline.statements`."""
    names: set[str]
    """Those that the statements mention."""
    is_enough: bool
    """Whether they are only imports, definitions and constants, and so can run by themselves."""
    self_contained: bool
    """Whether the statements are sure to leave the libraries as they found them."""
    has_data: bool
    """Whether it reaches a value that is worked out at the top level, or by a function there."""
    draws: bool
    """Whether they import a drawing library."""


class Timeline:
    """The statements of a script's own modules, and then its own in one order of running."""

    def __init__(self, main: list[Parsed], modules: list[Script], own: Collection[str]) -> None:
        """`own` has the names by which those modules are imported."""
        self.files = [module.file for module in modules for _ in module.statements]
        """For each statement that is not the main script's, its module."""
        self.statements = [s for module in modules for s in module.statements] + main
        self.start = len(self.files)
        self._own = {"", *own}
        self.setters: dict[str, list[int]] = defaultdict(list)
        """For each name, the statements that bind or change it."""
        for position, statement in enumerate(self.statements):
            names = {*statement.binds, *statement.changes}
            if REFLECTION.intersection(statement.reads):
                names.add(ANY_NAME)
            for name in names:
                self.setters[name].append(position)

    def naming_in_text(self, name: str) -> list[int]:
        """The main script's statements that may set it, as `globals()["name"] = f` does."""
        mention = re.compile(rf"""['"]{name}['"]|def {name}\(""")
        reflective = (p for p in self.setters.get(ANY_NAME, []) if p >= self.start)
        return [p for p in reflective if mention.search(self.statements[p].text)]

    def may_sway(self, needs: Needs, end: int) -> bool:
        """Whether a statement that `needs` leaves out could still change a result.

        `np.seterr(all="raise")` does, for code that handles errors. `settings.RATE = 2` does, for
        code that reads `RATE`, if `settings` is its module.
        """
        if any(self.statements[position].handles_errors for position in needs.positions):
            return True
        return any(
            not needs.names.isdisjoint(statement.attributes_set)
            or not MODULE_CONTENTS.isdisjoint(statement.attributes + statement.reads)
            for statement in self.statements[:end]
        )

    def needs(
        self,
        roots: Iterable[str],
        end: int,
        dropped: Collection[int] = (),
        *,
        through_data: bool = True,
    ) -> Needs:
        """What `roots` reach among the statements before `end`, less those that are `dropped`.

        Without `through_data`, the search stops at a value that is worked out at the top level:
        `w = train(X)` is reached, and `train` is not.
        """
        pending, positions = [*roots, ANY_NAME], set[int]()
        names = set(pending)
        for name in pending:
            setters = self.setters.get(name, [])
            for position in setters[: bisect_left(setters, end)]:
                statement = self.statements[position]
                if position in positions or position in dropped:
                    continue
                positions.add(position)
                if through_data or statement.is_plain or statement.is_definition:
                    new = self._mentions(statement) - names
                    names |= new
                    pending += new
        reached = [self.statements[position] for position in positions]
        modules = {each.module for statement in reached for each in statement.imports} - self._own
        packages = set(map(package_of, modules))
        is_stateless = (
            packages <= STATELESS
            and not names & (REFLECTION | OUTSIDE)
            and not any(statement.changes for statement in reached)
        )
        is_plain = all(statement.is_plain for statement in reached)
        return Needs(
            positions=sorted(positions),
            names=names,
            is_enough=is_stateless and is_plain,
            self_contained=is_stateless and not any(s.attributes_set for s in reached),
            has_data=any(s.changes or not (s.is_plain or s.is_definition) for s in reached),
            draws=not packages.isdisjoint(DRAWING),
        )

    def _mentions(self, statement: Parsed) -> set[str]:
        if not self.start:
            return set(statement.reads)
        members = [each.member for each in statement.imports if each.member]
        return {*statement.reads, *statement.attributes, *members}  # `helpers.halve`
