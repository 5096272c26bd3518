"""Makes the scenes of a kata's `live_NAME.py` from the student's own functions."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

from msgspec import Struct

from grader.checks.loading import run_course_file
from grader.site.scenes import Scene, Slider
from grader.site.stopwatch import Stopwatch
from grader.student.drawing import CannotDraw, draw_with_answers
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
            try:
                drawing.scene = _scene(make, controls, tutor, stopwatch)
            except CannotDraw as reason:
                drawing.problem = f"This picture {reason}."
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


def _scene(
    make: Callable[..., Scene], controls: list[Control], tutor: Tutor, stopwatch: Stopwatch
) -> Scene:
    chosen = {control.name: control.values[control.position] for control in controls}
    exercises = [name for name in inspect.signature(make).parameters if name not in chosen]
    return draw_with_answers(partial(make, **chosen), exercises, tutor, stopwatch)
