"""`check`, `hint` and `plot` for a kata's notebook. Importing this makes a `???` cell harmless.

They judge the definitions that the kernel has run, read as the class grader would read them.
"""

import io
import json
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import Image, display

from grader.course.locate import students_course
from grader.course.model import Kata
from grader.errors import UserError
from grader.reports.terminal import exercise_line, failure_text, student_text
from grader.source.split import has_blank
from grader.student import loop
from grader.student.tutor import Tutor, own_files

BLANK = "This cell still holds a ???. Put your code in its place, then run the cell again."
_shell: Any = get_ipython()
_course = students_course()


def check(name: str) -> None:
    """Check one exercise, or a whole kata."""
    if name not in _course.exercises:
        print(student_text(_tutor(_course.kata(name)).results(), every=True))
        return
    result = _tutor(_course.kata(_course.exercises[name].kata)).result(name)
    print(exercise_line(name, result))
    if result.failure and not result.waiting_on:
        print(f"\n{failure_text(name, result)}")


def hint(name: str) -> None:
    """Show the next hint for an exercise."""
    print(loop.hint(_course, name))


def plot(name: str) -> None:
    """Draw a kata's pictures."""
    from grader.student.pictures import pictures

    for _, figure in pictures(_tutor(_course.kata(name))):
        if isinstance(figure, str):
            print(figure)
        else:
            figure.savefig(png := io.BytesIO(), format="png")
            display(Image(png.getvalue()))


def _tutor(kata: Kata) -> Tutor:
    """Cell n is the one labelled In [n]."""
    cells = [{"source": source} for source in _shell.history_manager.input_hist_raw[1:]]
    saved = own_files(_course, kata).items()
    files = {n: data for n, data in saved if n != kata.stub.name and not n.endswith(".ipynb")}
    files[f"{kata.name}.ipynb"] = json.dumps({"cells": cells}).encode()
    return Tutor(_course, kata, files)


def _spare_blanks(lines: list[str]) -> list[str]:
    """IPython would take a `???` for a request for help."""
    return [f"print({BLANK!r})\n"] if has_blank("".join(lines)) else lines


_shell.input_transformers_cleanup.append(_spare_blanks)
_shell.set_custom_exc((UserError,), lambda _self, _kind, error, *_, **__: print(error))
