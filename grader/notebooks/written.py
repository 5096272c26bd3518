"""Gathers what a student wrote or drew for a question that a person marks."""

from grader.notebooks.document import RawCell
from grader.notebooks.matching import gist
from grader.notebooks.model import Master, Question, Role
from grader.records import Written

OTTERS_END = "<!-- END QUESTION -->"
MOST_TEXT = 100_000
MOST_OUTPUT = 5000
MOST_PICTURES = 12


def answer_cells(
    master: Master, question: Question, cells: list[RawCell], origins: list[int | None]
) -> list[int]:
    """The positions of its answer cells, and of the cells that were added after them."""
    own = set(question.answers) or {question.place}
    if not any(master.cells[index].role is Role.ANSWER for index in own):
        # A task is done in the cells below it, as far as the next question.
        end = min(
            (q.place for q in master.questions if q.place > question.place),
            default=len(master.cells),
        )
        own |= {i for i in range(question.place, end) if master.cells[i].role is Role.ANSWER}
    if own.isdisjoint(origins):  # The cell was deleted, and a new one may stand in its place.
        above = [origin for origin in origins if origin is not None and origin < min(own)]
        own |= {max(above)} if above else set()
    positions, is_inside = [], False
    for position, origin in enumerate(origins):
        is_inside = origin in own if origin is not None else is_inside
        is_inside &= OTTERS_END not in cells[position].text
        is_students = origin is None or (
            master.cells[origin].role is Role.ANSWER and origin >= min(question.answers or own)
        )
        if is_inside and is_students:
            positions.append(position)
    return positions


def written_answer(
    master: Master, question: Question, cells: list[RawCell], origins: list[int | None]
) -> Written:
    written, parts = Written(prompt=question.prompt), []
    for position in answer_cells(master, question, cells, origins):
        cell, origin = cells[position], origins[position]
        if origin is not None and gist(cell.text) == gist(master.cells[origin].blank):
            continue
        written.pictures = [*written.pictures, *cell.pictures()][:MOST_PICTURES]
        if cell.kind != "code":
            parts.append(cell.text)
        elif cell.text.strip():
            parts.append(_fenced(cell.text, "python"))
            parts += [
                _fenced(shown[:MOST_OUTPUT], "text")
                for shown in [cell.shown_text()]
                if shown.strip()
            ]
    written.text = "\n\n".join(parts)[:MOST_TEXT]
    return written


def _fenced(text: str, language: str) -> str:
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
