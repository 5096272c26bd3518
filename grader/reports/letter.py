"""One student's feedback as plain text, for where a page cannot be sent."""

from textwrap import indent

from grader.records import ExerciseResult, Results, StudentResult
from grader.reports import text
from grader.reports.columns import shown_exercises


def letter(results: Results, student: StudentResult) -> str:
    lines = [f"{results.course}: feedback for {text.label(student)}", "", _standing(student)]
    if student.changes:
        lines.append(f"  Raw score: {text.number(student.raw_score)}")
        lines += [f"  {text.change(change)}" for change in student.changes]
    lines += student.notes
    for name, result in shown_exercises(student).items():
        lines += ["", _heading(name, result)]
        lines += [indent(each, "  ") for each in _findings(result) + _remarks(result)]
    return text.printable("\n".join(lines)) + "\n"


def _standing(student: StudentResult) -> str:
    if student.score is not None:
        return f"Score: {text.number(student.score)} of {text.plural(student.max_score, 'point')}"
    if student.status == "unmarked":
        return "Your score will be known once a person has marked the rest."
    return "Not graded yet. This is not a zero: your instructor needs to look at the submission."


def _heading(name: str, result: ExerciseResult) -> str:
    if result.status == "unmarked":
        return f"{name}: {text.VERDICTS[result.status]}"
    verdict = "marked" if result.written else text.VERDICTS[result.status]
    return f"{name}: {text.number(result.score)}/{text.number(result.max_score)}, {verdict}"


def _findings(result: ExerciseResult) -> list[str]:
    """What the checks found."""
    if result.written:
        return []
    lines = []
    if result.carried:
        lines.append(f"Credit carried: tried again with a correct {', '.join(result.carried)}.")
    elif result.waiting_on:
        lines.append(f"This calls {', '.join(result.waiting_on)}, which you should fix first.")
    if result.failure:
        lines.append(f"Check failed: {result.failure}")
        if result.location:
            lines.append(f"  {'where':<10}{result.location}")
    elif result.message and not result.carried:
        lines.append(result.message)
    if result.diagnosis:
        lines.append(result.diagnosis)
    lines += [f"A small change at {place} passes every public check." for place in result.suspects]
    lines += [f"Instructor's check not passed: {c.title}" for c in result.hidden if not c.passed]
    return lines


def _remarks(result: ExerciseResult) -> list[str]:
    """What a marker wrote."""
    mark = result.mark
    if mark is None or mark.conflict:
        return []
    lines = [f"{text.signed(points)} {words}" for words, points in mark.rubric] + mark.comments
    if mark.automatic_status != "unmarked" and mark.automatic_score != result.score:
        lines.insert(0, f"A marker set this score. The checks gave {mark.automatic_score:g}.")
    return lines
