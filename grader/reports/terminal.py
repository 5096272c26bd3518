"""One student's results as plain text, fit for any console, notebook or CI log."""

import shutil
import sys
from textwrap import fill

from grader.records import ExerciseResult
from grader.reports.text import VERDICTS, is_mistake, log_safe, one_line, printable, rule

WIDTH = 80
PRINTED_LINES = 5


def failure_text(name: str, result: ExerciseResult) -> str:
    title, place = one_line(f"{name}: {rule(result)}"), one_line(str(result.location or ""))
    lines = [f"{title}  {place:>{max(WIDTH - len(title) - 2, 0)}}".rstrip()]
    if result.failure:
        lines += [_folded(_row(label, text), 12) for label, text in result.failure.rows()]
    else:
        lines += [f"  {line.strip()}" for line in result.message.split("\n")[1:]]
    if result.diagnosis:
        lines.append(_folded(f"  {one_line(result.diagnosis)}", 2))
    if printed := printable(result.output).rstrip().splitlines():
        shown = [line[:WIDTH] + "..." * (len(line) > WIDTH) for line in printed[:PRINTED_LINES]]
        if len(printed) > PRINTED_LINES:
            shown.append(f"... and {len(printed) - PRINTED_LINES} more")
        lines.append(_row("printed", "\n".join(shown)))
    return log_safe("\n".join(lines))


def exercise_line(name: str, result: ExerciseResult) -> str:
    if result.status == "passed":
        mark, state = "ok", ""
    elif result.waiting_on:
        mark, state = "..", f"waiting on {', '.join(result.waiting_on)}"
    elif result.status == "not_started":
        mark, state = "  ", "to do"
    else:
        mark, state = "!!", f"{VERDICTS[result.status]}: {rule(result)}"
    if result.carried:
        state = f"credit carried past {', '.join(result.carried)}"
    line = f"[{mark}] {name:<22} {result.score:>2}/{result.max_score:<2}  {state}"
    return log_safe(one_line(line.rstrip()))


def student_text(exercises: dict[str, ExerciseResult], *, every: bool = False) -> str:
    """Unless `every` exercise is wanted, a kata that is all done or all to do takes one line."""
    katas: dict[str, dict[str, ExerciseResult]] = {}
    for name, result in exercises.items():
        katas.setdefault(result.kata, {})[name] = result
    current = current_exercise(exercises)
    lines = []
    for kata, members in katas.items():
        statuses = {result.status for result in members.values()}
        carried = any(result.carried for result in members.values())
        if every or current in members or carried or statuses not in ({"passed"}, {"not_started"}):
            lines.append(f"{kata}: {_points(members)}")
            lines += [f"  {exercise_line(*member)}" for member in members.items()]
        else:
            state = "all passed" if "passed" in statuses else "to do"
            lines.append(f"{kata}: {_points(members)}, {state}")
    if current is None:
        advice = "Every exercise passes." if exercises else "Nothing was graded."
    elif exercises[current].status == "not_started":
        advice = f"Next: write {current} in {exercises[current].kata}."
    else:
        lines += ["", failure_text(current, exercises[current])]
        advice = f"Next: fix {current}."
    hint = " For a hint, run: grader hint" if current else ""
    return log_safe("\n".join([*lines, "", f"Total: {_points(exercises)}. {advice}{hint}"]))


def current_exercise(exercises: dict[str, ExerciseResult]) -> str | None:
    """The first mistake, or else the first gap, preferring a kata that has been begun."""
    begun = {result.kata for result in exercises.values() if result.status != "not_started"}
    ranks = {
        name: (not is_mistake(result), result.kata not in begun)
        for name, result in exercises.items()
        if result.status != "passed"
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def _points(exercises: dict[str, ExerciseResult]) -> str:
    score = sum(result.score for result in exercises.values())
    return f"{score}/{sum(result.max_score for result in exercises.values())} points"


def _folded(text: str, indent: int) -> str:
    """A terminal would break a long line inside a word. In a log it is left whole, to be found."""
    if not sys.stdout.isatty():
        return text
    width, margin = max(shutil.get_terminal_size().columns, 40), " " * indent
    return "\n".join(fill(line, width, subsequent_indent=margin) for line in text.split("\n"))


def _row(label: str, text: str) -> str:
    return f"  {label:<10}" + text.replace("\n", "\n" + " " * 12)
