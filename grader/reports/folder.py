"""The files that `grade` derives from the results: the spreadsheet and the pages."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from hashlib import sha256

from grader.records import Results
from grader.reports.pages import class_page, feedback_page
from grader.reports.spreadsheet import grades_csv

TAME_ID = re.compile(r"(?ai)(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w[\w.-]{0,63}")


def reports(results: Results, only: Container[str] | None = None) -> Iterator[tuple[str, bytes]]:
    """Each file's name in the results folder, and its content.

    With `only`, the feedback pages of students with other ids are left out.
    """
    yield "grades.csv", grades_csv(results).encode()
    pages = page_names([student.id for student in results.students])
    for student in results.students:
        if only is None or student.id in only:
            yield f"feedback/{pages[student.id]}", feedback_page(results, student).encode()
    yield "index.html", class_page(results, pages).encode()


def page_names(ids: list[str]) -> dict[str, str]:
    """An id that is not safe as it stands gets `~` and a digest; no tame id holds a `~`."""
    spellings = Counter(id_.lower() for id_ in ids)
    names = {}
    for id_ in ids:
        stem = id_
        if not TAME_ID.fullmatch(id_) or (spellings[id_.lower()] > 1 and id_ != id_.lower()):
            readable = re.sub(r"\W+", "_", id_).strip("_")[:40] or "student"
            stem = f"{readable}~{sha256(ascii(id_).encode()).hexdigest()[:12]}"
        names[id_] = f"{stem}.html"
    return names
