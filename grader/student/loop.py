"""`progress`, `hint` and `reset`, and which kata a student is on."""

from datetime import datetime
from pathlib import Path

from grader.course.model import Course, ExerciseSpec, Kata, exercises_by_key, results_by_key
from grader.errors import UserError
from grader.files import write
from grader.records import ExerciseResult, Exercises
from grader.reports.terminal import current_exercise
from grader.student.tutor import Tutor


def progress(course: Course, katas: list[Kata]) -> Exercises:
    """Every result. The mistake that the student should mend next is also searched for."""
    tutors = {kata.name: Tutor(course, kata) for kata in katas}
    results = results_by_key(katas, {name: tutor.results() for name, tutor in tutors.items()})
    if key := current_exercise(results):
        spec = exercises_by_key(katas)[key]
        tutors[spec.kata].find_mistake(spec.name)
    return results


def latest_first(course: Course) -> list[Kata]:
    """The katas that the student has edited, the latest first, and then the others in order.

    The kata whose folder the student is in comes before them all.
    """

    def rank(kata: Kata) -> tuple[bool, float]:
        is_edited = kata.stub.exists() and kata.stub.read_bytes() != kata.clean_stub.read_bytes()
        return Path.cwd().is_relative_to(kata.folder), kata.stub.stat().st_mtime if is_edited else 0

    return sorted(course.katas, key=rank, reverse=True)


def current_kata(course: Course, name: str | None) -> Kata:
    """The named kata, or the one whose folder this is, or else the one that was edited last."""
    return course.kata(Path(name).stem) if name else latest_first(course)[0]


def find_exercise(course: Course, name: str, katas: list[Kata]) -> ExerciseSpec | None:
    """`name` may be `kata/name`. A bare one that katas share is taken from the first of `katas`."""
    having = (kata.exercises[name] for kata in katas if name in kata.exercises)
    return course.exercises.get(name) or next(having, None)


def hint(course: Course, name: str | None) -> str:
    """One more hint than last time: for the named exercise, or else for the current one of the
    named kata or of the course.
    """
    katas = latest_first(course)
    if name and (spec := find_exercise(course, name, katas)):
        kata = course.kata(spec.kata)
        return next_hint(course, kata, spec.name, Tutor(course, kata).result(spec.name))
    if name:
        katas = [kata for kata in katas if name in (kata.name, kata.folder.name)]
        if not katas:
            raise UserError(f"There is no exercise called {name!r}. `grader progress` lists them.")
    for kata in katas:
        results = Tutor(course, kata).results()
        if current := current_exercise(results):
            return next_hint(course, kata, current, results[current])
    return "Every exercise passes, so there is nothing to hint at."


def next_hint(
    course: Course, kata: Kata, name: str, result: ExerciseResult, again: str = "Run this again"
) -> str:
    """The hints given so far, and one more. A file in `.kata/` counts them, a byte for each."""
    spec = kata.exercises[name]
    if not (hints := spec.hints_for(result)):
        return f"There are no hints for {name}."
    series = name if hints == spec.hints else f"{name}.extreme"
    with _state(course, f"{kata.name}.{series}.hints").open("ab") as tally:
        tally.write(b"|")
        count = min(tally.tell(), len(hints))
    lines = [f"Hint {n} of {len(hints)} for {name}: {hints[n - 1]}" for n in range(1, count + 1)]
    more = f"{again} for the next one." if count < len(hints) else "That is every hint."
    return "\n\n".join([*lines, more])


def reset(course: Course, kata: Kata) -> str:
    clean = kata.clean_stub.read_bytes()
    message = f"{kata.stub.relative_to(course.root)} is a clean stub again."
    if kata.stub.exists() and (work := kata.stub.read_bytes()) != clean:
        backup = _state(course, f"{kata.name}-{datetime.now():%Y%m%d-%H%M%S-%f}{kata.stub.suffix}")
        write(backup, work)
        message += f" Your work is kept in {backup.relative_to(course.root)}."
    write(kata.stub, clean)
    return message


def _state(course: Course, name: str) -> Path:
    """A file in `.kata/`, which is never handed in or graded."""
    (course.root / ".kata").mkdir(exist_ok=True)
    return course.root / ".kata" / name
