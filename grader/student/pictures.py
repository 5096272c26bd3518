"""Draws the Matplotlib pictures of a kata's `plot_NAME.py`."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial

import matplotlib.style
from matplotlib.figure import Figure

from grader.checks.loading import run_course_file
from grader.student.drawing import CannotDraw, draw_with_answers
from grader.student.stopwatch import Stopwatch
from grader.student.tutor import Tutor

PREFIX = "picture_"
PATIENCE = 24  # times the limit for a check: a picture may need a far longer run


def pictures(tutor: Tutor) -> Iterator[tuple[str, Figure | str]]:
    """Each picture's name and its figure, or a sentence on why it cannot be drawn yet."""
    kata = tutor.kata
    # The caller saves each figure within this style, since a colour such as "C0" is read only then.
    with matplotlib.style.context("tableau-colorblind10"):
        for function_name, draw in run_course_file(kata, kata.support("plot")).items():
            if function_name.startswith(PREFIX):
                name = function_name.removeprefix(PREFIX)
                try:
                    yield name, _figure(tutor, draw)
                except CannotDraw as reason:
                    yield name, f'The "{name}" picture {reason}.'


def _figure(tutor: Tutor, draw: Callable[..., None]) -> Figure:
    _, *exercises = inspect.signature(draw).parameters
    figure = Figure(layout="constrained")
    figure.suptitle(inspect.getdoc(draw) or "")
    stopwatch = Stopwatch(PATIENCE * tutor.course.limits.seconds)
    draw_with_answers(partial(draw, figure), exercises, tutor, stopwatch)
    return figure
