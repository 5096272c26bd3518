"""The order of the search: one change, then a likely pair, then a second change after a first."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

from grader.checks.attempt import Finding
from grader.checks.checklist import Checklist
from grader.checks.diagnosis.known import catalogue_of, checksum_of, is_same_checksum
from grader.search import budget
from grader.search.changes import changes
from grader.search.context import POSSIBLE, Context
from grader.search.functions import Change, Function, Span
from grader.search.pairs import distance, is_nearer, likely_pairs
from grader.search.progress import recorded_case
from grader.search.trials import Outcome, Standing, Trials

SHARE_FOR_PROPOSALS = 0.2
SHARE_FOR_ONE_CHANGE = 0.55
SHARE_FOR_SECOND_CHANGES = 0.9
MOST_PAIRS = 48
MOST_LEADS = 2
MOST_CONFIRMATIONS = 5
MOST_FIRST_CHANGES = 4
MOST_SMALLER_CHANGES = 150
AT_A_TIME = 24
SECOND_CHANGES_IN_A_TURN = 3 * AT_A_TIME


@dataclass(frozen=True)
class Place:
    function: Function
    span: Span


@dataclass
class Found:
    places: list[Place]
    standing: Standing
    mistake_left: str = ""
    """If the change does not pass, the sentence of the known mistake that it leaves."""


@dataclass
class Candidate:
    """A change to a function and, once it has been tried, its outcome."""

    function: Function
    change: Change
    outcome: Outcome | None = None

    @property
    def standing(self) -> Standing:
        return self.outcome.standing if self.outcome else Standing.FAILS

    @property
    def places(self) -> list[Place]:
        return [Place(self.function, span) for span in self.change.places]


class Lead(NamedTuple):
    """A slight change that leaves just a known mistake, with that mistake's sentence."""

    candidate: Candidate
    mistake_left: str


