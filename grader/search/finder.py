"""The order of the search: one change, then a likely pair, then a second change after a first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from grader.checks.attempt import Finding
from grader.search.changes import changes
from grader.search.context import POSSIBLE, Context
from grader.search.functions import Change, Function, Span
from grader.search.pairs import distance, is_nearer, likely_pairs
from grader.search.trials import Outcome, Standing, Trials

SHARE_FOR_ONE_CHANGE = 0.6
MOST_PAIRS = 40
MOST_SMALLER_CHANGES = 150
SECOND_CHANGES_AT_A_TIME = 60


@dataclass(frozen=True)
class Place:
    function: Function
    span: Span


@dataclass
class Found:
    places: list[Place]
    standing: Standing


@dataclass
class Candidate:
    function: Function
    change: Change
    outcome: Outcome | None = None

    def found(self, standing: Standing) -> Found:
        return Found([Place(self.function, span) for span in self.change.places], standing)


class Finder:
    def __init__(self, trials: Trials, functions: list[Function], helpers: Sequence[str]) -> None:
        self._trials, self._functions, self._helpers = trials, functions, helpers
        self.contexts: list[Context] = []
        """One for each function that the failing case reaches."""

    def find(self) -> Found | None:
        if not (start := self._trials.begin(self._functions[0])):
            return None
        for function in self._functions:
            if self._trials.share_spent < 0.2 and (context := self._context(function)):
                self.contexts.append(context)
        candidates = [Candidate(c.function, change) for c in self.contexts for change in changes(c)]
        candidates.sort(key=lambda candidate: candidate.change.rank)
        single = self._one_change(candidates, SHARE_FOR_ONE_CHANGE)
        return (
            single
            or self._likely_pair(start.finding, candidates)
            or self._second_change(start.finding, candidates)
            or self._one_change(candidates, 1)
        )

    def _context(self, function: Function) -> Context | None:
        run = self._trials.watch(function)
        helpers = [name for name in self._helpers if name != function.name]
        return Context(function, run.notes, helpers) if run.finding and run.notes else None

    def _try(self, candidate: Candidate) -> Standing:
        if not candidate.outcome:
            candidate.outcome = self._trials.judge(candidate.function, candidate.change)
        return candidate.outcome.standing

    def _one_change(self, candidates: list[Candidate], share: float) -> Found | None:
        for candidate in candidates:
            if self._trials.share_spent >= share:
                break
            if (standing := self._try(candidate)) >= Standing.MENDS_ONE_FAULT:
                return self._smallest(candidate, standing, candidates)
        return None

    def _smallest(self, best: Candidate, standing: Standing, others: list[Candidate]) -> Found:
        """`y - p` is a better place to show than the whole line, which a minus would mend too."""
        start, end = min(best.change.places).start, max(best.change.places).end
        inside = [
            other
            for other in others
            if other.function is best.function
            and other.change.size < best.change.size
            and other.change.rank <= max(best.change.rank, POSSIBLE)
            and all(start <= place.start and place.end <= end for place in other.change.places)
        ]
        for other in sorted(inside[:MOST_SMALLER_CHANGES], key=lambda other: other.change.size):
            if self._trials.share_spent < 1 and self._try(other) >= standing:
                return other.found(self._try(other))
        return best.found(standing)

    def _likely_pair(self, before: Finding | None, candidates: list[Candidate]) -> Found | None:
        for context in self.contexts:
            tried = (c for c in candidates if c.function is context.function)
            results = [(c.change, c.outcome.finding) for c in tried if c.outcome]
            for change in islice(likely_pairs(before, results), MOST_PAIRS):
                pair = Candidate(context.function, change)
                if self._trials.share_spent < 1 and self._try(pair) >= Standing.MENDS_ONE_FAULT:
                    return pair.found(self._try(pair))
        return None

    def _second_change(self, before: Finding | None, candidates: list[Candidate]) -> Found | None:
        """Go on from the changes that seem to have mended something, a little from each in turn."""
        firsts = _promising(before, candidates)
        queues = [(first, self._changes_after(first)) for first in firsts]
        while queues:
            first, queue = queues.pop(0)
            turn = list(islice(queue, SECOND_CHANGES_AT_A_TIME))
            for second in turn:
                if self._trials.share_spent >= 1:
                    return None
                if (standing := self._try(second)) >= Standing.MENDS_ONE_FAULT:
                    places = first.found(standing).places + second.found(standing).places
                    return Found(places, standing)
            queues += [(first, queue)] if turn else []
        return None

    def _changes_after(self, first: Candidate) -> Iterator[Candidate]:
        if context := self._context(first.function.changed(first.change)):
            likely = (change for change in changes(context) if change.rank <= POSSIBLE)
            yield from (Candidate(context.function, change) for change in likely)


def _promising(before: Finding | None, candidates: list[Candidate]) -> list[Candidate]:
    """Up to three changes, each in a place of its own, that bring the result nearer."""
    ranked: list[tuple[float, Candidate]] = []
    for candidate in candidates:
        if not (outcome := candidate.outcome):
            continue
        if outcome.standing is Standing.PASSES_ONE_CASE:
            ranked.append((-outcome.probes_passed, candidate))
        elif is_nearer(before, outcome.finding) or distance(outcome.finding) < distance(before) / 2:
            ranked.append((distance(outcome.finding) + candidate.change.rank / 10, candidate))
    best: dict[tuple[Span, ...], Candidate] = {}
    for _, candidate in sorted(ranked, key=lambda pair: pair[0]):
        best.setdefault(candidate.change.places, candidate)
    return list(best.values())[:3]
