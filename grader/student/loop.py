"""`progress`, `hint`, `reset` and `watch`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import watchfiles

from grader.course.model import Course, Kata
from grader.errors import UserError
from grader.files import write
from grader.records import Exercises
from grader.reports.terminal import current_exercise, failure_text
from grader.student.tutor import Tutor, suite_of

BAR = 30


def progress(course: Course, katas: list[Kata]) -> Exercises:
    return {name: r for kata in katas for name, r in Tutor(course, kata).results().items()}


def _state(course: Course, name: str) -> Path:
    """A file in `.kata/`, which is never handed in or graded."""
    (course.root / ".kata").mkdir(exist_ok=True)
    return course.root / ".kata" / name


def _latest_first(course: Course) -> list[Kata]:
    """The katas that the student has edited, the latest first, and then the others in order."""

    def edited(kata: Kata) -> float:
        changed = kata.stub.exists() and kata.stub.read_bytes() != kata.clean_stub.read_bytes()
        return kata.stub.stat().st_mtime if changed else 0

    return sorted(course.katas, key=edited, reverse=True)


def hint(course: Course, name: str | None) -> str:
    """One more hint than last time, for the named exercise or else the current one."""
    if name not in course.exercises:
        katas = [kata for kata in course.katas if name in (kata.name, kata.folder.name)]
        if name and not katas:
            raise UserError(f"There is no exercise called {name!r}. `grader progress` lists them.")
        unsolved = (current_exercise(progress(course, [k])) for k in katas or _latest_first(course))
        name = next(filter(None, unsolved), None)
    if name is None:
        return "Every exercise passes, so there is nothing to hint at."
    hints, tally = course.exercises[name].hints, _state(course, f"{name}.hints")
    with tally.open("ab") as file:
        file.write(b"|")
        count = min(file.tell(), len(hints))
    lines = [f"Hint {n} of {len(hints)} for {name}: {hints[n - 1]}" for n in range(1, count + 1)]
    more = "Run this again for the next one." if count < len(hints) else "That is every hint."
    return "\n\n".join([*lines, more])


def reset(course: Course, kata: Kata) -> str:
    clean = kata.clean_stub.read_bytes()
    message = f"{kata.stub.relative_to(course.root)} is a clean stub again."
    if kata.stub.exists() and (work := kata.stub.read_bytes()) != clean:
        backup = _state(course, f"{kata.name}-{datetime.now():%Y%m%d-%H%M%S-%f}.py")
        write(backup, work)
        message += f" Your work is kept in {backup.relative_to(course.root)}."
    write(kata.stub, clean)
    return message


def watch(course: Course) -> Iterator[str]:
    """A screenful at the start, and another after each save."""
    saves = watchfiles.watch(
        course.root / "exercises", step=20, rust_timeout=50, yield_on_timeout=True
    )
    next(saves)  # Start listening first, so that no save is missed.
    order = _latest_first(course)
    results = {kata.name: Tutor(course, kata).results() for kata in course.katas}
    while True:
        kata = next((k for k in order if current_exercise(results[k.name])), None)
        yield _screen(kata, results)
        if kata:
            suite_of(Tutor(course, kata).kata).prepare()  # Now, while the student is typing.
        changed = [Path(path) for _, path in next(filter(None, saves))]
        edited = [k for k in order if any(k.folder in path.parents for path in changed)]
        order = edited + [kata for kata in course.katas if kata not in edited]
        results |= {kata.name: Tutor(course, kata).results() for kata in edited or order}


def _screen(kata: Kata | None, results: dict[str, Exercises]) -> str:
    every = [result for exercises in results.values() for result in exercises.values()]
    score, most = sum(r.score for r in every), sum(r.max_score for r in every)
    solved = sum(result.status == "passed" for result in every)
    bar = f"[{'#' * int(BAR * score / (most or 1)):-<{BAR}}] {solved}/{len(every)} exercises"
    body = "Every exercise passes. Well done."
    if kata and (name := current_exercise(results[kata.name])):
        result = results[kata.name][name]
        body = f"{kata.title} (the lesson is exercises/{kata.folder.name}/README.md)\n\n"
        if result.status == "not_started":
            body += f"Next: write {name}. {result.message}, at {result.location or kata.stub.name}."
        else:
            body += failure_text(name, result)
    keys = "Save to check again. `grader hint` gives a hint; Ctrl-C stops."
    return f"{bar}, {score}/{most} points\n\n{body}\n\n{keys}"