class Finder:
    def __init__(
        self,
        trials: Trials,
        functions: list[Function],
        helpers: Mapping[str, int],
        checklist: Checklist,
    ) -> None:
        self._trials, self._functions, self._helpers = trials, functions, helpers
        self._checklist = checklist

    def find(self) -> Found | None:
        start = self._trials.begin(self._functions[0], recorded_case(self._checklist))
        if start is None:
            return None
        candidates = self._all_candidates()
        found = self._one_change(candidates, SHARE_FOR_ONE_CHANGE)
        if found or self._functions[0].is_variable:  # Two changes can hit one value by luck.
            return found
        found = self._likely_pair(start.finding, candidates)
        return found or self._one_of_two_mistakes(start.finding, candidates)

    def _all_candidates(self) -> list[Candidate]:
        candidates = []
        for function in self._functions:
            if self._trials.share_spent < SHARE_FOR_PROPOSALS:
                candidates += self._candidates(function)
        return sorted(candidates, key=lambda candidate: candidate.change.rank)

    def _one_of_two_mistakes(
        self, before: Finding | None, candidates: list[Candidate]
    ) -> Found | None:
        """Go on from changes that mend something, then spend what is left on untried ones."""
        leads = list(islice(self._leads(before, candidates), MOST_LEADS))
        firsts = [lead.candidate for lead in leads] or _promising(before, candidates)
        if found := self._second_change(firsts) or self._one_change(candidates, share=1):
            return found
        # While a likely change is untried, there may well be just one mistake.
        likely = (each for each in candidates if each.change.rank <= POSSIBLE)
        if leads and all(each.outcome for each in likely):
            return Found(leads[0].candidate.places, Standing.FAILS, leads[0].mistake_left)
        return None

    def _leads(self, before: Finding | None, candidates: list[Candidate]) -> Iterator[Lead]:
        mistakes = catalogue_of(self._checklist.suite).mistakes.get(self._checklist.spec.name, [])
        checksums = [known.checksum for known in mistakes if known.checksum]

        def looks_known(finding: Finding | None) -> bool:
            own = _checksum(finding)
            return any(is_same_checksum(own, known) for known in checksums)

        if not checksums or looks_known(before):
            return  # If it is one known mistake already, a change could only make it another.
        slight = [candidate for candidate in candidates if candidate.change.is_slight]
        alike = (each for each, after in _by_result(slight) if looks_known(after))
        for candidate in islice(alike, MOST_CONFIRMATIONS):
            if left := self._trials.known_mistake_left(candidate.function, candidate.change):
                yield Lead(candidate, left)

    def _candidates(self, function: Function) -> list[Candidate]:
        """The changes to the lines that a failing case reaches."""
        run = self._trials.watch(function)
        if not run.finding or not run.notes:
            return []
        helpers = {name: count for name, count in self._helpers.items() if name != function.name}
        proposed = changes(Context(function, run.notes, helpers))
        self._trials.work += budget.PROPOSAL * len(proposed)
        return [Candidate(function, change) for change in proposed]

    def _first_that_mends(
        self,
        candidates: Iterable[Candidate],
        share: float = 1,
        least: Standing = Standing.MENDS_ONE_FAULT,
    ) -> Candidate | None:
        """Try those that are new, in order, until that share of the budget is spent."""
        new = (candidate for candidate in candidates if not candidate.outcome)
        for function, group in groupby(new, key=lambda candidate: candidate.function):
            waiting = list(group)
            while waiting and self._trials.share_spent < share:
                some, waiting = waiting[:AT_A_TIME], waiting[AT_A_TIME:]
                outcomes = self._trials.judge(function, [each.change for each in some])
                for candidate, outcome in zip(some, outcomes, strict=False):
                    candidate.outcome = outcome
                    if outcome.standing >= least:
                        return candidate
                    if self._trials.share_spent >= 1:
                        return None
        return None

    def _one_change(self, candidates: list[Candidate], share: float) -> Found | None:
        """`y - p` is a better place to show than the whole line, which a minus would mend too."""
        if not (best := self._first_that_mends(candidates, share)):
            return None
        start, end = min(best.change.places).start, max(best.change.places).end
        inside = [
            other
            for other in candidates
            if other.function is best.function
            and other.change.size < best.change.size
            and other.change.rank <= max(best.change.rank, POSSIBLE)
            and all(start <= place.start and place.end <= end for place in other.change.places)
        ]
        smaller = sorted(inside[:MOST_SMALLER_CHANGES], key=lambda other: other.change.size)
        best = self._first_that_mends(smaller, least=best.standing) or best
        return Found(best.places, best.standing)

    def _likely_pair(self, before: Finding | None, candidates: list[Candidate]) -> Found | None:
        for function in self._functions:
            tried = (each for each in candidates if each.function is function)
            results = [(each.change, each.outcome.finding) for each in tried if each.outcome]
            pairs = islice(likely_pairs(before, results), MOST_PAIRS)
            if pair := self._first_that_mends(Candidate(function, change) for change in pairs):
                return Found(pair.places, pair.standing)
        return None

    def _second_change(self, firsts: list[Candidate]) -> Found | None:
        """Go on from the changes that seem to have mended something, a little from each in turn."""
        queues = [(first, self._changes_after(first)) for first in firsts]
        while queues and self._trials.share_spent < SHARE_FOR_SECOND_CHANGES:
            first, queue = queues.pop(0)
            turn = list(islice(queue, SECOND_CHANGES_IN_A_TURN))
            if second := self._first_that_mends(turn):
                own = [place for place in second.places if not first.change.cuts_into(place.span)]
                return Found(first.places + own, second.standing)
            queues += [(first, queue)] if turn else []
        return None

    def _changes_after(self, first: Candidate) -> Iterator[Candidate]:
        """A generator, so that nothing is spent on it before its turn comes."""
        try:
            changed = first.function.changed(first.change)
        except SyntaxError:  # Only a worker that lies can have run it.
            return
        yield from (each for each in self._candidates(changed) if each.change.rank <= POSSIBLE)


def _by_result(candidates: list[Candidate]) -> Iterator[tuple[Candidate, Finding]]:
    """For each way of failing the first probe, the first candidate that fails so."""
    seen = set()
    for candidate in candidates:
        finding = candidate.outcome and candidate.outcome.finding
        if finding and id(finding) not in seen:  # Changes that give one result share its finding.
            seen.add(id(finding))
            yield candidate, finding


def _checksum(finding: Finding | None) -> float:
    return checksum_of(finding.observations[0].got) if finding and finding.observations else 0


def _promising(before: Finding | None, candidates: list[Candidate]) -> list[Candidate]:
    """A few changes, each in a place of its own, that bring the result nearer."""
    ranked: list[tuple[float, Candidate]] = []
    near_enough = distance(before) / 2
    distances: dict[int, float | None] = {}  # Changes that give one result share its finding.
    for candidate in candidates:
        if not (outcome := candidate.outcome):
            continue
        if outcome.standing is Standing.PASSES_ONE_CASE:
            ranked.append((candidate.change.rank / 2 - outcome.probes_passed / 3 - 1, candidate))
            continue
        if id(after := outcome.finding) not in distances:
            left = distance(after)
            distances[id(after)] = left if left < near_enough or is_nearer(before, after) else None
        if (known := distances[id(after)]) is not None:
            ranked.append((known + candidate.change.rank / 10, candidate))
    best: dict[tuple[Span, ...], Candidate] = {}
    for _, candidate in sorted(ranked, key=lambda pair: pair[0]):
        best.setdefault(candidate.change.places, candidate)
    return list(best.values())[:MOST_FIRST_CHANGES]
