"""`check`, `hint`, `plot`, `lesson` and `hand_in` for a kata's notebook.

Importing this also lets a cell with a `???` run, as far as the blank.
"""

import io
import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import Image, display

from grader.course.locate import students_course
from grader.course.model import ExerciseSpec, Kata
from grader.errors import UserError
from grader.records import ExerciseResult, Location
from grader.reports.terminal import current_exercise, exercise_line, failure_text, student_text
from grader.reports.text import is_mistake, say
from grader.runtime.own_builtins import reach_blank, reach_unreadable
from grader.runtime.program import BLANK, UNREADABLE, Unfinished
from grader.source.repairs import first_blank
from grader.source.split import statements
from grader.student import loop, playground
from grader.student.kernel import KernelTutor, beside_the_notebook
from grader.student.tutor import Tutor

_shell: Any = get_ipython()
_course = students_course()


def check(name: str) -> None:
    """Check one exercise, or a whole kata, as the kernel has it now."""
    if spec := _exercise(name):
        tutor = KernelTutor(_course, _course.kata(spec.kata), _shell)
        tutor.find_mistake(spec.name)
        result = tutor.result(spec.name)
        print(exercise_line(spec.name, result))
        if result.failure and not result.waiting_on:
            print(f"\n{failure_text(spec.name, result)}")
    else:
        tutor = KernelTutor(_course, _course.kata(name), _shell)
        results = tutor.results()
        if current := current_exercise(results):
            tutor.find_mistake(current)
        print(student_text(results, every=True))


def hint(name: str) -> None:
    """Show the next hint for an exercise."""
    if not (spec := _exercise(name)):
        raise UserError(f"There is no exercise called {name!r}.")
    kata = _course.kata(spec.kata)
    result = KernelTutor(_course, kata, _shell).result(spec.name)
    print(loop.next_hint(_course, kata, spec.name, result))


def plot(name: str) -> None:
    """Draw a kata's pictures."""
    from grader.student.pictures import pictures

    for _, figure in pictures(KernelTutor(_course, _course.kata(name), _shell)):
        if isinstance(figure, str):
            print(figure)
        else:
            figure.savefig(png := io.BytesIO(), format="png")
            display(Image(png.getvalue()))


def lesson(name: str) -> None:
    """Set the names that a kata's lesson works with."""
    kata = _course.kata(name)
    _shell.user_ns.update(playground.lesson_data(kata))
    print(playground.lesson_legend(kata))


def hand_in(name: str) -> None:
    """Grade the saved notebook as the instructor will, and explain where `check` differs."""
    kata = _course.kata(name)
    file, data = _saved_notebook(kata)
    saved = Tutor(_course, kata, beside_the_notebook(_course, kata) | {file: data}).results()
    live = KernelTutor(_course, kata, _shell).results()
    print(f"{file}, as it was last saved:\n\n{student_text(saved, every=True)}")
    differences = [name for name in saved if saved[name].score != live[name].score]
    for exercise in differences:
        if not saved[exercise].waiting_on:
            say(f"\n{_difference(exercise, saved[exercise], live[exercise])}")
    if not differences:
        print(f"\nThe saved file earns what `check` showed. Hand in {file}.")


def _difference(name: str, saved: ExerciseResult, live: ExerciseResult) -> str:
    points = f"{name} earns {saved.score} in the saved file, and {live.score} in this kernel."
    if saved.score > live.score:
        cause = "The saved cell has not been run since it was edited, or an older one does better."
    else:
        cause = (
            "Save the notebook and run this again. If it stays, the kernel remembers something "
            "that no saved cell holds: was an import or a cell deleted, or edited after it ran?"
        )
    failure = f"\n{failure_text(name, saved)}" if is_mistake(saved) else ""
    return f"{points} {cause}{failure}"


def _saved_notebook(kata: Kata) -> tuple[str, bytes]:
    """Its name and content. Jupyter and VS Code each say which file a kernel belongs to."""
    usual = f"{kata.name}.ipynb"
    if "google.colab" in sys.modules:
        answer = import_module("google.colab._message").blocking_request("get_ipynb")
        return usual, json.dumps(answer["ipynb"]).encode()
    named = _shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    for path in (Path(named), Path(Path(named).name), Path(usual), kata.folder / usual):
        if path.is_file():
            return path.name, path.read_bytes()
    raise UserError(f"The notebook's file was not found. Save it as {usual}, and run this again.")


def _exercise(name: str) -> ExerciseSpec | None:
    """Of katas that share the name: the one whose folder this is, or else the last, since a lone
    notebook carries only its own kata and earlier ones.
    """
    here = [kata for kata in _course.katas if kata.folder == Path.cwd()]
    return loop.find_exercise(_course, name, here + _course.katas[::-1])


def _spare_blanks(lines: list[str]) -> list[str]:
    """IPython would take a `???` for a request for help."""
    if first_blank(text := "".join(lines)) is None:
        return lines
    runnable: list[str] = []
    for statement in statements(text, Location("", 1)):
        runnable += ["\n"] * (statement.start.line - 1 - len(runnable))
        runnable += f"{statement.repaired or statement.text}\n".splitlines(keepends=True)
    return runnable


def _mention_blank(cell: Any) -> None:
    if (above := first_blank(cell.raw_cell or "")) is not None:
        print(f"This cell still holds a ???, on line {above + 1}. Put your code in its place.")


def _show_plainly(_shell: Any, _kind: type, error: BaseException, *_: Any, **__: Any) -> None:
    print(error)


_shell.user_ns.update({BLANK: reach_blank, UNREADABLE: reach_unreadable})
_shell.input_transformers_cleanup.append(_spare_blanks)
_shell.events.register("pre_run_cell", _mention_blank)
_shell.set_custom_exc((UserError, Unfinished), _show_plainly)
