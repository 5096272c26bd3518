"""Finds an exercise's candidates: each definition of it, at each moment when it may be right.

A function is right if it passes when it is defined, or at the end of its file. It is also tried in
between, just after a statement that sets something which it uses.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from grader.course.definitions import Kind
from grader.course.model import ExerciseSpec
from grader.records import Location
from grader.source.candidates import Candidate
from grader.source.needs import Timeline
from grader.source.runs import MOST_SCRIPTS, Run

MOMENTS_AT_EACH_END = 3
"""Of the statements below a definition that it depends on, so many of the first and last count."""
MOST_DEFINITIONS = 10
MOST_COPIES = 100
"""Definitions that are looked at, since copies of one answer count as one."""


@dataclass
class Answers:
    """All that a submission has for one exercise."""

    definitions: list[list[Candidate]]
    """For each definition, from the newest, its moments in the order in which to try them."""
    capped: bool
    """Whether there were more definitions than are tried."""
    template: Candidate | None
    """An untouched template, which is not worth running."""


def answers_to(spec: ExerciseSpec, runs: list[Run], also_needed: Collection[str] = ()) -> Answers:
    """`also_needed` has the other names that the exercise's checks ask for."""
    # Where two katas have an exercise of one name, each kata's own file answers only its own.
    runs = [run for run in runs if spec.name not in run.project.exercises_of(run.file)]
    found = [each for run in runs for each in _definitions(spec, run, also_needed)]
    found.sort(key=lambda each: not each.seems_an_answer)
    template = next((each for each in found if each.is_template), None)
    written = [each for each in found if not each.is_template]
    definitions, left_out = _newest_different(written)
    has_too_many_files = len({run.file for run in runs}) == MOST_SCRIPTS
    capped = has_too_many_files or any(each.seems_an_answer for each in left_out)
    return Answers(definitions, capped, template)


def _newest_different(written: list[Candidate]) -> tuple[list[list[Candidate]], list[Candidate]]:
    """The moments of each definition that is to be tried, and the definitions beyond the cap."""
    definitions: list[list[Candidate]] = []
    seen: set[tuple[str, ...]] = set()
    places: set[Location] = set()  # One place gives two definitions if its cells ran out of order.
    for index, latest in enumerate(written[:MOST_COPIES]):
        moments = []
        for moment in _moments(latest):
            if (fingerprint := moment.fingerprint()) not in seen:
                seen.add(fingerprint)
                moments.append(moment)
        if moments:
            places.add(latest.definition.start)
            if len(places) > MOST_DEFINITIONS:
                return definitions, written[index:]
            definitions.append(moments)
    return definitions, written[MOST_COPIES:]


def _definitions(spec: ExerciseSpec, run: Run, also_needed: Collection[str]) -> Iterator[Candidate]:
    """Each statement of the main script that binds one of the exercise's names."""
    for name in [spec.global_name] if spec.kind is Kind.METHOD else spec.names:
        found, end = [], len(run.timeline.statements)
        for position in reversed(_binders(spec, name, run.timeline)):
            found.append(Candidate(run, spec, name, position, end, roots=[name, *also_needed]))
            if position not in run.superseded:
                end = position
        yield from (each for each in found if each.seems_an_answer)
        # A name is mostly given to a function, as in `loss = make(2)`, before it is reused for
        # values. So after the last of these come the first ones, lest the cap should cut them off.
        others = [each for each in found if not each.seems_an_answer]
        yield from [*others[:1], *reversed(others[1:])]


def _binders(spec: ExerciseSpec, name: str, timeline: Timeline) -> list[int]:
    """The statements that bind a name or, failing those, the first that may set it indirectly."""
    own = {p: timeline.statements[p] for p in timeline.setters.get(name, []) if p >= timeline.start}
    binders = [position for position, statement in own.items() if name in statement.binds]
    if not binders:  # A function may set it through `global`, or any code through `globals()`.
        changers = [p for p in own if own[p].is_definition or spec.kind is Kind.VARIABLE]
        return (changers or timeline.naming_in_text(name))[:1]
    # What is imported from the kata's own file is tried there.
    return [p for p in binders if all(each.module != spec.kata for each in own[p].imports)]


def _moments(latest: Candidate) -> list[Candidate]:
    """`latest`, and the same definition at earlier moments. The cheapest come first."""
    statements, is_variable = latest.run.timeline.statements, latest.spec.kind is Kind.VARIABLE
    used_below = [position for position in latest.needs.positions if position > latest.position]
    if not used_below and latest.needs.is_enough:
        return [latest]
    if is_variable:  # Its value no longer follows those that it was worked out from.
        used_below = [p for p in used_below if latest.name in statements[p].changes]
    last_statements = {
        latest.position,
        *_rest_of_its_cell(latest)[-1:],
        *_checks_of(latest)[-2:],
        *_ends(used_below),
        *_ends([position for position in used_below if statements[position].is_definition]),
    }
    earlier = [latest.at(last + 1) for last in sorted(last_statements, reverse=True)]
    if is_variable:  # One run of the whole file serves every variable.
        return [latest, *earlier]
    return sorted([latest, *earlier], key=lambda each: 0 if each.needs.is_enough else each.end)


def _ends(positions: list[int]) -> list[int]:
    return positions[:MOMENTS_AT_EACH_END] + positions[-MOMENTS_AT_EACH_END:]


def _rest_of_its_cell(candidate: Candidate) -> list[int]:
    statements, cell = candidate.run.timeline.statements, candidate.definition.start.cell
    below = range(candidate.position, candidate.end) if cell else ()
    return [position for position in below if statements[position].start.cell == cell]


def _checks_of(candidate: Candidate) -> list[int]:
    """Where a notebook calls `check("name")` on it."""
    statements = candidate.run.timeline.statements
    return [
        position
        for position in range(candidate.position, candidate.end)
        if "check" in statements[position].reads and candidate.name in statements[position].strings
    ]
