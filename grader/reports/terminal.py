"""One student's results as plain text, fit for any console, notebook or CI log."""

import shutil
import sys
from collections.abc import Mapping
from textwrap import fill

from grader.records import ExerciseResult, Suspect
from grader.reports.text import VERDICTS, is_mistake, log_safe, number, one_line, printable, rule

WIDTH = 80
PRINTED_LINES = 5
NAME_WIDTH = 22


def failure_text(name: str, result: ExerciseResult) -> str:
    title, place = one_line(f"{name}: {rule(result)}"), one_line(str(result.location or ""))
    lines = [f"{title}  {place:>{max(WIDTH - len(title) - 2, 0)}}".rstrip()]
    if result.failure:
        for label, text in result.failure.rows():  # A call stays on one line, to be pasted.
            lines.append(_row(label, text) if label == "call" else _folded(_row(label, text), 12))
    else:
        lines += [f"  {line.strip()}" for line in result.message.split("\n")[1:]]
    if result.diagnosis:
        lines.append(_folded(f"  {one_line(result.diagnosis)}", 2))
    lines += [line for suspect in result.suspects for line in _underlined(suspect, result)]
    if result.flag and result.flag != result.diagnosis:
        lines.append(_folded(f"  {one_line(result.flag)}", 2))
    if result.note and result.failure:
        lines.append(_folded(f"  {one_line(result.note)}", 2))
    if printed := printable(result.output).rstrip().splitlines():
        shown = [line[:WIDTH] + "..." * (len(line) > WIDTH) for line in printed[:PRINTED_LINES]]
        if len(printed) > PRINTED_LINES:
            shown.append(f"... and {len(printed) - PRINTED_LINES} more")
        lines.append(_row("printed", "\n".join(shown)))
    return log_safe("\n".join(lines))


def _underlined(suspect: Suspect, result: ExerciseResult) -> list[str]:
    """The student's line, with a mark under the part where a small change makes it pass."""
    for excerpt in result.code:
        lines, index = excerpt.text.split("\n"), suspect.line - excerpt.start.line
        same_text = (excerpt.start.file, excerpt.start.cell) == (suspect.file, suspect.cell)
        if same_text and 0 <= index < len(lines):
            line = lines[index]
            end = suspect.end_column if suspect.end_line == suspect.line else len(line)
            before = len(printable(line[: suspect.column].lstrip()))
            marks = " " * before + "^" * max(len(printable(line[suspect.column : end])), 1)
            return [
                f"  A small change here makes it pass, at {one_line(str(suspect))}:",
                f"      {printable(line.strip())}",
                f"      {marks}",
            ]
    return [f"  A small change makes it pass, at {one_line(str(suspect))}."]


def exercise_line(name: str, result: ExerciseResult, width: int = NAME_WIDTH) -> str:
    if result.status == "passed":
        mark, state = "ok", result.note
    elif result.waiting_on:
        mark, state = "..", f"waiting on {', '.join(result.waiting_on)}"
    elif result.status == "not_started":
        mark, state = "  ", f"to do: {result.message}" if result.failure else "to do"
        state = f"to do: {result.diagnosis}" if result.diagnosis else state
    elif result.status == "unmarked":
        mark, state = "--", "a person marks this"
    else:
        mark, state = "!!", f"{VERDICTS[result.status]}: {rule(result)}"
    if result.carried:
        state = f"credit carried past {', '.join(result.carried)}"
    points = f"{number(result.score):>2}/{number(result.max_score):<2}" if result.max_score else ""
    line = f"[{mark}] {name:<{width}} {points:<5}  {state}"
    return log_safe(one_line(line.rstrip()))


def student_text(
    exercises: dict[str, ExerciseResult],
    *,
    every: bool = False,
    counts: Mapping[str, int] | None = None,
) -> str:
    """Unless `every` exercise is wanted, a kata that is all done or all to do takes one line.

    `counts` says how many exercises each kata has, where only some may have been checked.
    """
    katas: dict[str, dict[str, ExerciseResult]] = {}
    for name, result in exercises.items():
        katas.setdefault(result.kata, {})[name] = result
    current, width = current_exercise(exercises), max(map(len, [" " * NAME_WIDTH, *exercises]))
    lines = []
    for kata, members in katas.items():
        statuses = {result.status for result in members.values()}
        has_news = any(r.carried or r.note or r.diagnosis for r in members.values())
        count = counts[kata] if counts else len(members)
        is_uniform = statuses in ({"passed"}, {"not_started"}) and count == len(members)
        if every or current in members or has_news or not is_uniform:
            part = f", for {len(members)} of its {count} exercises" * (count > len(members))
            lines.append(f"{kata}: {_points(members)}{part}")
            lines += [f"  {exercise_line(*member, width)}" for member in members.items()]
        else:
            state = "all passed" if "passed" in statuses else "to do"
            lines.append(f"{kata}: {_points(members)}, {state}")
    unchecked = sum(counts.values()) - len(exercises) if counts else 0
    if not exercises:
        advice = "Nothing was graded."
    elif current is None and unchecked:
        advice = f"What was checked passes; {unchecked} other exercises were not checked."
    elif current is None:
        is_all = all(result.status == "passed" for result in exercises.values())
        advice = "Every exercise passes." if is_all else "The rest is for a person to mark."
    elif exercises[current].status == "not_started":
        if exercises[current].failure:  # It is half written, and may have printed something.
            lines += ["", failure_text(current, exercises[current])]
        advice = f"Next: write {current} in {exercises[current].kata}."
    else:
        lines += ["", failure_text(current, exercises[current])]
        advice = f"Next: fix {current}."
    hint = f" For a hint, run: grader hint {current}" if current else ""
    return log_safe("\n".join([*lines, "", f"Total: {_points(exercises)}. {advice}{hint}"]))


def current_exercise(exercises: dict[str, ExerciseResult]) -> str | None:
    """The first mistake, or else the first gap, preferring a kata that has been begun."""
    begun = {result.kata for result in exercises.values() if result.status != "not_started"}
    ranks = {
        name: (
            not is_mistake(result),
            not result.failure or bool(result.waiting_on),
            result.kata not in begun,
        )
        for name, result in exercises.items()
        if result.status not in ("passed", "unmarked")
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def _points(exercises: dict[str, ExerciseResult]) -> str:
    score = sum(result.score for result in exercises.values())
    most = sum(result.max_score for result in exercises.values())
    if not most:  # As in a kit whose points all lie in hidden tests.
        passed = sum(result.status == "passed" for result in exercises.values())
        return f"{passed} of {len(exercises)} passed"
    return f"{number(score)}/{number(most)} points"


def _folded(text: str, indent: int) -> str:
    """A terminal would break a long line inside a word. In a log it is left whole, to be found."""
    if not sys.stdout.isatty():
        return text
    width, margin = max(shutil.get_terminal_size().columns, 40), " " * indent
    return "\n".join(fill(line, width, subsequent_indent=margin) for line in text.split("\n"))


def _row(label: str, text: str) -> str:
    return f"  {label:<10}" + text.replace("\n", "\n" + " " * 12)
