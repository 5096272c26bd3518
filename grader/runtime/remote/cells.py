"""What a Jupyter kernel, or Otter, does between two cells. It is called in the worker."""

import io
import random
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

MOST_FIGURES = 6


def close_figures(keep: bool) -> list[bytes]:
    """Each cell starts with no open figure. With `keep`, they are given as PNG files."""
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return []
    pictures = []
    for number in pyplot.get_fignums()[:MOST_FIGURES] if keep else []:
        pyplot.figure(number).savefig(picture := io.BytesIO(), format="png", dpi=72)
        pictures.append(picture.getvalue())
    pyplot.close("all")
    return pictures


def stir_generators(scope: Mapping[str, Any]) -> None:
    """Move each generator on, as a student's cell might."""
    kinds = random.Random, np.random.Generator, np.random.RandomState
    for generator in (random, np.random, *(v for v in scope.values() if isinstance(v, kinds))):
        generator.random()
