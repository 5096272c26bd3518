"""Every small change to one function that is worth a try, the likeliest first."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from grader.search.calls import call_changes
from grader.search.context import POSSIBLE, Context
from grader.search.functions import Change
from grader.search.operators import operator_changes
from grader.search.statements import statement_changes
from grader.search.values import value_changes


def changes(context: Context) -> list[Change]:
    function = context.function
    proposed: list[Change] = []
    for node in function.nodes:
        proposed += statement_changes(node, context)
        if isinstance(node, ast.expr | ast.stmt) and context.is_reached(node):
            for propose in (operator_changes, call_changes, value_changes):
                proposed += propose(node, context)
    proposed.sort(key=lambda change: (change.rank, change.size, len(change.splices[0][1])))
    distinct: dict[object, Change] = {}
    for change in proposed:
        if any(function.source[start:end] != text for (start, end), text in change.splices):
            distinct.setdefault(change.splices, change)
    singles = list(distinct.values())
    return sorted([*singles, *_repeated(singles, context)], key=lambda change: change.rank)


def _repeated(singles: list[Change], context: Context) -> Iterator[Change]:
    """A slip is often made the same way throughout, so make its change in every place at once."""
    alike: dict[tuple[str, str], list[Change]] = defaultdict(list)
    for change in singles:
        if len(change.splices) == 1 and change.rank <= POSSIBLE:
            [((start, end), text)] = change.splices
            alike[context.function.source[start:end], text].append(change)
    for group in alike.values():
        if 2 <= len(group) <= 4:
            yield replace(reduce(Change.together_with, group), rank=group[0].rank + 1)
