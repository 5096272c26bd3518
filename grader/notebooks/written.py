"""Gathers what a student wrote or drew for a question that a person marks."""

from grader.notebooks.document import RawCell
from grader.notebooks.model import Master, Question, Role
from grader.records import Written

OTTERS_END = "<!-- END QUESTION -->"
MOST_TEXT = 100_000
MOST_OUTPUT = 5000
MOST_PICTURES = 12


def is_task(master: Master, question: Question) -> bool:
    """Whether it has no answer cell, so that the student chooses where to do it."""
    return all(master.cells[index].role is not Role.ANSWER for index in question.answers)


def answer_cells(
    master: Master, question: Question, cells: list[RawCell], origins: list[int | None]
) -> list[int]:
    """The positions of its answer cells, and of the cells that were added after them."""
    own = set(question.answers) or {question.place}
    if is_task(master, question):
        later = [other.place for other in master.questions if other.place > question.place]
        own = set(range(question.place, min(later, default=len(master.cells))))
    starts = set(own)
    if own.isdisjoint(origins):  # The cell was deleted, and a new one may stand in its place.
        starts = {max((o for o in origins if o is not None and o < min(own)), default=-1)}
    positions, is_inside = [], False
    for position, origin in enumerate(origins):
        if origin is not None:
            is_inside = origin in starts
        is_inside = is_inside and OTTERS_END not in cells[position].text
        is_answer = origin is None or (origin in own and master.cells[origin].role is Role.ANSWER)
        if is_inside and is_answer:
            positions.append(position)
    return positions


def written_answer(question: Question, cells: list[RawCell]) -> Written:
    parts = []
    for cell in cells:
        if cell.kind != "code":
            parts.append(cell.text)
        elif cell.text.strip():
            parts.append(_fenced(cell.text, "python"))
            if shown := cell.shown_text()[:MOST_OUTPUT].strip():
                parts.append(_fenced(shown, "text"))
    pictures = [picture for cell in cells for picture in cell.pictures()]
    return Written(question.prompt, "\n\n".join(parts)[:MOST_TEXT], pictures[:MOST_PICTURES])


def _fenced(text: str, language: str) -> str:
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
