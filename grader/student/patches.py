"""A slip such as `np.pi = 3` must not outlast its own run, since the checks share this process."""

import math

import numpy as np

_ORIGINALS = {module: dict(vars(module)) for module in (math, np, np.linalg)}


def undo_patches() -> None:
    for module, members in _ORIGINALS.items():
        vars(module).update(members)
