"""What a Jupyter kernel, or Otter, does between two cells. It is called in the worker."""

import io
import random
import sys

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


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
