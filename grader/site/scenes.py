"""What a kata's `live_NAME.py` makes the site's moving pictures of. The page does the drawing.

Each function there whose name starts with `live_` is one picture, and its docstring is the title.
Its parameters are named after exercises, and get the student's own functions. A parameter that is
annotated with a `Slider` gets the slider's value instead:

    def live_waves(wave, pitch: Annotated[float, Slider("pitch", [1, 2, 4])] = 2) -> Scene:
        '''A wave that travels'''
        x = np.linspace(0, 6, 100)
        frames = [[mark("line", x, wave(pitch * x - time))] for time in range(30)]
        return Scene([Chart("x", "height", frames=frames)])
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

Shape = Literal["line", "dashes", "dots", "crosses", "spots", "area", "tiles"]
Colour = Literal["blue", "orange", "green", "ink", "grey"]


class Slider(Struct):
    label: str
    values: Sequence[float | str]


class Mark(Struct):
    shape: Shape
    x: list[float]
    y: list[float]
    colour: Colour
    label: str
    """Its entry in the legend, if it has one."""


class Chart(Struct):
    x_label: str
    y_label: str
    marks: list[Mark] = []
    """Those that stand still."""
    frames: list[list[Mark]] = []
    """Those that move: a list for each moment."""
    x_range: tuple[float, float] | None = None
    """By default, wide enough for every mark."""
    y_range: tuple[float, float] | None = None


class Scene(Struct):
    charts: list[Chart]
    captions: list[str] = []
    """One for each frame."""


def mark(
    shape: Shape, x: ArrayLike, y: ArrayLike, *, colour: Colour = "blue", label: str = ""
) -> Mark:
    """Points that are joined (`line`, `dashes`), shown singly (`dots`, `crosses`, the larger
    `spots`), the corners of a shaded `area`, or the centres of a grid's shaded `tiles`.
    """
    xs, ys = (np.asarray(values, dtype=float).ravel().tolist() for values in (x, y))
    if len(xs) != len(ys):
        raise ValueError(f"a picture needs as many y values as x, not {len(ys)} for {len(xs)}")
    return Mark(shape, xs, ys, colour, label)
