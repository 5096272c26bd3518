"""Finding a student by an id as people type it, and as spreadsheets save it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from unicodedata import normalize

from grader.records import StudentResult

Finder = Callable[[str], StudentResult | None]
INVISIBLE = re.compile("[\u200b\ufeff]")
NUMERIC = re.compile(r"""(?:'|=")?0*(\d+)(?:\.0|")?""")


def loose_id(id: str) -> str:
    """An id without what typists and spreadsheets change: `AB1` is `ab1`, and `007` is `7`."""
    id = INVISIBLE.sub("", normalize("NFC", id)).casefold()
    digits = NUMERIC.fullmatch(id)
    return digits[1] if digits else id


def finder(students: Iterable[StudentResult]) -> Finder:
    """Case and leading zeros count only where they tell two students apart."""
    exact = {student.id: student for student in students}

    @cache
    def by_loose_id() -> dict[str, StudentResult]:
        alike = Counter(map(loose_id, exact))
        return {loose: each for id, each in exact.items() if alike[loose := loose_id(id)] == 1}

    return lambda id: exact.get(normalize("NFC", id)) or by_loose_id().get(loose_id(id))
