"""The classifier kata with one case an exercise, for tests that are not about its checks."""

import atexit
import shutil
import tempfile
from pathlib import Path

from support import copy_course

CHECKS = """
import numpy as np
from grader.checks import Exercise

X = np.array([[-1, 0.5], [-1, -2.0], [-1, 3.0]])
w, y = np.array([0.3, 0.8]), np.array([1, 1, -1])
Exercise("sigmoid").example(X)
Exercise("sigmoid_grad").example(X)
Exercise("loss").example(X, w, y)
Exercise("loss_grad").example(X, w, y)
Exercise("accuracy").example(X, w, y)
Exercise("train").example(X, y, w, 0.5, 3)
Exercise("feature_weights").example(w, ["area"])
"""


def _write():
    folder = copy_course(Path(tempfile.mkdtemp()), "02_classifier")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for path in {*folder.glob("*/*/mistakes*.*"), *folder.glob("exercises/*/*.bin")}:
        path.unlink()
    (folder / "exercises/02_classifier/test_classifier.py").write_text(CHECKS)
    return folder


FOLDER = _write()
SMALL = "--course", FOLDER
"""The options that make a command use it."""
