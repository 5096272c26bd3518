"""`grader watch`: a screenful at the start, and another after each save or key."""

from collections.abc import Iterator
from pathlib import Path

import watchfiles

from grader.course.model import Course, Kata, results_by_key, total
from grader.errors import UserError
from grader.records import Exercises
from grader.reports.terminal import current_exercise, failure_text, student_text
from grader.reports.text import number
from grader.student import loop
from grader.student.keys import Keys
from grader.student.tutor import Tutor, suite_of

BAR_WIDTH = 30
HELP = "Save to check again. Keys: h for a hint, l for the list, q or Ctrl-C to stop."


def watch(course: Course, keys: Keys) -> Iterator[str]:
    saves = watchfiles.watch(
        course.root / "exercises", step=20, rust_timeout=50, yield_on_timeout=True
    )
    next(saves)  # Start listening first, so that no save is missed.
    board = Board(course)
    yield from board.check(board.order)
    for changes in saves:
        if changes:
            paths = [Path(path) for _, path in changes]
            edited = [kata for kata in course.katas if any(kata.folder in p.parents for p in paths)]
            try:
                yield from board.check(edited or course.katas)
            except (UserError, OSError) as error:  # The next save may mend it.
                yield board.screen(f"This save cannot be checked: {error}")
        match keys().lower():
            case "h":
                yield board.screen(f"{board.task()}\n\n{board.hint()}")
            case "l":
                yield board.screen(board.listing())
            case "q":
                return


class Board:
    """Every kata's latest results, and which exercise the student is on."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self.order = loop.latest_first(course)
        self.results: dict[str, Exercises] = {}
        self._tutors: dict[str, Tutor] = {}

    def check(self, edited: list[Kata]) -> Iterator[str]:
        """The verdict at once, and again if the search then finds the line."""
        self.order = edited + [kata for kata in self._course.katas if kata not in edited]
        for kata in edited:
            self._tutors[kata.name] = Tutor(self._course, kata)
            self.results[kata.name] = self._tutors[kata.name].results()
        yield self.screen(verdict := self.task())
        if current := self._current():
            kata, name = current
            self._tutors[kata.name].find_mistake(name)
            if (task := self.task()) != verdict:
                yield self.screen(task)
            suite_of(kata).prepare()  # Now, while the student is typing.

    def task(self) -> str:
        if not (current := self._current()):
            return "Every exercise passes. Well done."
        kata, name = current
        result = self.results[kata.name][name]
        heading = f"{kata.title} (the lesson is exercises/{kata.folder.name}/README.md)"
        if result.status == "not_started" and not result.failure:
            place = result.location or kata.stub.name
            next_step = f"Next: write {name}. {result.message}, at {place}."
            return "\n\n".join(filter(None, [heading, next_step, result.diagnosis]))
        return f"{heading}\n\n{failure_text(name, result)}"

    def listing(self) -> str:
        return student_text(results_by_key(self._course.katas, self.results), every=True)

    def hint(self) -> str:
        if not (current := self._current()):
            return "There is nothing to hint at."
        kata, name = current
        return loop.next_hint(self._course, kata, name, self.results[kata.name][name], "Press h")

    def screen(self, body: str) -> str:
        every = [result for results in self.results.values() for result in results.values()]
        score, most = total(r.score for r in every), total(r.max_score for r in every)
        solved = sum(result.status == "passed" for result in every)
        bar = ("#" * int(BAR_WIDTH * score / (most or 1))).ljust(BAR_WIDTH, "-")
        points = f"{number(score)}/{number(most)} points"
        return f"[{bar}] {solved}/{len(every)} exercises, {points}\n\n{body}\n\n{HELP}"

    def _current(self) -> tuple[Kata, str] | None:
        for kata in self.order:
            if name := current_exercise(self.results[kata.name]):
                return kata, name
        return None
