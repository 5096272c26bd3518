"""Lays people's marks over one exercise's automatic verdict."""

from grader.gradebook.adjustments import describe, origin
from grader.gradebook.ledger import Ledger
from grader.records import Adjustment, ExerciseResult, Mark, Points, Question

SETTLE = "Take one out and give its file again, or settle it in `grader review`."


def tidy(points: float) -> Points:
    """To two decimals, and whole if it can be."""
    rounded = round(points, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def unmark(result: ExerciseResult) -> None:
    if result.mark:
        result.status, result.score = result.mark.automatic_status, result.mark.automatic_score
        result.mark = None


def apply_marks(result: ExerciseResult, rows: list[Adjustment], ledger: Ledger) -> Question | None:
    """`rows` are one student's, for this exercise. Returns the conflict among them, if any."""
    answer = result.answer_digest()
    setting = [row for row in rows if row.score is not None or row.rubric]
    result.mark = Mark(
        automatic_status=result.status,
        automatic_score=result.score,
        comments=list(dict.fromkeys(row.reason for row in rows if row.reason)),
        decisions=[row.decision for row in rows],
        by=rows[-1].by,
        at=rows[-1].at,
        stale=any(row.answer not in ("", answer) for row in rows),
    )
    if conflict := disagreement(setting) or _disputed_item(setting, ledger):
        result.mark.conflict = True
        result.status, result.score = "unmarked", 0
        return conflict
    if result.status == "unmarked" and not setting:
        return None  # A comment or a bonus does not say what the answer earns.

    score = result.score
    if setting:
        chosen = setting[0]
        items = [ledger.item(id)[0] for id in chosen.rubric]
        result.mark.rubric = [(item.text, tidy(item.points)) for item in items]
        score = score if chosen.score is None else chosen.score
        ceiling = max(score, result.max_score)
        score = min(ceiling, score + sum(item.points for item in items))
    if setting or any(row.points for row in rows):
        result.score = tidy(max(0, score + sum(row.points for row in rows)))
        if result.score >= result.max_score:
            result.status = "passed"
        elif result.status in ("passed", "unmarked"):
            result.status = "failed"
    return None


def disagreement(setting: list[Adjustment]) -> Question | None:
    """The conflict among rows that each set the same thing's score, unless they all agree."""
    if len({(row.score, frozenset(row.rubric)) for row in setting}) < 2:
        return None
    sides = "; ".join(f"{origin(row)} has {describe(row)}" for row in setting)
    decisions = [row.decision for row in setting]
    return _conflict(setting[0].exercise, f"Marks disagree: {sides}. {SETTLE}", decisions)


def _disputed_item(setting: list[Adjustment], ledger: Ledger) -> Question | None:
    for id in setting[0].rubric if setting else []:
        versions = ledger.item(id)
        if not versions:
            row = setting[0]
            advice = f"A rubric item that {origin(row)} used has been removed. Use `grader review`."
            return _conflict(row.exercise, advice, [each.decision for each in setting])
        if len({item.points for item in versions}) > 1:
            sides = "; ".join(f"{item.by} gives it {item.points:g}" for item in versions)
            advice = f"Markers disagree on {versions[0].text!r}: {sides}. Use `grader review`."
            return _conflict(setting[0].exercise, advice, [item.decision for item in versions])
    return None


def _conflict(exercise: str, advice: str, decisions: list[str]) -> Question:
    note = f"The mark for {exercise or 'this work'} is still being settled."
    return Question("conflict", note, advice, exercise, decisions)
