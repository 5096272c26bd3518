"""The files that `grade` derives from the results: the spreadsheet and the pages."""

import csv
import io
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader import files
from grader.records import Excerpt, Location, Results
from grader.reports import text
from grader.reports.overview import Overview, lost_points

TEMPLATES = Path(__file__).with_name("templates")
COLUMNS = ["id", "name", "status", "score", "max_score", "raw_score"]
TAME_ID = re.compile(r"(?ai)(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w[\w.-]{0,63}")
# Where Excel's separator is a semicolon, a new cell starts after each one, quoted or not.
FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[-+=@－＋＝＠])""")


def write_reports(results: Results, out: Path) -> None:
    _save(out / "grades.csv", _grades_csv(results))
    templates = _templates()
    pages = _page_names([student.id for student in results.students])
    feedback = templates.get_template("feedback.html")
    for student in results.students:
        page = feedback.render(student=student, course=results.course)
        _save(out / "feedback" / pages[student.id], page)
    index = templates.get_template("index.html")
    _save(out / "index.html", index.render(results=results, view=Overview(results), pages=pages))


def _save(path: Path, content: str) -> None:
    data = content.encode()
    if not path.is_file() or path.read_bytes() != data:
        files.write(path, data)


def _page_names(ids: list[str]) -> dict[str, str]:
    """An id that is not safe as it stands gets `~` and a digest; no tame id holds a `~`."""
    spellings = Counter(id_.lower() for id_ in ids)
    names = {}
    for id_ in ids:
        stem = id_
        if not TAME_ID.fullmatch(id_) or spellings[id_.lower()] > 1:
            readable = re.sub(r"\W+", "_", id_).strip("_")[:40] or "student"
            stem = f"{readable}~{sha256(ascii(id_).encode()).hexdigest()[:12]}"
        names[id_] = f"{stem}.html"
    return names


def _grades_csv(results: Results) -> str:
    names = list({name: None for student in results.students for name in student.exercises})
    headings = [f"{name} points" if name in (*COLUMNS, "notes") else name for name in names]
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow([*COLUMNS, *headings, "notes"])
    for student in results.students:
        graded = student.status == "graded"
        scores = {name: result.score for name, result in student.exercises.items() if graded}
        totals = [text.number(student.score), student.max_score, student.raw_score]
        who = [_cell(student.id), _cell(student.name), student.status]
        writer.writerow([*who, *totals, *map(scores.get, names), _cell(" | ".join(student.notes))])
    return sheet.getvalue()


def _cell(content: str) -> str:
    return FORMULA_START.sub(r"\1'", text.one_line(content))


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        finalize=lambda value: text.printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(text=text, listing=_listing, lost_points=lost_points)
    for name, file in (("style", "style.css"), ("script", "table.js")):
        source = (TEMPLATES / file).read_text("utf-8")
        digest = b64encode(sha256(source.encode()).digest()).decode()
        templates.globals.update({name: source, f"{name}_hash": digest})
    return templates


def _listing(excerpt: Excerpt, mark: Location | None) -> Iterator[tuple[int, str, bool]]:
    """Each line that is not blank, its true number, and whether it is the one to mark."""
    start = excerpt.start
    marked = mark.line if mark and (mark.file, mark.cell) == (start.file, start.cell) else None
    for number, line in enumerate(re.split(r"\r\n?|\n", excerpt.text), start.line):
        if line.strip() or number == marked:
            yield number, line, number == marked
