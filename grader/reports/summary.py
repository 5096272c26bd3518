"""The instructor's view of a class in the terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from grader.intake.names import briefly
from grader.records import Results
from grader.reports.columns import doubts, lost_points, obstacle
from grader.reports.overview import NEAR_ZERO_PERCENT, Overview
from grader.reports.text import UNCONFINED, label, number, one_line, percent, plural, say, show_time

MOST_ROWS = 40
MOST_CAUSES = 5
BAR = 30


def show_class(results: Results) -> None:
    """No line is wrapped or cut, so each can be found in a log."""
    for title, rows in _sections(results):
        if rows:
            say("\n  ".join([title, *(one_line(row).rstrip() for row in rows)]) + "\n")


def show_settings(results: Results) -> None:
    """The assignment, as it is stored."""
    policy, assignment = results.policy, results.assignment
    most = number(max((student.max_score for student in results.students), default=0))
    sources = Counter(row.source or "the marking desk" for row in policy.adjustments)
    gradebook = assignment.gradebook
    columns = {
        "ids under": gradebook.id_column,
        "grades under": gradebook.grade_column or gradebook.filled_column,
        "out of": number(gradebook.max_points),
    }
    named = [f"{what} {value}" for what, value in columns.items() if value]
    settings = {
        "katas": f"{', '.join(results.katas)} ({most} points)",
        "course": assignment.course_folder,
        "limits": ", ".join(f"{name}={value}" for name, value in assignment.limits.items()),
        "due": show_time(policy.due) or "no deadline",
        "late penalty": f"{policy.late_penalty:g}% a day" if policy.late_penalty else "none",
        "adjustments": ", ".join(f"{count} from {source}" for source, count in sources.items()),
        "removed": ", ".join(assignment.removed),
        "gradebook": ", ".join(filter(None, [gradebook.path, *named])),
    }
    lines = [f"{name:<14}{value}" for name, value in settings.items() if value]
    say("\n  ".join(["Assignment", *lines]) + "\n")


def _sections(results: Results) -> Iterator[tuple[str, list[str]]]:
    view = Overview(results)
    yield f"Needs attention: {len(view.attention)} not graded", _obstacles(view)
    flags = [f"{label(student)}: {' '.join(doubts(student))}" for student in view.flagged]
    yield f"Worth a look: {plural(len(flags), 'score')} may be wrong", flags
    advice = ["Their scores are blank until you mark their answers with `grader review`."]
    waiting = plural(len(view.unmarked), "student")
    yield f"Waiting to be marked: {waiting}", advice if view.unmarked else []
    title = f"Grades: {len(view.graded)} graded, median {view.median:.0f}%, mean {view.mean:.0f}%"
    if len(view.graded) <= MOST_ROWS:
        yield title, _grades(view)
    else:
        yield title, _distribution(view)
        yield f"Scored {NEAR_ZERO_PERCENT}% or less", _near_zero(view)
    yield "Pass rate", _pass_rates(view)
    yield "Commonest reasons for not passing", _commonest_causes(view)
    yield "Warning", [UNCONFINED] if results.sandbox == "none" else []


def _obstacles(view: Overview) -> list[str]:
    """A cause that many students share is given once."""
    by_cause = defaultdict(list)
    for student in view.attention:
        by_cause[obstacle(student)].append(label(student))
    rows = []
    for cause, names in by_cause.items():
        is_common = len(names) > MOST_CAUSES
        rows += [f"{who}: {cause}" for who in ([briefly(names, MOST_ROWS)] if is_common else names)]
    return rows


def _grades(view: Overview) -> list[str]:
    width = min(max((len(label(student)) for student in view.graded), default=0), 40)
    rows = []
    for student in view.graded:
        row = f"{label(student):<{width}}  {number(student.score):>5}/{number(student.max_score)}"
        lost = ", ".join(lost_points(student))
        rows.append(f"{row}  lost points: {lost}" if lost else row)
    return rows


def _distribution(view: Overview) -> list[str]:
    return [f"{band:>6}%  {_bar(count, len(view.graded))}" for band, count in view.bands.items()]


def _near_zero(view: Overview) -> list[str]:
    names = [label(student) for student in view.near_zero]
    return [briefly(names, MOST_ROWS)] if names else []


def _pass_rates(view: Overview) -> list[str]:
    width = max((len(tally.name) for tally in view.tallies), default=0)
    return [f"{tally.name:<{width}}  {_bar(tally.passed, tally.total)}" for tally in view.tallies]


def _commonest_causes(view: Overview) -> list[str]:
    causes = [
        (len(students), f"{tally.name}: {cause}")
        for tally in view.tallies
        for cause, students in tally.causes
    ]
    causes.sort(key=lambda cause: -cause[0])
    return [f"{count:>4} x {words}" for count, words in causes[:MOST_CAUSES]]


def _bar(count: int, total: int) -> str:
    return f"{'#' * (BAR * count // total):.<{BAR}} {percent(count, total):>3}%  {count} of {total}"
