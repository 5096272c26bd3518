"""Draws a kata's pictures from the student's own functions."""

import inspect
from collections.abc import Callable, Iterator

import matplotlib.style
from matplotlib.figure import Figure

from grader.checks.loading import course_modules, run_course_file
from grader.runtime.interpreter import surroundings
from grader.runtime.loader import Unfinished
from grader.runtime.replies import OutOfTime
from grader.student.plain import plain_function
from grader.student.stopwatch import Stopwatch
from grader.student.tutor import Tutor

PREFIX = "picture_"
PATIENCE = 24  # times the limit for a check: a picture may need a far longer run


def pictures(tutor: Tutor) -> Iterator[tuple[str, Figure | str]]:
    """Each picture's name and its figure, or a sentence on why it cannot be drawn yet."""
    kata = tutor.kata
    for name, draw in run_course_file(kata, kata.support("plot")).items():
        if name.startswith(PREFIX):
            name, figure = name.removeprefix(PREFIX), _figure(tutor, draw)
            yield name, f'The "{name}" picture {figure}.' if isinstance(figure, str) else figure


def _figure(tutor: Tutor, draw: Callable[..., None]) -> Figure | str:
    needs = list(inspect.signature(draw).parameters)[1:]
    results = {name: tutor.result(name) for name in needs}
    missing = [
        cause
        for name, result in results.items()
        for cause in result.waiting_on or [name]
        if tutor.result(cause).status in ("not_started", "error", "timeout")
    ]
    if missing:
        return f"needs a working {', '.join(dict.fromkeys(missing))}"
    functions = [plain_function(tutor, name) for name in needs]
    stopwatch = Stopwatch(PATIENCE * tutor.course.limits.seconds)
    with matplotlib.style.context("tableau-colorblind10"), course_modules(tutor.kata):
        figure = Figure(layout="constrained")
        figure.suptitle(inspect.getdoc(draw) or "")
        try:
            with stopwatch.timing(), surroundings(0):
                draw(figure, *functions)
        except (Exception, SystemExit, OutOfTime, Unfinished) as error:
            suspects = [name for name in needs if results[name].status != "passed"] or needs
            return f"cannot be drawn from your {', '.join(suspects)}: {error!r}"
    return figure
