"""Lists, sets and strings: which items are missing, extra or out of order?"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checks.batch import Observation
from grader.checks.comparing import is_sequence, items, unsupported
from grader.runtime.values import as_key, plain

Items = list[Any]
LONGEST = 2_000


def _is_within(few: Items, many: Items) -> bool:
    """Whether `few` is `many` with some items left out."""
    rest = iter(many)
    return len(few) < len(many) and all(item in rest for item in few)


LISTS: dict[str, Callable[[Items, Items], bool]] = {
    "The result is empty. Is anything ever added to it, and is that what is returned?": (
        lambda got, want: not got
    ),
    "The items are right, but in reverse order.": lambda got, want: got == want[::-1],
    "The items are right, but not in the right order.": (
        lambda got, want: Counter(got) == Counter(want)
    ),
    "The result holds only the first of the right items. Does the loop end after one round, as "
    "it does with a `return` inside it?": lambda got, want: got == want[:1],
    "The items are right, but the last one is missing. Does a loop or slice stop one short?": (
        lambda got, want: got == want[:-1]
    ),
    "The items are right, but the first one is missing. Does a loop or slice start at 1?": (
        lambda got, want: got == want[1:]
    ),
    "The items are right, but there is one too many at the end.": (
        lambda got, want: got[:-1] == want
    ),
    "The result begins rightly, but ends too soon.": lambda got, want: got == want[: len(got)],
    "The result begins rightly, but goes on after it should end.": (
        lambda got, want: got[: len(want)] == want
    ),
    "The right items are there, but some of them too often.": (
        lambda got, want: set(got) == set(want) and Counter(got) > Counter(want)
    ),
    "Items that should repeat appear only once.": (
        lambda got, want: len(got) == len(set(got)) < len(want) and set(got) == set(want)
    ),
    "Every item in the result is right, but some are missing.": _is_within,
    "The right items are there, but with others that do not belong.": (
        lambda got, want: _is_within(want, got)
    ),
}
TEXTS: dict[str, Callable[[str, str], bool]] = {
    "The text is right but for white space at its ends.": (
        lambda got, want: got.strip() == want.strip()
    ),
    "The text is right but for its white space.": (
        lambda got, want: "".join(got.split()) == "".join(want.split())
    ),
    "The text is right but for upper and lower case.": lambda got, want: (
        got.lower() == want.lower()
    ),
    "The text is right, but backwards.": lambda got, want: got == want[::-1],
    "The text is right, but its last character is missing.": lambda got, want: got == want[:-1],
    "The text is right, but its first character is missing.": lambda got, want: got == want[1:],
    "The text is right, but has one character too many at the end.": (
        lambda got, want: got[:-1] == want
    ),
}


def diagnose_text(wrong: list[Observation]) -> str | None:
    pairs = [(s.got, s.expected) for s in wrong if type(s.got) is type(s.expected) is str]
    if len(pairs) < len(wrong):
        return None
    return next((text for text, fits in TEXTS.items() if all(fits(*p) for p in pairs)), None)


def diagnose_sequences(alike: list[Observation], wrong: list[Observation]) -> str | None:
    if all(isinstance(value, frozenset) for s in wrong for value in (s.got, s.expected)):
        return _of_sets([(seen.got, seen.expected) for seen in wrong])
    values = [value for seen in wrong for value in (seen.got, seen.expected)]
    if not all(is_sequence(value) and len(items(value)) <= LONGEST for value in values):
        return None
    if unsupported([as_key(value) for value in values]):  # Dicts, for one, would all look alike.
        return None
    # An array of a fixed size is a formula's result, and it is chance if some entries agree.
    arrays: list[Any] = [seen for seen in wrong if _from_arrays(seen)]
    if arrays and all(seen.got.shape == seen.expected.shape for seen in arrays):
        return None
    if len(alike) > 1 and all(_is_an_argument(seen) for seen in alike):
        return "The result is the argument, unchanged. Is the value that you work out thrown away?"
    pairs = [(_keys(seen.got), _keys(seen.expected)) for seen in wrong]
    return next((text for text, fits in LISTS.items() if all(fits(*p) for p in pairs)), None)


def _from_arrays(seen: Observation) -> bool:
    has_array = any(isinstance(argument, np.ndarray) for argument in seen.claim.got.call.args)
    return has_array and isinstance(seen.got, np.ndarray) and isinstance(seen.expected, np.ndarray)


def _is_an_argument(seen: Observation) -> bool:
    given = (a for a in seen.claim.got.call.args if isinstance(a, list | tuple))
    return any(_keys(plain(argument)) == _keys(seen.got) for argument in given)


def _keys(sequence: Any) -> Items:
    return [repr(as_key(item)) for item in items(sequence)]


def _of_sets(pairs: list[tuple[Any, Any]]) -> str | None:
    if all(got < want for got, want in pairs):
        return "Every item in the result is right, but some are missing."
    if all(got > want for got, want in pairs):
        return "The right items are there, but with others that do not belong."
    return None
