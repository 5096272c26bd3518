"""Makes the scenes of a kata's `live_NAME.py` from the student's own functions."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, get_args

from msgspec import Struct

from grader.checks.loading import course_modules, run_course_file
from grader.reports.text import is_mistake
from grader.runtime.interpreter import surroundings
from grader.runtime.loader import Unfinished
from grader.runtime.replies import OutOfTime
from grader.site.scenes import Scene, Slider
from grader.site.stopwatch import Stopwatch
from grader.student.plain import plain_function
from grader.student.tutor import Tutor

PREFIX = "live_"
Settings = dict[str, int]
"""The position of each slider that has been moved, by its parameter's name."""


class Control(Struct):
    """A slider as the page shows it."""

    name: str
    label: str
    values: list[float | str]
    position: int


class Drawing(Struct):
    name: str
    title: str
    controls: list[Control]
    scene: Scene | None = None
    problem: str = ""
    """Why there is no scene."""


def drawings(
    tutor: Tutor, stopwatch: Stopwatch, settings: dict[str, Settings], only: str | None
) -> Iterator[Drawing]:
    for name, make in run_course_file(tutor.kata, tutor.kata.support("live")).items():
        if name.startswith(PREFIX) and only in (None, name):
            controls = _controls(make, settings.get(name, {}))
            drawing = Drawing(name, inspect.getdoc(make) or "", controls)
            _draw(drawing, make, tutor, stopwatch)
            yield drawing


def _controls(make: Callable[..., Scene], settings: Settings) -> list[Control]:
    controls = []
    for name, parameter in inspect.signature(make, eval_str=True).parameters.items():
        for slider in get_args(parameter.annotation):
            if isinstance(slider, Slider):
                values = list(slider.values)
                usual = values.index(parameter.default) if parameter.default in values else 0
                controls.append(Control(name, slider.label, values, settings.get(name, usual)))
    return controls


def _draw(drawing: Drawing, make: Callable[..., Scene], tutor: Tutor, stopwatch: Stopwatch) -> None:
    """A function that runs is drawn even if it is wrong, since the picture may show why."""
    chosen: dict[str, Any] = {each.name: each.values[each.position] for each in drawing.controls}
    needs = [name for name in inspect.signature(make).parameters if name not in chosen]
    causes = dict.fromkeys(c for name in needs for c in tutor.result(name).waiting_on or [name])
    cannot_run = ("not_started", "error", "timeout")
    if missing := [name for name in causes if tutor.result(name).status in cannot_run]:
        drawing.problem = f"This picture appears once you have a working {_listed(missing)}."
        return
    try:
        functions = {name: plain_function(tutor, name) for name in needs}
        with course_modules(tutor.kata), stopwatch.timing(), surroundings(0):
            drawing.scene = make(**functions, **chosen)
    except (Exception, SystemExit, OutOfTime, Unfinished) as error:
        suspects = [name for name in causes if is_mistake(tutor.result(name))] or needs
        drawing.problem = f"It cannot be drawn from your {_listed(suspects)}: {error!r}"


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
